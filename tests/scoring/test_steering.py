"""Queries and combined summaries, under each kind of scorer."""

from dataclasses import replace

import numpy as np
import pytest

from nutgraf import NutgrafError, Source, Summarizer
from nutgraf.scoring import Scores, load_scorer

MORNING = [
    "The island ferry will stop for six weeks from Monday while its ramp is replaced.",
    "Engineers found deep cracks during a routine inspection.",
    "Shops have ordered extra flour and tinned food.",
    "Pupils will take their lessons by video link.",
    "A helicopter will stand by for medical emergencies.",
    "Season tickets will be refunded in full.",
]
EVENING = [
    "From Monday the island ferry stops for six weeks, so that its ramp can be replaced.",
    "Hotel owners expect to lose half of their spring bookings.",
    "A helicopter will stand by for any medical emergencies, officials said.",
    "Farmers must keep their lambs until June.",
]


class Early:
    """Likes early sentences and their words, as a model of news does."""

    name, selector, language = "early", "coverage", "en"

    def score(self, document):
        sentences = 0.9 / np.arange(1, len(document) + 1)
        words = sentences[document.words.sentence, None] * [1, 0.8, 0.5, 0.8]
        return Scores(sentences, words, length=30)


@pytest.fixture(params=["coverage", "lead", "lexrank"])
def summarizer(request):
    return Summarizer(Early() if request.param == "coverage" else load_scorer(request.param))


@pytest.mark.parametrize("budget", [{}, {"sentences": 1}, {"words": 15}, {"ratio": 0.3}])
@pytest.mark.parametrize(
    ("query", "answer"), [("Will there be a refund?", 5), ("What about the pupil's LESSON", 3)]
)
def test_a_query_finds_its_answer(summarizer, query, answer, budget):
    assert MORNING[answer] in summarizer.summarize(MORNING, query=query, **budget).text


@pytest.mark.parametrize("query", [None, "ferry"])
def test_a_model_s_selection_weights_outlast_pooling_and_a_query(query):
    class Strict(Early):
        def score(self, document):
            return replace(super().score(document), selection={"scraps": 100})

    texts = [["Photo: The island ferry lies at its pier in the rain.", "Nobody came."], MORNING[3:]]
    usual, strict = (
        Summarizer(scorer).combine(texts, query=query, sentences=3).text
        for scorer in (Early(), Strict())
    )
    assert "Photo" in usual and "Photo" not in strict


def test_a_query_does_not_bring_repeats(summarizer):
    summary = summarizer.summarize(MORNING + EVENING, query="helicopter", sentences=3)
    assert summary.text.count("helicopter") == 1


@pytest.mark.parametrize("query", ["volcano", "Is there a volcano?", "???"])
def test_a_query_that_matches_nothing_says_so(summarizer, query):
    summary = summarizer.summarize(MORNING, query=query)
    assert summary.text == summarizer.summarize(MORNING).text
    assert "query" in summary.notices[0]


def test_a_chinese_query(summarizer):
    text = "渡轮周一停航。工程师发现了裂缝。学生将在家上课。月票可以全额退款。"
    assert summarizer.summarize(text, query="能退款吗", sentences=1).text == "月票可以全额退款。"


@pytest.mark.parametrize("budget", [{}, {"sentences": 2}, {"sentences": 7}, {"words": 50}])
def test_a_shared_fact_is_said_once(summarizer, budget):
    summary = summarizer.combine([MORNING, EVENING], **budget)
    assert summary.text.count("six weeks") == 1
    assert summary.text.count("helicopter") <= 1


def test_combined_sentences_point_into_their_own_sources(summarizer):
    texts = {"morning": " ".join(MORNING), "evening": "Ferry news\n\n" + "\n".join(EVENING)}
    summary = summarizer.combine(texts, sentences=8)
    assert {sentence.source for sentence in summary.sentences} == set(texts)
    for sentence in summary.sentences:
        assert texts[sentence.source][sentence.start : sentence.end] == sentence.text
        assert summary.document.sentences[sentence.index] == sentence.text
        assert summary.scores[sentence.index] == sentence.score


def test_combining_keeps_names_and_pages(summarizer):
    paged = Source(" ".join(MORNING[1:3]), "a.pdf", page_starts=(0, len(MORNING[1]) + 1))
    summary = summarizer.combine([paged, EVENING[1]], sentences=3)
    places = [(sentence.source, sentence.page) for sentence in summary.sentences]
    assert places == [("a.pdf", 1), ("a.pdf", 2), ("document 2", None)]


def test_combining_takes_a_query(summarizer):
    assert summarizer.combine([MORNING, EVENING], query="lambs", sentences=1).text == EVENING[3]


def test_one_foreign_text_puts_them_all_on_one_scale():
    assert Summarizer(Early()).combine([MORNING, "渡轮周一停航。"]).scorer == "lexrank"


@pytest.mark.parametrize(
    ("texts", "cause"),
    [([], "no text"), ("One text.", "many texts"), ({"a": "Text.", "b": " "}, "b: there is no")],
)
def test_bad_input_to_combine(summarizer, texts, cause):
    with pytest.raises(NutgrafError, match=cause):
        summarizer.combine(texts)
