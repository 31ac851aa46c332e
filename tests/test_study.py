"""The study, end to end, on a tiny encoder. A summary is the sentence that says "verdict"."""

import importlib
import json
import random
import shutil
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from filelock import FileLock
from transformers import BertConfig, BertModel, BertTokenizer

from nutgraf.scoring.network import NetworkScorer
from nutgraf.training.compress.int8 import is_quantized
from nutgraf.training.loop import Trainer, count_parameters
from nutgraf.training.networks import transformer_encoder
from nutgraf.training.recipe import load_recipe

ROOT = Path(__file__).parent.parent
FILLER = [first + rest for first in "bcdfghjklm" for rest in ("at", "et", "it", "ot")]
PLAN = """
plot = ["tuned", "small", "absent"]

[data.tiny]
train = ["train.jsonl"]
validation = ["validation.jsonl"]
test = ["test.jsonl"]
test_limit = 12
n_timed = 2

[settings]
tiny = [
    "encoder.pretrained=FOLDER/encoder", "steps=0", "epochs=1", "batch_tokens=200", "warmup=2",
    "accumulation=1", "learning_rate=0.01", "encoder.pooling=mean", "n_sentences=1",
    "keep_best=1", "save_every=2",
]

[rows]
lead = { label = "Lead", data = "tiny", model = "lead", sentences = 1 }
oracle = { label = "Oracle", data = "tiny", model = "oracle" }
tuned = { label = "Tuned", data = "tiny", recipe = "tsem", use = ["tiny"], set = ["keep_every=8"] }
early = { label = "Early", data = "tiny", model = "@tuned/step-8" }
small = { label = "Small", data = "tiny", model = "@tuned", compress = { int8 = true } }
best = { label = "Best", data = "tiny", model = "@tuned", match_oracle = [1] }

[rows.frozen]
label = "Frozen"
data = "tiny"
recipe = "fcrn"
use = ["tiny"]
set = ["encoder.frozen=true", "steps=2"]

[rows.match]
label = "Match"
data = "tiny"
recipe = "matchsum"
use = ["tiny"]
set = ["head.extractor=@tuned", "head.sizes=[1]", "steps=2", "limit=4"]

[rows.absent]
label = "Absent"
data = "tiny"
recipe = "tsem"
use = ["tiny"]
set = ["encoder.pretrained=FOLDER/no-weights"]
fallback = ["encoder.pretrained=FOLDER/encoder", "steps=2"]

[[tables]]
title = "Quality"
rows = ["lead", "oracle", "tuned", "early", "small", "best", "frozen", "match", "absent"]
columns = ["rouge", "difference", "run"]

[[tables]]
title = "Cost"
rows = ["tuned", "small", "frozen", "absent"]
columns = ["retention", "parts", "size", "speed"]
"""


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    root = tmp_path_factory.mktemp("study")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", "verdict", *FILLER]
    sizes = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, **sizes)
    torch.manual_seed(0)
    BertModel(config).save_pretrained(root / "encoder")
    BertTokenizer(vocab={p: n for n, p in enumerate(pieces)}).save_pretrained(root / "encoder")
    config.save_pretrained(root / "no-weights")
    for name, n_rows in {"train": 150, "validation": 4, "test": 20}.items():
        chance = random.Random(name)
        rows = (json.dumps(make_row(chance)) + "\n" for _ in range(n_rows))
        (root / f"{name}.jsonl").write_text("".join(rows))
    (root / "plan.toml").write_text(PLAN.replace("FOLDER", root.as_posix()))

    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT)
        command = importlib.import_module("benchmarks.study.__main__")

    def run(folder, *flags, plan=root / "plan.toml", data=(root,)):
        places = ["--work", folder / "work", "--results", folder / "results", "--plan", plan]
        return command.main([str(argument) for argument in (*data, *places, *flags)])

    n_threads = torch.get_num_threads()
    yield SimpleNamespace(root=root, run=run, Plan=command.Plan)
    torch.set_num_threads(n_threads)


@pytest.fixture(scope="module")
def finished(study):
    assert study.run(study.root) == 0
    return study.root / "results"


def make_row(chance):
    sentences = [chance.sample(FILLER, 6) for _ in range(5)]
    wanted = chance.randrange(5)
    sentences[wanted][2] = "verdict"
    lines = [" ".join(words).capitalize() + "." for words in sentences]
    return {"text": lines, "summary": lines[wanted]}


