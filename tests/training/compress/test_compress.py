import json
import random
import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch

from nutgraf import Summarizer
from nutgraf.evaluation.results import Evaluation, Run
from nutgraf.scoring.folder import GRAPH, ModelFolder
from nutgraf.text.sentences import segment
from nutgraf.training.compress import Comparison, pruning
from nutgraf.training.tasks import load_network, task_of, torch_run

KINDS = ["bert", "distilbert", "albert", "squeezebert"]


@pytest.fixture
def documents(word_task):
    chance = random.Random(0)
    return [segment(word_task.make_row(chance, n)["text"], "en") for n in (1, 5, 30, 90)]


def scores(folder, documents):
    scorer = Summarizer.load(folder).scorer
    return np.concatenate([scorer.score(document).sentences for document in documents])


def weights(folder):
    return onnx.load(folder / GRAPH).graph.initializer


def n_bytes(folder):
    return sum(len(weight.raw_data) for weight in weights(folder))


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("kind", "recipe"),
    [("bert", "tsem"), ("distilbert", "bertsum"), ("albert", "fcrn"), ("squeezebert", "tsem")],
)
def test_int8_shrinks_the_weights_and_keeps_the_scores(
    kind, recipe, tiny, compress, documents, tmp_path
):
    source, small = tiny(kind, recipe), tmp_path / "small"
    assert compress(source, "--int8") == 0
    assert n_bytes(small) < 0.8 * n_bytes(source)
    before, after = scores(source, documents), scores(small, documents)
    assert np.abs(after - before).mean() < 0.25 * before[before > 0].std()
    operations = {node.op_type for node in onnx.load(small / GRAPH).graph.node}
    assert ("MatMulInteger" in operations) == (kind != "squeezebert")
    # One copy of each weight, though ALBERT's layers share theirs.
    names = [weight.name for weight in weights(small) if not weight.name.endswith(":scale")]
    assert names == [weight.name for weight in weights(source)]


@pytest.mark.parametrize("kind", KINDS)
def test_pruning_neurons_that_never_vary_changes_nothing(kind, tiny, documents):
    folder = ModelFolder(tiny(kind))
    network, recipe = load_network(folder)
    for name, weight in network.state_dict().items():
        if len(weight) == 64 and "embeddings" not in name:
            weight[1::2] = float(name.endswith("bias"))  # The next bias can stand in for these.
    narrower = pruning.narrower(recipe, 0.5)
    task = task_of(recipe, folder.tokenizer())
    *samples, unseen = (task.traced_inputs(document) for document in documents)
    pruned = pruning.prune(network, narrower, samples)
    before, after = (torch_run(each, recipe)(unseen)["sentences"] for each in (network, pruned))
    assert after == pytest.approx(before, abs=1e-3)


def test_a_removed_neuron_is_estimated_from_those_that_stay():
    torch.manual_seed(0)
    layer, independent = torch.nn.Linear(4, 3), torch.randn(500, 2)
    inputs = torch.cat([independent * 10, independent @ torch.randn(2, 2) + 5], dim=1)
    activity = pruning.Activity(layer)
    with torch.no_grad():
        wanted = layer(inputs)
        kept, weight, shift = pruning._refit(layer.weight, activity, 2)
        assert sorted(kept.tolist()) == [0, 1]
        assert (inputs[:, kept] @ weight.T + layer.bias + shift - wanted).abs().max() < 0.05


def test_pruning_shrinks_the_graph_and_reports(tiny, compress, word_task, tmp_path, capsys):
    source, small = tiny("distilbert"), tmp_path / "small"
    untouched = contents(source)
    two_sets = [word_task.data, word_task.root / "validation.jsonl"]
    assert compress(source, "--prune", 0.5, validation=two_sets) == 0
    shapes = {weight.name.partition("layer.")[2]: list(weight.dims) for weight in weights(small)}
    assert (shapes["1.ffn.lin1.weight"], shapes["1.ffn.lin2.weight"]) == ([32, 32], [32, 32])
    assert contents(source) == untouched
    assert list(tmp_path.iterdir()) == [small]
    out, err = capsys.readouterr()
    for part in ("MB before", "ms after", "ROUGE-L", "documents:12"):
        assert part in out
    assert "few documents (12)" in err
    card = (small / "README.md").read_text()
    assert card.startswith("# A card") and "compress --prune 0.5" in card
    assert str(tmp_path) not in card


