"""Removing feed-forward neurons, which hold two thirds of a transformer layer's weights."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from nutgraf.arrays import Arrays
from nutgraf.errors import NutgrafError
from nutgraf.training.batches import collate
from nutgraf.training.networks.parts import Network
from nutgraf.training.networks.pretrained import model_config
from nutgraf.training.networks.transformer_encoder import TransformerEncoderConfig
from nutgraf.training.recipe import Recipe

_WIDTH_KEYS = ("intermediate_size", "hidden_dim")  # DistilBERT has its own name for it.
_MULTIPLE = 8  # Suits the matrix kernels, and SqueezeBERT's groups.
_RIDGE = 0.01  # As a share of the mean variance. It keeps a fit to few tokens sane.


class Block(NamedTuple):
    """The names of the two layers in down(activation(up(x)))."""

    up: str
    down: str


def narrower(recipe: Recipe, share: float) -> Recipe:
    """The recipe of the network that is left when `share` of the neurons are gone."""
    encoder = recipe.encoder
    if not isinstance(encoder, TransformerEncoderConfig):
        raise NutgrafError(
            "only a transformer can be pruned, and this model is mostly embeddings: use --int8"
        )
    config = model_config(encoder.architecture).to_dict()
    key = next((key for key in _WIDTH_KEYS if isinstance(config.get(key), int)), None)
    if key is None:
        raise _unknown_layout()
    width = _MULTIPLE * round(config[key] * (1 - share) / _MULTIPLE)
    if not 0 < width < config[key]:
        raise NutgrafError(
            f"--prune {share:g} would remove {'none' if width else 'all'} of a layer's "
            f"{config[key]:,} neurons, which go in multiples of {_MULTIPLE}"
        )
    return replace(
        recipe, encoder=replace(encoder, architecture=encoder.architecture | {key: width})
    )


@torch.no_grad()
def prune(network: Network, recipe: Recipe, samples: Iterable[Arrays]) -> Network:
    """The narrower network of `recipe`, made to act as `network` does on the samples."""
    pruned = Network(recipe.encoder, recipe.head)
    blocks = _find_blocks(network, pruned)
    activity = {block: Activity(network.get_submodule(block.down)) for block in blocks}
    for inputs in samples:
        network.encoder(collate([inputs], torch.device("cpu")))

    weights = network.state_dict()
    for (up, down), seen in activity.items():
        seen.stop()
        n_kept = len(pruned.get_parameter(f"{up}.weight"))
        kept, weight, shift = _refit(weights[f"{down}.weight"], seen, n_kept)
        weights[f"{up}.weight"] = weights[f"{up}.weight"][kept]
        weights[f"{up}.bias"] = weights[f"{up}.bias"][kept]
        weights[f"{down}.weight"] = weight
        weights[f"{down}.bias"] = weights[f"{down}.bias"] + shift
    pruned.load_state_dict(weights)
    return pruned.eval()


class Activity:
    """Listens to a layer's inputs, and gives their mean and covariance."""

    def __init__(self, layer: nn.Module) -> None:
        self.n_groups: int = getattr(layer, "groups", 1)
        self.n_tokens, self._sums, self._products = 0, torch.zeros(()), torch.zeros(())
        self.stop = layer.register_forward_pre_hook(self._add).remove

    def moments(self) -> tuple[Tensor, Tensor]:
        """(n_groups, group_width) and (n_groups, group_width, group_width)"""
        mean = self._sums.double() / self.n_tokens
        return mean, self._products.double() / self.n_tokens - mean[:, :, None] * mean[:, None]

    def _add(self, layer: nn.Module, inputs: tuple[Any, ...]) -> None:
        tokens = inputs[0].mT if isinstance(layer, nn.Conv1d) else inputs[0]
        groups = tokens.flatten(0, -2).unflatten(1, (self.n_groups, -1)).transpose(0, 1)
        self.n_tokens += groups.shape[1]
        self._sums = self._sums + groups.sum(1)
        self._products = self._products + groups.mT @ groups


def _refit(weight: Tensor, activity: Activity, n_kept: int) -> tuple[Tensor, Tensor, Tensor]:
    """The neurons to keep, the layer's weight over them, and what to add to its bias.

    A neuron matters by how far it moves the output: its spread times the norm of its weights.
    Each removed one is replaced by its least-squares estimate from those that stay.
    """
    kept, weights, shifts = [], [], []
    groups = weight.flatten(1).double().chunk(activity.n_groups)
    for number, (old, mean, covariance) in enumerate(zip(groups, *activity.moments(), strict=True)):
        importance = covariance.diagonal() * old.square().sum(0)
        order = importance.argsort(descending=True, stable=True)
        stay, go = order.tensor_split([n_kept // activity.n_groups])
        among = covariance[stay][:, stay]
        among.diagonal().add_(_RIDGE * among.diagonal().mean() + 1e-12)
        estimates = torch.linalg.solve(among, covariance[stay][:, go])
        new = old[:, stay] + old[:, go] @ estimates.T
        kept.append(stay + number * len(mean))
        weights.append(new)
        shifts.append(old @ mean - new @ mean[stay])
    refitted = torch.cat(weights).reshape(len(weight), -1, *weight.shape[2:])
    return torch.cat(kept), refitted.float(), torch.cat(shifts).float()


def _find_blocks(network: Network, pruned: Network) -> list[Block]:
    """The layers that shrink come in pairs, whatever an architecture calls them."""
    shapes = {name: weight.shape for name, weight in pruned.named_parameters()}
    shrunk = [name for name, weight in network.named_parameters() if weight.shape != shapes[name]]
    layers = list(dict.fromkeys(name.rpartition(".")[0] for name in shrunk))
    blocks = [Block(*pair) for pair in zip(layers[::2], layers[1::2], strict=False)]
    plain = [n for up, down in blocks for n in (f"{up}.weight", f"{up}.bias", f"{down}.weight")]
    if not blocks or shrunk != plain:
        raise _unknown_layout()
    for block in blocks:
        up, down = map(pruned.get_submodule, block)
        n_groups, n_neurons = getattr(down, "groups", 1), shapes[f"{block.up}.weight"][0]
        if (
            getattr(up, "groups", 1) != n_groups
            or shapes[f"{block.down}.weight"][1] * n_groups != n_neurons
            or f"{block.down}.bias" not in shapes
        ):
            raise _unknown_layout()
    return blocks


def _unknown_layout() -> NutgrafError:
    return NutgrafError("this encoder's feed-forward layers are not laid out as BERT's: use --int8")
