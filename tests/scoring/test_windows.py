import numpy as np
import pytest

from nutgraf.scoring.windows import cut_windows


@pytest.mark.parametrize("seed", range(40))
def test_every_sentence_is_kept_once_and_windows_fit(seed):
    chance = np.random.default_rng(seed)
    sizes = chance.integers(0, 30, chance.integers(1, 60))
    capacity, context = int(chance.integers(10, 120)), int(chance.integers(0, 30))
    windows = list(cut_windows(sizes, capacity, context))
    assert [index for window in windows for index in window.kept] == list(range(len(sizes)))
    for window in windows:
        assert set(window.kept) <= set(window.sentences)
        assert window.size == sizes[window.sentences].sum()
        assert window.size <= capacity or len(window.sentences) == 1


def test_kept_sentences_have_context_on_both_sides():
    windows = cut_windows(np.full(10, 10), capacity=60, context=10)
    assert [(window.sentences, window.kept) for window in windows] == [
        (range(6), range(5)),
        (range(4, 10), range(5, 10)),
    ]
