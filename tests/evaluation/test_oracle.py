import random
from collections import Counter
from itertools import pairwise

import pytest

from nutgraf.document import Budget
from nutgraf.evaluation.oracle import greedy_oracle
from nutgraf.text.sentences import segment
from nutgraf.text.words import split_words, stem

VOCABULARY = ["the", "a", "tide", "tides", "wall", "marsh", "flooded", "flooding", "town", "7"]


def stems(sentence):
    return [stem(word) for word in split_words(sentence)]


def plain_value(sentences, reference):
    ours, theirs = [stems(s) for s in sentences], [stems(s) for s in reference]
    our_words, their_words = (Counter(w for s in side for w in s) for side in (ours, theirs))
    our_pairs = [pair for sentence in ours for pair in pairwise(sentence)]
    their_pairs = {pair for sentence in theirs for pair in pairwise(sentence)}
    unigram = 2 * (our_words & their_words).total() / (our_words.total() + their_words.total())
    bigram = 2 * len(their_pairs & set(our_pairs)) / max(len(our_pairs) + len(their_pairs), 1)
    return unigram + bigram


def plain_oracle(sentences, reference, n_picks):
    picks, best = [], 0
    for _ in range(n_picks):
        values = [
            -1 if n in picks else plain_value([sentences[i] for i in [*picks, n]], reference)
            for n in range(len(sentences))
        ]
        if max(values) <= best:
            break
        best = max(values)
        picks.append(values.index(best))
    return picks or [0]


@pytest.mark.parametrize("seed", range(60))
def test_equals_a_plain_greedy_search(seed):
    chance = random.Random(seed)
    sentences, reference = (
        [" ".join(chance.choices(VOCABULARY, k=chance.randint(1, 9))) for _ in range(n)]
        for n in (chance.randint(1, 12), chance.randint(1, 4))
    )
    picks = greedy_oracle(segment(sentences, "en"), "\n".join(reference), Budget())
    assert picks == plain_oracle(sentences, reference, n_picks=3)


def test_budgets_hold():
    document = segment(["the wall failed in the storm", "rain fell", "the wall failed"], "en")
    reference = "the wall failed in the storm"
    assert greedy_oracle(document, reference, Budget()) == [0]
    assert greedy_oracle(document, reference, Budget(words=4)) == [2]
    assert greedy_oracle(document, "rain fell", Budget(words=1)) == [1]
    assert len(greedy_oracle(document, reference, Budget(sentences=2))) == 2


def test_a_long_reference_gets_more_picks():
    sentences = [" ".join(f"w{n}x{k}" for k in range(22)) for n in range(12)]
    assert len(greedy_oracle(segment(sentences, "en"), "\n".join(sentences[:5]), Budget())) == 5
    assert len(greedy_oracle(segment(sentences, "en"), "\n".join(sentences), Budget())) == 8


def test_a_reference_without_words_gives_the_first_sentence():
    assert greedy_oracle(segment(["One.", "Two."], "en"), "...", Budget()) == [0]
