"""Selection by expected coverage: the set of sentences with the highest expected ROUGE.

value(S) = (expected matches of S + salience - flaws) / (words in S + words in the reference)

Short summaries try every subset of the best few sentences, longer ones use a beam, and those of
hundreds of sentences are built greedily.
"""

import heapq
import math
from functools import cache
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from nutgraf.arrays import Floats, Ints
from nutgraf.document import Budget, Document
from nutgraf.errors import NutgrafError
from nutgraf.scoring.scores import Scores
from nutgraf.selection.expectation import BIGRAM_WEIGHT, Expectation
from nutgraf.selection.ranked import ranking
from nutgraf.text.cohesion import find_flaws

SUBSET_POOL, MAX_SUBSET = 8, 4
BEAM_POOL, MAX_BEAM_POOL, BEAM_WIDTH = 30, 100, 4
POOL_FACTOR = 3  # A long summary chooses from this many times its own length.
FULL_ENOUGH = 0.8  # Past this share of a word budget, a sentence has to earn its place.
# In expected matches, of which a sentence brings about ten. Chosen on validation data.
# A model may bring its own, in `Scores.selection`.
SALIENCE_BONUS = 1.0  # Times the sentence's own score.
SCRAP_COST = 1.0
LEANING_COST = 0.6  # Waived when the sentence before it is chosen too.


class _Problem:
    def __init__(
        self, document: Document, scores: Scores, pool: list[int], budget: Budget, length: float
    ) -> None:
        assert scores.words is not None
        own = scores.selection
        bigram_weight = own.get("bigrams", BIGRAM_WEIGHT)
        self.expectation = Expectation(document.words, scores.words, pool, bigram_weight)
        self.lengths = document.lengths[pool]  # As a word budget counts them.
        self.budget, self.reference_length = budget, length
        flaws = find_flaws(document, pool)
        self._leaning_cost = own.get("leaning", LEANING_COST)
        self.costs = own.get("scraps", SCRAP_COST) * flaws.scrap + self._leaning_cost * flaws.leans
        self.costs -= own.get("salience", SALIENCE_BONUS) * scores.sentences[pool]
        row_of = {index: row for row, index in enumerate(pool)}
        supported = [row for row in np.flatnonzero(flaws.leans) if pool[row] - 1 in row_of]
        self._leaning = np.array(supported, dtype=np.int64)
        self._support = np.array([row_of[pool[row] - 1] for row in supported], dtype=np.int64)

    def values(self, members: Floats, matches: Floats) -> Floats:
        """The value of each row of a (n_sets, n_candidates) matrix of zeros and ones."""
        n_waived = (members[:, self._leaning] * members[:, self._support]).sum(axis=1)
        net = matches - members @ self.costs + self._leaning_cost * n_waived
        return np.asarray(net / (members @ self.expectation.sizes + self.reference_length))


def select_coverage(document: Document, scores: Scores, budget: Budget) -> list[int]:
    if scores.words is None or scores.length is None:
        raise NutgrafError("coverage selection needs a model with a coverage head: try trigram")
    budget = _within(document, budget)
    room = budget.words or math.inf
    candidates = (index for index in ranking(document, scores) if document.lengths[index] <= room)
    pool = list(islice(candidates, SUBSET_POOL))
    if not pool:
        return [int(scores.sentences.argmax())]

    n_picks, length = _size(budget, scores.length, typical=max(document.lengths[pool].mean(), 1))
    # With no budget, leave the subsets room for one more sentence than expected.
    if budget.words is None and n_picks + (budget.sentences is None) <= MAX_SUBSET:
        search = _try_subsets
    else:
        n_words = document.lengths[pool].sum()
        for index in candidates:
            if len(pool) >= max(BEAM_POOL, 2 * n_picks) and n_words >= POOL_FACTOR * length:
                break
            pool.append(index)
            n_words += document.lengths[index]
        search = _beam if len(pool) <= MAX_BEAM_POOL else _lazy_greedy

    if len(pool) <= (budget.sentences or 1) or document.lengths[pool].sum() <= (budget.words or 0):
        return pool
    return [pool[row] for row in search(_Problem(document, scores, pool, budget, length))]


