"""Encoders and heads, by the `kind` that a recipe gives them."""

from nutgraf.training.networks.coverage_head import CoverageHeadConfig
from nutgraf.training.networks.parts import EncoderConfig, HeadConfig
from nutgraf.training.networks.word_encoder import WordEncoderConfig

ENCODERS: list[type[EncoderConfig]] = [WordEncoderConfig]
HEADS: list[type[HeadConfig]] = [CoverageHeadConfig]
