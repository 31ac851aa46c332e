"""Encoders and heads, by the `kind` that a recipe gives them."""

from nutgraf.training.networks.coverage_head import CoverageHeadConfig
from nutgraf.training.networks.ensemble import EnsembleEncoderConfig, EnsembleHeadConfig
from nutgraf.training.networks.fcrn_head import FcrnHeadConfig
from nutgraf.training.networks.match_head import MatchHeadConfig
from nutgraf.training.networks.parts import EncoderConfig, HeadConfig
from nutgraf.training.networks.sentence_heads import (
    LinearHeadConfig,
    LstmHeadConfig,
    TransformerHeadConfig,
)
from nutgraf.training.networks.transformer_encoder import TransformerEncoderConfig
from nutgraf.training.networks.word_encoder import WordEncoderConfig

ENCODERS: list[type[EncoderConfig]] = [
    WordEncoderConfig,
    TransformerEncoderConfig,
    EnsembleEncoderConfig,
]
HEADS: list[type[HeadConfig]] = [
    CoverageHeadConfig,
    LinearHeadConfig,
    TransformerHeadConfig,
    LstmHeadConfig,
    FcrnHeadConfig,
    MatchHeadConfig,
    EnsembleHeadConfig,
]
