"""Scoring with a trained network, whichever runtime holds it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from nutgraf.arrays import Arrays, Floats
from nutgraf.document import Document
from nutgraf.scoring.scores import N_WORD_OUTPUTS, Scores
from nutgraf.scoring.windows import Featurizer


@dataclass(frozen=True, kw_only=True)
class NetworkScorer:
    """Runs a network over a document's windows and joins what each one keeps.

    `run` gives the logits of `sentences` and, from a coverage head, of `words`, with the log
    `length` of a summary. A sentence that no window reads scores 0, and every other more.
    """

    name: str
    selector: str
    language: str | None
    n_sentences: int
    featurizer: Featurizer
    run: Callable[[Arrays], Arrays]
    selection: Mapping[str, float] = field(default_factory=dict, hash=False)

    def score(self, document: Document) -> Scores:
        starts = document.words.starts
        sentences = np.zeros(len(document), dtype=np.float32)
        words = np.zeros((starts[-1], N_WORD_OUTPUTS), dtype=np.float32)
        log_lengths = []
        for window, inputs in self.featurizer.windows(document):
            outputs = self.run(inputs)
            read = np.array(window.read)
            kept = (window.kept.start <= read) & (read < window.kept.stop)
            sentences[read[kept]] = _sigmoid(outputs["sentences"][kept])
            if "words" in outputs:
                owner = inputs["word_sentence"]
                shifts = starts[read + 1] - inputs["sentence_sizes"].cumsum()
                rows = np.flatnonzero(kept[owner])
                words[rows + shifts[owner[rows]]] = _sigmoid(outputs["words"][rows])
                log_lengths.append(outputs["length"][0])
        if not log_lengths:
            return Scores(sentences, n_sentences=self.n_sentences)
        length = float(np.exp(np.mean(log_lengths)))
        return Scores(sentences, words, length, self.n_sentences, selection=self.selection)


def _sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(logits, -30, 30))))
