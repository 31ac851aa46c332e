"""The papers' labels and loss: which sentences BERTSum's greedy oracle picks."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from torch import Tensor

from nutgraf.arrays import Arrays
from nutgraf.document import Document
from nutgraf.scoring.piece_inputs import MAX_SENTENCES
from nutgraf.text.words import split_words
from nutgraf.training.losses.base import Loss, cross_entropy
from nutgraf.training.networks.parts import Groups, Tensors

N_PICKS = 3

_Grams = tuple[set[object], set[object]]  # Unigrams and bigrams.


@dataclass(frozen=True, kw_only=True)
class SentenceLoss(Loss):
    """Binary cross-entropy, summed over a document's sentences (eq. 1 of the FCRN paper)."""

    kind = "sentences"
    reads = frozenset({"sentences"})

    def labels(self, document: Document, reference: str, sentences: range) -> Arrays:
        seen = document.sentences[: max(MAX_SENTENCES, sentences.stop)]
        return {"picked": np.isin(sentences, bertsum_oracle(seen, reference)).astype(np.uint8)}

    def __call__(self, outputs: Tensors, batch: Tensors) -> Tensor:
        errors = cross_entropy(outputs["sentences"], batch["picked"])
        return Groups(batch, "sentence", "document").sum(errors.unsqueeze(1))[:, 0]


def bertsum_oracle(sentences: list[str], reference: str) -> list[int]:
    """Add the sentence that most raises unigram F1 plus bigram F1, while one does.

    Unlike `evaluation.oracle`, it compares sets of n-grams, and does not stem.
    """
    wanted, grams = _grams(reference), [_grams(sentence) for sentence in sentences]

    def value(picks: list[int]) -> float:
        return sum(_f1(set().union(*(grams[i][n] for i in picks)), wanted[n]) for n in (0, 1))

    picks: list[int] = []
    for _ in range(N_PICKS):
        best = max(([*picks, index] for index in range(len(sentences))), key=value)
        if value(best) <= value(picks):
            break
        picks = best
    return picks


def _grams(text: str) -> _Grams:
    words = split_words(text)
    return set(words), set(pairwise(words))


def _f1(found: set[object], wanted: set[object]) -> float:
    return 2 * len(found & wanted) / max(len(found) + len(wanted), 1)
