"""FCRN: the last layer's sentence vectors, beside a learned mixture of any layers."""

from dataclasses import dataclass, field
from typing import Literal

import torch
from torch import Tensor, nn

from nutgraf.errors import NutgrafError
from nutgraf.training.networks.coverage_head import CoverageHead, CoverageHeadConfig
from nutgraf.training.networks.lstm import BiLayerNormLSTM
from nutgraf.training.networks.parts import Encoder, Encoding, Groups, HeadConfig, Tensors
from nutgraf.training.networks.sentence_heads import LinearHead


@dataclass(frozen=True, kw_only=True)
class FcrnHeadConfig(HeadConfig):
    """docs/papers.md explains each key."""

    kind = "fcrn"

    layers: list[int] = field(default_factory=list)  # From 1. None given means all.
    with_last: bool = True
    weigh_by: Literal["sentences", "tokens"] = "sentences"
    coverage: bool = False

    @property
    def reads(self) -> set[str]:
        by_tokens = {"tokens"} if self.weigh_by == "tokens" else set()
        return {"layers"} | by_tokens | ({"words"} if self.coverage else set())

    @property
    def outputs(self) -> set[str]:
        return CoverageHeadConfig().outputs if self.coverage else {"sentences"}

    def build(self, encoder: Encoder) -> nn.Module:
        if not encoder.n_layers or encoder.sentence_width % 2:
            raise NutgrafError("the fcrn head needs a transformer encoder of even width")
        every = range(1, encoder.n_layers + 1)
        if len(set(self.layers).intersection(every)) != len(self.layers):
            raise NutgrafError(
                f"recipe key 'head.layers' must list distinct layers from 1 to {encoder.n_layers}"
            )
        return FcrnHead(self, encoder.sentence_width, self.layers or list(every))


class FcrnHead(nn.Module):
    """Eq. 7 to 11, with s_i the sentence vectors of layer i, and l the last layer:

    K_i = ReLU(the final states of BiLayerNormLSTM(s_i))      (width,)
    alpha = softmax of K across the layers, in each dimension
    Com = sum over the layers of alpha_i s_i                  (n_sentences, width)
    y = sigmoid(Linear([s_l | Com]))
    """

    def __init__(self, config: FcrnHeadConfig, width: int, layers: list[int]) -> None:
        super().__init__()
        self.config, self.layers = config, [layer - 1 for layer in layers]
        self.lstm = BiLayerNormLSTM(width, width // 2)
        fused_width = 2 * width if config.with_last else width
        self.classifier = (
            CoverageHead(width, fused_width, CoverageHeadConfig.hidden_width)
            if config.coverage
            else LinearHead(fused_width)
        )

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        assert encoding.layers is not None
        documents = Groups(batch, "sentence", "document")
        layers = encoding.layers[:, self.layers]
        if self.config.weigh_by == "tokens":
            assert encoding.tokens is not None
            alpha = self._weigh(encoding.tokens[:, self.layers], Groups(batch, "piece", "passage"))
        else:
            alpha = self._weigh(layers, documents)
        fused = (documents.spread(alpha) * layers).sum(1)
        if self.config.with_last:
            fused = torch.cat([encoding.sentences, fused], dim=1)
        outputs: Tensors = self.classifier(Encoding(fused, encoding.words), batch)
        return outputs

    def _weigh(self, members: Tensor, groups: Groups) -> Tensor:
        """(n_members, n_layers, width) to alpha, (n_documents, n_layers, width)"""
        forwards, backwards = self.lstm(members, groups)
        final = [forwards[groups.starts + groups.sizes - 1], backwards[groups.starts]]
        return torch.cat(final, dim=2).relu().softmax(dim=1)
