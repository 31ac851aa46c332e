"""BERTSum's sentence encoder, on any Hugging Face encoder (eq. 2 and 3 of the FCRN paper)."""

import json
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from nutgraf.errors import NutgrafError
from nutgraf.scoring.piece_inputs import N_REPEAT_BUCKETS, RANK_EDGES
from nutgraf.training.networks.parts import Encoder, EncoderConfig, Encoding, Groups, Tensors
from nutgraf.training.networks.pretrained import (
    build_model,
    fetch,
    fetch_tokenizer,
    fetch_weights,
    model_config,
)
from nutgraf.training.settings import suggest

_MIN_WINDOW = 16
_MAX_PADDING = 0.15
_NOT_ARCHITECTURE = ("_name_or_path", "architectures", "dtype", "transformers_version")


@dataclass(frozen=True, kw_only=True)
class TransformerEncoderConfig(EncoderConfig):
    """docs/papers.md explains each key."""

    kind = "transformer"

    pretrained: str = "google-bert/bert-base-uncased"
    architecture: dict[str, Any] = field(default_factory=dict)
    random_weights: bool = False
    frozen: bool = False
    pooling: Literal["cls", "mean"] = "cls"
    segments: bool = True
    repeats: bool = False
    ranks: bool = False
    window: int = 512
    truncate: bool = False

    def resolve(self) -> Self:
        architecture = self.architecture
        if "model_type" not in architecture:
            found = json.loads(fetch("AutoConfig", self.pretrained).to_json_string())
            architecture = {k: v for k, v in found.items() if k not in _NOT_ARCHITECTURE}
            known = model_config(architecture).to_dict()
            if key := min(self.architecture.keys() - known.keys(), default=None):
                raise NutgrafError(
                    f"unknown recipe key 'encoder.architecture.{key}'{suggest(key, known)}"
                )
            architecture |= self.architecture
        longest = getattr(model_config(architecture), "max_position_embeddings", self.window)
        if not _MIN_WINDOW <= self.window <= longest:
            raise NutgrafError(f"recipe key 'encoder.window' must be {_MIN_WINDOW} to {longest}")
        return replace(self, architecture=architecture)

    def load_tokenizer(self) -> Tokenizer:
        tokenizer = fetch_tokenizer(self.pretrained)
        if tokenizer.get_vocab_size() > model_config(self.architecture).vocab_size:
            raise NutgrafError(
                f"'{self.pretrained}' has more word pieces than encoder.architecture"
            )
        return tokenizer

    def inputs(self) -> dict[str, Any]:
        shares = {"opening": self.window // 8, "context": self.window // 16}
        return {"kind": "pieces", "window": self.window, "truncate": self.truncate, **shares}

    def build(self) -> Encoder:
        return TransformerEncoder(self)


class TransformerEncoder(Encoder):
    """A vector for each sentence in every layer, and for each word in the last."""

    def __init__(self, config: TransformerEncoderConfig) -> None:
        super().__init__()
        self.config = config
        self.model = build_model(config.architecture).requires_grad_(not config.frozen)
        if pooler := getattr(self.model, "pooler", None):
            pooler.requires_grad_(False)  # The papers count it, and nothing uses it.
        self.sentence_width = self.word_width = self.model.config.hidden_size
        self.n_layers = self.model.config.num_hidden_layers
        self.has_segments = config.segments and getattr(self.model.config, "type_vocab_size", 0) > 1
        self.repeats = None
        if config.repeats:
            self.repeats = nn.Embedding(2 * N_REPEAT_BUCKETS, self.word_width)
            nn.init.normal_(self.repeats.weight, std=0.3)
        self.ranks = None
        if config.ranks:
            self.ranks = nn.Embedding(len(RANK_EDGES) + 1, self.word_width)
            nn.init.normal_(self.ranks.weight, std=0.3)

    def load_pretrained(self) -> None:
        if not self.config.random_weights:
            fetch_weights(self.model, self.config.pretrained)

    def train(self, mode: bool = True) -> Self:
        super().train(mode)
        self.model.train(mode and not self.config.frozen)  # Without dropout, states can be cached.
        return self

    def forward(self, batch: Tensors) -> Encoding:
        states = batch if "layers" in batch else self.states(batch)
        layers = states["layers"].float()
        words = states["words"].float() if "words" in states else None
        if words is not None and self.repeats is not None:
            buckets = batch["word_repeats"].long()
            words = words + self.repeats(buckets[:, 0])
            words = words + self.repeats(buckets[:, 1] + N_REPEAT_BUCKETS)
        sentences = layers[:, -1]
        if self.ranks is not None:
            ranks = self.ranks(batch["sentence_ranks"].long())
            sentences = sentences + ranks
            if words is not None:
                words = words + Groups(batch, "word", "sentence").spread(ranks)
        return Encoding(sentences, words, layers, states.get("tokens"))

    def states(self, batch: Tensors) -> Tensors:
        """All that comes of the pretrained model, by the names of `Encoding`'s fields."""
        tokens = self._read(batch)
        spans = Groups(batch, "piece", "span")
        if self.config.pooling == "cls":
            layers = tokens.index_select(0, spans.starts)
        else:
            layers = spans.mean(tokens.flatten(1)).reshape(-1, self.n_layers, self.word_width)
        states = {"tokens": tokens, "layers": layers}
        if "word_places" in batch:
            starts = Groups(batch, "word", "sentence").spread(spans.starts)
            states["words"] = tokens[:, -1][starts.unsqueeze(1) + batch["word_places"]].mean(1)
        return states

    def _read(self, batch: Tensors) -> Tensor:
        """(n_pieces, n_layers, width) Passages of about the same length go through together."""
        inputs = torch.stack([batch["pieces"], batch["segments"]], dim=1).long()
        if len(batch["passage_sizes"]) == 1:  # As in every exported graph.
            return self._run(inputs.unsqueeze(0), None)[0]
        sizes = batch["passage_sizes"].tolist()
        passages, read = inputs.split(sizes), {}
        for group in _similar_sizes(sizes):
            padded = pad_sequence([passages[index] for index in group], batch_first=True)
            mask = pad_sequence([inputs.new_ones(sizes[i]) for i in group], batch_first=True)
            for index, states in zip(group, self._run(padded, mask), strict=True):
                read[index] = states[: sizes[index]]
        return torch.cat([read[index] for index in range(len(sizes))])

    def _run(self, inputs: Tensor, mask: Tensor | None) -> Tensor:
        segments = {"token_type_ids": inputs[..., 1]} if self.has_segments else {}
        outputs = self.model(
            input_ids=inputs[..., 0], attention_mask=mask, output_hidden_states=True, **segments
        )
        return torch.stack(outputs.hidden_states[1:], dim=2).float()  # Entry 0 is the embeddings.


def _similar_sizes(sizes: list[int]) -> list[list[int]]:
    groups: list[list[int]] = []
    for index in sorted(range(len(sizes)), key=sizes.__getitem__, reverse=True):
        if not groups or sizes[index] < (1 - _MAX_PADDING) * sizes[groups[-1][0]]:
            groups.append([])
        groups[-1].append(index)
    return groups
