"""Training targets from a document and its reference."""

import numpy as np

from nutgraf.arrays import Arrays
from nutgraf.document import Budget, Document
from nutgraf.evaluation.oracle import Overlap, oracle_picks
from nutgraf.scoring.scores import N_COUNTS


def coverage_labels(document: Document, reference: str, sentences: range) -> Arrays:
    """Targets for the given sentences and their words; the oracle sees the whole document."""
    overlap = Overlap(document, reference)
    picked = np.zeros(len(document), dtype=np.uint8)
    picked[oracle_picks(document, overlap, Budget())] = 1
    counts = np.append(overlap.counts, 0)[overlap.stems]  # -1 finds the appended zero.
    used = np.column_stack([counts[:, None] > np.arange(N_COUNTS), overlap.bigrams >= 0])
    starts = document.words.starts
    return {
        "picked": picked[sentences.start : sentences.stop],
        "used": used[starts[sentences.start] : starts[sentences.stop]].astype(np.uint8),
        "length": np.log([max(overlap.n_words, 1)], dtype=np.float32),
    }
