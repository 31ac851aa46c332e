import random
from pathlib import Path

import numpy as np
import onnx
import pytest

from nutgraf import NutgrafError, Summarizer
from nutgraf.scoring.folder import ModelFolder
from nutgraf.text.sentences import segment
from nutgraf.training.tasks import load_network
from nutgraf.training.validation import torch_scorer


@pytest.fixture(scope="module")
def in_torch(trained):
    return Summarizer(torch_scorer(trained.network.eval(), trained.recipe, trained.tokenizer))


@pytest.mark.parametrize("n_threads", [1, 4])
@pytest.mark.parametrize("n_sentences", [1, 2, 7, 40, 2_500])  # The last needs two windows.
def test_the_export_scores_and_picks_as_torch_does(
    trained, in_torch, word_task, n_sentences, n_threads
):
    text = word_task.make_row(random.Random(n_sentences), n_sentences)["text"]
    exported = Summarizer.load(trained.output, n_threads=n_threads)
    ours, theirs = (s.summarize(text, language="en") for s in (exported, in_torch))
    assert ours.text == theirs.text
    ours, theirs = (s.scorer.score(ours.document) for s in (exported, in_torch))
    assert np.abs(ours.sentences - theirs.sentences).max() < 0.01
    assert np.abs(ours.words - theirs.words).max() < 0.01
    assert ours.length == pytest.approx(theirs.length, rel=0.01)


@pytest.mark.parametrize("text", [["?!"], ["...", "A verdict.", "--"], ["word " * 30_000]])
def test_sentences_without_words_or_without_end(trained, text):
    summary = Summarizer.load(trained.output).summarize(text, language="en")
    assert summary.sentences
    assert np.isfinite(summary.scores).all()


def test_the_graph_holds_each_weight_once_in_half_precision(trained):
    stored = onnx.load(trained.output / "model.onnx").graph.initializer
    assert {weight.data_type for weight in stored} == {onnx.TensorProto.FLOAT16}
    n_parameters = sum(weight.numel() for weight in trained.network.parameters())
    assert sum(np.prod(weight.dims) for weight in stored) == n_parameters


def test_weights_that_do_not_fit_the_recipe_are_refused(trained, word_task, tmp_path):
    for change in ("encoder.width=24", "encoder.n_blocks=1"):
        with pytest.raises(NutgrafError, match="does not fit the weights"):
            word_task.trainer(tmp_path / "model", f"init={trained.output}", change)


def test_a_format_1_folder_still_loads_for_training(word_task):
    folder = ModelFolder(Path(__file__).parent.parent / "scoring/format-1")
    network, recipe = load_network(folder)
    document = segment(word_task.make_row(random.Random(0), 9)["text"], "en")
    rebuilt = torch_scorer(network, recipe, folder.tokenizer()).score(document)
    stored = Summarizer.load(folder.path).scorer.score(document)
    assert np.abs(rebuilt.words - stored.words).max() < 1e-4
