"""The `.story` files of CNN/DailyMail: an article, then each highlight after an `@highlight` line."""

import re
from collections.abc import Iterator, Sequence

from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.streams import read_head

MARKER = re.compile(r"^\s*?@highlight[ \t]*$", re.MULTILINE)


def read_story(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    text = read_head(file.path, -1).decode("utf-8-sig")
    article, *highlights = MARKER.split("\n".join(text.splitlines()))
    values = {
        "article": article.strip(),
        "highlights": [" ".join(highlight.split()) for highlight in highlights],
    }
    yield Row(str(file.path), file.name.rpartition(".")[0], values)