def cells(results, title):
    section = (results / "README.md").read_text().partition(f"## {title}\n\n")[2].split("\n\n")[0]
    header, _, *rows = (
        [cell.strip() for cell in line[1:-1].split("|")] for line in section.split("\n")
    )
    return {row[0]: dict(zip(header, row, strict=True)) for row in rows}


def result(results, name):
    return json.loads((results / f"{name}.json").read_text())


def test_the_tables_hold_what_was_measured(finished):
    quality, cost = cells(finished, "Quality"), cells(finished, "Cost")
    assert quality["Oracle"]["ROUGE-1"] == "100.00 [100.00, 100.00]"
    assert quality["Best"]["ROUGE-2"] == "100.00 [100.00, 100.00]"
    lead = np.mean(result(finished, "lead")["rouge"], axis=0)[2] / 100
    assert lead < 60 and quality["Lead"]["ROUGE-1"].startswith(f"{lead:.2f} [")
    assert quality["Oracle"]["ROUGE-1 difference"].startswith(f"+{100 - lead:.2f} [+")
    assert "within noise" not in quality["Oracle"]["ROUGE-1 difference"]
    assert float(quality["Tuned"]["ROUGE-1"].split()[0]) > lead + 15
    assert quality["Tuned"]["Training documents"].startswith("150 in ")
    assert quality["Match"]["Test documents"] == "12"
    tuned, frozen = (np.sum(result(finished, name)["rouge"], 0)[2] for name in ("tuned", "frozen"))
    assert cost["Frozen"]["ROUGE-1 retained"] == f"{frozen / tuned:.1%}"
    (graph,) = finished.parent.glob("work/small-*/model/model.onnx")
    assert is_quantized(graph)
    assert result(finished, "small")["parameters"] == result(finished, "tuned")["parameters"]
    assert float(cost["Tuned"]["Training, s/doc"]) > 0
    assert cost["Frozen"]["Training, s/doc"] == "not measured"  # It read cached states.
    drawing = (finished / "cost.svg").read_text()
    assert "Small" in drawing and "Absent" not in drawing
    ours, _, theirs = (finished / "README.md").read_text().partition("## Published figures")
    assert "BERTSUMEXT" in theirs and "BERTSUMEXT" not in ours


def test_missing_weights_give_size_and_speed_but_no_rouge(finished):
    row = "Absent (random weights)"
    assert cells(finished, "Quality")[row]["ROUGE-1"] == "not measured"
    assert cells(finished, "Cost")[row]["Of the baseline's"] == "100.0%"
    assert float(cells(finished, "Cost")[row]["Inference, ms/doc"]) > 0


def test_results_hold_no_text_and_no_path(finished, study):
    for path in finished.iterdir():
        assert "verdict" not in path.read_text() and study.root.name + "/" not in path.read_text()


def test_finished_rows_are_skipped_and_changed_ones_are_not(finished, study, tmp_path, capsys):
    results = shutil.copytree(finished, tmp_path / "results")
    assert study.run(tmp_path) == 0
    assert capsys.readouterr().err.count("finished already") == 9
    assert all(p.read_bytes() == (results / p.name).read_bytes() for p in finished.iterdir())

    text = (study.root / "plan.toml").read_text().replace('"keep_every=8"', '"keep_every=4"')
    (tmp_path / "plan.toml").write_text(text.replace('title = "Cost"', 'title = "Price"'))
    assert study.run(tmp_path, plan=tmp_path / "plan.toml", data=()) == 0
    stale = [name for name, row in cells(results, "Quality").items() if row["ROUGE-1"] == "not run"]
    assert stale == ["Tuned", "Early", "Small", "Best", "Match"]


def test_a_frozen_row_is_tested_on_the_states_of_its_training(finished, study):
    assert len(list((study.root / "work/cache").glob("states-*"))) == 1


def test_rows_that_test_one_extractor_share_its_pass(finished, study, tmp_path, monkeypatch):
    shutil.copytree(study.root / "work", tmp_path / "work")
    monkeypatch.setattr(NetworkScorer, "score", pytest.fail)
    assert study.run(tmp_path, "--only", "early", "best", "match") == 0
    for name in ("early", "best", "match"):
        assert result(tmp_path / "results", name) == result(finished, name)
    # The matcher's copy of its extractor is known for the same model.
    assert len(list((tmp_path / "work/cache").glob("scores-*"))) <= 4


def test_scores_that_were_cut_short_are_made_again(finished, study, tmp_path):
    work = shutil.copytree(study.root / "work", tmp_path / "work")
    for path in work.glob("cache/scores-*/*"):
        path.write_bytes(path.read_bytes()[:100])
    assert study.run(tmp_path, "--only", "early") == 0
    assert result(tmp_path / "results", "early") == result(finished, "early")


