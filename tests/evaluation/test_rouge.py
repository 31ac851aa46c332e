import json
import random
from pathlib import Path

import numpy as np
import pytest
from nltk.stem.porter import PorterStemmer
from rouge_score.rouge_scorer import RougeScorer

from nutgraf import NutgrafError
from nutgraf.evaluation import rouge
from nutgraf.evaluation.conventions import tokenize

PERL = json.loads(Path(__file__).with_name("perl_scores.json").read_text())
ROUGE_SCORE = RougeScorer(["rouge1", "rouge2", "rougeLsum"], use_stemmer=True)


def assert_agrees_with_rouge_score(summary, reference):
    expected = list(ROUGE_SCORE.score(reference, summary).values())
    np.testing.assert_allclose(rouge(summary, reference, "rouge-score"), expected, atol=1e-12)


def test_default_scores_are_the_perl_scripts():
    for summary, reference, expected in PERL["pairs"]:
        # The script rounds precision and recall to five places before it takes F1.
        np.testing.assert_allclose(rouge(summary, reference), expected, atol=2e-5, err_msg=summary)


def test_default_stems_are_the_perl_scripts():
    assert {word: tokenize(word, "rouge-1.5.5")[0] for word in PERL["stems"]} == PERL["stems"]


def test_rouge_score_convention_agrees_with_the_package():
    for summary, reference, _ in PERL["pairs"]:
        assert_agrees_with_rouge_score(summary, reference)


def test_long_sentences_with_many_ties_agree_with_the_package():
    rng = random.Random(0)
    for _ in range(20):
        assert_agrees_with_rouge_score(
            *(" ".join(rng.choices("abcdef\n", [20] * 6 + [1], k=200)) for _ in range(2))
        )


def test_rouge_score_stems_are_nltks():
    suffixes = ["", "s", "ed", "ing", "y", "ly", "ally", "fully", "ation", "ement", "ness", "logy"]
    words = [word + suffix for word in PERL["stems"] for suffix in suffixes]
    assert tokenize(" ".join(words), "rouge-score") == list(map(PorterStemmer().stem, words))


def test_scores_by_hand():
    scores = rouge("the ferry left\nlate again", "The ferry left the port late")
    assert scores.rouge1 == pytest.approx((4 / 5, 4 / 6, 8 / 11))
    assert scores.rouge2.precision == 2 / 4
    assert scores.rougeL.recall == 4 / 6


@pytest.mark.parametrize(
    ("language", "summary", "reference", "f1"),
    [
        ("de", "Die Brücken", "die Brücke", 1),
        ("DE-at", "Die Häuser", "die Haus", 1),
        ("ru", "Новые мосты", "новый мост", 1),
        ("zh", "大桥关闭", "大桥开放", 0.5),
        ("hi", "पुल बंद है", "पुल खुला है", 2 / 3),
        ("fr", "le cafe\u0301", "le café", 1),
        ("fr", "le thé", "le thème", 0.5),
    ],
)
def test_unicode_convention_reads_any_script(language, summary, reference, f1):
    assert rouge(summary, reference, "unicode", language).rouge1.f1 == pytest.approx(f1)


@pytest.mark.parametrize("convention", ["rouge-1.5.5", "rouge-score", "unicode"])
def test_empty_summary_scores_zero(convention):
    assert not np.any(rouge("", "The bridge closed.", convention))


@pytest.mark.parametrize("option", [{"convention": "perl"}, {"language": "German"}])
def test_unknown_option_is_named(option):
    with pytest.raises(NutgrafError, match=f"{next(iter(option))} must be"):
        rouge("a", "a", **option)
