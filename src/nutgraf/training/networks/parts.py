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


class Encoder(nn.Module):
    """Maps a batch of inputs to an `Encoding`."""

    sentence_width: int
    word_width: int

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

    def sum(self, members: Tensor) -> Tensor:
        """(n_members, width) to (n_groups, width)"""
        zeros = members.new_zeros(self.sizes.shape[0], members.shape[1])
        total: Tensor = _AddRows.apply(zeros, self.index.unsqueeze(1), members)
        return total

    def mean(self, members: Tensor) -> Tensor:
        return self.sum(members) * self._share

    def spread(self, groups: Tensor) -> Tensor:
        """(n_groups, width) to (n_members, width)"""
        return groups.index_select(0, self.index)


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
