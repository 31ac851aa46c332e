import json

import numpy as np
import pytest

from nutgraf import Summarizer
from nutgraf.cli import main
from nutgraf.scoring import Scores

ROWS = [
    {
        "article": "Fog lay on the bay. The ferry stayed in port. Fares were refunded.",
        "highlights": "The ferry stayed in port",
    },
    {
        "article": "The children went home. The school had no heating. It opens on Monday.",
        "highlights": "The child will go",
    },
]


@pytest.fixture
def run(tmp_path, capsys):
    def run(flags, rows=ROWS):
        path = tmp_path / "data.jsonl"
        path.write_text("".join(json.dumps(row) + "\n" for row in rows))
        return main(["evaluate", str(path), *flags.split()]), *capsys.readouterr()

    return run


@pytest.fixture
def figures(run):
    def figures(flags, rows=ROWS):
        status, output, errors = run(f"{flags} --format json", rows)
        assert status == 0, errors
        return json.loads(output)

    return figures


class LastFirst:
    name, selector, language = "last", "first", None

    def score(self, document):
        return Scores(np.linspace(0, 1, len(document)))


@pytest.fixture
def any_name_is_a_model(monkeypatch):
    load = Summarizer.load

    def load_any(name):
        return load(name) if name == "lead" else Summarizer(LastFirst())

    monkeypatch.setattr(Summarizer, "load", load_any)


def test_json_holds_every_figure(figures):
    result = figures("--model lead --model oracle --sentences 1")
    lead, oracle = result["models"]
    assert lead["rouge1"]["f1"] == 47.5  # The mean of 1/5 and 3/4.
    assert lead["rouge1"]["f1_interval"] == [20, 75]
    assert (lead["words"], lead["sentences"]) == (4.5, 1)
    assert oracle["rouge1"]["recall"] == 87.5
    (difference,) = result["differences"]
    assert (difference["model"], difference["baseline"]) == ("oracle", "lead")
    assert difference["rouge1"]["f1"] == 40
    assert difference["rouge1"]["f1_interval"] == [0, 80]
    assert "|sentences:1|documents:2|" in result["signature"]


@pytest.mark.parametrize("format", ["text", "markdown"])
def test_tables_have_two_decimals(run, format):
    status, output, errors = run(f"--model lead --model oracle --sentences 1 --format {format}")
    assert (status, errors) == (0, "")
    for cell in ("47.50 [20.00, 75.00]", "87.50 / 87.50", "+40.00 [+0.00, +80.00]", "Signature"):
        assert cell in output


@pytest.mark.usefixtures("any_name_is_a_model")
def test_model_name_stays_text_in_markdown(run):
    assert r"| \<b\>a\|b |" in run("--model <b>a|b --format markdown")[1]


@pytest.mark.usefixtures("any_name_is_a_model")
def test_default_is_the_bundled_model(figures):
    (model,) = figures("--sentences 2")["models"]
    assert (model["model"], model["sentences"]) == ("bundled", 2)


def test_limit_stops_before_later_rows(figures):
    assert figures("--model lead --limit 1", [ROWS[0], {"article": 3}])["documents"] == 1


@pytest.mark.parametrize(("budget", "n_words"), [("--words 5", 4.5), ("--ratio 1", 13)])
def test_word_budgets(figures, budget, n_words):
    assert figures(f"--model lead {budget}")["models"][0]["words"] == n_words


def test_rouge_score_convention_knows_no_irregular_forms(figures):
    result = figures("--model lead --sentences 1 --convention rouge-score", ROWS[1:])
    assert result["models"][0]["rouge1"]["f1"] == 25


def test_other_language_and_fields(figures):
    rows = [{"body": "Новые мосты. Шёл дождь.", "gist": "Новый мост"}]
    flags = "--text-field body --summary-field gist --convention unicode --language RU"
    result = figures(f"--model lead --sentences 1 {flags}", rows)
    assert result["models"][0]["rouge2"]["f1"] == 100
    assert "|convention:unicode|language:ru|" in result["signature"]


@pytest.mark.usefixtures("any_name_is_a_model")
def test_select_changes_a_model_but_not_lead_or_oracle(figures):
    rows = [{"article": ["Fog lay low.", "Fog lay low.", "Fares rose."], "highlights": "Fog"}]
    flags = "--model lead --model oracle --model last --sentences 2"
    lead, oracle, last = (row["words"] for row in figures(flags, rows)["models"])
    after = [row["words"] for row in figures(f"{flags} --select top", rows)["models"]]
    assert (lead, last) == (6, 6)
    assert after == [lead, oracle, 5]


@pytest.mark.usefixtures("any_name_is_a_model")
def test_model_that_cannot_use_the_selector_keeps_its_own(run):
    status, output, errors = run("--model last --sentences 1 --select coverage")
    assert status == 0
    assert "47.50" in output
    assert "last selects by first instead" in errors


@pytest.mark.parametrize(
    ("flags", "rows", "cause"),
    [
        ("--limit 0", ROWS, "--limit"),
        ("--sentences 2 --words 9", ROWS, "one length only"),
        ("--convention bleu", ROWS, "--convention"),
        ("--language Deutsch", ROWS, "language"),
        ("--model no-such-model", ROWS, "no-such-model"),
        ("", [], "no documents"),
        ("", [{"text": "大桥关闭。", "summary": "大桥关闭"}], "--convention unicode"),
    ],
)
def test_mistake_is_one_line(run, flags, rows, cause):
    status, output, errors = run(f"--model lead {flags}", rows)
    assert status != 0
    assert not output
    assert errors.count("\n") == 1
    assert cause in errors
