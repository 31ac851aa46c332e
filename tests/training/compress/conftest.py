"""Tiny transformers of each kind, on the words of the folder above's task."""

import json
from functools import cache

import pytest
import torch
from transformers import BertTokenizer

from nutgraf.cli import main
from nutgraf.training.networks.parts import Network
from nutgraf.training.recipe import load_recipe
from nutgraf.training.saving import save_model

BERT = {"intermediate_size": 64}
ARCHITECTURES = {
    "bert": BERT,
    "distilbert": {"hidden_dim": 64},
    "albert": {**BERT, "embedding_size": 16},
    "squeezebert": {**BERT, "embedding_size": 32},
}


@pytest.fixture(scope="session")
def tiny(word_task):
    """tiny(kind, recipe, *overrides) is the folder of a model with random weights."""
    tokenizer = BertTokenizer.from_pretrained(word_task.root / "encoder").backend_tokenizer

    @cache
    def build(kind, name="tsem", *overrides):
        sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
        sizes |= {"model_type": kind, "vocab_size": 64, "initializer_range": 0.15}
        table = ", ".join(
            f"{k} = {json.dumps(v)}" for k, v in (sizes | ARCHITECTURES[kind]).items()
        )
        recipe = load_recipe(name, [f"encoder.architecture={{{table}}}", *overrides])
        torch.manual_seed(0)
        folder = word_task.root / f"{kind}-{name}"
        save_model(Network(recipe.encoder, recipe.head), recipe, tokenizer, folder, "# A card\n")
        return folder

    return build


@pytest.fixture
def compress(word_task, tmp_path):
    """Runs the command, and gives its status."""

    def run(source, *flags, output=tmp_path / "small", validation=(word_task.data,)):
        arguments = [source, "--output", output, "--limit", 12, "--validation", *validation, *flags]
        return main(["compress", *map(str, arguments)])

    return run
