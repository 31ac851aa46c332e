import json
import shutil

import pytest

from nutgraf import NutgrafError
from nutgraf.cli import main
from nutgraf.cli.train import repeat_list_flags
from nutgraf.scoring import load_scorer
from nutgraf.scoring.folder import ModelFolder
from nutgraf.text.sentences import segment
from nutgraf.training.recipe import Recipe, load_recipe


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("learning_rat=1", "unknown recipe key 'learning_rat': did you mean 'learning_rate'"),
        ("encoder.widht=8", "unknown recipe key 'encoder.widht': did you mean 'width'"),
        ("head.kind=coverge", "did you mean 'coverage'"),
        ("steps=many", "'steps' must be a whole number"),
        ("steps=-1", "'steps' must be a whole number, 0 or more"),
        ("learning_rate=nan", "'learning_rate' must be a number"),
        ("batch_tokens=0", "'batch_tokens' must be above 0"),
        ("encoder.dropout=1", "'dropout' must be below 1"),
        ("weights.cnn=lots", "'weights.cnn' must be a number"),
        ("selection.scrap=1", "unknown recipe key 'selection.scrap': did you mean 'scraps'"),
        ("selection.scraps=1e308", "'selection.scraps' is over 1000"),
        ("selection.scraps=-1", "'selection.scraps' must be a number, 0 or more"),
        ("precision=half", "must be one of"),
        ("steps.more=1", "'steps' is not a table"),
        ("steps", "--set takes KEY=VALUE"),
        ("language=german", "language must be a code such as en"),
        ("init=lead", "init must be a trained model"),
        ("init=nowhere", "no model 'nowhere'"),
    ],
)
def test_mistakes_are_named(word_task, override, message):
    with pytest.raises(NutgrafError, match=message):
        load_recipe(word_task.root / "tiny.toml", [override])


def test_a_language_is_spelt_as_detection_spells_it():
    assert load_recipe("finetune", ["language=DE-at"]).language == "de"


def test_selection_weights_are_saved_and_inherited(word_task, tmp_path):
    first = tmp_path / "first"
    word_task.trainer(first, "steps=1", "selection.salience=0", "selection.scraps=2").run()
    scores = load_scorer(first).score(segment("Bat cet dit.", "en"))
    assert scores.selection == {"salience": 0, "scraps": 2}

    manifest = json.loads((first / "nutgraf.json").read_text())
    manifest["selection"]["leaning"] = 3
    (first / "nutgraf.json").write_text(json.dumps(manifest))
    recipe = load_recipe("finetune", [f"init={first}", "selection.scraps=0.5"])
    assert recipe.selection == {"salience": 0, "scraps": 0.5, "leaning": 3}

    (tmp_path / "own.toml").write_text(f"init = '{first}'\n[selection]\nscraps = 0.5")
    assert load_recipe(tmp_path / "own.toml").selection == recipe.selection


def test_a_model_that_lost_its_recipe_cannot_be_fine_tuned(trained, tmp_path):
    manifest = shutil.copytree(trained.output, tmp_path / "model") / "nutgraf.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"recipe": {}}))
    with pytest.raises(NutgrafError, match=r"nutgraf\.json is damaged"):
        load_recipe("finetune", [f"init={manifest.parent}"])


def test_a_recipe_as_windows_saves_it(word_task, tmp_path):
    text = (word_task.root / "tiny.toml").read_text()
    (tmp_path / "tiny.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert load_recipe(tmp_path / "tiny.toml") == load_recipe(word_task.root / "tiny.toml")


def test_a_broken_or_missing_recipe(tmp_path):
    (tmp_path / "bad.toml").write_text("steps = 1\nseed = \n")
    with pytest.raises(NutgrafError, match=r"bad\.toml is not valid TOML.*line 2"):
        load_recipe(tmp_path / "bad.toml")
    with pytest.raises(NutgrafError, match="did you mean 'bundled'"):
        load_recipe("bundle")


def test_the_bundled_model_is_what_its_recipe_says():
    assert Recipe.from_dict(ModelFolder.find(None).manifest().recipe) == load_recipe("bundled")


def test_dry_run_prints_the_recipe_and_its_size(trained, word_task, capsys):
    assert main(["train", str(word_task.root / "tiny.toml"), "--dry-run", "--set", "seed=3"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert (printed["seed"], printed["encoder"]["width"]) == (3, 16)
    assert printed["parameters"] == sum(w.numel() for w in trained.network.parameters())


def test_data_flags_take_lists():
    typed = "train r --train a b --validation=c d --output o"
    assert " ".join(repeat_list_flags(typed.split())) == (
        "train r --train a --train b --validation=c --validation d --output o"
    )
