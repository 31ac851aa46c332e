"""Tiny encoders, and a task for them: the summary is the two sentences that say "verdict"."""

import json
import random
from functools import cache

import pytest
import torch
from transformers import AutoConfig, AutoModel, BertTokenizer

from nutgraf.training.corpora import DataSet
from nutgraf.training.loop import Trainer
from nutgraf.training.recipe import load_recipe

FILLER = [first + rest for first in "bcdfghjklm" for rest in ("at", "et", "it", "ot")]
PIECES = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ".", ",", "##s", "verdict", *FILLER]
SIZES = {"hidden_size": 16, "num_hidden_layers": 2, "num_attention_heads": 2}
BERT = {"intermediate_size": 32, "hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
ARCHITECTURES = {
    "bert": BERT,  # MiniLM is a BERT too.
    "distilbert": {"hidden_dim": 32, "dropout": 0.0, "attention_dropout": 0.0},
    "squeezebert": {**BERT, "embedding_size": 16},
    "albert": {**BERT, "embedding_size": 8, "num_hidden_layers": 3},
}
SCHEDULE = ["steps=50", "warmup=4", "learning_rate=0.01", "batch_tokens=300", "accumulation=1"]
SCHEDULE += ["keep_best=1", "keep_every=0", "n_sentences=2", "encoder.window=96"]


class Lab:
    def __init__(self, root):
        self.root, self.cache = root, root / "cache"
        self.train = self._write("train.jsonl", 120)
        self.validation = self._write("validation.jsonl", 10)

    @staticmethod
    def row(seed, n_sentences=6):
        chance = random.Random(seed)
        sentences = [chance.sample(FILLER, chance.randint(5, 8)) for _ in range(n_sentences)]
        wanted = sorted(chance.sample(range(n_sentences), min(2, n_sentences)))
        for index in wanted:
            for place in chance.choice([(0, 2, 5), (1, 3, 6), (0, 4, 6)]):
                sentences[index].insert(place, "verdict")
        lines = [" ".join(words).capitalize() + "." for words in sentences]
        return {"text": lines, "summary": "\n".join(lines[index] for index in wanted)}

    @cache  # noqa: B019
    def encoder(self, kind):
        torch.manual_seed(0)
        sizes = SIZES | ARCHITECTURES[kind] | {"max_position_embeddings": 96}
        config = AutoConfig.for_model(kind, vocab_size=len(PIECES), initializer_range=0.05, **sizes)
        model = AutoModel.from_config(config)
        vectors = model.get_input_embeddings().weight.data
        # In place of pretraining, which would have made the filler words alike.
        vectors[-len(FILLER) :] += 0.3 * torch.randn(vectors.shape[1])
        vectors[PIECES.index("verdict")] *= 6
        model.save_pretrained(self.root / kind)
        BertTokenizer(vocab={p: n for n, p in enumerate(PIECES)}).save_pretrained(self.root / kind)
        return self.root / kind

    def overrides(self, kind, *more):
        encoder = [f"encoder.pretrained={self.encoder(kind)}", "encoder.architecture={}"]
        return [*encoder, *SCHEDULE, *more]

    def recipe(self, name, kind, *overrides):
        return load_recipe(name, self.overrides(kind, *overrides))

    def trainer(self, recipe, output):
        return Trainer(
            recipe, [DataSet(self.train)], [DataSet(self.validation)], output, self.cache
        )

    def share_right(self, summarizer):
        rows = [self.row(seed) for seed in range(20)]
        summaries = [summarizer.summarize(row["text"], sentences=2, language="en") for row in rows]
        return sum(s.text == row["summary"] for s, row in zip(summaries, rows, strict=True)) / 20

    def _write(self, name, n_rows):
        rows = (self.row(f"{name}{number}", 4 + number % 4) for number in range(n_rows))
        (self.root / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return self.root / name


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    n_threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield Lab(tmp_path_factory.mktemp("papers"))
    torch.set_num_threads(n_threads)
