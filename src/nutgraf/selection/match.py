"""MatchSum's selection: the candidate set that a matcher finds nearest to the document."""

from collections.abc import Collection
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from nutgraf.document import Budget, Document
from nutgraf.errors import NutgrafError
from nutgraf.scoring.scores import Candidate, Scores
from nutgraf.selection.ranked import ranking, select_top
from nutgraf.selection.unread import read_first


def select_match(document: Document, scores: Scores, budget: Budget) -> list[int]:
    """The best candidate that fits. The extractor's ranking trims it or fills a budget's rest."""
    matches = scores.matches
    if matches is None:
        raise NutgrafError("match selection needs a model with a matcher: try trigram")

    def merit(candidate: Candidate) -> tuple[int, float]:
        return -abs(len(candidate) - (budget.sentences or len(candidate))), matches[candidate]

    room = budget.words or np.inf
    fitting = [candidate for candidate in matches if document.lengths[[*candidate]].sum() <= room]
    best = max(fitting, key=merit, default=())
    if best and budget == Budget():
        return list(best)
    favoured = scores.sentences + np.isin(np.arange(len(document)), best)
    return read_first(select_top)(document, replace(scores, sentences=favoured), budget)


def candidate_sets(
    document: Document, scores: Scores, n_best: int, sizes: Collection[int]
) -> list[Candidate]:
    """Subsets of an extractor's best sentences. Their order says nothing about their quality."""
    best = list(islice(ranking(document, scores), n_best))
    pool = sorted([index for index in best if scores.sentences[index]] or best)
    return [subset for size in sizes for subset in combinations(pool, size)] or [tuple(pool)]
