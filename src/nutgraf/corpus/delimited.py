"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.streams import UNDECODED, open_text, read_head

DELIMITERS = ",;\t|"
N_HEADER_LINES = 20  # A title, notes or Excel's "sep=;" may stand above the header.
N_SAMPLE_BYTES = 1 << 20
MAX_CELL_LENGTH = 1 << 26


def read_delimited(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    # The default of 131,072 characters is too few for a document, and can only be set globally.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    with open_text(file.path, _encoding(file.path)) as stream:
        top = list(islice(stream, N_HEADER_LINES))
        if not "".join(top).strip():
            return
        n_above, delimiter = _find_header(top, fields)
        records = _records(chain(top[n_above:], stream), delimiter, n_above + 1)
        header = next(records)[1] or []
        for field in fields:
            if field.required:
                field.find(header)
        for number, cells in records:
            if cells is None:
                yield file.bad_row(number, "a quote is left open, or one in a cell is not doubled")
            elif any(cell.strip() for cell in cells) and cells != header:
                yield _row(file, number, header, cells, delimiter)


def _row(file: DataFile, number: int, header: list[str], cells: list[str], delimiter: str) -> Row:
    if any(cell.strip() for cell in cells[len(header) :]):
        return file.bad_row(
            number,
            f"{len(cells)} cells under {len(header)} headings; "
            f"put quotes around a cell that holds {delimiter!r}",
        )
    if any(UNDECODED.search(cell) for cell in cells):
        return file.bad_row(number, "not in the encoding of the first rows; save the file as UTF-8")
    cells = [cell.replace("\r\n", "\n") for cell in cells] + [""] * (len(header) - len(cells))
    return file.row(number, dict(zip(header, cells, strict=False)))


def _encoding(path: Path) -> str:
    import chardet

    encoding = chardet.detect(
        read_head(path, N_SAMPLE_BYTES),
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=N_SAMPLE_BYTES,
    )["encoding"]
    # A sample in plain ASCII says nothing about the rest of the file.
    return "utf-8" if read_head(path, N_SAMPLE_BYTES).isascii() else encoding or "utf-8"


def _find_header(lines: list[str], fields: Sequence[Field]) -> tuple[int, str]:
    """The line and delimiter that give the most of the wanted fields; the first, of equals."""

    def n_found(guess: tuple[int, str]) -> int:
        names = next(csv.reader([lines[guess[0]]], delimiter=guess[1], skipinitialspace=True))
        return sum(bool(field.matches(names)) for field in fields)

    filled = [index for index, line in enumerate(lines) if line.strip()]
    return max(((index, mark) for index in filled for mark in DELIMITERS), key=n_found)


def _records(
    lines: Iterator[str], delimiter: str, number: int
) -> Iterator[tuple[int, list[str] | None]]:
    """Each record's first line number and its cells, or None if its quotes are wrong.

    An open quote runs on into the next rows, so after one the reading resumes at the next line.
    """
    unread: deque[str] = deque()
    taken: list[str] = []

    def take() -> str:
        taken.append(unread.popleft() if unread else next(lines))
        return taken[-1]

    while True:
        taken.clear()
        reader = csv.reader(
            iter(take, None), delimiter=delimiter, skipinitialspace=True, strict=True
        )
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            cells = None
            unread.extendleft(reversed(taken[1:]))
            del taken[1:]
        yield number, cells
        number += len(taken)
