"""What the pipeline reads and what it returns."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from nutgraf.arrays import Ints
from nutgraf.text.scripts import count_words, one_line
from nutgraf.text.words import Words


@dataclass(frozen=True)
class Source:
    """The text of a file, with blank lines between its paragraphs. Offsets refer to `text`."""

    text: str = field(repr=False)
    name: str | None = None
    headings: tuple[tuple[int, int], ...] = field(default=(), repr=False)  # Shown, not chosen.
    page_starts: tuple[int, ...] = field(default=(), repr=False)
    notices: tuple[str, ...] = ()  # About what could not be read.


@dataclass(frozen=True)
class Document:
    """A text and the (start, end) offsets of the sentences that a summary may use."""

    text: str = field(repr=False)
    spans: tuple[tuple[int, int], ...] = field(repr=False)
    language: str = "en"
    name: str | None = None
    headings: tuple[tuple[int, int], ...] = field(default=(), repr=False)
    page_starts: tuple[int, ...] = field(default=(), repr=False)
    notices: tuple[str, ...] = ()

    @classmethod
    def join(cls, parts: Sequence["Document"]) -> Self:
        """The documents one after another, each under its name."""
        text, spans, headings = "", [], []
        for part in parts:
            title = part.name or ""
            headings.append((len(text), len(text) + len(title)))
            offset = len(text) + len(title) + 2
            spans += [(offset + start, offset + end) for start, end in part.spans]
            headings += [(offset + start, offset + end) for start, end in part.headings]
            text += f"{title}\n\n{part.text}\n\n"
        language = max(parts, key=len).language
        notices = tuple(f"{part.name}: {notice}" for part in parts for notice in part.notices)
        return cls(text, tuple(spans), language, headings=tuple(headings), notices=notices)

    def __len__(self) -> int:
        return len(self.spans)

    def sentence(self, index: int, score: float) -> "Sentence":
        start, end = self.spans[index]
        return Sentence(self.text[start:end], index, start, end, score, self.page_of(start))

    def page_of(self, offset: int) -> int | None:
        """The page, from 1, if the source has pages."""
        return max(1, bisect_right(self.page_starts, offset)) if self.page_starts else None

    @cached_property
    def sentences(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans]

    @cached_property
    def lengths(self) -> Ints:
        """The words in each sentence, as a user's budget counts them."""
        return np.array([count_words(sentence) for sentence in self.sentences], dtype=np.int64)

    @cached_property
    def words(self) -> Words:
        """The words as models and ROUGE see them."""
        return Words.of(self.sentences, self.language)


@dataclass(frozen=True)
class Budget:
    """How long a summary may be. With neither limit, the model chooses."""

    sentences: int | None = None
    words: int | None = None


@dataclass(frozen=True)
class Sentence:
    """A sentence of the source, with `source[start:end] == text`."""

    text: str
    index: int
    start: int
    end: int
    score: float
    page: int | None = None  # Where it begins, in a PDF.
    source: str | None = None  # In a combined summary, the document that its offsets refer to.


@dataclass(frozen=True)
class Summary:
    """The chosen sentences. `scores` holds a score for every sentence of `document`."""

    sentences: tuple[Sentence, ...]
    document: Document = field(repr=False)
    scores: tuple[float, ...] = field(repr=False)
    scorer: str
    notices: tuple[str, ...] = ()

    @property
    def text(self) -> str:
        """One sentence a line, with the source's own line breaks undone."""
        return "\n".join(one_line(sentence.text) for sentence in self.sentences)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        """In a notebook, show the document with the summary highlighted."""
        from nutgraf.rendering.page import as_fragment

        return as_fragment(self)

    def to_dict(self) -> dict[str, Any]:
        """The object that `--format json`, `batch` and the server all write."""
        name = self.document.name
        return {
            **({} if name is None else {"source": name}),
            "summary": self.text,
            "sentences": [
                {key: value for key, value in asdict(sentence).items() if value is not None}
                for sentence in self.sentences
            ],
            "scorer": self.scorer,
            "language": self.document.language,
            "notices": list(self.notices),
        }
