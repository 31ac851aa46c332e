"""BERTSum's three heads. Each gives the logits of `sentences`, (n_sentences,)."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from nutgraf.errors import NutgrafError
from nutgraf.training.networks.lstm import BiLayerNormLSTM
from nutgraf.training.networks.parts import Encoder, Encoding, Groups, HeadConfig, Tensors
from nutgraf.training.settings import require_fraction, require_positive

_NORM_EPSILON = 1e-6


@dataclass(frozen=True, kw_only=True)
class LinearHeadConfig(HeadConfig):
    kind = "linear"

    def build(self, encoder: Encoder) -> nn.Module:
        return LinearHead(encoder.sentence_width)


class LinearHead(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.linear = nn.Linear(width, 1)

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        return {"sentences": self.linear(encoding.sentences)[:, 0]}


@dataclass(frozen=True, kw_only=True)
class LstmHeadConfig(HeadConfig):
    kind = "lstm"

    hidden_width: int = 384  # In each direction.
    dropout: float = 0.1

    def __post_init__(self) -> None:
        require_positive(self, "hidden_width")
        require_fraction(self, "dropout")

    def build(self, encoder: Encoder) -> nn.Module:
        return LstmHead(self, encoder.sentence_width)


class LstmHead(nn.Module):
    def __init__(self, config: LstmHeadConfig, width: int) -> None:
        super().__init__()
        self.lstm = BiLayerNormLSTM(width, config.hidden_width)
        self.dropout = nn.Dropout(config.dropout)
        self.linear = nn.Linear(2 * config.hidden_width, 1)

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        both = self.lstm(encoding.sentences.unsqueeze(1), Groups(batch, "sentence", "document"))
        return {"sentences": self.linear(self.dropout(torch.cat(both, dim=2)[:, 0]))[:, 0]}


@dataclass(frozen=True, kw_only=True)
class TransformerHeadConfig(HeadConfig):
    kind = "transformer"

    n_layers: int = 2
    n_heads: int = 8
    hidden_width: int = 2_048
    dropout: float = 0.1

    def __post_init__(self) -> None:
        require_positive(self, "n_layers", "n_heads", "hidden_width")
        require_fraction(self, "dropout")

    def build(self, encoder: Encoder) -> nn.Module:
        if encoder.sentence_width % self.n_heads or encoder.sentence_width % 2:
            raise NutgrafError(
                f"the encoder's width, {encoder.sentence_width}, must be even and a multiple of "
                f"head.n_heads, {self.n_heads}"
            )
        return TransformerHead(self, encoder.sentence_width)


class TransformerHead(nn.Module):
    """Sinusoidal sentence positions, then layers in which a document's sentences meet."""

    def __init__(self, config: TransformerHeadConfig, width: int) -> None:
        super().__init__()
        self.width = width
        self.layers = nn.ModuleList(_Layer(config, width) for _ in range(config.n_layers))
        self.norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.linear = nn.Linear(width, 1)
        for weight in self.parameters():
            if weight.ndim > 1:
                nn.init.xavier_uniform_(weight)

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        documents = Groups(batch, "sentence", "document")
        sentences = encoding.sentences + _sinusoids(documents.places, self.width)
        # Sentences are few, so a mask over the packed batch costs less than padding it.
        same_document = documents.index.unsqueeze(1) == documents.index
        for layer in self.layers:
            sentences = layer(sentences, same_document)
        return {"sentences": self.linear(self.norm(sentences))[:, 0]}


class _Layer(nn.Module):
    """x += Attention(LayerNorm(x));  x += FeedForward(LayerNorm(x))"""

    def __init__(self, config: TransformerHeadConfig, width: int) -> None:
        super().__init__()
        self.n_heads, self.width = config.n_heads, width
        self.norm = nn.LayerNorm(width, _NORM_EPSILON)
        self.project = nn.Linear(width, 3 * width)
        self.merge = nn.Linear(width, width)
        self.dropout = nn.Dropout(config.dropout)
        self.feed_forward = nn.Sequential(
            nn.LayerNorm(width, _NORM_EPSILON),
            nn.Linear(width, config.hidden_width),
            nn.GELU("tanh"),
            nn.Dropout(config.dropout),
            nn.Linear(config.hidden_width, width),
        )

    def forward(self, sentences: Tensor, mask: Tensor) -> Tensor:
        heads = self.project(self.norm(sentences))
        heads = heads.reshape(-1, 3, self.n_heads, self.width // self.n_heads).permute(1, 2, 0, 3)
        dropout = self.dropout.p if self.training else 0.0
        heard = scaled_dot_product_attention(heads[0], heads[1], heads[2], mask, dropout)
        sentences = sentences + self.dropout(self.merge(heard.transpose(0, 1).flatten(1)))
        output: Tensor = sentences + self.dropout(self.feed_forward(sentences))
        return output


def _sinusoids(places: Tensor, width: int) -> Tensor:
    rates = 10_000 ** (torch.arange(0, width, 2, device=places.device) / -width)
    angles = places.unsqueeze(1) * rates
    return torch.stack([angles.sin(), angles.cos()], dim=2).flatten(1)
