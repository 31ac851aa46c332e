"""What the loop asks of a loss."""

from typing import ClassVar

from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from nutgraf.arrays import Arrays
from nutgraf.document import Document
from nutgraf.training.networks.parts import Tensors


class Loss:
    kind: ClassVar[str]
    reads: ClassVar[frozenset[str]] = frozenset({"sentences", "words", "length"})  # Head outputs.

    def labels(self, document: Document, reference: str, sentences: range) -> Arrays:
        """The targets for these sentences. They are cached by `kind` alone."""
        raise NotImplementedError

    def __call__(self, outputs: Tensors, batch: Tensors) -> Tensor:
        """(n_documents,) One loss a document, so that a batch can be split at will."""
        raise NotImplementedError


def cross_entropy(logits: Tensor, labels: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(logits.float(), labels.float(), reduction="none")
