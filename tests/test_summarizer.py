import json
from itertools import count, islice
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nutgraf
from nutgraf import NutgrafError, Source, Summarizer
from nutgraf.scoring import load_scorer
from nutgraf.text.scripts import count_words
from nutgraf.text.words import split_words

ARTICLE = (Path(__file__).parents[1] / "examples/article.txt").read_text(encoding="utf-8")
GERMAN = "Die Fähre fällt ab Montag aus. Die Rampe wird ersetzt. Die Post kommt mit dem Boot."
CHINESE = "渡轮周一停航。工程师发现坡道有裂缝。学生将在家上课。月票可以退款。渡轮五月恢复。"
JAPANESE = "船は月曜から止まります。桟橋にひびがあります。生徒は家で学びます。船は五月に戻ります。"

seeded = settings(derandomize=True, deadline=None, max_examples=50, database=None)
PIECES = [
    *["the ferry ", "Ramp ", "stops", "Dr. ", "渡轮", "です", "é", "e\u0301", "İ", "ﬁ", "½", "7"],
    *[". ", ".", "? ", "。", "…", ", ", ":", '"', "“", "»", "(", ")", "[CLS]", "- ", "1. ", "# "],
    *["\n", "\n\n", "\r\n", "\r", "\t", "\x0c", "\x1c", "\x00", "\u00a0", "\u2028", "\ufeff"],
    *["\u200b", "\ud800", "😀", "===", "•", "word " * 120, "\u0e31", "\u3164", "ﾞ", "・"],
]
texts = st.text(st.characters()) | st.lists(st.sampled_from(PIECES), max_size=60).map("".join)
wordy_texts = texts.filter(lambda text: any(map(str.isalnum, text)))
prose = st.lists(
    st.lists(st.sampled_from(ARTICLE.split()), min_size=1, max_size=30).map(" ".join),
    min_size=1,
    max_size=25,
)
selectors = st.sampled_from([None, "top", "trigram"])
queries = st.none() | st.sampled_from(["the sea wall", "ferry", "渡轮", ""]) | st.text(max_size=8)


@pytest.fixture(scope="module", params=[None, "lead", "lexrank"], ids=str)
def summarizer(request):
    return Summarizer.load(request.param)


@seeded
@given(text=wordy_texts, query=queries, language=st.sampled_from([None, "en"]))
def test_any_text_with_a_word_has_a_summary_with_exact_offsets(summarizer, text, query, language):
    summary = summarizer.summarize(text, query=query, language=language)
    assert summary.text.strip()
    for sentence in summary.sentences:
        assert text[sentence.start : sentence.end] == sentence.text == sentence.text.strip()
    edges = [edge for span in summary.document.spans for edge in span]
    assert edges == sorted(edges)
    assert summary.document.lengths.max() <= 200
    assert len(summary.scores) == len(summary.document)
    assert all(0 <= score <= 1 for score in summary.scores)
    json.dumps(summary.to_dict(), allow_nan=False)
    summary._repr_html_().encode()


@seeded
@given(sentences=st.lists(texts, max_size=6).filter(lambda parts: "".join(parts).strip()))
def test_offsets_of_a_list_refer_to_its_lines(summarizer, sentences):
    summary = summarizer.summarize(sentences, language="en")
    assert summary.sentences
    for sentence in summary.sentences:
        assert sentence.text in sentences
        assert "\n".join(sentences)[sentence.start : sentence.end] == sentence.text


@seeded
@given(text=prose, n=st.integers(1, 30), select=selectors, query=queries)
def test_a_sentence_budget_is_exact(summarizer, text, n, select, query):
    summary = summarizer.summarize(text, sentences=n, select=select, query=query, language="en")
    n_distinct = len({tuple(split_words(sentence)) for sentence in text})
    most = len(text) if summary.scorer == "lead" else n_distinct  # `lead` keeps repeats.
    assert min(n, n_distinct) <= len({s.index for s in summary.sentences}) <= min(n, most)


@seeded
@given(
    text=prose | wordy_texts,
    budget=st.tuples(st.just("words"), st.integers(1, 200))
    | st.tuples(st.just("ratio"), st.floats(0.001, 1)),
    select=selectors,
)
def test_a_word_budget_is_a_ceiling(summarizer, text, budget, select):
    summary = summarizer.summarize(text, select=select, language="en", **dict([budget]))
    kind, limit = budget
    if kind == "ratio":
        limit = max(1, limit * summary.document.lengths.sum() + 1e-6)
    if summary.document.lengths.min() <= limit:
        assert 0 < len(summary.text.split()) <= limit
    else:
        assert len(summary.sentences) == 1
        assert "no sentence fits" in summary.notices[0]


