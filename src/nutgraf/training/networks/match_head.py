"""MatchSum's head. It has no weights: the encoder itself learns where to put a text."""

from dataclasses import dataclass, field

from torch import nn
from torch.nn.functional import normalize

from nutgraf.errors import NutgrafError
from nutgraf.training.networks.parts import Encoder, Encoding, HeadConfig, Tensors

_MAX_BEST = 10  # Its subsets already number a thousand, and each is a pass of the encoder.


@dataclass(frozen=True, kw_only=True)
class MatchHeadConfig(HeadConfig):
    """docs/papers.md explains each key."""

    kind = "match"

    extractor: str = "bundled"
    n_best: int = 5
    sizes: list[int] = field(default_factory=lambda: [2, 3])

    def __post_init__(self) -> None:
        if not 1 <= self.n_best <= _MAX_BEST:
            raise NutgrafError(f"recipe key 'head.n_best' must be 1 to {_MAX_BEST}")
        possible = set(range(1, self.n_best + 1))
        if not self.sizes or len(possible.intersection(self.sizes)) != len(self.sizes):
            raise NutgrafError(
                f"recipe key 'head.sizes' must list distinct sizes from 1 to {self.n_best}"
            )

    @property
    def outputs(self) -> set[str]:
        return {"vectors"}

    def build(self, encoder: Encoder) -> nn.Module:
        if not encoder.n_layers:
            raise NutgrafError("the match head needs a transformer encoder")
        if getattr(encoder, "ranks", None):
            raise NutgrafError("the match head reads no sentence numbers: drop encoder.ranks")
        return MatchHead()


class MatchHead(nn.Module):
    """Gives unit `vectors`, (n_passages, width), so that a dot product is a cosine."""

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        return {"vectors": normalize(encoding.sentences, dim=1)}
