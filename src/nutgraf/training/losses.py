"""Losses, by the `kind` that a recipe gives them. Each names the labels that it needs."""

from dataclasses import dataclass
from typing import ClassVar

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from nutgraf.arrays import Arrays
from nutgraf.document import Document
from nutgraf.scoring.scores import N_COUNTS
from nutgraf.training.labels import coverage_labels
from nutgraf.training.networks.parts import Groups, Tensors


class Loss:
    kind: ClassVar[str]

    def labels(self, document: Document, reference: str, sentences: range) -> Arrays:
        raise NotImplementedError

    def __call__(self, outputs: Tensors, batch: Tensors) -> Tensor:
        """(n_documents,) One loss a document, so that a batch can be split at will."""
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class CoverageLoss(Loss):
    """Mean cross-entropies of stems, bigrams and oracle picks, and squared error of log length."""

    kind = "coverage"

    stems: float = 2.0
    bigrams: float = 2.0
    sentences: float = 1.0
    length: float = 0.2

    def labels(self, document: Document, reference: str, sentences: range) -> Arrays:
        return coverage_labels(document, reference, sentences)

    def __call__(self, outputs: Tensors, batch: Tensors) -> Tensor:
        sentences = Groups(batch, "word", "sentence")
        documents = Groups(batch, "sentence", "document")
        errors = _cross_entropy(outputs["words"], batch["used"])
        by_word = self.stems * errors[:, :N_COUNTS].mean(1) + self.bigrams * errors[:, N_COUNTS]
        totals = documents.sum(sentences.sum(torch.stack([by_word, torch.ones_like(by_word)], 1)))
        by_sentence = _cross_entropy(outputs["sentences"], batch["picked"])
        return (
            totals[:, 0] / totals[:, 1].clamp(min=1)
            + self.sentences * documents.mean(by_sentence.unsqueeze(1))[:, 0]
            + self.length * (outputs["length"] - batch["length"]).square()
        )


LOSSES: list[type[Loss]] = [CoverageLoss]


def _cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits.float(), labels.float(), reduction="none")
