import numpy as np

from nutgraf.document import Budget
from nutgraf.scoring import Scores
from nutgraf.selection.ranked import select_first, select_top, select_trigram
from nutgraf.text.sentences import segment

DOCUMENT = segment(
    [
        "The old sea wall failed last winter.",
        "THE OLD SEA WALL FAILED LAST WINTER!",
        "Nobody will mend the old sea wall.",
        "Work starts soon.",
    ],
    "en",
)
SCORES = Scores(np.array([0.9, 0.8, 0.7, 0.1]))


def test_lead_keeps_repeats():
    assert select_first(DOCUMENT, SCORES, Budget()) == [0, 1, 2]


def test_top_drops_repeats():
    assert select_top(DOCUMENT, SCORES, Budget(sentences=2)) == [0, 2]
    assert select_top(DOCUMENT, SCORES, Budget(sentences=10**30)) == [0, 2, 3]


def test_trigram_blocking_gives_way_only_to_an_exact_count():
    assert select_trigram(DOCUMENT, SCORES, Budget()) == [0, 3]
    assert select_trigram(DOCUMENT, SCORES, Budget(sentences=2)) == [0, 3]
    assert select_trigram(DOCUMENT, SCORES, Budget(sentences=3)) == [0, 3, 2]


def test_a_sentence_that_does_not_fit_blocks_nothing():
    document = segment(["The old sea wall failed in three places.", "The old sea won."], "en")
    assert select_trigram(document, Scores(np.array([0.9, 0.5])), Budget(words=5)) == [1]


def test_when_nothing_fits_the_best_sentence_is_given():
    assert select_top(DOCUMENT, Scores(np.array([0.1, 0.2, 0.7, 0.1])), Budget(words=2)) == [2]
