import numpy as np
import pytest

from nutgraf.evaluation.intervals import bootstrap

VALUES = np.random.default_rng(1).normal([0, 5], [1, 3], size=(900, 2))


def test_interval_matches_normal_theory():
    mean, low, high = bootstrap(VALUES)
    margin = 1.96 * VALUES.std(axis=0) / 30
    assert mean == pytest.approx(VALUES.mean(axis=0))
    assert high - mean == pytest.approx(margin, rel=0.15)
    assert mean - low == pytest.approx(margin, rel=0.15)


def test_seed_fixes_the_interval():
    assert np.array_equal(bootstrap(VALUES, seed=3), bootstrap(VALUES, seed=3))
    assert not np.array_equal(bootstrap(VALUES, seed=3), bootstrap(VALUES, seed=4))


def test_one_document_has_no_spread():
    assert bootstrap(np.array([0.25])) == (0.25, 0.25, 0.25)
