import random
from collections import Counter, defaultdict
from dataclasses import replace
from itertools import combinations, pairwise, product
from statistics import mean

import numpy as np
import pytest

from nutgraf import NutgrafError
from nutgraf.document import Budget
from nutgraf.scoring import Scores
from nutgraf.selection import coverage
from nutgraf.selection.coverage import select_coverage
from nutgraf.selection.expectation import MAX_COUNT, MAX_DECAY, Expectation
from nutgraf.text.cohesion import find_flaws
from nutgraf.text.sentences import segment

VOCABULARY = ["but", "he", "the", "sea", "wall", "mud", "town", "fell", "won", "vote", "farm", "9"]
# Stored models that name no weights of their own rely on these.
WEIGHTS = {"bigrams": 0.6, "salience": 1, "scraps": 1, "leaning": 0.6}


def random_case(seed, n_sentences, length):
    chance, numbers = random.Random(seed), np.random.default_rng(seed)
    sentences = {}
    while len(sentences) < n_sentences:
        sentences[" ".join(chance.choices(VOCABULARY, k=chance.randint(4, 12))) + "."] = None
    document = segment(list(sentences), "en")
    words = numbers.random((len(document.words), 4))
    return document, Scores(numbers.random(n_sentences), words, length)


class PlainValue:
    """The objective, written out with dictionaries."""

    def __init__(self, document, scores):
        self.sentences = [sentence.rstrip(".").split() for sentence in document.sentences]
        self.weights = WEIGHTS | scores.selection
        self.salience = self.weights["salience"] * scores.sentences
        self.flaws = find_flaws(document, list(range(len(document))))
        self.seen, rows = defaultdict(list), iter(scores.words)
        for sentence in self.sentences:
            for word, following in zip(sentence, [*sentence[1:], None], strict=True):
                *counts, bigram = next(rows)
                self.seen[word].append(counts)
                self.seen[word, following].append(bigram)

    def matches(self, chosen):
        total = 0
        for word, count in Counter(w for n in chosen for w in self.sentences[n]).items():
            at_least = [min(np.mean(self.seen[word], axis=0)[: k + 1]) for k in range(3)]
            decay = min(at_least[2] / at_least[1], MAX_DECAY)
            at_least += [at_least[2] * decay**k for k in range(1, MAX_COUNT - 2)]
            total += sum(at_least[:count])
        bigrams = {pair for n in chosen for pair in pairwise(self.sentences[n])}
        return total + self.weights["bigrams"] * sum(mean(self.seen[pair]) for pair in bigrams)

    def __call__(self, chosen, length):
        cost = sum(
            self.weights["scraps"] * self.flaws.scrap[n]
            + self.weights["leaning"] * self.flaws.leans[n] * (n - 1 not in chosen)
            - self.salience[n]
            for n in chosen
        )
        n_words = sum(len(self.sentences[n]) for n in chosen)
        return (self.matches(chosen) - cost) / (n_words + length)


@pytest.mark.parametrize("n_wanted", [None, 2])
@pytest.mark.parametrize("seed", range(8))
def test_a_short_summary_equals_brute_force(seed, n_wanted):
    document, scores = random_case(seed, n_sentences=11, length=12)
    best_eight = np.argsort(-scores.sentences)[:8].tolist()
    sizes = [n_wanted] if n_wanted else [1, 2, 3, 4]
    value = PlainValue(document, scores)
    best = max((s for n in sizes for s in combinations(best_eight, n)), key=lambda s: value(s, 12))
    assert sorted(select_coverage(document, scores, Budget(sentences=n_wanted))) == sorted(best)


@pytest.mark.parametrize("name", WEIGHTS)
def test_a_model_may_bring_its_own_weights(name):
    n_changed = 0
    for seed, weight in product(range(8), [0, 20]):
        document, usual = random_case(seed, n_sentences=8, length=12)
        scores = replace(usual, selection={name: weight})
        value = PlainValue(document, scores)
        best = list(max(combinations(range(8), 3), key=lambda chosen: value(chosen, 12)))
        assert sorted(select_coverage(document, scores, Budget(sentences=3))) == best
        n_changed += sorted(select_coverage(document, usual, Budget(sentences=3))) != best
    assert n_changed


@pytest.mark.parametrize("seed", range(5))
def test_a_beam_with_room_for_every_set_equals_brute_force(seed, monkeypatch):
    monkeypatch.setattr(coverage, "BEAM_WIDTH", 100)
    document, scores = random_case(seed, n_sentences=8, length=33)
    value = PlainValue(document, scores)
    best = max(combinations(range(8), 5), key=lambda chosen: value(chosen, 33))
    assert sorted(select_coverage(document, scores, Budget(sentences=5))) == list(best)


@pytest.mark.parametrize("seed", range(3))
def test_lazy_greedy_equals_plain_greedy(seed, monkeypatch):
    monkeypatch.setattr(coverage, "MAX_BEAM_POOL", 0)
    document, scores = random_case(seed, n_sentences=20, length=40)
    expectation = Expectation(document.words, scores.words, list(range(20)))
    flaws = find_flaws(document, list(range(20)))
    costs = coverage.SCRAP_COST * flaws.scrap + coverage.LEANING_COST * flaws.leans
    costs -= coverage.SALIENCE_BONUS * scores.sentences
    prices = expectation.sizes + expectation.sizes.mean() / 2 + 1
    matches, chosen = PlainValue(document, scores).matches, []
    for _ in range(8):
        rates = {
            n: (matches([*chosen, n]) - matches(chosen) - costs[n]) / prices[n]
            for n in set(range(20)) - set(chosen)
        }
        chosen.append(max(rates, key=rates.get))
    assert select_coverage(document, scores, Budget(sentences=8)) == chosen


@pytest.mark.parametrize("n_sentences", [1, 3, 9, 50, 400])
def test_budgets_hold_in_every_search(n_sentences):
    document, scores = random_case(n_sentences, n_sentences, length=60)
    for n_wanted in (1, 4, 5, 20, 150, 10**30):
        chosen = select_coverage(document, scores, Budget(sentences=n_wanted))
        assert len(set(chosen)) == len(chosen) == min(n_wanted, n_sentences)
    for n_words in (12, 40, 200, 1_500, 10**400):
        chosen = select_coverage(document, scores, Budget(words=n_words))
        assert len(set(chosen)) == len(chosen)
        room = min(n_words, int(document.lengths.sum()))
        assert 0.8 * room - 12 <= document.lengths[chosen].sum() <= room


def even_scores(document, length):
    return Scores(np.full(len(document), 0.5), np.full((len(document.words), 4), 0.1), length)


def test_a_near_repeat_gives_way_to_news():
    document = segment(
        [
            "The wall failed last winter.",
            "Last winter the wall failed.",
            "Work starts in April now.",
        ]
    )
    scores = even_scores(document, 10)
    scores.words[:, 1:3] = 0
    assert 2 in select_coverage(document, scores, Budget(sentences=2))


def test_a_sentence_that_stands_alone_wins_a_tie():
    document = segment(["Hi.", "He lost six farms there.", "Engineers chose mud over stone."], "en")
    assert select_coverage(document, even_scores(document, 5), Budget(sentences=1)) == [2]


def test_scores_without_words_are_refused():
    with pytest.raises(NutgrafError, match="needs a model with a coverage head"):
        select_coverage(segment("One. Two."), Scores(np.ones(2)), Budget())
