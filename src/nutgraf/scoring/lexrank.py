"""Continuous LexRank (Erkan and Radev, 2004): needs no training and reads any language."""

from math import log2

import numpy as np

from nutgraf.arrays import Floats
from nutgraf.document import Document
from nutgraf.scoring.repeats import demote_repeats, find_originals
from nutgraf.scoring.scores import Scores
from nutgraf.scoring.vectors import SentenceVectors

DAMPING = 0.85
MAX_STEPS = 60
TOLERANCE = 1e-5


class LexRank:
    name = "lexrank"
    selector = "top"
    language = None

    def score(self, document: Document) -> Scores:
        vectors = SentenceVectors.of(document)
        ranks = centrality(vectors)
        ranks = np.round(ranks / ranks.max(), 9)  # So that position settles a tie, not rounding.
        # Three sentences for an article, and one more each time the length doubles.
        scores = Scores(ranks, n_sentences=max(3, round(log2(len(document) / 8))))
        # Sentences that repeat one another vote for one another, and would fill the top.
        return demote_repeats(document, scores, find_originals(ranks, vectors))


def centrality(vectors: SentenceVectors) -> Floats:
    """PageRank on the graph of sentences, with cosines for the weights of its edges."""
    n_sentences = vectors.n_sentences
    degrees = vectors.cosines_times(np.ones(n_sentences))
    shares = np.divide(1, degrees, out=np.zeros(n_sentences), where=degrees > 1e-9)
    ranks: Floats = np.full(n_sentences, 1 / n_sentences)
    for _ in range(MAX_STEPS):
        followed = DAMPING * vectors.cosines_times(ranks * shares)
        ranks, previous = followed + (1 - followed.sum()) / n_sentences, ranks
        if np.abs(ranks - previous).sum() < TOLERANCE:
            break
    return ranks
