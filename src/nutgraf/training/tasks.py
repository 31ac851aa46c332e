"""What a network is for: scoring sentences, or matching candidates. The loop treats both alike."""

import shutil
from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import torch
from tokenizers import Tokenizer

from nutgraf.arrays import Arrays
from nutgraf.document import Document
from nutgraf.errors import NutgrafError
from nutgraf.evaluation.match_oracle import rouge_of_candidates
from nutgraf.scoring import Scorer, load_scorer, matching
from nutgraf.scoring.folder import CARD, EXTRACTOR, MODEL_FILES, ModelFolder
from nutgraf.scoring.network import NetworkScorer
from nutgraf.scoring.onnx import BASELINES, build_featurizer
from nutgraf.selection.unread import excerpt
from nutgraf.training.export import load_weights
from nutgraf.training.frozen import batcher
from nutgraf.training.networks.match_head import MatchHeadConfig
from nutgraf.training.networks.parts import Network
from nutgraf.training.recipe import Recipe, saved_recipe

Run: TypeAlias = Callable[[Arrays], Arrays]


class Extraction:
    """A network that scores sentences, and perhaps words."""

    def __init__(self, recipe: Recipe, tokenizer: Tokenizer) -> None:
        self._recipe = recipe
        self.inputs = recipe.encoder.inputs()  # As the manifest states them.
        self.sources: list[Path] = []  # Files beside the data that the examples depend on.
        self._featurizer = build_featurizer(self.inputs, tokenizer)

    def example(self, document: Document, reference: str) -> tuple[int, Arrays]:
        """The first window, with its size: a reference says little of the rest of a long text."""
        window, inputs = next(self._featurizer.windows(document))
        if window.skipped:
            document = excerpt(document, sorted(set(range(len(document))) - window.skipped))
        labels = self._recipe.loss.labels(document, reference, range(len(window.read)))
        return window.size, inputs | labels

    def traced_inputs(self, document: Document) -> Arrays:
        return next(self._featurizer.windows(document))[1]

    def scorer(self, run: Run) -> Scorer:
        return NetworkScorer(
            name=self._recipe.name,
            selector=self._recipe.selector,
            language=self._recipe.language,
            n_sentences=self._recipe.n_sentences,
            selection=self._recipe.selection,
            featurizer=self._featurizer,
            run=run,
        )

    def copy_sources(self, folder: Path) -> None:
        """The network is the whole model."""


class Matching:
    """A network that chooses among the candidates of an extractor, which is saved with it."""

    def __init__(self, recipe: Recipe, head: MatchHeadConfig, tokenizer: Tokenizer) -> None:
        self._recipe, self._name = recipe, head.extractor
        self._folder = None if head.extractor in BASELINES else ModelFolder.find(head.extractor)
        if self._folder and self._folder.manifest().inputs.get("kind") == matching.KIND:
            raise NutgrafError(
                f"head.extractor, {head.extractor}, is a matcher and not an extractor"
            )
        window = recipe.encoder.inputs()["window"]
        settings: dict[str, Any] = {"window": window, "n_best": head.n_best, "sizes": head.sizes}
        self._reader = matching.CandidateReader(tokenizer, **settings)
        saved_as = EXTRACTOR if self._folder else head.extractor
        self.inputs = {"kind": matching.KIND, "extractor": saved_as, **settings}
        self.sources = [self._folder.path / name for name in MODEL_FILES] if self._folder else []

    @cached_property
    def _extractor(self) -> Scorer:
        if self._folder and torch.cuda.is_available():
            network, recipe = load_network(self._folder)
            run = torch_run(network.cuda(), recipe)
            return Extraction(recipe, self._folder.tokenizer()).scorer(run)
        return load_scorer(self._name, n_threads=torch.get_num_threads())

    def example(self, document: Document, reference: str) -> tuple[int, Arrays]:
        candidates = self._reader.candidates(document, self._extractor.score(document))
        quality = rouge_of_candidates(document, candidates, reference)
        ranked = sorted(candidates, key=quality.__getitem__, reverse=True)
        summaries = [[document.sentences[index] for index in candidate] for candidate in ranked]
        inputs = self._reader.inputs([document.sentences, reference.splitlines(), *summaries])
        n_passages = np.array([2 + len(summaries)], dtype=np.int32)
        return len(inputs["pieces"]), inputs | {"document_sizes": n_passages}

    def traced_inputs(self, document: Document) -> Arrays:
        return self._reader.inputs([document.sentences])

    def scorer(self, run: Run) -> Scorer:
        return matching.MatchScorer(
            name=self._recipe.name,
            language=self._recipe.language,
            extractor=self._extractor,
            reader=self._reader,
            run=run,
        )

    def copy_sources(self, folder: Path) -> None:
        if self._folder:
            (folder / EXTRACTOR).mkdir(exist_ok=True)
            for path in filter(Path.exists, [*self.sources, self._folder.path / CARD]):
                shutil.copyfile(path, folder / EXTRACTOR / path.name)


Task: TypeAlias = Extraction | Matching


def task_of(recipe: Recipe, tokenizer: Tokenizer) -> Task:
    if isinstance(recipe.head, MatchHeadConfig):
        return Matching(recipe, recipe.head, tokenizer)
    return Extraction(recipe, tokenizer)


def torch_run(network: Network, recipe: Recipe, cache: Path | None = None) -> Run:
    make_batch = batcher(network, recipe, cache)

    @torch.no_grad()
    def run(inputs: Arrays) -> Arrays:
        outputs = network(make_batch([inputs]))
        return {name: output.float().cpu().numpy() for name, output in outputs.items()}

    return run


def load_network(folder: ModelFolder) -> tuple[Network, Recipe]:
    """A saved model as a torch network in eval mode. Nothing is downloaded."""
    recipe = Recipe.from_dict(saved_recipe(folder))
    network = Network(recipe.encoder, recipe.head)
    load_weights(network, folder)
    return network.eval(), recipe
