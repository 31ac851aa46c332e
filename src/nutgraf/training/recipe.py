"""A recipe: everything about a training run except its data and its output folder."""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

from nutgraf.errors import NutgrafError
from nutgraf.options import Options, Select
from nutgraf.scoring.folder import EXTRACTOR, MANIFEST, ModelFolder
from nutgraf.scoring.onnx import BASELINES
from nutgraf.scoring.scores import MAX_SELECTION_WEIGHT, SELECTION_WEIGHTS
from nutgraf.training.losses import LOSSES, Loss
from nutgraf.training.networks import ENCODERS, HEADS
from nutgraf.training.networks.parts import EncoderConfig, HeadConfig
from nutgraf.training.settings import from_table, require_fraction, require_positive, suggest

BUILT_IN = Path(__file__).parent / "recipes"

_PARTS: dict[str, list[Any]] = {"encoder": ENCODERS, "head": HEADS, "loss": LOSSES}
# From `init`, unless the recipe has its own.
INHERITED = ("language", "selector", "n_sentences", "selection")


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """docs/training.md explains each key."""

    name: str
    init: str = ""
    language: str = "en"
    selector: Select = "coverage"
    n_sentences: int = 3
    selection: dict[str, float] = field(default_factory=dict)

    encoder: EncoderConfig
    head: HeadConfig
    loss: Loss

    weights: dict[str, float] = field(default_factory=dict)
    limit: int = 0
    limits: dict[str, int] = field(default_factory=dict)
    epochs: float = 1.0
    steps: int = 0
    batch_tokens: int = 12_000
    accumulation: int = 1
    size_exponent: float = 0.0

    optimizer: Literal["adamw", "muon"] = "adamw"
    learning_rate: float = 2.5e-3
    learning_rates: dict[str, float] = field(default_factory=dict)
    schedule: Literal["linear", "inverse-sqrt"] = "linear"
    warmup: int = 50
    weight_decay: float = 0.01
    clip: float = 1.0
    precision: Literal["no", "fp16", "bf16"] = "no"
    seed: int = 0

    validate_every: int = 1_000
    validation_limit: int = 500
    save_every: int = 200
    best_by: Literal["rouge", "loss"] = "rouge"
    keep_best: int = 1
    keep_every: int = 0

    def __post_init__(self) -> None:
        require_positive(
            self, "n_sentences", "epochs", "batch_tokens", "accumulation", "learning_rate"
        )
        require_positive(self, "validate_every", "save_every", "keep_best")
        require_fraction(self, "size_exponent")
        # Spelt as detection spells it, or the model would take its own language for a foreign one.
        object.__setattr__(self, "language", Options(language=self.language).language)
        if self.head.outputs != self.loss.reads:
            fitting = next(loss.kind for loss in LOSSES if loss.reads == self.head.outputs)
            raise NutgrafError(f"this {self.head.kind} head needs loss.kind = '{fitting}'")
        if self.selector == "coverage" and "words" not in self.head.outputs:
            raise NutgrafError("selector 'coverage' needs a coverage head: try trigram")
        if (self.selector == "match") != ("vectors" in self.head.outputs):
            raise NutgrafError("selector 'match' and the match head need each other")
        for key, weight in self.selection.items():
            if key not in SELECTION_WEIGHTS:
                hint = suggest(key, SELECTION_WEIGHTS)
                raise NutgrafError(f"unknown recipe key 'selection.{key}'{hint}")
            if weight > MAX_SELECTION_WEIGHT:
                raise NutgrafError(f"recipe key 'selection.{key}' is over {MAX_SELECTION_WEIGHT}")
            if "words" not in self.head.outputs:
                raise NutgrafError(f"recipe key 'selection.{key}' needs a coverage head")

    @classmethod
    def from_dict(cls, table: Mapping[str, Any]) -> Self:
        parts = {name: _build_part(name, table.get(name, {})) for name in _PARTS}
        return from_table(cls, {**table, **parts})

    def to_dict(self) -> dict[str, Any]:
        table = asdict(self)
        for name in _PARTS:
            table[name] = {"kind": getattr(self, name).kind, **table[name]}
        return table


