"""How a document of any length becomes the inputs of a network that reads a bounded amount."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from nutgraf.arrays import Arrays, Ints
from nutgraf.document import Document


@dataclass(frozen=True)
class Window:
    """A run of sentences that is read at once. Those outside `kept` are only context."""

    sentences: range
    kept: range
    size: int  # In the units that the network reads: words or word pieces.
    opening: range = range(0)  # The document's first sentences, read before these as context.
    skipped: frozenset[int] = frozenset()  # Neither read nor scored.

    @property
    def read(self) -> list[int]:
        return [index for index in (*self.opening, *self.sentences) if index not in self.skipped]


class Featurizer(Protocol):
    """Turns a document into a network's inputs, for training and inference alike.

    Every input set holds `sentence_document` and `document_sizes`. An input named `a_b` gives
    the b that each a belongs to, and `b_sizes` counts each b's members.
    """

    def windows(self, document: Document) -> Iterator[tuple[Window, Arrays]]: ...


def cut_windows(sizes: Ints, capacity: int, context: int, n_opening: int = 0) -> Iterator[Window]:
    """Cover sentences of these sizes with windows, each of which keeps what it alone reads best.

    A window holds at most `capacity`, or else one sentence. Up to `context` on either side of
    what it keeps is shared with its neighbours. Each window after the first also holds the first
    `n_opening` sentences.
    """
    edges = np.concatenate([[0], np.cumsum(sizes)])

    def last_edge_within(limit: int) -> int:
        return int(np.searchsorted(edges, limit, side="right")) - 1

    done = 0
    while done < len(sizes):
        opening = range(min(n_opening, done))
        taken = edges[opening.stop]
        earliest = max(edges[done] - context, edges[done + 1] - capacity + taken, taken)
        start = min(int(np.searchsorted(edges, earliest)), done)
        stop = max(last_edge_within(edges[start] + capacity - taken), done + 1)
        keep = stop
        if stop < len(sizes):
            keep = min(max(last_edge_within(edges[stop] - context), done + 1), stop)
        size = int(taken + edges[stop] - edges[start])
        yield Window(range(start, stop), range(done, keep), size, opening)
        done = keep


def layout(document: Document, sentences: Sequence[int]) -> Arrays:
    """The inputs that say how a window's words fall into sentences."""
    sizes = document.words.lengths[list(sentences)]
    return {
        "word_sentence": np.repeat(np.arange(len(sizes), dtype=np.int32), sizes),
        "sentence_sizes": sizes.astype(np.int32),
        "sentence_document": np.zeros(len(sizes), dtype=np.int32),
        "document_sizes": np.array([len(sizes)], dtype=np.int32),
    }
