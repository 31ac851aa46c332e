import shutil
import subprocess
import sys

import pytest

from nutgraf.errors import NutgrafError
from nutgraf.training.loop import count_parameters
from nutgraf.training.recipe import load_recipe


@pytest.mark.parametrize(
    ("name", "model_type", "published"),
    [("bertsum", "bert", "120.5"), ("distilbertsum", "distilbert", "77.4")],
)
def test_parameters_are_as_published(name, model_type, published):
    # These types' default configurations are those of the base models.
    recipe = load_recipe(name, [f"encoder.architecture={{model_type = '{model_type}'}}"])
    assert f"{count_parameters(recipe) / 1e6:.1f}" == published


def test_squeezebertsum_is_counted_without_a_download():
    assert count_parameters(load_recipe("squeezebertsum")) == pytest.approx(62.13e6, abs=0.01e6)


def test_a_file_can_extend_a_built_in_recipe(lab, tmp_path):
    (tmp_path / "mine.toml").write_text('extends = "fcrn-token"\n[head]\nlayers = [1]\n')
    recipe = lab.recipe(tmp_path / "mine.toml", "albert")
    assert (recipe.name, recipe.schedule) == ("mine", "inverse-sqrt")
    assert (recipe.head.weigh_by, recipe.head.layers) == ("tokens", [1])

    (tmp_path / "mine.toml").write_text('extends = "fcrm"')
    with pytest.raises(NutgrafError, match="did you mean 'fcrn'"):
        load_recipe(tmp_path / "mine.toml")


@pytest.mark.parametrize(
    ("name", "override", "cause"),
    [
        ("fcrn", "head.layer=[1]", "did you mean 'layers'"),
        ("fcrn", "head.layers=[0]", "layers from 1 to 3"),
        ("fcrn", "head.layers=[1, 1]", "distinct layers"),
        ("fcrn", "head.coverage=true", "needs loss.kind = 'coverage'"),
        ("fcrn", "selector=coverage", "needs a coverage head"),
        ("fcrn", "selector=match", "need each other"),
        ("fcrn", "encoder.kind=words", "fcrn head needs a transformer encoder"),
        ("fcrn", "encoder.window=97", "must be 16 to 96"),
        ("fcrn", "encoder.architecture={hiden_size = 8}", "did you mean 'hidden_size'"),
        ("fcrn", "encoder.architecture={hidden_size = 8}", "does not fit the weights"),
        ("fcrn", "encoder.architecture={vocab_size = 8}", "more word pieces"),
        ("fcrn", "encoder.architecture={model_type = 'bort!'}", "architecture is not valid"),
        ("fcrn", "encoder.pretrained=/no/such/encoder", "cannot load the pretrained model"),
        ("fcrn", "learning_rates.haed=0.1", "did you mean 'head'"),
        ("fcrn", "learning_rates.head.lsmt=0.1", "did you mean 'head.lstm'"),
        ("bertsum", "selection.scraps=2", "'selection.scraps' needs a coverage head"),
        ("bertsum", "head.n_heads=5", "multiple of head.n_heads"),
        ("matchsum", "head.sizes=[6]", "sizes from 1 to 5"),
        ("matchsum", "head.extractor=/no/such/model", "no model '/no/such/model'"),
        ("matchsum", "encoder.frozen=true", "nothing to train"),
        ("matchsum", "encoder.ranks=true", "drop encoder.ranks"),
    ],
)
def test_a_mistake_stops_a_run_before_it_writes_anything(lab, tmp_path, name, override, cause):
    words = [f"encoder.pretrained={lab.encoder('albert')}"] * (override == "encoder.kind=words")
    with pytest.raises(NutgrafError, match=cause) as raised:
        lab.trainer(lab.recipe(name, "albert", override, *words), tmp_path / "model")
    assert "\n" not in str(raised.value)
    assert not (tmp_path / "model").exists()


@pytest.mark.parametrize("lost", ["tokenizer*", "*.safetensors"])
def test_half_an_encoder_is_refused(lab, tmp_path, lost):
    shutil.copytree(lab.encoder("bert"), tmp_path / "half", ignore=shutil.ignore_patterns(lost))
    recipe = lab.recipe("tsem", "bert", f"encoder.pretrained={tmp_path / 'half'}")
    with pytest.raises(NutgrafError, match="cannot load the pretrained model"):
        lab.trainer(recipe, tmp_path / "model")


def test_a_missing_extra_is_named():
    program = "import sys; sys.modules['transformers'] = None; import nutgraf.__main__"
    command = [sys.executable, "-c", program, "train", "fcrn", "--dry-run"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode != 0
    [line] = done.stderr.splitlines()
    assert "needs the 'train' extra (transformers is not installed)" in line


def test_random_weights_need_only_a_tokenizer(lab, tmp_path):
    architecture = "{model_type = 'squeezebert', hidden_size = 12, embedding_size = 12, "
    architecture += "num_hidden_layers = 1, intermediate_size = 8, vocab_size = 99}"
    settings = f"encoder.architecture={architecture}", "encoder.random_weights=true"
    trainer = lab.trainer(lab.recipe("tsem", "bert", *settings), tmp_path)
    assert type(trainer.network.encoder.model).__name__ == "SqueezeBertModel"


def test_a_weight_that_names_no_training_set_gets_a_notice(lab, tmp_path, capsys):
    lab.trainer(lab.recipe("tsem", "bert", "weights.trian=2", "weights.train=2"), tmp_path)
    notices = [line for line in capsys.readouterr().err.splitlines() if line.startswith("weights")]
    assert notices == ["weights.trian names no training set, so it has no effect"]
