"""JSON Lines: one object a line."""

import json
from collections.abc import Iterator, Sequence

from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.streams import UNDECODED, open_bytes, read_lines


def read_json_lines(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    with open_bytes(file.path) as stream:
        encoding = json.detect_encoding(stream.read(4))
    for number, line in enumerate(read_lines(file.path, encoding), start=1):
        if line.strip():
            yield _parse(file, number, line)


def _parse(file: DataFile, number: int, line: str) -> Row:
    if not line.isascii() and UNDECODED.search(line):
        return file.bad_row(number, "not valid UTF-8; save the file in that encoding")
    if not line.lstrip().startswith("{"):
        return file.bad_row(number, "not a JSON object; JSON Lines holds one object a line")
    try:
        return file.row(number, json.loads(line, strict=False))
    except json.JSONDecodeError as error:
        return file.bad_row(number, f"not valid JSON at column {error.pos + 1} ({error.msg})")
    except (ValueError, RecursionError):
        return file.bad_row(number, "the JSON nests too deeply or holds too long a number")
