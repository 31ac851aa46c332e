"""Keeps one of each group of sentences that say the same thing in nearly the same words."""

from dataclasses import replace

import numpy as np

from nutgraf.arrays import Floats, Ints
from nutgraf.document import Document
from nutgraf.scoring.scores import N_COUNTS, Scores
from nutgraf.scoring.vectors import SentenceVectors

SAME_FACT_COSINE = 0.45
N_COMPARED = 500  # Only the best sentences are compared, which keeps the cost linear.
REPEAT_WEIGHT = 0.01


def find_originals(scores: Floats, vectors: SentenceVectors) -> Ints:
    """(n_sentences,) The better sentence that each one repeats, or else the sentence itself."""
    originals = np.arange(len(scores))
    best = np.argsort(-scores, kind="stable")[:N_COMPARED]
    alike = np.triu(vectors.cosines(best) >= SAME_FACT_COSINE)
    for rank in np.flatnonzero(alike.any(axis=1)):
        if originals[best[rank]] == best[rank]:
            repeats = best[alike[rank]]
            originals[repeats[originals[repeats] == repeats]] = best[rank]
    return originals


def demote_repeats(document: Document, scores: Scores, originals: Ints) -> Scores:
    """Send repeats to the foot of the ranking, where only an exact count will reach them."""
    is_repeat = originals != np.arange(len(originals))
    sentences = np.where(is_repeat, REPEAT_WEIGHT * scores.sentences, scores.sentences)
    if scores.words is None:
        return replace(scores, sentences=sentences)

    # Coverage must find nothing to gain from a repeat once it has the original.
    words, probabilities = document.words, scores.words.copy()
    group, in_repeat = originals[words.sentence], is_repeat[words.sentence]
    repeated = np.isin(group, originals[is_repeat])
    probabilities[repeated, 1:N_COUNTS] = 0
    for output, terms in ((0, words.stems), (N_COUNTS, words.bigrams)):
        keys = group * (len(words) + 1) + terms
        probabilities[in_repeat & ~np.isin(keys, keys[repeated & ~in_repeat]), output] = 0
    return replace(scores, sentences=sentences, words=probabilities)
