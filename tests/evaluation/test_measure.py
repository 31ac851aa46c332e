import numpy as np
import pytest

from nutgraf import NutgrafError, Summarizer
from nutgraf.corpus import Example
from nutgraf.evaluation import Oracle, evaluate, rouge
from nutgraf.options import Options

EXAMPLES = [
    Example("ferry", ["Fog lay on the bay.", "The ferry stayed in port."], "Ferry stays in port"),
    Example("mill", ["The mill reopens in May.", "It shut last year."], "Mill will reopen"),
    Example("vote", ["Rain fell.", "The council passed the budget."], "Council passes budget"),
]
FIRST = {"first": lambda text: text[0]}


def with_references(*references):
    return [Example("row", ["Some text."], reference) for reference in references]


def test_statistics_are_kept_for_each_document():
    result = evaluate({"all": "\n".join}, iter(EXAMPLES))
    run = result.runs["all"]
    expected = [rouge("\n".join(example.text), example.summary) for example in EXAMPLES]
    assert result.ids == ("ferry", "mill", "vote")
    assert np.array_equal(run.rouge, expected)
    assert run.n_words.tolist() == [10, 9, 7]
    assert run.n_sentences.tolist() == [2, 2, 2]
    assert run.seconds.shape == (3,)
    assert result.estimate("all").mean == pytest.approx(np.mean(expected, axis=0))
    assert result.notices == ()


def test_differences_are_paired():
    result = evaluate({**FIRST, "twin": FIRST["first"], "last": lambda text: text[-1]}, EXAMPLES)
    assert (result.estimate("twin").high > result.estimate("twin").low).any()
    assert not np.any(result.difference("twin", "first"))
    gain = result.estimate("last").mean - result.estimate("first").mean
    assert result.difference("last", "first").mean == pytest.approx(gain)


def test_oracle_is_shown_the_reference():
    result = evaluate({"oracle": Oracle(Options(sentences=1))}, EXAMPLES)
    best = [rouge(e.text[i], e.summary) for e, i in zip(EXAMPLES, [1, 0, 1], strict=True)]
    assert np.array_equal(result.runs["oracle"].rouge, best)


def test_signature_tells_settings_and_data_apart():
    signatures = [
        evaluate(FIRST, EXAMPLES).signature,
        evaluate(FIRST, EXAMPLES[::-1]).signature,
        evaluate(FIRST, EXAMPLES, convention="unicode").signature,
        evaluate(FIRST, EXAMPLES, language="de").signature,
        evaluate(FIRST, EXAMPLES, seed=1).signature,
        evaluate(FIRST, EXAMPLES, settings={"words": 5}).signature,
    ]
    assert len(set(signatures)) == len(signatures)
    assert evaluate(FIRST, EXAMPLES).signature == signatures[0]


def test_notices_of_a_system_are_counted():
    lead = Summarizer.load("lead")
    systems = {"lead": lambda text: lead.summarize(text, words=3), "mute": lambda text: ""}
    too_long, empty = evaluate(systems, EXAMPLES).notices
    assert too_long.startswith("lead: no sentence fits")
    assert too_long.endswith("(2 of 3 documents)")
    assert empty == "mute: the summary is empty, and scores 0 (3 of 3 documents)"


@pytest.mark.parametrize("convention", ["rouge-1.5.5", "rouge-score"])
def test_reference_that_the_convention_cannot_read_is_refused(convention):
    with pytest.raises(NutgrafError, match=r"document 2 \(row\).*unicode --language zh"):
        evaluate(FIRST, with_references("Fine", "大桥关闭"), convention=convention)


def test_reference_without_words_is_refused():
    with pytest.raises(NutgrafError, match="the reference has no words"):
        evaluate(FIRST, with_references("..."), convention="unicode")


@pytest.mark.parametrize(
    ("reference", "language"),
    [("Мост закрыт до 2030 года", "ru"), ("Die Brücke wird nicht mit dem Geld gebaut", "de")],
)
def test_references_in_another_language_get_a_notice(reference, language):
    examples = with_references(reference)
    for half_set in ({}, {"convention": "unicode"}, {"language": language}):
        (notice,) = evaluate(FIRST, examples, **half_set).notices
        assert notice.endswith(f"--convention unicode --language {language}")
    assert not evaluate(FIRST, examples, convention="unicode", language=language).notices


def test_references_not_split_into_lines_get_a_notice():
    (notice,) = evaluate(FIRST, with_references("The mill shut. It reopens in May.")).notices
    assert "one sentence a line" in notice
    assert not evaluate(FIRST, with_references("The mill shut.\nIt reopens in May.")).notices


@pytest.mark.parametrize(
    ("systems", "examples", "cause"),
    [({}, EXAMPLES, "no systems"), (FIRST, [], "no documents"), ({"x": list}, EXAMPLES, "string")],
)
def test_misuse_is_named(systems, examples, cause):
    with pytest.raises(NutgrafError, match=cause):
        evaluate(systems, examples)
