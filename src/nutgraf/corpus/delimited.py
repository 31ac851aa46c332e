"""CSV and TSV, as programs and spreadsheets save them."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.streams import UNDECODED, open_bytes, read_lines

DELIMITERS = ",;\t|"
NO_DELIMITER = "\x1f"  # The csv module must have one.
N_HEADER_LINES = 20  # A title, notes or Excel's "sep=;" may stand above the header.
N_SAMPLE_LINES = 100
MAX_CELL_LENGTH = 1 << 25


def read_delimited(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    # The default of 131,072 characters is too few for a document, and can only be set globally.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    lines = read_lines(file.path, _encoding(file.path))
    top = list(islice(lines, N_HEADER_LINES))
    if not "".join(top).strip():
        return
    n_above, delimiter = _find_header(top, fields)
    header = _cells(top[n_above], delimiter)
    for field in fields:
        if field.required:
            field.find(header)
    if len(header) == 1:  # A spreadsheet that uses semicolons leaves its commas unquoted.
        delimiter = NO_DELIMITER
    # Spaces that open a cell are part of its text, unless the header is padded with them too.
    padded = f"{delimiter} " in top[n_above]
    for number, cells in _records(chain(top[n_above + 1 :], lines), n_above + 2, delimiter, padded):
        if cells is None:
            yield file.bad_row(number, "a quote is left open, or one in a cell is not doubled")
        elif any(cell.strip() for cell in cells) and cells != header:
            yield _row(file, number, header, cells, delimiter)


def _row(file: DataFile, number: int, header: list[str], cells: list[str], delimiter: str) -> Row:
    if any(cell.strip() for cell in cells[len(header) :]):
        return file.bad_row(
            number,
            f"{len(cells)} cells in a table of {len(header)}; "
            f"put quotes around a cell that holds {delimiter!r}",
        )
    if any(not cell.isascii() and UNDECODED.search(cell) for cell in cells):
        return file.bad_row(number, "not in the encoding of the first rows; save the file as UTF-8")
    return file.row(number, dict(zip(header, cells + [""] * len(header), strict=False)))


def _encoding(path: Path) -> str:
    """The file may not fit in memory, so judge by its first line and some beyond ASCII."""
    import chardet

    with open_bytes(path) as lines:
        telling = (line for line in lines if not line.isascii())
        sample = lines.readline() + b"".join(islice(telling, N_SAMPLE_LINES))
    found = chardet.detect(
        sample, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True
    )
    return found["encoding"] or "utf-8"


def _find_header(lines: list[str], fields: Sequence[Field]) -> tuple[int, str]:
    """The line and delimiter that give the most of the wanted fields; the first, of equals.

    A header has more cells than any line above it, which rules out a row that holds "article".
    """
    guesses = []
    for delimiter in DELIMITERS:
        n_cells_above = 0
        for index, line in enumerate(lines):
            names = [cell for cell in _cells(line, delimiter) if cell.strip()]
            if len(names) > n_cells_above:
                n_cells_above = len(names)
                n_found = sum(bool(field.matches(names)) for field in fields)
                guesses.append(((n_found, -index, n_cells_above), index, delimiter))
    _, index, delimiter = max(guesses, key=lambda guess: guess[0])
    return index, delimiter


def _cells(line: str, delimiter: str) -> list[str]:
    return next(csv.reader([line[:MAX_CELL_LENGTH]], delimiter=delimiter, skipinitialspace=True))


def _records(
    lines: Iterator[str], number: int, delimiter: str, padded: bool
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
        source = iter(take, None)
        reader = csv.reader(source, delimiter=delimiter, skipinitialspace=padded, strict=True)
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
