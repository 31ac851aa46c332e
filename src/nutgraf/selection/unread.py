"""Keeps the sentences that a model never read behind all the others.

They are those that it scores 0, and those with no word, such as "***", whose score means nothing.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from nutgraf.document import Budget, Document
from nutgraf.scoring.scores import Scores
from nutgraf.selection.ranked import ranking

Selector: TypeAlias = Callable[[Document, Scores, Budget], list[int]]


def read_first(select: Selector) -> Selector:
    """Select among the sentences that were read. Only a budget that they cannot fill goes on."""

    def select_read(document: Document, scores: Scores, budget: Budget) -> list[int]:
        is_read = (scores.sentences > 0) & (document.words.lengths > 0)
        if is_read.all() or not is_read.any():
            return select(document, scores, budget)
        read = np.flatnonzero(is_read).tolist()
        words = None if scores.words is None else scores.words[is_read[document.words.sentence]]
        part = replace(scores, sentences=scores.sentences[read], words=words)
        chosen = [read[index] for index in select(excerpt(document, read), part, budget)]

        ranked = list(ranking(document, scores))
        unread = [index for index in ranked if not is_read[index]]
        if budget.words is None:
            return [*chosen, *unread][: budget.sentences or len(chosen)]
        room = budget.words - int(document.lengths[chosen].sum())
        if room < 0:  # No sentence that was read fits, but another may.
            return select(document, scores, budget)
        for index in unread if len(chosen) + len(unread) == len(ranked) else ():
            if document.lengths[index] <= room:
                chosen.append(index)
                room -= int(document.lengths[index])
        return chosen

    return select_read


def excerpt(document: Document, sentences: list[int]) -> Document:
    return replace(document, spans=tuple(document.spans[index] for index in sentences))
