"""An extractor's scores, kept on disk so that every row that needs them shares one pass."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path
from zipfile import is_zipfile

import numpy as np

from nutgraf.document import Document
from nutgraf.scoring import Scorer, Scores
from nutgraf.scoring.folder import EXTRACTOR, MODEL_FILES, ModelFolder
from nutgraf.scoring.matching import MatchScorer
from nutgraf.training.corpora import digest


def remembering(scorer: Scorer, folder: ModelFolder, cache: Path) -> Scorer:
    """`scorer`, which runs this folder's model. Of a matcher, only the extractor is remembered."""
    if not isinstance(scorer, MatchScorer):
        return _Remembered(scorer, folder, cache)
    if not (path := folder.path / EXTRACTOR).is_dir():
        return scorer
    return replace(scorer, extractor=_Remembered(scorer.extractor, ModelFolder(path), cache))


class _Remembered:
    """Files named by a document's sentences, in a folder named by the model's content."""

    def __init__(self, scorer: Scorer, folder: ModelFolder, cache: Path) -> None:
        self._scorer, self._manifest = scorer, folder.manifest()
        self.name, self.selector, self.language = scorer.name, scorer.selector, scorer.language
        files = (folder.path / name for name in MODEL_FILES)
        content = digest([hashlib.sha256(path.read_bytes()).hexdigest() for path in files])
        self._folder = cache / f"scores-{content}"
        self._folder.mkdir(parents=True, exist_ok=True)

    def score(self, document: Document) -> Scores:
        path = self._folder / f"{digest(document.sentences)}.npz"
        if not is_zipfile(path):  # Missing, or cut short by a shutdown.
            _write(self._scorer.score(document), path)
        with np.load(path) as saved:
            return Scores(
                saved["sentences"],
                saved.get("words"),
                float(saved["length"]) if "length" in saved else None,
                self._manifest.n_sentences,
                selection=self._manifest.selection,
            )


def _write(scores: Scores, path: Path) -> None:
    parts = {name: getattr(scores, name) for name in ("sentences", "words", "length")}
    draft = path.with_suffix(f".{os.getpid()}.npz")
    np.savez(draft, **{name: part for name, part in parts.items() if part is not None})
    draft.replace(path)
