"""Selectors that walk down a ranking: lead, top-k and trigram blocking."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

import numpy as np

from nutgraf.document import Budget, Document
from nutgraf.scoring.scores import Scores


def select_first(document: Document, scores: Scores, budget: Budget) -> list[int]:
    """The first sentences, repeats and all."""
    return _fill(range(len(document)), document, scores, budget) or [0]


def select_top(document: Document, scores: Scores, budget: Budget) -> list[int]:
    """The best distinct sentences."""
    return _fill(ranking(document, scores), document, scores, budget) or _best(scores)


def select_trigram(document: Document, scores: Scores, budget: Budget) -> list[int]:
    """The best sentences, less any that shares a word trigram with a better one."""
    order: Iterable[int] = _unblocked(ranking(document, scores), document, budget)
    if budget.sentences is not None:
        # An exact count outranks the blocking.
        unblocked = _fill(order, document, scores, budget)
        order = dict.fromkeys(chain(unblocked, ranking(document, scores)))
    return _fill(order, document, scores, budget) or _best(scores)


def ranking(document: Document, scores: Scores) -> Iterator[int]:
    """Sentences from best to worst, with each repeated one at its best place only."""
    words, seen = document.words, set()
    for index in np.argsort(-scores.sentences, kind="stable").tolist():
        key = tuple(words.forms[words.of_sentence(index)]) or document.sentences[index]
        if key not in seen:
            seen.add(key)
            yield index


def _best(scores: Scores) -> list[int]:
    return [int(scores.sentences.argmax())]


def _fill(order: Iterable[int], document: Document, scores: Scores, budget: Budget) -> list[int]:
    if budget.words is None:
        return list(islice(order, min(budget.sentences or scores.n_sentences, len(document))))
    chosen, room = [], budget.words
    for index in order:
        if document.lengths[index] <= room:
            chosen.append(index)
            room -= int(document.lengths[index])
        elif chosen and room < budget.words / 4:
            break  # Whatever still fits is a scrap from the foot of the ranking.
    return chosen


def _unblocked(order: Iterable[int], document: Document, budget: Budget) -> Iterator[int]:
    words, room = document.words, budget.words or float("inf")
    seen: set[tuple[str, ...]] = set()
    for index in order:
        trigrams = _trigrams(words.forms[words.of_sentence(index)])
        if seen.isdisjoint(trigrams):
            yield index
            # A sentence too long to be taken must not block others.
            if document.lengths[index] <= room:
                room -= int(document.lengths[index])
                seen |= trigrams


def _trigrams(forms: Sequence[str]) -> set[tuple[str, ...]]:
    return set(zip(forms, forms[1:], forms[2:], strict=False))
