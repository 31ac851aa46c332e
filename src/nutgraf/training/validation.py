"""Judging a network in training by the summaries that the real pipeline makes with it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from nutgraf.errors import NutgrafError
from nutgraf.evaluation.conventions import Convention
from nutgraf.evaluation.rouge import rouge
from nutgraf.scoring import Scorer
from nutgraf.summarizer import Summarizer
from nutgraf.text.sentences import segment
from nutgraf.training.corpora import Corpus, DataSet, by_name
from nutgraf.training.frozen import Batcher
from nutgraf.training.networks.parts import Network
from nutgraf.training.recipe import Recipe
from nutgraf.training.tasks import task_of, torch_run

# A data set's name to its ROUGE-1, -2 and -L F1, from 0 to 100, or else to its loss alone.
Figures = dict[str, list[float]]


def torch_scorer(
    network: Network, recipe: Recipe, tokenizer: Tokenizer, cache: Path | None = None
) -> Scorer:
    """The scorer that the exported model will be. The caller puts the network in eval mode.

    With a `cache`, a frozen encoder reads no window twice.
    """
    return task_of(recipe, tokenizer).scorer(torch_run(network, recipe, cache))


class Validation:
    """Reads its data at once, so that a bad file stops a run before it has cost anything."""

    def __init__(self, data_sets: Sequence[DataSet], recipe: Recipe) -> None:
        self.convention: Convention = "rouge-1.5.5" if recipe.language == "en" else "unicode"
        self._language = recipe.language
        self.examples = {}
        for name, data in by_name(data_sets).items():
            pairs = [
                (document, example.summary)
                for example in data.examples(recipe.validation_limit)
                if len(document := segment(example.text, recipe.language))
            ]
            if not pairs:
                raise NutgrafError(f"{data.path} holds no document to validate on")
            self.examples[name] = pairs

    def __call__(self, scorer: Scorer) -> Figures:
        summarizer, figures = Summarizer(scorer), {}
        for name, pairs in self.examples.items():
            scores = [
                rouge(summarizer.summarize(document).text, summary, self.convention, self._language)
                for document, summary in pairs
            ]
            figures[name] = (100 * np.mean([[s.f1 for s in row] for row in scores], 0)).tolist()
        return figures


@torch.no_grad()
def mean_losses(
    network: Network, recipe: Recipe, corpora: Sequence[Corpus], make_batch: Batcher
) -> Figures:
    figures = {}
    for corpus in corpora:
        batches = (make_batch([corpus.store[row]]) for row in range(len(corpus.store)))
        losses = [recipe.loss(network(batch), batch).item() for batch in batches]
        figures[corpus.name] = [float(np.mean(losses))]
    return figures


def overall(figures: Figures) -> float:
    """Every data set and every measure counts the same."""
    return float(np.mean(list(figures.values())))
