"""Percentile bootstrap intervals for a mean over documents."""

from typing import NamedTuple

import numpy as np

from nutgraf.arrays import Floats

N_RESAMPLES = 1000
CONFIDENCE = 95


class Estimate(NamedTuple):
    """A mean and its 95% interval. Each has the shape of one document's statistics."""

    mean: Floats
    low: Floats
    high: Floats


def bootstrap(statistics: Floats, seed: int = 0) -> Estimate:
    """Resample the documents, which are the first axis. One seed always draws the same ones."""
    n_documents = len(statistics)
    rng = np.random.default_rng(seed)
    # One resample at a time, as counts, so that memory does not grow with N_RESAMPLES.
    counts = (
        np.bincount(rng.integers(n_documents, size=n_documents), minlength=n_documents)
        for _ in range(N_RESAMPLES)
    )
    means = [np.tensordot(count / n_documents, statistics, axes=1) for count in counts]
    low, high = np.percentile(means, [50 - CONFIDENCE / 2, 50 + CONFIDENCE / 2], axis=0)
    return Estimate(statistics.mean(axis=0), low, high)
