"""The model folder: a manifest, an ONNX graph that holds the weights, a tokenizer and a card."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self, get_args, get_origin, get_type_hints

from tokenizers import Tokenizer

from nutgraf.errors import NutgrafError
from nutgraf.options import Options, Select
from nutgraf.scoring.scores import MAX_SELECTION_WEIGHT, SELECTION_WEIGHTS

FORMAT_VERSION = 1
MANIFEST, GRAPH, TOKENIZER, CARD = "nutgraf.json", "model.onnx", "tokenizer.json", "README.md"
MODEL_FILES = (MANIFEST, GRAPH, TOKENIZER)
EXTRACTOR = "extractor"  # In a matcher's folder, the model whose candidates it chooses from.
BUNDLED = "bundled"

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*")


@dataclass(frozen=True, kw_only=True)
class Manifest:
    """What `nutgraf.json` says, beside its format version."""

    name: str
    language: str
    selector: str
    n_sentences: int
    selection: dict[str, float] = field(default_factory=dict)  # Coverage selection's weights.
    inputs: dict[str, Any]  # The featurizer's kind and arguments.
    recipe: dict[str, Any]  # Fine-tuning rebuilds the network from this; inference ignores it.

    def __post_init__(self) -> None:
        if self.selector not in get_args(Select) or self.n_sentences < 1:
            raise ValueError("'selector' or 'n_sentences' is out of range")
        try:  # Typed as "EN", it would make the model take English for a foreign language.
            object.__setattr__(self, "language", Options(language=self.language).language)
        except NutgrafError as error:
            raise ValueError(error) from None
        for name, weight in self.selection.items():
            if name not in SELECTION_WEIGHTS:
                raise ValueError(f"'selection' takes {', '.join(SELECTION_WEIGHTS)}, not '{name}'")
            if type(weight) not in (int, float) or not 0 <= weight <= MAX_SELECTION_WEIGHT:
                raise ValueError(f"'selection.{name}' must be from 0 to {MAX_SELECTION_WEIGHT}")

    def write(self, folder: Path) -> None:
        fields = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / MANIFEST).write_text(json.dumps(fields, indent=2) + "\n", encoding="utf-8")


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @classmethod
    def find(cls, name: str | Path | None) -> Self:
        """The bundled model, a local folder, or failing those a repository on the Hub."""
        if name is None or name == BUNDLED:
            return cls(Path(__file__).parent.parent / BUNDLED)
        path = Path(name).expanduser()
        if path.is_dir():
            return cls(path)
        # A mistyped "models/fcrn" is a path, and must not be sent to the Hub as an id.
        if isinstance(name, str) and _HUB_ID.fullmatch(name) and not path.parent.exists():
            return cls(_download(name))
        raise NutgrafError(
            f"no model '{name}': give a model folder, a Hub id, {BUNDLED}, lead or lexrank"
        )

    def manifest(self) -> Manifest:
        with self.reading(MANIFEST) as path:
            fields = {"selection": {}, **json.loads(path.read_bytes())}
            if fields["format_version"] > FORMAT_VERSION:
                raise NutgrafError(
                    f"{self.path} has model format {fields['format_version']}, and this nutgraf "
                    f"reads up to {FORMAT_VERSION}: upgrade nutgraf"
                )
            types = get_type_hints(Manifest)
            for key, kind in types.items():
                if not isinstance(fields.get(key), get_origin(kind) or kind):
                    raise TypeError(f"'{key}' is missing or of the wrong type")
            return Manifest(**{key: fields[key] for key in types})

    def tokenizer(self) -> Tokenizer:
        with self.reading(TOKENIZER) as path:
            return Tokenizer.from_file(str(path))

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Yield a file's path, and report any failure to use it as damage to the folder."""
        if not (self.path / name).is_file():
            raise NutgrafError(f"{self.path} is not a whole model folder: it has no {name}")
        try:
            yield self.path / name
        except (NutgrafError, OSError):
            raise
        except Exception as error:  # tokenizers and ONNX Runtime raise plain Exceptions.
            reason = " ".join(str(error).split())[:200]
            raise NutgrafError(f"{self.path / name} is damaged: {reason}") from error


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    files = [*MODEL_FILES, *(f"{EXTRACTOR}/{name}" for name in MODEL_FILES)]
    try:
        return Path(snapshot_download(repository, allow_patterns=files))
    except Exception as error:
        raise NutgrafError(
            f"no folder '{repository}', and the Hub did not give a model of that name "
            f"({type(error).__name__})"
        ) from error
