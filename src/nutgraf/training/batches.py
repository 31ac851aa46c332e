"""Which examples each step sees, and how they become one set of tensors."""

from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import torch

from nutgraf.arrays import Arrays
from nutgraf.errors import NutgrafError
from nutgraf.training.networks.parts import Tensors
from nutgraf.training.recipe import Recipe

if TYPE_CHECKING:
    from nutgraf.training.corpora import Corpus


class Pick(NamedTuple):
    corpus: int
    row: int
    size: int


def plan_steps(corpora: Sequence["Corpus"], recipe: Recipe) -> list[list[Pick]]:
    """The whole run, from the seed alone: resuming is a matter of skipping steps."""
    n_per_epoch = sum(round(corpus.weight * len(corpus.store)) for corpus in corpora)
    if not n_per_epoch:
        raise NutgrafError("the recipe's weights leave nothing to train on")
    picks = (pick for epoch in count() for pick in _epoch(corpora, recipe.seed, epoch))
    if recipe.steps:
        return list(islice(_fill_steps(picks, recipe.batch_tokens), recipe.steps))
    n_picks = max(round(recipe.epochs * n_per_epoch), 1)
    return list(_fill_steps(islice(picks, n_picks), recipe.batch_tokens))


def collate(examples: Sequence[Arrays], device: torch.device) -> Tensors:
    """Pack examples end to end. An index `a_b` moves past the b's of the examples before it."""
    batch = {}
    for name in examples[0]:
        arrays = [example[name] for example in examples]
        sizes = f"{name.partition('_')[2]}_sizes"
        if sizes in examples[0]:
            offsets = np.cumsum([0, *(len(example[sizes]) for example in examples[:-1])])
            arrays = [array + offset for array, offset in zip(arrays, offsets, strict=True)]
        batch[name] = torch.from_numpy(np.concatenate(arrays)).to(device)
    return batch


def _epoch(corpora: Sequence["Corpus"], seed: int, epoch: int) -> list[Pick]:
    random = np.random.default_rng([seed, epoch])
    picks, times = [], []
    for number, corpus in enumerate(corpora):
        n_rows, n_picks = len(corpus.store), round(corpus.weight * len(corpus.store))
        # Each corpus is spread over the epoch pass by pass, which keeps repeats far apart.
        passes = [random.permutation(n_rows) for _ in range(n_picks // n_rows + 1)]
        rows = np.concatenate(passes)[:n_picks].tolist()
        picks += [Pick(number, row, int(corpus.store.sizes[row])) for row in rows]
        times.append(np.sort(random.random(n_picks)))
    return [picks[index] for index in np.concatenate(times).argsort()]


def _fill_steps(picks: Iterator[Pick], n_tokens: int) -> Iterator[list[Pick]]:
    step: list[Pick] = []
    used = 0
    for pick in picks:
        # A long document may overshoot by half its size, or it would always end a step early.
        if step and used + pick.size / 2 > n_tokens:
            yield step
            step, used = [], 0
        step.append(pick)
        used += pick.size
    yield step
