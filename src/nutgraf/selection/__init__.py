"""Selectors: pure functions from a document, its scores and a budget to sentence indices."""

from collections.abc import Callable
from typing import TypeAlias

from nutgraf.document import Budget, Document
from nutgraf.scoring.scores import Scores
from nutgraf.selection.coverage import select_coverage
from nutgraf.selection.ranked import select_first, select_top, select_trigram

Selector: TypeAlias = Callable[[Document, Scores, Budget], list[int]]

SELECTORS: dict[str, Selector] = {
    "coverage": select_coverage,
    "trigram": select_trigram,
    "top": select_top,
    "first": select_first,
}
