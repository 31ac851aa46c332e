"""The contract between scorers and selectors."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Protocol, TypeAlias

from nutgraf.arrays import Floats
from nutgraf.document import Document

N_COUNTS = 3  # A word's first outputs: the reference holds its stem at least 1, 2, 3 times.
N_WORD_OUTPUTS = N_COUNTS + 1  # Its last: the reference holds the bigram that starts here.
SELECTION_WEIGHTS = ("bigrams", "salience", "scraps", "leaning")
MAX_SELECTION_WEIGHT = 1000  # Far past where a cost becomes a ban, and far from overflow.

Candidate: TypeAlias = tuple[int, ...]  # A set of sentences, in document order.


@dataclass(frozen=True)
class Scores:
    """A scorer's view of one document."""

    sentences: Floats  # (n_sentences,) From 0 to 1, higher is better. 0 means unread.
    words: Floats | None = None  # (n_words, N_WORD_OUTPUTS) Probabilities, by `Document.words`.
    length: float | None = None  # The predicted length of a human summary, in words.
    n_sentences: int = 3  # How many to take when there is neither a budget nor a length.
    matches: Mapping[Candidate, float] | None = None  # A matcher's scores of whole summaries.
    selection: Mapping[str, float] = field(default_factory=dict)  # Its own SELECTION_WEIGHTS.


class Scorer(Protocol):
    """Anything that turns a document into scores. It never sees a reference."""

    @property
    def name(self) -> str: ...

    @property
    def selector(self) -> str:
        """The selector to use when the user names none."""

    @property
    def language(self) -> str | None:
        """The language that it reads, or None for any."""

    def score(self, document: Document) -> Scores: ...
