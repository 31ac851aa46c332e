"""Documents with their reference summaries, for training and evaluation."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from nutgraf.corpus.files import find_files, read_rows
from nutgraf.corpus.rows import Field
from nutgraf.corpus.stories import is_empty_story
from nutgraf.errors import NutgrafError


@dataclass(frozen=True)
class Example:
    """`text` is raw, or a list of sentences. `summary` has one sentence a line."""

    id: str
    text: str | list[str]
    summary: str


def read_examples(
    paths: Iterable[str | Path], *, text_field: str | None = None, summary_field: str | None = None
) -> Iterator[Example]:
    """Stream the rows of files and folders, in order. A bad row raises, with its file and line.

    Args:
        text_field: By default `article`, `document` or `text`.
        summary_field: By default `highlights`, `summary` or `abstract`.
    """
    id_, text, summary = Field("id"), Field("text", text_field), Field("summary", summary_field)
    for file in find_files([paths] if isinstance(paths, str | Path) else paths):
        for row in read_rows(file, (id_, text, summary)):
            if is_empty_story(file, row):
                logging.getLogger(__name__).warning("%s has no article; skipped", row.place)
                continue
            try:
                example = Example(str(row.id(id_)), row.text(text), _as_lines(row.text(summary)))
            except NutgrafError as error:
                raise NutgrafError(f"{row.place}: {error}") from None
            yield example


def _as_lines(summary: str | list[str]) -> str:
    parts = [summary] if isinstance(summary, str) else summary
    lines = (line.strip() for part in parts for line in part.split("\n"))
    return "\n".join(filter(None, lines))
