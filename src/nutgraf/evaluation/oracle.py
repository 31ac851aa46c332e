"""The greedy oracle: the sentences that a system with the reference in hand would choose."""

import numpy as np

from nutgraf.arrays import Ints
from nutgraf.document import Budget, Document
from nutgraf.text.words import Words

_WORDS_PER_PICK = 22
_MIN_PICKS, _MAX_PICKS = 3, 8


class Overlap:
    """Where a document's words meet its reference's stems and bigrams."""

    def __init__(self, document: Document, reference: str) -> None:
        words, target = document.words, Words.of(reference.splitlines(), document.language)
        n_stems = len(target.stem_ids)
        self.n_words = len(target)
        self.counts = np.bincount(target.stems, minlength=n_stems)
        shared = np.array([target.stem_ids.get(stem, -1) for stem in words.stem_ids], dtype=int)
        # (n_words,) Each word's stem and bigram as the reference numbers them, or -1.
        self.stems = shared[words.stems]

        wanted = np.unique(_pairs(target.stems, n_stems)[target.starts_bigram])
        pairs = _pairs(self.stems, n_stems)
        found = words.starts_bigram & np.isin(pairs, wanted)
        self.n_bigrams = len(wanted)
        self.bigrams = np.where(found, np.searchsorted(wanted, pairs), -1)


def greedy_oracle(document: Document, reference: str, budget: Budget) -> list[int]:
    """Sentences in the order picked. Without a budget, at most 3 to 8, by the reference's size."""
    overlap = Overlap(document, reference)
    picks = oracle_picks(document, overlap, budget)
    return picks or oracle_picks(document, overlap, Budget(sentences=1))


def oracle_picks(document: Document, overlap: Overlap, budget: Budget) -> list[int]:
    """Add the sentence that most raises unigram F1 plus bigram F1, until none does.

    Unigram matches are clipped counts, and a bigram matches once. A sentence budget is met exactly.
    """
    words = document.words
    stems = _by_sentence(words, overlap.stems, len(overlap.counts))
    bigrams = _by_sentence(words, overlap.bigrams, overlap.n_bigrams) > 0
    sizes, n_bigrams = words.lengths, np.maximum(words.lengths - 1, 0)
    n_picks = budget.sentences or len(document)
    if budget == Budget():
        n_picks = min(max(round(overlap.n_words / _WORDS_PER_PICK), _MIN_PICKS), _MAX_PICKS)

    picks: list[int] = []
    best = 0.0
    while len(picks) < min(n_picks, len(document)):
        stem_hits = np.minimum(stems + stems[picks].sum(0), overlap.counts).sum(1)
        bigram_hits = (bigrams | bigrams[picks].any(0)).sum(1)
        value = 2 * stem_hits / np.maximum(sizes + sizes[picks].sum() + overlap.n_words, 1)
        value += (
            2 * bigram_hits / np.maximum(n_bigrams + n_bigrams[picks].sum() + overlap.n_bigrams, 1)
        )
        value[picks] = -1
        if budget.words is not None:
            value[document.lengths + document.lengths[picks].sum() > budget.words] = -1
        pick = int(value.argmax())
        if value[pick] <= best and budget.sentences is None:
            break
        best = value[pick]
        picks.append(pick)
    return picks


def _pairs(stems: Ints, n_stems: int) -> Ints:
    following = np.roll(stems, -1)
    return np.where((stems >= 0) & (following >= 0), stems * n_stems + following, -1)


def _by_sentence(words: Words, terms: Ints, n_terms: int) -> Ints:
    """(n_sentences, n_terms) How often each sentence holds each of the reference's terms."""
    cells = (words.sentence * n_terms + terms)[terms >= 0]
    n_sentences = len(words.lengths)
    return np.bincount(cells, minlength=n_sentences * n_terms).reshape(n_sentences, n_terms)
