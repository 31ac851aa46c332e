import numpy as np
import pytest

from nutgraf import Summarizer
from nutgraf.document import Budget
from nutgraf.errors import NutgrafError
from nutgraf.scoring import Scores
from nutgraf.selection import SELECTORS
from nutgraf.selection.match import candidate_sets
from nutgraf.text.sentences import segment

SENTENCES = [
    "The river rose in the night.",
    "Crews closed both bridges.",
    "The river rose in spring too.",
    "Schools stay shut.",
    "Rain is due again on Friday.",
    "Nobody was hurt.",
]
DOCUMENT = segment(SENTENCES, "en")
RANKED = np.array([0.9, 0.8, 0.7, 0.6, 0.5, 0.4])
MATCHES = {(0, 1): 0.1, (1, 3): 0.5, (2, 4): 0.9, (0, 1, 2): 0.2, (1, 3, 4): 0.6}


def select(name, scores, **budget):
    return sorted(SELECTORS[name](DOCUMENT, scores, Budget(**budget)))


@pytest.mark.parametrize(
    ("budget", "chosen"),
    [
        ({}, [2, 4]),
        ({"sentences": 1}, [2]),
        ({"sentences": 3}, [1, 3, 4]),
        ({"sentences": 4}, [0, 1, 3, 4]),
        ({"sentences": 9}, [0, 1, 2, 3, 4, 5]),
        ({"words": 1}, [0]),
        ({"words": 4}, [1]),
        ({"words": 7}, [1, 3]),
        ({"words": 18}, [0, 2, 4]),
    ],
)
def test_the_best_candidate_within_the_budget(budget, chosen):
    assert select("match", Scores(RANKED, matches=MATCHES), **budget) == chosen


def test_candidates_are_subsets_of_the_best_in_document_order():
    scores = Scores(np.array([0.1, 0.5, 0.2, 0.6, 0.3, 0.9]))
    assert candidate_sets(DOCUMENT, scores, 3, [2, 3]) == [(1, 3), (1, 5), (3, 5), (1, 3, 5)]
    assert len(candidate_sets(DOCUMENT, scores, 5, [2, 3])) == 20
    assert candidate_sets(DOCUMENT, Scores(np.array([0, 0.5, 0, 0, 0, 0])), 5, [2, 3]) == [(1,)]


def test_a_model_without_a_matcher_says_so():
    with pytest.raises(NutgrafError, match="needs a model with a matcher"):
        Summarizer.load("lexrank").summarize(SENTENCES, select="match")


@pytest.mark.parametrize("name", ["coverage", "trigram", "top", "match"])
def test_unread_sentences_come_after_all_the_others(name):
    # Trigram blocking would rather have an unread sentence than the second of these two.
    sentences = np.array([0.9, 0, 0.8, 0, 0, 0])
    words = np.full((len(DOCUMENT.words), 4), 0.5)
    scores = Scores(sentences, words, 30.0, matches={(0, 2): 0.5})
    assert set(select(name, scores)) <= {0, 2}
    assert select(name, scores, sentences=2) == [0, 2]
    assert select(name, scores, sentences=3) == [0, 1, 2]
    assert select(name, scores, words=16) == ([0] if name == "trigram" else [0, 1, 2])
    assert DOCUMENT.lengths[select(name, scores, words=3)].tolist() == [3]
