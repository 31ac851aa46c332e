"""The head that predicts which words a human summary would use, and how long it would be."""

import math
from dataclasses import dataclass

import torch
from torch import nn

from nutgraf.scoring.scores import N_WORD_OUTPUTS
from nutgraf.training.networks.parts import Encoder, Encoding, Groups, HeadConfig, Tensors
from nutgraf.training.settings import require_positive

_TYPICAL_SUMMARY_WORDS = 40


@dataclass(frozen=True, kw_only=True)
class CoverageHeadConfig(HeadConfig):
    kind = "coverage"

    hidden_width: int = 96

    def __post_init__(self) -> None:
        require_positive(self, "hidden_width")

    @property
    def reads(self) -> set[str]:
        return {"words"}

    @property
    def outputs(self) -> set[str]:
        return {"sentences", "words", "length"}

    def build(self, encoder: Encoder) -> nn.Module:
        return CoverageHead(encoder.word_width, encoder.sentence_width, self.hidden_width)


class CoverageHead(nn.Module):
    """Gives `words` (n_words, 4), `sentences` (n_sentences,) and log `length` (n_documents,)."""

    def __init__(self, word_width: int, sentence_width: int, hidden_width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(word_width)
        self.words = nn.Linear(word_width, N_WORD_OUTPUTS)
        self.hidden = nn.Linear(sentence_width + word_width, hidden_width)
        self.sentences = nn.Linear(hidden_width, 1)
        self.length = nn.Linear(sentence_width + word_width, 1)
        for layer in (self.words, self.sentences):
            nn.init.constant_(layer.bias, -2)  # Few words and sentences are ever used.
        nn.init.zeros_(self.length.weight)
        nn.init.constant_(self.length.bias, math.log(_TYPICAL_SUMMARY_WORDS))

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        words = self.norm(encoding.words)
        pooled = Groups(batch, "word", "sentence").mean(words)
        sentences = torch.cat([encoding.sentences, pooled], dim=1)
        return {
            "sentences": self.sentences(self.hidden(sentences).relu())[:, 0],
            "words": self.words(words),
            "length": self.length(Groups(batch, "sentence", "document").mean(sentences))[:, 0],
        }
