import os
import random
import socket
import time
from pathlib import Path

import numpy as np
import onnx
import pytest

from nutgraf import NutgrafError, Summarizer
from nutgraf.training import corpora, saving
from nutgraf.training.checkpoints import Checkpoints

ONE_THREAD = os.environ | {"OMP_NUM_THREADS": "1"}


def weights(folder):
    stored = onnx.load(folder / "model.onnx").graph.initializer
    return np.concatenate([onnx.numpy_helper.to_array(w).ravel() for w in stored]).astype(float)


def accuracy(folder, word_task, cue="verdict", **options):
    summarizer, chance = Summarizer.load(folder), random.Random(1)
    rows = [word_task.make_row(chance, 9, cue) for _ in range(30)]
    summaries = summarizer.summarize_many((row["text"] for row in rows), language="en", **options)
    return np.mean([s.text == row["summary"] for s, row in zip(summaries, rows, strict=True)])


def test_learns_the_task_and_leaves_only_a_model(trained, word_task):
    assert accuracy(trained.output, word_task) >= 0.9
    names = {path.name for path in trained.output.iterdir()}
    assert names == {"nutgraf.json", "model.onnx", "tokenizer.json", "README.md"}
    assert "train.jsonl | 200 |" in (trained.output / "README.md").read_text()


def test_a_killed_and_resumed_run_ends_with_the_same_weights(trained, word_task, tmp_path):
    process = word_task.start(tmp_path / "killed", env=ONE_THREAD)
    while not (tmp_path / "killed/checkpoints/last.safetensors").exists():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    process.kill()
    process.communicate()
    resumed = word_task.trainer(tmp_path / "killed")
    assert 0 < resumed.history.step < 60
    resumed.run()
    assert (weights(tmp_path / "killed") == weights(trained.output)).all()


def test_a_run_stopped_in_its_export_ends_even_if_the_data_moved(word_task, tmp_path, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    held_out = word_task.write("moving.jsonl", 3)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(saving.Manifest, "write", interrupt)
        word_task.trainer(tmp_path / "model", "steps=2", validation=[held_out]).run()
    moved = held_out.rename(tmp_path / "moved.jsonl")
    word_task.trainer(tmp_path / "model", "steps=2", validation=[moved]).run()
    assert "moved.jsonl | 3 |" in (tmp_path / "model/README.md").read_text()
    assert Summarizer.load(tmp_path / "model").summarize("One verdict.").text == "One verdict."


@pytest.mark.parametrize("best_by", ["rouge", "loss"])
def test_validation_sets_of_one_name_all_count(word_task, tmp_path, best_by):
    paths = []
    for folder, n_rows in (("news", 2), ("law", 3)):
        (word_task.root / best_by / folder / "data").mkdir(parents=True)
        paths.append(word_task.write(f"{best_by}/{folder}/data/dev.jsonl", n_rows))
    word_task.trainer(tmp_path, "steps=1", f"best_by={best_by}", validation=paths).run()
    card = (tmp_path / "README.md").read_text()
    assert "| data/dev.jsonl | 2 |" in card
    assert "| data/dev.jsonl (2) | 3 |" in card


def test_a_data_set_is_known_by_its_folder_and_its_data_alone(tmp_path, monkeypatch):
    (tmp_path / "news/inner").mkdir(parents=True)
    (tmp_path / "news/train.jsonl").write_text("{}")
    monkeypatch.chdir(tmp_path / "news/inner")
    assert corpora.DataSet(Path("../train.jsonl")).is_called("news")
    folder = corpora.DataSet(Path(".."))
    before = folder.fingerprint()
    (tmp_path / "news/.DS_Store").write_text("left by a file browser")
    assert folder.fingerprint() == before
    with pytest.raises(NutgrafError, match="no such file or folder"):
        corpora.DataSet(Path("absent.jsonl")).fingerprint()


def test_the_update_is_the_same_however_a_step_is_split(word_task, tmp_path):
    # Some of these steps hold one document, which leaves a process idle.
    settings = "steps=8", "batch_tokens=90", "encoder.dropout=0", "size_exponent=0.5"
    settings += "optimizer=adamw", "learning_rate=0.005"
    alone = word_task.trainer(tmp_path / "one", *settings)
    assert {1, 2} <= {len(step) for step in alone.steps}
    alone.run()
    word_task.trainer(tmp_path / "accumulated", *settings, "accumulation=2").run()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(port), "CUDA_VISIBLE_DEVICES": ""}
    group |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2", **ONE_THREAD}
    processes = [
        word_task.start(tmp_path / "two", *settings, env=group | {"RANK": n, "LOCAL_RANK": n})
        for n in "01"
    ]
    try:
        for process in processes:
            errors = process.communicate(timeout=240)[1]
            assert process.returncode == 0, errors
    finally:
        for process in processes:
            process.kill()
    for other in ("two", "accumulated"):
        # The folders hold half precision; one step moves a weight by up to 0.005.
        assert weights(tmp_path / other) == pytest.approx(weights(tmp_path / "one"), 1e-3, 1e-4)


