"""The coverage head's targets and loss."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from nutgraf.arrays import Arrays
from nutgraf.document import Budget, Document
from nutgraf.evaluation.oracle import Overlap, oracle_picks
from nutgraf.scoring.scores import N_COUNTS
from nutgraf.training.losses.base import Loss, cross_entropy
from nutgraf.training.networks.parts import Groups, Tensors


@dataclass(frozen=True, kw_only=True)
class CoverageLoss(Loss):
    """Mean cross-entropies of stems, bigrams and oracle picks, and squared error of log length."""

    kind = "coverage"

    stems: float = 2.0
    bigrams: float = 2.0
    sentences: float = 1.0
    length: float = 0.2

    def labels(self, document: Document, reference: str, sentences: range) -> Arrays:
        """Targets for the given sentences and their words; the oracle sees the whole document."""
        overlap = Overlap(document, reference)
        picked = np.zeros(len(document), dtype=np.uint8)
        picked[oracle_picks(document, overlap, Budget())] = 1
        counts = np.append(overlap.counts, 0)[overlap.stems]  # -1 finds the appended zero.
        used = np.column_stack([counts[:, None] > np.arange(N_COUNTS), overlap.bigrams >= 0])
        starts = document.words.starts
        return {
            "picked": picked[sentences.start : sentences.stop],
            "used": used[starts[sentences.start] : starts[sentences.stop]].astype(np.uint8),
            "length": np.log([max(overlap.n_words, 1)], dtype=np.float32),
        }

    def __call__(self, outputs: Tensors, batch: Tensors) -> Tensor:
        sentences = Groups(batch, "word", "sentence")
        documents = Groups(batch, "sentence", "document")
        errors = cross_entropy(outputs["words"], batch["used"])
        by_word = self.stems * errors[:, :N_COUNTS].mean(1) + self.bigrams * errors[:, N_COUNTS]
        totals = documents.sum(sentences.sum(torch.stack([by_word, torch.ones_like(by_word)], 1)))
        by_sentence = cross_entropy(outputs["sentences"], batch["picked"])
        return (
            totals[:, 0] / totals[:, 1].clamp(min=1)
            + self.sentences * documents.mean(by_sentence.unsqueeze(1))[:, 0]
            + self.length * (outputs["length"] - batch["length"]).square()
        )
