import json
import shutil
from pathlib import Path

import huggingface_hub
import pytest

from nutgraf import NutgrafError, Summarizer
from nutgraf.cli import main
from nutgraf.scoring.folder import GRAPH, MANIFEST, TOKENIZER, ModelFolder

TEXT = "The wall failed in a storm. The town will let the sea in. Work starts in April."


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(ModelFolder.find(None).path, tmp_path / "model")


@pytest.fixture
def complaint(tmp_path, capfd):
    def run(model):
        (tmp_path / "article.txt").write_text(TEXT)
        assert main([str(tmp_path / "article.txt"), "--model", str(model)]) == 1
        output, errors = capfd.readouterr()
        assert output == ""
        (line,) = errors.splitlines()
        return line

    return run


def edit_manifest(folder, **changes):
    fields = json.loads((folder / MANIFEST).read_text())
    (folder / MANIFEST).write_text(json.dumps(fields | changes))


@pytest.mark.parametrize("name", [MANIFEST, GRAPH, TOKENIZER])
def test_a_missing_file_is_named(folder, complaint, name):
    (folder / name).unlink()
    assert f"it has no {name}" in complaint(folder)


@pytest.mark.parametrize("n_bytes", [0, 200])
@pytest.mark.parametrize("name", [MANIFEST, GRAPH, TOKENIZER])
def test_a_truncated_file_is_named(folder, complaint, name, n_bytes):
    (folder / name).write_bytes((folder / name).read_bytes()[:n_bytes])
    assert f"{name} is damaged" in complaint(folder)


@pytest.mark.parametrize(
    "change",
    [
        {"selector": None},
        {"selector": "best"},
        {"n_sentences": 0},
        {"language": "ｅｎ"},
        {"language": "en."},
        {"selection": [1]},
        {"selection": {"scrap": 1}},
        {"selection": {"scraps": "1"}},
        {"selection": {"scraps": -1}},
        {"selection": {"scraps": 10**400}},
        {"selection": {"scraps": float("nan")}},
        {"format_version": "one"},
        {"inputs": {"kind": "words"}},
        {"inputs": {"kind": "words", "window": "all"}},
    ],
)
def test_a_wrong_manifest_is_named(folder, complaint, change):
    edit_manifest(folder, **change)
    assert f"{MANIFEST} is damaged" in complaint(folder)


def test_a_language_typed_another_way_is_the_same_language(folder):
    edit_manifest(folder, language="EN-gb")
    assert Summarizer.load(folder).scorer.language == "en"


def test_a_loaded_scorer_can_key_a_cache(folder):
    edit_manifest(folder, selection={"scraps": 2})
    scorer = Summarizer.load(folder).scorer
    assert {scorer: "kept"}[scorer] == "kept"


def test_a_newer_format_asks_for_an_upgrade(folder, complaint):
    edit_manifest(folder, format_version=2, selector=["anything"])
    assert "model format 2, and this nutgraf reads up to 1: upgrade" in complaint(folder)


def test_a_mistyped_path_is_not_sent_to_the_hub(folder, complaint, monkeypatch):
    monkeypatch.chdir(folder.parent)
    monkeypatch.setattr(huggingface_hub, "snapshot_download", pytest.fail)
    assert "no model 'model/fcrn'" in complaint("model/fcrn")


def test_a_hub_id_is_downloaded(folder, monkeypatch):
    hub = {"someone/model": folder}
    monkeypatch.setattr(huggingface_hub, "snapshot_download", lambda name, **_: hub[name])
    assert Summarizer.load("someone/model").summarize(TEXT) == Summarizer.load().summarize(TEXT)
    with pytest.raises(NutgrafError, match="the Hub did not give"):
        Summarizer.load("someone/else")


def test_a_format_1_folder_still_gives_its_scores():
    """Never regenerate this folder: it stands for the models that users have stored."""
    text = ["Bat cet dit fot.", 'Got verdict hat, "jet kit" lot.', "Mat met mit 42 unknown."]
    model = Summarizer.load(Path(__file__).parent / "format-1")
    summary = model.summarize([*text, "Bet bit verdict bot cat."], language="en")
    assert summary.scores == pytest.approx([0.028065, 0.942365, 0.025919, 0.916041], abs=1e-5)
