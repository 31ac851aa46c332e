"""Scorers: trained models and baselines."""

from pathlib import Path

from nutgraf.scoring.lead import Lead
from nutgraf.scoring.lexrank import LexRank
from nutgraf.scoring.scores import Scorer, Scores

__all__ = ["Scorer", "Scores", "load_scorer"]


def load_scorer(name: str | Path | None = None, *, n_threads: int = 1) -> Scorer:
    """A baseline by name, or a model by folder or Hub id. None is the bundled model."""
    if name == Lead.name:
        return Lead()
    if name == LexRank.name:
        return LexRank()
    from nutgraf.scoring.folder import ModelFolder
    from nutgraf.scoring.onnx import load_model

    return load_model(ModelFolder.find(name), n_threads)
