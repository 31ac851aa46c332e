"""The number of stems and bigrams that a set of sentences is expected to share with a reference."""

from itertools import chain

import numpy as np

from nutgraf.arrays import Floats, Ints
from nutgraf.scoring.scores import N_COUNTS
from nutgraf.text.words import Words

MAX_COUNT = 16  # Further uses of a stem earn nothing.
MAX_DECAY = 0.9
BIGRAM_WEIGHT = 0.6  # Against a stem. Chosen on validation data.


class Expectation:
    """Expected matches over a pool of candidate sentences. A term is a stem or a bigram.

    matches(S) = sum over stems, for k = 1..count in S, of P(the reference holds it k times)
               + bigram_weight * sum over the distinct bigrams in S of P(the reference holds it)
    """

    def __init__(
        self,
        words: Words,
        probabilities: Floats,
        pool: list[int],
        bigram_weight: float = BIGRAM_WEIGHT,
    ) -> None:
        self.sizes = words.lengths[pool]
        ranges = (range(words.starts[index], words.starts[index + 1]) for index in pool)
        inside = np.fromiter(chain.from_iterable(ranges), np.int64)
        rows = np.repeat(np.arange(len(pool)), self.sizes)
        stems, stem_terms = np.unique(words.stems[inside], return_inverse=True)
        bigrams, bigram_terms = np.unique(words.bigrams[inside], return_inverse=True)
        self.n_terms = len(stems) + len(bigrams)

        gains = np.zeros((self.n_terms, MAX_COUNT + 1))
        at_least = [_mean(probabilities[:, k], words.stems, stems) for k in range(N_COUNTS)]
        gains[: len(stems), 1:] = _extrapolate(np.stack(at_least, axis=1))
        bigram_gains = _mean(probabilities[:, N_COUNTS], words.bigrams, bigrams)
        gains[len(stems) :, 1] = bigram_weight * bigram_gains * (bigrams > 0)
        self._totals = gains.cumsum(axis=1).ravel()

        terms = np.concatenate([stem_terms, bigram_terms + len(stems)])
        cells, self._counts = np.unique(np.tile(rows, 2) * self.n_terms + terms, return_counts=True)
        self._rows, self._terms = np.divmod(cells, max(self.n_terms, 1))
        self._edges = np.searchsorted(self._rows, np.arange(len(pool) + 1))

    def of_sets(self, members: Floats) -> Floats:
        """The matches of each row of a (n_sets, n_candidates) matrix of zeros and ones."""
        counts = np.zeros((len(self.sizes), self.n_terms), dtype=np.float32)
        counts[self._rows, self._terms] = self._counts
        # Most terms are in one candidate alone, and add the same to every set that has it.
        is_shared = np.bincount(self._terms, minlength=self.n_terms) > 1
        own = self._total(self._terms, self._counts) * ~is_shared[self._terms]
        held = (members @ counts[:, is_shared]).astype(np.int64)
        shared = self._total(np.flatnonzero(is_shared), held).sum(axis=1)
        return np.asarray(shared + members @ np.bincount(self._rows, own, len(self.sizes)))

    def gains(self, held: Ints) -> Floats:
        """What each candidate would add to a set that holds each term so many times."""
        added = self._added(held, slice(None))
        return np.bincount(self._rows, added, minlength=len(self.sizes)).astype(float)

    def gain(self, held: Ints, row: int) -> float:
        return float(self._added(held, self._cells(row)).sum())

    def add(self, held: Ints, row: int) -> None:
        held[self._terms[self._cells(row)]] += self._counts[self._cells(row)]

    def _cells(self, row: int) -> slice:
        return slice(self._edges[row], self._edges[row + 1])

    def _added(self, held: Ints, cells: slice) -> Floats:
        terms = self._terms[cells]
        before = held[terms]
        return self._total(terms, before + self._counts[cells]) - self._total(terms, before)

    def _total(self, terms: Ints, counts: Ints) -> Floats:
        return np.asarray(self._totals[terms * (MAX_COUNT + 1) + np.minimum(counts, MAX_COUNT)])


def _mean(values: Floats, ids: Ints, wanted: Ints) -> Floats:
    """The mean over every occurrence in the document, for each wanted id."""
    return np.asarray(np.bincount(ids, values)[wanted] / np.bincount(ids)[wanted])


def _extrapolate(at_least: Floats) -> Floats:
    """(n_stems, N_COUNTS) to (n_stems, MAX_COUNT), falling on at the rate of the last step."""
    at_least = np.minimum.accumulate(at_least, axis=1)
    decay = np.minimum(at_least[:, -1:] / np.maximum(at_least[:, -2:-1], 1e-9), MAX_DECAY)
    tail = at_least[:, -1:] * decay.repeat(MAX_COUNT - N_COUNTS, axis=1).cumprod(axis=1)
    return np.concatenate([at_least, tail], axis=1)
