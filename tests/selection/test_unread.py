import numpy as np
import pytest

from nutgraf.document import Budget
from nutgraf.scoring import Scores
from nutgraf.selection import SELECTORS
from nutgraf.text.sentences import segment

DOCUMENT = segment(["***", "He left.", "...", "The river rose."], "en")
SCORES = Scores(np.array([0.9, 0.2, 0.8, 0.3]), np.full((5, 4), 0.01), 30.0)


@pytest.mark.parametrize("name", ["coverage", "trigram", "top"])
def test_wordless_sentences_only_make_up_a_count(name):
    def select(**budget):
        return sorted(SELECTORS[name](DOCUMENT, SCORES, Budget(**budget)))

    assert select() in ([3], [1, 3])
    assert select(sentences=2) == select(words=5) == [1, 3]
    assert select(sentences=3) == [0, 1, 3]
    assert select(sentences=10**20) == select(words=10**20) == [0, 1, 2, 3]
