import numpy as np
import pytest

from nutgraf import Summarizer
from nutgraf.scoring.lexrank import DAMPING, LexRank, centrality
from nutgraf.scoring.vectors import SentenceVectors
from nutgraf.text.sentences import segment


def random_document(n_sentences):
    random = np.random.default_rng(0)
    sentences = [
        " ".join(f"w{word}" for word in random.zipf(1.3, 12)) for _ in range(n_sentences - 2)
    ]
    return segment([*sentences, "alone", "..."], "en")


def dense_cosines(vectors):
    matrix = np.zeros((vectors.n_sentences, vectors.terms.max() + 1))
    matrix[vectors.sentences, vectors.terms] = vectors.weights
    return matrix @ matrix.T * (1 - np.eye(len(matrix)))


def test_sparse_centrality_solves_the_dense_equations():
    vectors = SentenceVectors.of(random_document(40))
    cosines = dense_cosines(vectors)
    cosines[~cosines.any(axis=1)] = 1  # A sentence with no neighbour jumps anywhere.
    steps = cosines / cosines.sum(axis=1, keepdims=True)
    expected = np.linalg.solve(np.eye(40) - DAMPING * steps.T, np.full(40, (1 - DAMPING) / 40))
    assert centrality(vectors) == pytest.approx(expected, abs=1e-5)


def test_cosines_among_a_few_sentences():
    vectors, some = SentenceVectors.of(random_document(40)), np.array([7, 39, 2, 20, 38])
    expected = dense_cosines(vectors)[np.ix_(some, some)]
    assert vectors.cosines(some) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    "sentences",
    [
        [
            "Gulls nest here.",
            "Ferries need fuel.",
            "Ferries use ramps when tides allow.",
            "Ramps rust.",
            "Tides turn.",
        ],
        [
            "海鸥筑巢。",
            "渡轮需要燃料。",
            "潮水合适时渡轮使用坡道。",
            "坡道生锈了。",
            "潮水每天变化。",
        ],
    ],
)
def test_the_sentence_that_ties_the_others_together_wins(sentences):
    assert Summarizer.load("lexrank").summarize(sentences, sentences=1).text == sentences[2]


def test_near_repeats_do_not_fill_the_summary():
    repeats = [
        f"The ferry stops for ramp repairs on Monday, {who} said." for who in ("he", "she", "I")
    ]
    others = ["The post goes by launch.", "The repairs will cost a million."]
    summary = Summarizer.load("lexrank").summarize(repeats + others, sentences=3)
    assert [sentence.index for sentence in summary.sentences][1:] == [3, 4]


def test_the_default_length_grows_slowly():
    assert [LexRank().score(random_document(n)).n_sentences for n in (30, 2_000)] == [3, 8]
