"""A frozen encoder's states, kept on disk so that every head trained on it shares one pass."""

import hashlib
import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import torch
from safetensors.numpy import load_file, save

from nutgraf.arrays import Arrays
from nutgraf.training.batches import collate
from nutgraf.training.networks.parts import Network, Tensors
from nutgraf.training.networks.transformer_encoder import TransformerEncoder
from nutgraf.training.recipe import Recipe

Batcher: TypeAlias = Callable[[Sequence[Arrays]], Tensors]


def batcher(network: Network, recipe: Recipe, cache: Path | None) -> Batcher:
    """`collate` for this network, with its encoder's states in the batch if they can be cached."""
    encoder, device = network.encoder, next(network.parameters()).device
    is_small = "tokens" not in recipe.head.reads  # Every token of every layer is 9 MB a window.
    if cache and isinstance(encoder, TransformerEncoder) and encoder.config.frozen and is_small:
        states = StateCache(encoder, cache, with_words="words" in recipe.head.reads)
        return lambda examples: collate([inputs | states[inputs] for inputs in examples], device)
    return lambda examples: collate(examples, device)


class StateCache:
    """Files named by what the encoder reads, in a folder named by its weights.

    A window's sentence and word vectors are kept apart, so that a head which reads both leaves
    the first for the heads that read no words.
    """

    def __init__(self, encoder: TransformerEncoder, cache: Path, *, with_words: bool) -> None:
        self._encoder = encoder
        self._sources = {"layers": ["pieces", "span_sizes"]}
        if with_words:
            self._sources["words"] = ["pieces", "span_sizes", "word_places"]
        config = encoder.config
        settings = [sorted(config.architecture.items()), config.pooling, encoder.has_segments]
        # Rounded as a model folder rounds them, so that a saved model finds its run's states.
        weights = (w.half().cpu().numpy().tobytes() for w in encoder.model.state_dict().values())
        self._folder = (
            cache / f"states-{_digest([repr(settings).encode(), _digest(weights).encode()])}"
        )
        self._folder.mkdir(parents=True, exist_ok=True)

    def __getitem__(self, inputs: Arrays) -> Arrays:
        paths = {
            name: self._folder / f"{_digest(inputs[key].tobytes() for key in keys)}.safetensors"
            for name, keys in self._sources.items()
        }
        if not all(map(Path.exists, paths.values())):
            self._encode(inputs, paths)
        return {name: load_file(path)[name] for name, path in paths.items()}

    @torch.no_grad()
    def _encode(self, inputs: Arrays, paths: dict[str, Path]) -> None:
        states = self._encoder.states(collate([inputs], self._encoder.model.device))
        for name, path in paths.items():
            draft = path.with_suffix(f".{os.getpid()}.partial")
            draft.write_bytes(save({name: np.ascontiguousarray(states[name].half().cpu())}))
            draft.replace(path)


def _digest(parts: Iterable[bytes]) -> str:
    digests = b"".join(hashlib.sha256(part).digest() for part in parts)
    return hashlib.sha256(digests).hexdigest()[:24]
