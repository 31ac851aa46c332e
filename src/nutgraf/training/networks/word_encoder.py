"""The bundled model's encoder, which reads a whole document in linear time."""

from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from nutgraf.errors import NutgrafError
from nutgraf.text.features import N_SENTENCE_FEATURES, N_VALUES, N_WORD_FEATURES
from nutgraf.training.networks.parts import Encoder, EncoderConfig, Encoding, Groups, Tensors
from nutgraf.training.networks.pretrained import fetch, fetch_tokenizer
from nutgraf.training.settings import require_fraction, require_positive

_FEATURE_WIDTH = 8


@dataclass(frozen=True, kw_only=True)
class WordEncoderConfig(EncoderConfig):
    kind = "words"

    pretrained: str = "sentence-transformers/all-MiniLM-L6-v2"  # Its word pieces and their vectors.
    n_pieces: int = 0  # 0 takes the pretrained model's.
    frozen_width: int = 128
    learned_width: int = 32
    width: int = 96
    n_blocks: int = 3
    dropout: float = 0.1
    window: int = 12_000  # Words read at once.

    def __post_init__(self) -> None:
        require_positive(self, "frozen_width", "learned_width", "width", "n_blocks", "window")
        require_fraction(self, "dropout")

    def resolve(self) -> Self:
        n_pieces = self.n_pieces or fetch("AutoConfig", self.pretrained).vocab_size
        return replace(self, n_pieces=n_pieces)

    def load_tokenizer(self) -> Tokenizer:
        return fetch_tokenizer(self.pretrained)

    def inputs(self) -> dict[str, Any]:
        return {"kind": "words", "window": self.window}

    def build(self) -> Encoder:
        return WordEncoder(self)


class WordEncoder(Encoder):
    """Embeds each word, then lets it hear its neighbours, its sentence and its repeats."""

    def __init__(self, config: WordEncoderConfig) -> None:
        super().__init__()
        self.config = config
        self.word_width, self.sentence_width = config.width, 2 * config.width
        self.frozen = nn.Embedding(config.n_pieces, config.frozen_width).requires_grad_(False)
        self.learned = nn.Embedding(config.n_pieces, config.learned_width)
        nn.init.zeros_(self.learned.weight)
        self.dropout = nn.Dropout(config.dropout)
        self.pieces = nn.Linear(config.frozen_width + config.learned_width, config.width)
        self.word_features = FeatureEmbedding(N_WORD_FEATURES, config.width)
        self.sentence_features = FeatureEmbedding(N_SENTENCE_FEATURES, config.width)
        self.blocks = nn.ModuleList(Block(config.width) for _ in range(config.n_blocks))

    def load_pretrained(self) -> None:
        """Keep the principal components of the pretrained word-piece vectors."""
        vectors = fetch("AutoModel", self.config.pretrained).get_input_embeddings().weight.detach()
        if vectors.shape[0] != self.config.n_pieces or vectors.shape[1] < self.config.frozen_width:
            raise NutgrafError(
                f"encoder.n_pieces and encoder.frozen_width do not fit {self.config.pretrained}, "
                f"which has {vectors.shape[0]} pieces of width {vectors.shape[1]}"
            )
        vectors = vectors.float() - vectors.float().mean(0)
        axes = torch.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -self.config.frozen_width :]
        reduced = vectors @ axes
        self.frozen.weight.copy_(reduced / reduced.std())

    def forward(self, batch: Tensors) -> Encoding:
        sentences = Groups(batch, "word", "sentence")
        stems = Groups(batch, "word", "stem")
        documents = Groups(batch, "sentence", "document")
        first, last = batch["pieces"][:, 0].long(), batch["pieces"][:, 1].long()
        frozen = (self.frozen(first) + self.frozen(last)) / 2
        words = self.pieces(torch.cat([frozen, self.dropout(self.learned(first))], dim=1))
        words = words + self.word_features(batch["word_features"])
        words = words + sentences.spread(self.sentence_features(batch["sentence_features"]))
        neighbours, orders = _neighbours(sentences), _reading_orders(documents)
        for block in self.blocks:
            words, states = block(words, neighbours, sentences, stems, orders)
        return Encoding(states, words)


