"""CNN/DailyMail's `.story` files: an article, then each highlight after an `@highlight` line."""

import re
from collections.abc import Iterator, Sequence

from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.streams import format_suffix, open_bytes
from nutgraf.errors import NutgrafError
from nutgraf.reading import decode

_MARKER = re.compile(r"^[ \t]*@highlight[ \t]*$", re.MULTILINE)


def read_story(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    place, default_id = str(file.path), file.name.rpartition(".")[0]
    try:
        with open_bytes(file.path) as stream:
            text = decode(stream.read())
    except NutgrafError as error:
        yield Row(place, default_id, fault=str(error))
        return
    article, *highlights = _MARKER.split(re.sub(r"\r\n?", "\n", text))
    values = {
        "article": article.strip(),
        "highlights": [" ".join(highlight.split()) for highlight in highlights],
    }
    yield Row(place, default_id, values)


def is_empty_story(file: DataFile, row: Row) -> bool:
    """The CNN corpus as published has stories with highlights and no article."""
    return format_suffix(file.path) == ".story" and row.values.get("article") == ""
