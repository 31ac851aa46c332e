"""The plan: which rows to measure, on which data, and the tables that they go in."""

import hashlib
import json
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path
from typing import Any, Self

from nutgraf.errors import NutgrafError
from nutgraf.training.settings import from_table

# "@bert" is that row's model folder, and "@bert/step-250" a checkpoint inside it.
REFERENCE = re.compile(r"(?:^|(?<==))@([\w-]+)")


@dataclass(frozen=True, kw_only=True)
class Data:
    """Paths are inside the data folder. A limit of 0 takes every document."""

    train: list[str]
    validation: list[str]
    test: list[str]
    test_limit: int = 0
    n_timed: int = 20


@dataclass(frozen=True, kw_only=True)
class Row:
    """docs/study.md explains each key."""

    name: str
    label: str
    data: Data

    recipe: str = ""
    set: list[str] = field(default_factory=list)
    cache: bool = True
    speed_only: bool = False
    fallback: list[str] = field(default_factory=list)

    model: str = ""
    sentences: int | None = None
    match_oracle: list[int] = field(default_factory=list)
    compress: dict[str, Any] = field(default_factory=dict)

    digest: str = ""  # Of all that decides the result, in this row and in those that it needs.

    @property
    def needs(self) -> list[str]:
        return [name for text in (self.model, *self.set) for name in REFERENCE.findall(text)]


@dataclass(frozen=True, kw_only=True)
class Table:
    title: str
    rows: list[str]
    columns: list[str]
    baseline: str = ""  # By default the first row.


@dataclass(frozen=True)
class Plan:
    rows: dict[str, Row]
    tables: list[Table]
    plot: list[str]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            plan = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            rows: dict[str, Row] = {}
            for name, keys in plan["rows"].items():
                rows[name] = _row(name, keys, plan, rows)
            tables = [from_table(Table, keys) for keys in plan.get("tables", [])]
            plot = plan.get("plot", [])
            for name in [*plot, *(n for table in tables for n in (*table.rows, table.baseline))]:
                if name and name not in rows:
                    raise KeyError(name)
        except KeyError as error:
            raise NutgrafError(f"{path} does not define {error} before it is needed") from error
        except (TypeError, ValueError) as error:
            reason = str(error).replace("recipe key", "key")
            raise NutgrafError(f"{path} is not a valid plan: {reason}") from error
        return cls(rows, tables, plot)

    @property
    def timed(self) -> set[str]:
        """The rows whose speed is shown. Timing the others would cost minutes each."""
        tables = (table for table in self.tables if "speed" in table.columns)
        return {*self.plot, *(name for table in tables for name in (*table.rows, table.baseline))}

    def matching(self, patterns: Sequence[str]) -> list[Row]:
        for pattern in patterns:
            if not any(fnmatch(name, pattern) for name in self.rows):
                raise NutgrafError(f"no row '{pattern}': choose from {', '.join(self.rows)}")
        return [row for name, row in self.rows.items() if any(fnmatch(name, p) for p in patterns)]


def _row(name: str, keys: dict[str, Any], plan: dict[str, Any], earlier: dict[str, Row]) -> Row:
    keys = dict(keys)
    shared = [setting for group in keys.pop("use", []) for setting in plan["settings"][group]]
    keys |= {"set": shared + keys.get("set", []), "data": plan["data"][keys["data"]]}
    row = from_table(Row, keys | {"name": name, "data": from_table(Data, keys["data"])})
    if not re.fullmatch(r"[\w-]+", name):
        raise ValueError(f"the row name '{name}' may hold only letters, digits and hyphens")
    if bool(row.recipe) == bool(row.model):
        raise ValueError(f"row '{name}' needs either a recipe or a model")
    if unknown := row.compress.keys() - {"int8", "prune", "limit"}:
        raise ValueError(f"row '{name}' has the unknown key compress.{unknown.pop()}")
    decisive = [keys | {"label": ""}, *(earlier[needed].digest for needed in row.needs)]
    return replace(row, digest=_digest(decisive))


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]