def test_fine_tuning_starts_from_the_model_and_learns_anew(trained, word_task, tmp_path):
    init = f"init={trained.output}"
    word_task.trainer(tmp_path / "same", init, "steps=1", "learning_rate=1e-12").run()
    assert weights(tmp_path / "same") == pytest.approx(weights(trained.output), abs=1e-7)

    rulings = word_task.write("rulings.jsonl", 200, cue="ruling")
    word_task.trainer(tmp_path / "tuned", init, train=[rulings], validation=[rulings]).run()
    assert accuracy(trained.output, word_task, "ruling") < 0.5
    assert accuracy(tmp_path / "tuned", word_task, "ruling") >= 0.9


def test_the_bundled_model_fine_tunes_without_the_hub(word_task, tmp_path, monkeypatch):
    monkeypatch.setattr("nutgraf.training.networks.word_encoder.fetch", pytest.fail)
    word_task.trainer(tmp_path / "tuned", "init=bundled", "steps=50", "learning_rate=5e-3").run()
    tuned, bundled = (accuracy(m, word_task, sentences=2) for m in (tmp_path / "tuned", "bundled"))
    assert tuned > bundled + 0.3


def test_runners_up_are_kept_on_request(word_task, tmp_path):
    trainer = word_task.trainer(tmp_path / "model", "steps=6", "validate_every=2", "keep_best=2")
    trainer.run()
    (runner_up,) = tmp_path.glob("model/step-*")
    assert Summarizer.load(runner_up).summarize("One verdict.").text == "One verdict."


def test_a_second_run_reuses_the_labels(trained, word_task, tmp_path, monkeypatch):
    monkeypatch.setattr(corpora, "write_store", pytest.fail)
    assert len(word_task.trainer(tmp_path / "again", "seed=5").corpora[0].store) == 200


def test_weights_mix_corpora(word_task, tmp_path):
    small = word_task.write("small.jsonl", 10)
    settings = "steps=0", "epochs=2", "weights.small=3", "weights.train=0.25"
    trainer = word_task.trainer(tmp_path / "model", *settings, train=[word_task.data, small])
    seen = np.bincount([pick.corpus for step in trainer.steps for pick in step])
    assert seen.tolist() == [2 * 50, 2 * 30]


def test_other_folders_and_other_runs_are_left_alone(trained, word_task, tmp_path):
    with pytest.raises(NutgrafError, match="already holds a finished model"):
        word_task.trainer(trained.output)
    with pytest.raises(NutgrafError, match="is not empty"):
        word_task.trainer(word_task.root)
    with pytest.raises(NutgrafError, match="is a file"):
        word_task.trainer(word_task.data)
    begun = word_task.trainer(tmp_path / "begun")
    begun.checkpoints.save(begun.network, begun.optimizer, begun.history)
    with pytest.raises(NutgrafError, match=r"unfinished run with another recipe\.seed"):
        word_task.trainer(tmp_path / "begun", "seed=1")
    with pytest.raises(NutgrafError, match="another training set"):
        word_task.trainer(tmp_path / "begun", train=[word_task.write("other.jsonl", 5)])


def test_a_run_resumes_after_recipes_gain_keys(tmp_path):
    Checkpoints(tmp_path).claim({"recipe": {"seed": 1}})
    (tmp_path / "checkpoints/last.safetensors").touch()
    Checkpoints(tmp_path).claim({"recipe": {"seed": 1, "newer": 2}})
    assert "newer" not in (tmp_path / "checkpoints/run.json").read_text()


def test_a_bad_row_leaves_the_output_folder_free_for_the_mended_file(word_task, tmp_path):
    data = tmp_path / "data.jsonl"
    data.write_text(word_task.data.read_text() + "{broken\n")
    with pytest.raises(NutgrafError, match=r"data\.jsonl.*201"):
        word_task.trainer(tmp_path / "model", train=[data])
    data.write_text(word_task.data.read_text())
    assert word_task.trainer(tmp_path / "model", train=[data]).steps


def test_a_training_set_may_have_a_limit_of_its_own(word_task, tmp_path):
    sets = [word_task.data, word_task.write("extra.jsonl", 30)]
    trainer = word_task.trainer(tmp_path, "limit=20", "limits.extra=5", train=sets)
    assert [len(corpus.store) for corpus in trainer.corpora] == [20, 5]
