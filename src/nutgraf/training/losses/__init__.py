"""Losses, by the `kind` that a recipe gives them. Each makes the labels that it needs."""

from nutgraf.training.losses.base import Loss
from nutgraf.training.losses.coverage import CoverageLoss
from nutgraf.training.losses.match import MatchLoss
from nutgraf.training.losses.sentences import SentenceLoss

__all__ = ["LOSSES", "Loss"]

LOSSES: list[type[Loss]] = [CoverageLoss, SentenceLoss, MatchLoss]
