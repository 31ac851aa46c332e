"""Several word encoders side by side, each with a coverage head of its own."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any, Self

import torch
from tokenizers import Tokenizer
from torch import nn

from nutgraf.errors import NutgrafError
from nutgraf.training.networks.coverage_head import CoverageHeadConfig
from nutgraf.training.networks.parts import Encoder, EncoderConfig, Encoding, Tensors
from nutgraf.training.networks.word_encoder import WordEncoder, WordEncoderConfig
from nutgraf.training.settings import from_table


@dataclass(frozen=True, kw_only=True)
class EnsembleEncoderConfig(EncoderConfig):
    kind = "ensemble"

    members: list[dict[str, Any]] = field(default_factory=list)  # Each a word encoder's keys.

    def __post_init__(self) -> None:
        if len(self.members) < 2:
            raise NutgrafError("an ensemble needs two or more members")
        if len({config.window for config in self.configs}) > 1:
            raise NutgrafError("an ensemble's members must have the same window")

    @property
    def configs(self) -> list[WordEncoderConfig]:
        return [from_table(WordEncoderConfig, keys, "encoder.members.") for keys in self.members]

    def resolve(self) -> Self:
        return replace(self, members=[asdict(config.resolve()) for config in self.configs])

    def load_tokenizer(self) -> Tokenizer:
        return shared_tokenizer([config.load_tokenizer() for config in self.configs])

    def inputs(self) -> dict[str, Any]:
        return self.configs[0].inputs()

    def build(self) -> Encoder:
        return EnsembleEncoder([WordEncoder(config) for config in self.configs])


class EnsembleEncoder(Encoder):
    """Its members' vectors, end to end."""

    def __init__(self, members: list[WordEncoder]) -> None:
        super().__init__()
        self.members: Any = nn.ModuleList(members)
        self.word_width = sum(member.word_width for member in members)
        self.sentence_width = sum(member.sentence_width for member in members)

    def load_pretrained(self) -> None:
        for member in self.members:
            member.load_pretrained()

    def forward(self, batch: Tensors) -> Encoding:
        encodings = [member(batch) for member in self.members]
        return Encoding(
            torch.cat([encoding.sentences for encoding in encodings], dim=1),
            torch.cat([encoding.words for encoding in encodings], dim=1),
        )


@dataclass(frozen=True, kw_only=True)
class EnsembleHeadConfig(CoverageHeadConfig):
    kind = "ensemble"

    def build(self, encoder: Encoder) -> nn.Module:
        if not isinstance(encoder, EnsembleEncoder):
            raise NutgrafError("the ensemble head needs the ensemble encoder")
        return EnsembleHead(CoverageHeadConfig(hidden_width=self.hidden_width), encoder)


class EnsembleHead(nn.Module):
    """The mean of the members' logits, and of their log lengths."""

    def __init__(self, config: CoverageHeadConfig, encoder: EnsembleEncoder) -> None:
        super().__init__()
        self.members = nn.ModuleList(config.build(member) for member in encoder.members)
        self.word_widths = [member.word_width for member in encoder.members]
        self.sentence_widths = [member.sentence_width for member in encoder.members]

    def forward(self, encoding: Encoding, batch: Tensors) -> Tensors:
        assert encoding.words is not None
        shares = zip(
            self.members,
            encoding.sentences.split(self.sentence_widths, dim=1),
            encoding.words.split(self.word_widths, dim=1),
            strict=True,
        )
        votes = [head(Encoding(sentences, words), batch) for head, sentences, words in shares]
        return {name: torch.stack([vote[name] for vote in votes]).mean(0) for name in votes[0]}


def shared_tokenizer(tokenizers: list[Tokenizer]) -> Tokenizer:
    if any(other.get_vocab() != tokenizers[0].get_vocab() for other in tokenizers[1:]):
        raise NutgrafError("an ensemble's members must have the same word pieces")
    return tokenizers[0]
