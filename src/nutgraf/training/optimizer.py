"""The optimizer and its schedule."""

from typing import Any

import torch
from torch import Tensor, nn

from nutgraf.errors import NutgrafError
from nutgraf.scoring.scores import N_WORD_OUTPUTS
from nutgraf.training.recipe import Recipe
from nutgraf.training.settings import suggest

_MOMENTUM = 0.95


class Muon(torch.optim.AdamW):
    """Orthogonalised momentum for the groups marked `orthogonal`, and AdamW for the others.

    Updates are scaled to AdamW's usual size, so that both take the same rates. `torch.optim.Muon`
    would need a second optimizer beside it, and works in bfloat16, which most CPUs emulate.
    """

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"] if group["orthogonal"] else ():
                if weight.grad is not None:
                    self._update(weight, weight.grad, group["lr"], group["weight_decay"])
                    weight.grad = None  # AdamW passes over it.
        super().step()

    def _update(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        state = self.state[weight]
        if not state:  # AdamW expects a step in every state that it loads.
            state.update(step=torch.zeros(()), momentum=torch.zeros_like(weight))
        momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
        update = _orthogonalize(gradient.lerp(momentum, _MOMENTUM))
        weight.mul_(1 - rate * decay).sub_(update, alpha=rate * 0.2 * max(weight.shape) ** 0.5)


def _orthogonalize(matrix: Tensor) -> Tensor:
    """Five Newton-Schulz steps, which bring every singular value near 1."""
    if matrix.shape[0] > matrix.shape[1]:
        return _orthogonalize(matrix.T).T
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = 3.4445 * matrix + (2.0315 * gram @ gram - 4.775 * gram) @ matrix
    return matrix


def build_optimizer(network: nn.Module, recipe: Recipe) -> torch.optim.Optimizer:
    """Each prefix in `learning_rates` gets a peak rate of its own. Vectors are not decayed."""
    tables = {id(module.weight) for module in network.modules() if isinstance(module, nn.Embedding)}
    groups: dict[tuple[float, float, bool], list[nn.Parameter]] = {}
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            prefix = max(filter(name.startswith, recipe.learning_rates), key=len, default="")
            peak = recipe.learning_rates.get(prefix, recipe.learning_rate)
            decay = recipe.weight_decay if weight.ndim > 1 else 0.0
            is_hidden = (
                weight.ndim == 2 and id(weight) not in tables and len(weight) > N_WORD_OUTPUTS
            )
            groups.setdefault((peak, decay, is_hidden), []).append(weight)
    settings: list[dict[str, Any]] = [
        {"params": weights, "peak": peak, "weight_decay": decay, "orthogonal": is_hidden}
        for (peak, decay, is_hidden), weights in groups.items()
    ]
    if recipe.optimizer == "muon":
        return Muon(settings, fused=not torch.cuda.is_available())
    return torch.optim.AdamW(settings, fused=True)


def check_rates(network: nn.Module, recipe: Recipe) -> None:
    """Refuse rates that would apply to nothing."""
    if not any(weight.requires_grad for weight in network.parameters()):
        raise NutgrafError(
            "there is nothing to train: the encoder is frozen, and the head has no weights"
        )
    names = [name for name, _ in network.named_parameters()]
    for prefix in recipe.learning_rates:
        if not any(name.startswith(prefix) for name in names):
            depth = prefix.count(".") + 1
            known = dict.fromkeys(".".join(name.split(".")[:depth]) for name in names)
            raise NutgrafError(
                f"learning_rates names '{prefix}', which begins no weight's name"
                f"{suggest(prefix, known)}"
            )


def set_rates(optimizer: torch.optim.Optimizer, recipe: Recipe, step: int, n_steps: int) -> None:
    """Linear warm-up to the peak, then decay. Steps count from 1."""
    warmup = max(min(recipe.warmup, n_steps // 2), 1)
    if recipe.schedule == "linear":
        share = min(step / warmup, (n_steps + 1 - step) / (n_steps + 1 - warmup))
    else:
        share = min(step / warmup, (warmup / step) ** 0.5)
    for group in optimizer.param_groups:
        group["lr"] = group["peak"] * share