def test_the_result_runs_without_torch_and_can_be_fine_tuned(
    tiny, compress, word_task, documents, tmp_path
):
    small, tuned = tmp_path / "small", tmp_path / "tuned"
    assert compress(tiny("bert"), "--int8", "--prune", 0.25) == 0
    script = (
        "import sys; sys.modules.update(torch=None, onnx=None, transformers=None); import nutgraf;"
        "print(nutgraf.Summarizer.load(sys.argv[1]).summarize(['Bat bet.'], language='en').text)"
    )
    assert subprocess.check_output([sys.executable, "-c", script, small], text=True) == "Bat bet.\n"

    word_task.trainer(tuned, f"init={small}", "steps=1", "learning_rate=1e-9").run()
    before = scores(small, documents)
    assert np.abs(scores(tuned, documents) - before).mean() < 0.25 * before[before > 0].std()


def test_the_bundled_kind_is_quantized_but_not_pruned(
    trained, compress, documents, tmp_path, capsys
):
    assert compress(trained.output, "--prune", 0.5) == 1
    assert "only a transformer can be pruned" in capsys.readouterr().err
    assert not any(tmp_path.iterdir())
    assert compress(trained.output, "--int8") == 0
    assert "quality fell" not in capsys.readouterr().err
    assert n_bytes(tmp_path / "small") < 0.8 * n_bytes(trained.output)
    wanted = scores(trained.output, documents)
    assert scores(tmp_path / "small", documents) == pytest.approx(wanted, abs=0.03)


def test_a_matcher_keeps_its_extractor(tiny, compress, documents, tmp_path):
    source, small = tiny("bert", "matchsum", f"head.extractor={tiny('bert')}"), tmp_path / "small"
    assert compress(source, "--int8", "--prune", 0.25) == 0
    assert n_bytes(small) < n_bytes(source)
    assert (scores(small, documents[:2]) == scores(tiny("bert"), documents[:2])).all()
    assert str(source) not in json.dumps(ModelFolder(small).manifest().recipe)


@pytest.mark.parametrize(
    ("change", "warns"),
    [
        ([0.0], False),
        ([0.02], False),
        ([-0.3, 0.298], False),
        ([-0.3, 0.2], True),
        ([-0.001], True),
    ],
)
def test_a_large_or_certain_fall_is_a_warning(change, warns):
    def run(rouge):
        return Run(np.resize(rouge, 60)[:, None, None] * np.ones((3, 3)), *np.ones((3, 60)))

    runs = {"before": run([0.4]), "after": run(0.4 + np.array(change))}
    comparison = Comparison(Evaluation(tuple(map(str, range(60))), runs, ""), (2, 1))
    assert [w.partition(":")[0] for w in comparison.warnings()] == ["quality fell"] * warns


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "--int8, --prune SHARE, or both"),
        (["--prune", 30], "such as 0.3, not 30"),
        (["--prune", "nan"], "not nan"),
        (["--prune", 0.01], "none of a layer's 64 neurons"),
        (["--prune", 0.99], "all of a layer's 64 neurons"),
        (["--int8", "--text-field", "body"], "body"),
    ],
)
def test_a_mistake_is_one_line_and_leaves_nothing(flags, cause, tiny, compress, tmp_path, capsys):
    assert compress(tiny("bert"), *flags) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
    assert not any(tmp_path.iterdir())


def test_nothing_is_overwritten(tiny, compress, tmp_path, capsys):
    source = tiny("bert")
    (tmp_path / "notes.txt").write_text("mine")
    untouched = contents(source) | contents(tmp_path)
    for output in (source, tmp_path, tmp_path / "notes.txt"):
        assert compress(source, "--int8", output=output) == 1
        assert "not an empty folder" in capsys.readouterr().err
    assert contents(source) | contents(tmp_path) == untouched


def test_an_int8_model_is_not_compressed_again(tiny, compress, tmp_path, capsys):
    (tmp_path / "small").mkdir()
    assert compress(tiny("bert"), "--int8") == 0
    assert compress(tmp_path / "small", "--int8", output=tmp_path / "smaller") == 1
    assert "int8 already" in capsys.readouterr().err