def test_a_finished_row_is_timed_once_its_speed_is_shown(finished, study, tmp_path):
    results = shutil.copytree(finished, tmp_path / "results")
    assert result(results, "lead")["milliseconds"] is None
    text = (study.root / "plan.toml").read_text().replace('plot = ["', 'plot = ["lead", "early", "')
    (tmp_path / "plan.toml").write_text(text)
    assert study.run(tmp_path, "--only", "lead", plan=tmp_path / "plan.toml") == 0
    assert result(results, "lead")["milliseconds"] > 0


def test_a_difference_inside_its_interval_is_marked(finished, study, tmp_path):
    results = shutil.copytree(finished, tmp_path / "results")
    for name, units in {"lead": [5000, 5000], "oracle": [7000, 3200]}.items():
        changed = result(results, name) | {"rouge": [[unit] * 9 for unit in units * 6]}
        (results / f"{name}.json").write_text(json.dumps(changed))
    assert study.run(tmp_path, data=()) == 0
    cell = cells(results, "Quality")["Oracle"]["ROUGE-L difference"]
    assert cell.startswith("+1.00 [-") and cell.endswith("within noise")


def test_an_interrupted_row_resumes(finished, study, tmp_path, monkeypatch, capsys):
    learn, steps = Trainer._learn, []

    def learn_or_stop(trainer, step):
        steps.append(step)
        if len(steps) == 6:
            raise KeyboardInterrupt
        return learn(trainer, step)

    monkeypatch.setattr(Trainer, "_learn", learn_or_stop)
    assert study.run(tmp_path, "--only", "ear*") == 130
    assert study.run(tmp_path, "--only", "ear*") == 0
    assert steps[:8] == [1, 2, 3, 4, 5, 6, 5, 6]
    assert [path.stem for path in (tmp_path / "results").glob("*.json")] == ["early"]
    assert result(tmp_path / "results", "early")["rouge"] == result(finished, "early")["rouge"]


def test_a_row_that_another_copy_holds_is_passed_over(study, tmp_path):
    digest = study.Plan.read(study.root / "plan.toml").rows["lead"].digest
    with FileLock(tmp_path / "work" / f"lead-{digest}" / "row.lock"):
        assert study.run(tmp_path, "--only", "lead", "oracle") == 0
    assert [path.stem for path in (tmp_path / "results").glob("*.json")] == ["oracle"]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('model = "@tuned/step-8"', 'model = "@later"', "'later'"),
        ("sentences = 1 }", "sentence = 1 }", "'sentence'"),
        ("{ int8 = true }", "{ int4 = true }", "int4"),
        ('"retention"', '"kept"', "no columns 'kept'"),
        ('"test.jsonl"', '"lost.jsonl"', "has no lost.jsonl"),
        ("test_limit = 12", 'test_limit = "12"', "'test_limit' must be a whole number"),
        ("[rows]", "[rows", "not a valid plan"),
    ],
)
def test_a_mistake_in_the_plan_is_one_line(old, new, cause, study, tmp_path, capsys):
    (tmp_path / "plan.toml").write_text((study.root / "plan.toml").read_text().replace(old, new))
    assert study.run(tmp_path, plan=tmp_path / "plan.toml") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line


def test_a_failed_row_does_not_stop_the_next(study, tmp_path, capsys):
    text = (study.root / "plan.toml").read_text().replace("sentences = 1 }", "sentences = 0 }")
    (tmp_path / "plan.toml").write_text(text)
    assert study.run(tmp_path, "--only", "lead", "oracle", plan=tmp_path / "plan.toml") == 1
    assert "lead failed" in capsys.readouterr().err
    assert (tmp_path / "results" / "oracle.json").exists()


def test_every_recipe_of_the_real_plan_builds(study, monkeypatch):
    config = BertConfig(hidden_size=16, num_attention_heads=2, intermediate_size=16)
    monkeypatch.setattr(transformer_encoder, "fetch", lambda *_: config)
    plan = study.Plan.read(ROOT / "benchmarks/study/plan.toml")
    assert {name for table in plan.tables for name in table.rows} == set(plan.rows)
    for row in plan.rows.values():
        if row.recipe:
            assert count_parameters(load_recipe(row.recipe, [*row.set, *row.fallback])) > 0


def test_the_manual_holds_the_published_figures():
    published = (ROOT / "benchmarks/study/published.md").read_text(encoding="utf-8")
    assert published in (ROOT / "docs/study.md").read_text(encoding="utf-8")