def _within(document: Document, budget: Budget) -> Budget:
    """No more than there is."""
    return Budget(
        budget.sentences and min(budget.sentences, len(document)),
        budget.words and min(budget.words, int(document.lengths.sum())),
    )


def _size(budget: Budget, predicted: float, typical: float) -> tuple[float, float]:
    """About how many sentences of typical length will be picked, and the reference to assume."""
    if n_picks := budget.sentences:
        # A length far from what was asked for would favour the longest or the shortest sentences.
        return n_picks, min(max(predicted, (n_picks - 2) * typical), (n_picks + 0.5) * typical)
    length = budget.words or predicted
    return length / typical, length


def _try_subsets(problem: _Problem) -> list[int]:
    members = _subsets(len(problem.lengths), problem.budget.sentences)
    values = problem.values(members, problem.expectation.of_sets(members))
    return list(np.flatnonzero(members[values.argmax()]))


@cache
def _subsets(n_candidates: int, size: int | None) -> Floats:
    sizes = [size] if size else range(1, MAX_SUBSET + 1)
    subsets = [subset for n in sizes for subset in combinations(range(n_candidates), n)]
    return np.array([np.isin(range(n_candidates), subset) for subset in subsets], dtype=np.float32)


class _State(NamedTuple):
    value: float
    rows: tuple[int, ...]
    matches: float
    held: Ints


def _beam(problem: _Problem) -> list[int]:
    expectation, budget = problem.expectation, problem.budget
    beam = [_State(-math.inf, (), 0.0, np.zeros(expectation.n_terms, dtype=np.int64))]
    best = beam[0]
    while beam:
        children: dict[tuple[int, ...], tuple[float, float, _State, int]] = {}
        for state in beam:
            rows = list(state.rows)
            used = int(problem.lengths[rows].sum())
            allowed = problem.lengths <= (budget.words or math.inf) - used
            allowed[rows] = False
            if len(rows) == budget.sentences:
                allowed[:] = False
            may_stop = budget.sentences is None and used >= FULL_ENOUGH * (budget.words or 0)
            if (may_stop or not allowed.any()) and state.value > best.value:
                best = state
            matches = state.matches + expectation.gains(state.held)
            members = np.eye(len(allowed))
            members[:, rows] = 1
            values = problem.values(members, matches)
            if may_stop:
                allowed &= values > state.value
            open_rows = np.flatnonzero(allowed)
            for row in open_rows[np.argsort(-values[open_rows])[:BEAM_WIDTH]].tolist():
                children[tuple(sorted([*rows, row]))] = values[row], matches[row], state, row
        beam = []
        for key in heapq.nlargest(BEAM_WIDTH, children, key=lambda rows: children[rows][0]):
            value, total, parent, row = children[key]
            beam.append(_State(value, key, total, parent.held.copy()))
            expectation.add(beam[-1].held, row)
    return list(best.rows)


def _lazy_greedy(problem: _Problem) -> list[int]:
    """Gains only shrink as the set grows, so a stale gain bounds the true one."""
    expectation, budget = problem.expectation, problem.budget
    held = np.zeros(expectation.n_terms, dtype=np.int64)
    prices = expectation.sizes + expectation.sizes.mean() / 2 + 1  # No bargains in tiny sentences.
    rates = (expectation.gains(held) - problem.costs) / prices
    heap = [(-rate, row) for row, rate in enumerate(rates.tolist())]
    heapq.heapify(heap)
    room = math.inf if budget.sentences else budget.words or problem.reference_length
    chosen: list[int] = []
    while heap and len(chosen) != budget.sentences:
        _, row = heapq.heappop(heap)
        if problem.lengths[row] > room:
            continue
        rate = (expectation.gain(held, row) - problem.costs[row]) / prices[row]
        if heap and rate < -heap[0][0]:
            heapq.heappush(heap, (-rate, row))
        else:
            chosen.append(row)
            expectation.add(held, row)
            room -= int(problem.lengths[row])
    return chosen
