"""Selectors: pure functions from a document, its scores and a budget to sentence indices."""

from nutgraf.selection.coverage import select_coverage
from nutgraf.selection.match import select_match
from nutgraf.selection.ranked import select_first, select_top, select_trigram
from nutgraf.selection.unread import Selector, read_first

SELECTORS: dict[str, Selector] = {
    "coverage": read_first(select_coverage),
    "trigram": read_first(select_trigram),
    "top": read_first(select_top),
    "match": select_match,
    "first": select_first,
}