def load_recipe(name_or_path: str | Path, overrides: Iterable[str] = ()) -> Recipe:
    """Read a built-in recipe or a TOML file, and apply KEY=VALUE overrides."""
    path = _find(str(name_or_path))
    table = {"name": path.stem, **_read(path)}
    changes = dict(map(_parse_override, overrides))
    if init := changes.get("init", table.get("init")):
        if str(init) in BASELINES:
            raise NutgrafError(f"init must be a trained model, and {init} has no weights")
        # The model to fine-tune decides the network, and what goes with it.
        saved = saved_recipe(ModelFolder.find(str(init)))
        table |= {key: saved[key] for key in _PARTS}
        table = {key: saved[key] for key in INHERITED} | table
        if isinstance(table["selection"], dict):
            table["selection"] = saved["selection"] | table["selection"]
    for key, value in changes.items():
        _assign(table, key, value)
    recipe = Recipe.from_dict(table)
    return replace(recipe, encoder=recipe.encoder.resolve())


def saved_recipe(folder: ModelFolder) -> dict[str, Any]:
    manifest = folder.manifest()
    table = manifest.recipe
    table["selection"] = manifest.selection  # Users may edit these weights in the folder.
    if not {*_PARTS, *INHERITED} <= table.keys():
        raise NutgrafError(f"{folder.path / MANIFEST} is damaged: its recipe is not whole")
    if (folder.path / EXTRACTOR).is_dir():
        table["head"]["extractor"] = str(folder.path / EXTRACTOR)
    return table


def _find(name: str) -> Path:
    return (
        Path(name) if Path(name).is_file() else _built_in(name, "no recipe file or built-in recipe")
    )


def _built_in(name: str, problem: str) -> Path:
    paths = {path.stem: path for path in sorted(BUILT_IN.glob("*.toml"))}
    if name not in paths:
        raise NutgrafError(f"{problem} '{name}'{suggest(name, paths)}")
    return paths[name]


def _read(path: Path) -> dict[str, Any]:
    """A file's keys, laid over those of the built-in recipe that it `extends`."""
    try:
        own = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise NutgrafError(f"{path} is not valid TOML in UTF-8: {error}") from error
    if "extends" not in own:
        return own
    table = _read(_built_in(str(own.pop("extends")), "cannot extend the unknown recipe"))
    for key, value in own.items():
        base = table.get(key)
        if isinstance(base, dict) and isinstance(value, dict):
            is_same_kind = value.get("kind", base.get("kind")) == base.get("kind")
            value = base | value if is_same_kind else value
        table[key] = value
    return table


def _parse_override(override: str) -> tuple[str, Any]:
    key, equals, text = (part.strip() for part in override.partition("="))
    if not (key and equals):
        raise NutgrafError(f"--set takes KEY=VALUE, not '{override}'")
    try:
        return key, tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return key, text  # A string needs no quotes.


def _assign(table: dict[str, Any], key: str, value: Any) -> None:
    section, dot, inner = key.partition(".")
    if not dot:
        table[key] = value
        return
    if not isinstance(table.setdefault(section, {}), dict):
        raise NutgrafError(f"recipe key '{section}' is not a table, so there is no '{key}'")
    if inner == "kind" and table[section].get("kind") != value:
        table[section] = {}  # Another kind has other keys.
    table[section][inner] = value


def _build_part(name: str, table: Any) -> Any:
    if not isinstance(table, dict):
        raise NutgrafError(f"recipe key '{name}' must be a table, not {table!r}")
    kinds = {config.kind: config for config in _PARTS[name]}
    arguments = dict(table)
    kind = str(arguments.pop("kind", _PARTS[name][0].kind))
    if kind not in kinds:
        raise NutgrafError(f"unknown {name} kind '{kind}'{suggest(kind, kinds)}")
    return from_table(kinds[kind], arguments, prefix=f"{name}.")
