"""A task that a tiny network learns in seconds: the summary is every sentence with "verdict"."""

import json
import random
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch
from transformers import BertConfig, BertModel, BertTokenizer

from nutgraf.training.corpora import DataSet
from nutgraf.training.loop import Trainer
from nutgraf.training.recipe import load_recipe

FILLER = [f"{first}{second}" for first in "bcdfghjklm" for second in ("at", "et", "it", "ot")]
RECIPE = """
steps = 60
batch_tokens = 500
warmup = 5
optimizer = "muon"
learning_rate = 0.02
validate_every = 30
validation_limit = 20
save_every = 7

[encoder]
pretrained = {pretrained}
frozen_width = 8
learned_width = 4
width = 16
n_blocks = 2

[head]
hidden_width = 8
"""


def make_row(chance, n_sentences, cue="verdict"):
    sentences = [chance.sample(FILLER, chance.randint(4, 8)) for _ in range(n_sentences)]
    wanted = sorted(chance.sample(range(n_sentences), min(2, n_sentences)))
    for index in wanted:
        sentences[index].insert(chance.randint(0, 3), cue)
    lines = [" ".join(words).capitalize() + "." for words in sentences]
    return {"text": lines, "summary": "\n".join(lines[index] for index in wanted)}


@pytest.fixture(scope="session")
def word_task(tmp_path_factory):
    root = tmp_path_factory.mktemp("word_task")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "verdict", "ruling", *FILLER]
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(pieces), hidden_size=12, num_hidden_layers=0, num_attention_heads=1
    )
    BertModel(config).save_pretrained(root / "encoder")
    BertTokenizer(vocab={p: n for n, p in enumerate(pieces)}).save_pretrained(root / "encoder")
    (root / "tiny.toml").write_text(RECIPE.format(pretrained=json.dumps(str(root / "encoder"))))

    def write(name, n_rows, cue="verdict"):
        chance = random.Random(name)
        rows = (make_row(chance, chance.randint(5, 12), cue) for _ in range(n_rows))
        (root / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return root / name

    data, held_out = write("train.jsonl", 200), write("validation.jsonl", 20)

    def trainer(output, *overrides, train=(data,), validation=(held_out,)):
        recipe = load_recipe(root / "tiny.toml", overrides)
        train, validation = ([DataSet(path) for path in paths] for paths in (train, validation))
        return Trainer(recipe, train, validation, output, root / "cache")

    def start(output, *overrides, **options):
        """The same run as a command of its own."""
        command = [sys.executable, "-m", "nutgraf", "train", root / "tiny.toml"]
        command += ["--train", data, "--validation", held_out, "--cache", root / "cache"]
        command += ["--output", output, *(f"--set={override}" for override in overrides)]
        return subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **options)

    n_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield SimpleNamespace(
        root=root, data=data, make_row=make_row, write=write, trainer=trainer, start=start
    )
    torch.set_num_threads(n_threads)


@pytest.fixture(scope="session")
def trained(word_task):
    trainer = word_task.trainer(word_task.root / "model")
    trainer.run()
    return trainer