class FeatureEmbedding(nn.Module):
    """(n_rows, n_features) small integers to (n_rows, width)"""

    def __init__(self, n_features: int, width: int) -> None:
        super().__init__()
        self.n_features = n_features
        self.table = nn.Embedding(n_features * N_VALUES, _FEATURE_WIDTH)
        nn.init.normal_(self.table.weight, std=0.3)
        self.project = nn.Linear(n_features * _FEATURE_WIDTH, width, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        offsets = torch.arange(self.n_features, device=features.device) * N_VALUES
        embedded: Tensor = self.project(self.table(features.long() + offsets).flatten(1))
        return embedded


class Block(nn.Module):
    """One residual step. With s(i) the sentence of word i, and t(i) its stem:

    c = ReLU(Conv3(LayerNorm(x)))
    m = mean of c over each sentence;  h = [m | BiLSTM(m)]
    x_i += Linear(ReLU(c_i + Linear(h)_s(i) + Linear(mean of c over each stem)_t(i)))
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.convolution = nn.Linear(3 * width, width)
        self.lstms = nn.ModuleList(nn.LSTM(width, n) for n in (width // 2, width - width // 2))
        self.from_sentence = nn.Linear(2 * width, width)
        self.from_stem = nn.Linear(width, width, bias=False)
        self.output = nn.Linear(width, width)

    def forward(
        self,
        words: Tensor,
        neighbours: Tensor,
        sentences: Groups,
        stems: Groups,
        orders: list[tuple[Tensor, Tensor]],
    ) -> tuple[Tensor, Tensor]:
        trigrams = self.norm(words).index_select(0, neighbours).reshape(-1, 3 * words.shape[1])
        local = self.convolution(trigrams).relu()
        means = sentences.mean(local)
        read = [
            lstm(means[grid])[0].flatten(0, 1).index_select(0, cells)
            for lstm, (grid, cells) in zip(self.lstms, orders, strict=True)
        ]
        states = torch.cat([means, *read], dim=1)
        mixed = local + sentences.spread(self.from_sentence(states))
        mixed = mixed + stems.spread(self.from_stem(stems.mean(local)))
        return words + self.output(mixed.relu()), states


def _neighbours(sentences: Groups) -> Tensor:
    """(3 * n_words,) Each word between its neighbours. At a sentence's edge it stands for them."""
    ends = sentences.sizes.cumsum(0)
    word = torch.arange(sentences.index.shape[0], device=ends.device)
    before = torch.maximum(word - 1, sentences.spread(ends - sentences.sizes))
    after = torch.minimum(word + 1, sentences.spread(ends - 1))
    return torch.stack([before, word, after], dim=1).flatten()


def _reading_orders(documents: Groups) -> list[tuple[Tensor, Tensor]]:
    """Forwards and backwards: a (n_steps, n_documents) grid of sentences, and each one's cell.

    Padding comes last in both directions, so it changes no state that is used, and the LSTM keeps
    its fused kernel, which packed sequences would lose.
    """
    sizes = documents.sizes
    last = sizes.cumsum(0) - 1
    first = last + 1 - sizes
    step = torch.arange(sizes.max(), device=sizes.device).unsqueeze(1)  # type: ignore[call-overload]
    sentence = torch.arange(documents.index.shape[0], device=sizes.device)

    def cells(steps: Tensor) -> Tensor:
        return steps * sizes.shape[0] + documents.index

    return [
        (torch.minimum(first + step, last), cells(sentence - documents.spread(first))),
        (torch.maximum(last - step, first), cells(documents.spread(last) - sentence)),
    ]
