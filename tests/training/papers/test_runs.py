import os
import shutil
import socket
import subprocess
import sys

import numpy as np
import pytest
import torch

from nutgraf.scoring.folder import ModelFolder
from nutgraf.text.sentences import segment
from nutgraf.training.networks.transformer_encoder import TransformerEncoder
from nutgraf.training.recipe import load_recipe
from nutgraf.training.tasks import load_network
from nutgraf.training.validation import torch_scorer


def weights(folder):
    return load_network(ModelFolder(folder))[0].state_dict()


def test_the_lowest_losses_and_every_nth_step_are_kept(lab, tmp_path):
    settings = "steps=7", "validate_every=3", "keep_every=2", "keep_best=2", "learning_rate=0.003"
    trainer = lab.trainer(lab.recipe("tsem", "bert", *settings), tmp_path)
    trainer.run()
    losses = {step: [*figures.values()] for step, figures in trainer.history.figures.items()}
    assert list(losses) == [2, 3, 4, 6, 7]
    best, second, *_ = sorted(losses, key=losses.get)
    kept = {path.name for path in tmp_path.iterdir() if path.is_dir()}
    assert kept == {f"step-{step}" for step in (2, 4, 6, second)}
    assert f"step {best}," in (tmp_path / "README.md").read_text()
    assert "step 2," in (tmp_path / "step-2/README.md").read_text()


def test_a_saved_model_fine_tunes_without_its_pretrained_encoder(lab, tmp_path):
    encoder = shutil.copytree(lab.encoder("albert"), tmp_path / "encoder")
    recipe = lab.recipe("fcrn-coverage", "albert", "steps=1", f"encoder.pretrained={encoder}")
    lab.trainer(recipe, tmp_path / "first").run()
    shutil.rmtree(encoder)
    still = "steps=1", "learning_rate=1e-12", "learning_rates={}"
    recipe = load_recipe("fcrn-coverage", [f"init={tmp_path / 'first'}", *still])
    lab.trainer(recipe, tmp_path / "second").run()
    torch.testing.assert_close(weights(tmp_path / "second"), weights(tmp_path / "first"))


def test_heads_on_a_frozen_encoder_share_one_pass(lab, tmp_path, monkeypatch):
    passes, states = [], TransformerEncoder.states
    monkeypatch.setattr(
        TransformerEncoder, "states", lambda *arguments: passes.append(1) or states(*arguments)
    )

    def n_passes(name, *overrides):
        settings = "encoder.frozen=true", "steps=0", "epochs=2", "limit=12", *overrides
        trainer = lab.trainer(
            lab.recipe(name, "albert", *settings), tmp_path / str(len(passes)) / name
        )
        monkeypatch.setattr(trainer, "_finish", lambda: None)  # An export runs the encoder.
        before = len(passes)
        trainer.run()
        return len(passes) - before

    assert n_passes("fcrn") == 12 + 10
    assert n_passes("fcrn", "head.layers=[2]", "best_by=rouge") == n_passes("tsem") == 0
    assert n_passes("bertsum", "encoder.pooling=mean") == 12 + 10
    # A head that reads words leaves the sentences' states for the others.
    assert n_passes("fcrn-coverage", "best_by=loss") == 12 + 10
    assert n_passes("tsem", "encoder.pooling=mean", "encoder.truncate=false") == 0


@pytest.mark.parametrize("name", ["fcrn", "fcrn-coverage", "fcrn-token"])
def test_the_cache_changes_no_score_and_training_no_frozen_weight(lab, tmp_path, monkeypatch, name):
    trainer = lab.trainer(lab.recipe(name, "albert", "encoder.frozen=true", "steps=2"), tmp_path)
    network, recipe = trainer.network, trainer.recipe
    before = {key: value.clone() for key, value in network.encoder.model.state_dict().items()}
    monkeypatch.setattr(trainer, "_finish", lambda: None)
    trainer.run()
    torch.testing.assert_close(network.encoder.model.state_dict(), before, atol=0, rtol=0)
    document = segment(lab.row(0, 20)["text"], "en")
    cached, fresh = (
        torch_scorer(network, recipe, trainer.tokenizer, cache).score(document)
        for cache in (lab.cache, None)
    )
    np.testing.assert_allclose(cached.sentences, fresh.sentences, atol=2e-3)


def test_two_processes_make_the_update_of_one(lab, tmp_path):
    overrides = lab.overrides("albert", "steps=3", "accumulation=2", "learning_rate=0.005")
    alone = lab.trainer(load_recipe("fcrn", overrides), tmp_path / "one")
    start = {name: weight.clone() for name, weight in alone.network.state_dict().items()}
    alone.run()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        group = {"MASTER_ADDR": "127.0.0.1", "MASTER_PORT": str(listener.getsockname()[1])}
    group |= {"WORLD_SIZE": "2", "LOCAL_WORLD_SIZE": "2"}
    group |= {"OMP_NUM_THREADS": "1", "CUDA_VISIBLE_DEVICES": ""}
    command = [sys.executable, "-m", "nutgraf", "train", "fcrn", "--output", tmp_path / "two"]
    command += ["--train", lab.train, "--validation", lab.validation, "--cache", lab.cache]
    command += [f"--set={override}" for override in overrides]
    ranks = [os.environ | group | {"RANK": rank, "LOCAL_RANK": rank} for rank in "01"]
    processes = [subprocess.Popen(command, env=rank, stderr=subprocess.PIPE) for rank in ranks]
    try:
        for process in processes:
            errors = process.communicate(timeout=600)[1]
            assert process.returncode == 0, errors.decode()
    finally:
        for process in processes:
            process.kill()

    one, two = (
        torch.cat([(weight - start[name]).flatten() for name, weight in weights(folder).items()])
        for folder in (tmp_path / "one", tmp_path / "two")
    )
    assert (one - two).norm() < 0.02 * one.norm()
