"""Data sets as labelled examples, cached so that a second run starts at once."""

import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib import metadata
from itertools import count, islice
from pathlib import Path
from typing import TypeVar

from tokenizers import Tokenizer

from nutgraf.arrays import Arrays
from nutgraf.corpus import Example, read_examples
from nutgraf.corpus.files import find_files
from nutgraf.errors import NutgrafError
from nutgraf.text.sentences import segment
from nutgraf.training.progress import counted, say
from nutgraf.training.recipe import Recipe
from nutgraf.training.store import ExampleStore, write_store
from nutgraf.training.tasks import Task, task_of

T = TypeVar("T")


@dataclass(frozen=True)
class DataSet:
    """One DATA argument: a file or a folder."""

    path: Path
    text_field: str | None = None
    summary_field: str | None = None

    @property
    def name(self) -> str:
        """Enough of the path to tell corpora apart, and nothing about the machine."""
        return "/".join(self._absolute.parts[-2:]).lstrip("/")

    @property
    def _absolute(self) -> Path:
        return Path(os.path.normpath(self.path.absolute()))  # A link keeps its own name.

    def examples(self, limit: int = 0) -> Iterator[Example]:
        examples = read_examples(
            [self.path], text_field=self.text_field, summary_field=self.summary_field
        )
        return islice(examples, limit or None)

    def is_called(self, key: str) -> bool:
        """Whether `key` names this file, with or without its suffixes, or its folder."""
        name, folder = self._absolute.name, self._absolute.parent.name
        return key in (name, name.partition(".")[0], folder)

    def setting(self, table: Mapping[str, T], default: T) -> T:
        """The value of the table's last key that names this data set."""
        return next((table[key] for key in reversed(list(table)) if self.is_called(key)), default)

    def fingerprint(self) -> str:
        digests = [_file_digest(file.path) for file in find_files([self.path])]
        return digest([self.text_field, self.summary_field, *digests])


@dataclass(frozen=True)
class Corpus:
    name: str
    store: ExampleStore
    weight: float  # How many times an epoch shows each example.


def by_name(data_sets: Sequence[DataSet]) -> dict[str, DataSet]:
    """A name that is taken gets a number, so that no data set hides another."""
    named: dict[str, DataSet] = {}
    for data in data_sets:
        names = (data.name if n == 1 else f"{data.name} ({n})" for n in count(1))
        named[next(name for name in names if name not in named)] = data
    return named


def load_corpus(
    name: str, data: DataSet, recipe: Recipe, tokenizer: Tokenizer, cache: Path
) -> Corpus:
    task = task_of(recipe, tokenizer)
    settings = [task.inputs, tokenizer.to_str(), recipe.loss.kind, recipe.language, recipe.limit]
    settings += map(_file_digest, task.sources)
    folder = cache / digest([metadata.version("nutgraf"), data.fingerprint(), *settings])
    if not folder.exists():
        examples = counted(data.examples(recipe.limit), f"labelling {name}")
        write_store(folder, _label(examples, task, recipe.language))
    store = ExampleStore(folder)
    if not len(store):
        raise NutgrafError(f"{data.path} holds no document with both text and a summary")
    return Corpus(name, store, data.setting(recipe.weights, 1.0))


def notice_idle_weights(data_sets: Sequence[DataSet], recipe: Recipe) -> None:
    """Not an error, since a recipe may weigh data that this run was not given."""
    for table in ("weights", "limits"):
        for key in getattr(recipe, table):
            if not any(data.is_called(key) for data in data_sets):
                say(f"{table}.{key} names no training set, so it has no effect")


def default_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "nutgraf"


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:24]


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _label(examples: Iterable[Example], task: Task, language: str) -> Iterator[tuple[int, Arrays]]:
    for example in examples:
        document = segment(example.text, language)
        if len(document.words) and example.summary.strip():
            yield task.example(document, example.summary)
