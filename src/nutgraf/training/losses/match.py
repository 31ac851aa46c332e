"""MatchSum's loss."""

from dataclasses import dataclass

import torch
from torch import Tensor

from nutgraf.training.losses.base import Loss
from nutgraf.training.networks.parts import Tensors


@dataclass(frozen=True, kw_only=True)
class MatchLoss(Loss):
    """With f a text's cosine to the document, and the candidates c_i from best ROUGE to worst:

    sum over gaps g of the mean over i of max(0, f(c_{i+g}) - f(c_i) + g * margin)
    + the mean over i of max(0, f(c_i) - f(reference))

    An example's passages are the document, the reference and the c_i. That order is its label.
    """

    kind = "match"
    reads = frozenset({"vectors"})

    margin: float = 0.01

    def __call__(self, outputs: Tensors, batch: Tensors) -> Tensor:
        examples = outputs["vectors"].float().split(batch["document_sizes"].tolist())
        return torch.stack([self._hinges(vectors[1:] @ vectors[0]) for vectors in examples])

    def _hinges(self, cosines: Tensor) -> Tensor:
        reference, candidates = cosines[0], cosines[1:]
        total = (candidates - reference).relu().mean()
        for gap in range(1, len(candidates)):
            total = total + (candidates[gap:] - candidates[:-gap] + gap * self.margin).relu().mean()
        return total
