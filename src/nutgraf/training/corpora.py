"""Data sets as labelled examples, cached so that a second run starts at once."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from importlib import metadata
from itertools import islice
from pathlib import Path

from tokenizers import Tokenizer

from nutgraf.arrays import Arrays
from nutgraf.corpus import Example, read_examples
from nutgraf.errors import NutgrafError
from nutgraf.scoring.onnx import build_featurizer
from nutgraf.scoring.windows import Featurizer
from nutgraf.text.sentences import segment
from nutgraf.training.progress import counted
from nutgraf.training.recipe import Recipe
from nutgraf.training.store import ExampleStore, write_store


@dataclass(frozen=True)
class DataSet:
    """One DATA argument: a file or a folder."""

    path: Path
    text_field: str | None = None
    summary_field: str | None = None

    @property
    def name(self) -> str:
        """Enough of the path to tell corpora apart, and nothing about the machine."""
        return "/".join(self.path.absolute().parts[-2:]).lstrip("/")

    def examples(self, limit: int = 0) -> Iterator[Example]:
        examples = read_examples(
            [self.path], text_field=self.text_field, summary_field=self.summary_field
        )
        return islice(examples, limit or None)

    def is_called(self, key: str) -> bool:
        """Whether `key` names this file, with or without its suffixes, or its folder."""
        name, folder = self.path.name, self.path.absolute().parent.name
        return key in (name, name.partition(".")[0], folder)

    def fingerprint(self) -> str:
        files = sorted(self.path.rglob("*")) if self.path.is_dir() else [self.path]
        digests = [self.text_field, self.summary_field]
        for path in files:
            if not path.is_dir():
                with path.open("rb") as file:
                    digests.append(hashlib.file_digest(file, "sha256").hexdigest())
        return digest(digests)


@dataclass(frozen=True)
class Corpus:
    name: str
    store: ExampleStore
    weight: float  # How many times an epoch shows each example.


def load_corpus(data: DataSet, recipe: Recipe, tokenizer: Tokenizer, cache: Path) -> Corpus:
    inputs = recipe.encoder.inputs()
    settings = [inputs, tokenizer.to_str(), recipe.loss.kind, recipe.language, recipe.limit]
    folder = cache / digest([metadata.version("nutgraf"), data.fingerprint(), *settings])
    if not folder.exists():
        examples = counted(data.examples(recipe.limit), f"labelling {data.name}")
        write_store(folder, _label(examples, build_featurizer(inputs, tokenizer), recipe))
    store = ExampleStore(folder)
    if not len(store):
        raise NutgrafError(f"{data.path} holds no document with both text and a summary")
    weights = [weight for key, weight in recipe.weights.items() if data.is_called(key)]
    return Corpus(data.name, store, weights[-1] if weights else 1.0)


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nutgraf"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _label(
    examples: Iterable[Example], featurizer: Featurizer, recipe: Recipe
) -> Iterator[tuple[int, Arrays]]:
    """Each document's first window: a reference says little about the rest of a long text."""
    for example in examples:
        document = segment(example.text, recipe.language)
        if len(document.words) and example.summary.strip():
            window, inputs = next(featurizer.windows(document))
            if window.skipped:
                spans = [s for index, s in enumerate(document.spans) if index not in window.skipped]
                document = replace(document, spans=tuple(spans))
            labels = recipe.loss.labels(document, example.summary, range(len(window.read)))
            yield window.size, inputs | labels
