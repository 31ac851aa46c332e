"""What encoders, heads and losses pass to each other. Documents are packed, never padded."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self, TypeAlias

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

Tensors: TypeAlias = dict[str, Tensor]


@dataclass(frozen=True)
class Encoding:
    sentences: Tensor  # (n_sentences, sentence_width)
    words: Tensor | None = None  # (n_words, word_width)
    layers: Tensor | None = None  # (n_sentences, n_layers, sentence_width)
    tokens: Tensor | None = None  # (n_pieces, n_layers, sentence_width)


class Encoder(nn.Module):
    """Maps a batch of inputs to an `Encoding`."""

    sentence_width: int
    word_width: int
    n_layers: int = 0  # How many its `Encoding.layers` holds.

    def load_pretrained(self) -> None:
        """Fetch the weights that training starts from."""
        raise NotImplementedError


class EncoderConfig:
    kind: ClassVar[str]

    def resolve(self) -> Self:
        """Fill in what the pretrained model decides, so that a saved model rebuilds offline."""
        raise NotImplementedError

    def load_tokenizer(self) -> Tokenizer:
        raise NotImplementedError

    def inputs(self) -> dict[str, Any]:
        """The kind and arguments of the featurizer that feeds this encoder."""
        raise NotImplementedError

    def build(self) -> Encoder:
        raise NotImplementedError


class HeadConfig:
    kind: ClassVar[str]

    @property
    def reads(self) -> set[str]:
        """The fields of `Encoding` that the head needs, beside `sentences`."""
        return set()

    @property
    def outputs(self) -> set[str]:
        return {"sentences"}

    def build(self, encoder: Encoder) -> nn.Module:
        """A module from (encoding, batch) to the outputs that `NetworkScorer` reads."""
        raise NotImplementedError


class Network(nn.Module):
    def __init__(self, encoder: EncoderConfig, head: HeadConfig) -> None:
        super().__init__()
        self.encoder = encoder.build()
        self.head = head.build(self.encoder)

    def forward(self, batch: Tensors) -> Tensors:
        outputs: Tensors = self.head(self.encoder(batch), batch)
        return outputs


class Groups:
    """Rows that belong together: the words of each sentence, say."""

    def __init__(self, batch: Tensors, member: str, group: str) -> None:
        self.index = batch[f"{member}_{group}"].long()  # (n_members,)
        self.sizes = batch[f"{group}_sizes"].long()  # (n_groups,)
        self._share = 1 / self.sizes.clamp(min=1).unsqueeze(1).float()
        self._are_few = "passage_sizes" in batch  # A transformer's window holds few sentences.

    def sum(self, members: Tensor) -> Tensor:
        """(n_members, width) to (n_groups, width)"""
        if self._are_few and torch.jit.is_tracing():  # type: ignore[attr-defined, no-untyped-call]
            # ONNX Runtime's scatter loses additions on several threads, which a transformer wants.
            belongs = torch.arange(self.sizes.shape[0]).unsqueeze(1) == self.index
            return belongs.to(members) @ members
        zeros = members.new_zeros(self.sizes.shape[0], members.shape[1])
        total: Tensor = _AddRows.apply(zeros, self.index.unsqueeze(1), members)  # type: ignore[no-untyped-call]
        return total

    def mean(self, members: Tensor) -> Tensor:
        return self.sum(members) * self._share

    def spread(self, groups: Tensor) -> Tensor:
        """(n_groups, width) to (n_members, width)"""
        return groups.index_select(0, self.index)

    @property
    def starts(self) -> Tensor:
        """(n_groups,) Each group's first member, where groups are runs of rows."""
        return self.sizes.cumsum(0) - self.sizes

    @property
    def places(self) -> Tensor:
        """(n_members,) Each member's place in its run."""
        return torch.arange(self.index.shape[0], device=self.index.device) - self.spread(
            self.starts
        )

    def grid(self, *, backwards: bool = False) -> tuple[Tensor, Tensor]:
        """(n_steps, n_groups) The members in reading order, padded last; and each one's cell."""
        steps = torch.arange(self.sizes.max(), device=self.sizes.device)  # type: ignore[call-overload]
        steps, places = torch.minimum(steps.unsqueeze(1), self.sizes - 1), self.places
        if backwards:
            steps, places = self.sizes - 1 - steps, self.spread(self.sizes) - 1 - places
        return self.starts + steps, places * self.sizes.shape[0] + self.index


class _AddRows(torch.autograd.Function):
    """`index_add`, exported as a scatter of rows: the stock export scatters single numbers."""

    @staticmethod
    def forward(ctx: Any, zeros: Tensor, index: Tensor, rows: Tensor) -> Tensor:
        ctx.save_for_backward(index)
        return zeros.index_add(0, index[:, 0], rows)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, None, Tensor]:
        return None, None, gradients[0].index_select(0, ctx.saved_tensors[0][:, 0])

    @staticmethod
    def symbolic(graph: Any, zeros: Any, index: Any, rows: Any) -> Any:
        return graph.op("ScatterND", zeros, index, rows, reduction_s="add")