@pytest.mark.parametrize("text", [CHINESE, JAPANESE])
def test_budgets_count_characters_where_there_are_no_spaces(summarizer, text):
    assert len(summarizer.summarize(text, sentences=2).sentences) == 2
    assert 10 <= count_words(summarizer.summarize(text, words=22).text) <= 22
    assert 0.25 < len(summarizer.summarize(text, ratio=0.6).text) / len(text) < 0.7


def test_a_ratio_of_one_is_everything(summarizer):
    summary = summarizer.summarize(ARTICLE, ratio=1)
    assert len(summary.sentences) == len(summary.document)


def test_order(summarizer):
    in_place = summarizer.summarize(ARTICLE, sentences=6).sentences
    by_score = summarizer.summarize(ARTICLE, sentences=6, order="score").sentences
    assert list(in_place) == sorted(by_score, key=lambda sentence: sentence.start)
    assert list(by_score) == sorted(in_place, key=lambda sentence: -sentence.score)


@pytest.mark.parametrize(("text", "language"), [(GERMAN, "de"), (CHINESE, "zh"), (JAPANESE, "ja")])
@pytest.mark.parametrize("select", [None, "coverage"])
def test_another_language_gets_lexrank_and_a_notice(text, language, select):
    result = nutgraf.summarize(text, select=select).to_dict()
    assert (result["scorer"], result["language"]) == ("lexrank", language)
    assert "lexrank" in result["notices"][0]


def test_a_given_language_overrides_detection():
    assert nutgraf.summarize(GERMAN, language="en-GB").scorer != "lexrank"
    assert nutgraf.summarize(ARTICLE, language="DE").scorer == "lexrank"


def test_a_mistyped_language_gets_a_notice():
    summarizer = Summarizer.load("lexrank")
    assert "'jp' is not a language code" in summarizer.summarize(JAPANESE, language="jp").notices[0]
    assert summarizer.summarize(JAPANESE, language="ja").notices == ()


def test_a_nul_stays_in_the_sentence_but_not_in_the_summary():
    summary = Summarizer.load("lead").summarize("The ramp\0 is shut.")
    assert (summary.sentences[0].text, summary.text) == ("The ramp\0 is shut.", "The ramp is shut.")


def test_a_readers_notices_reach_the_summary():
    summarizer, source = Summarizer.load("lead"), Source("It shuts.", "a.pdf", notices=("p. 2",))
    assert summarizer.summarize(source).notices == ("p. 2",)
    assert summarizer.combine([source, "It opens."]).notices == ("a.pdf: p. 2",)


def test_a_model_is_trusted_with_a_language_that_cannot_be_detected():
    score = load_scorer("lead").score
    cornish = SimpleNamespace(name="cornish", selector="top", language="kw", score=score)
    assert Summarizer(cornish).summarize("Yma an skath ow mos dhe-ves.").scorer == "cornish"


def test_a_source_gives_its_name_and_pages(summarizer):
    source = Source("One ends here. Two crosses over. Three.", "a.pdf", page_starts=(0, 19, 33, 33))
    result = summarizer.summarize(source, sentences=3).to_dict()
    assert result["source"] == "a.pdf"
    assert [sentence["page"] for sentence in result["sentences"]] == [1, 1, 4]


def test_plain_text_has_neither(summarizer):
    result = summarizer.summarize("One.").to_dict()
    assert "source" not in result
    assert list(result["sentences"][0]) == ["text", "index", "start", "end", "score"]


def test_summarize_many_is_lazy_and_in_order(summarizer):
    summaries = summarizer.summarize_many(f"Boat {number} left." for number in count())
    assert list(map(str, islice(summaries, 2))) == ["Boat 0 left.", "Boat 1 left."]


@pytest.mark.parametrize("text", ["", " \r\n", "\ufeff", "... ---", [], ["", " "]])
def test_empty_input(text):
    with pytest.raises(NutgrafError, match="no text"):
        nutgraf.summarize(text)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"sentences": 2, "ratio": 0.5}, "one length only"),
        ({"sentences": 0}, "sentences must"),
        ({"sentences": 2.5}, "sentences must"),
        ({"words": True}, "words must"),
        ({"ratio": 20}, "ratio must"),
        ({"ratio": float("nan")}, "ratio must"),
        ({"select": "best"}, "select must"),
        ({"order": "random"}, "order must"),
        ({"language": "english"}, "language must"),
        ({"query": ["ferry"]}, "query must"),
    ],
)
def test_bad_options(options, cause):
    with pytest.raises(NutgrafError, match=cause):
        nutgraf.summarize(ARTICLE, **options)
