"""A row of any format, and how its fields are found."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nutgraf.errors import NutgrafError

USUAL_NAMES = {
    "id": ("id",),
    "text": ("article", "document", "text"),
    "summary": ("highlights", "summary", "abstract"),
}


@dataclass(frozen=True)
class Field:
    """A field that a caller wants, under the name that the user gave or else a usual one."""

    role: str
    name: str | None = None

    @property
    def required(self) -> bool:
        return self.role != "id" or self.name is not None

    def matches(self, names: Iterable[str]) -> list[str]:
        """Those of `names` that could be this field. Case and outer spaces do not count."""
        names = list(names)
        if self.name is not None and self.name in names:
            return [name for name in names if name == self.name]
        wanted = USUAL_NAMES[self.role] if self.name is None else (self.name.strip().casefold(),)
        return [name for name in names if name.strip().casefold() in wanted]

    def find(self, names: Iterable[str]) -> str:
        """The one of `names` that is this field."""
        names = list(names)
        matches = self.matches(names)
        if len(matches) == 1:
            return matches[0]
        if matches:
            problem = f"the {self.role} could be {' or '.join(map(repr, matches))}"
        else:
            wanted = self.role if self.name is None else repr(self.name)
            problem = f"no {wanted} field among {str(names)[:200]}"
        raise NutgrafError(f"{problem}; name it with --{self.role}-field")


@dataclass(frozen=True)
class DataFile:
    """A file to read. `name` tells it from the others of a run, wherever they are kept."""

    path: Path
    name: str

    def row(self, number: int, values: Mapping[str, Any], unit: str = "line") -> "Row":
        return Row(f"{self.path}, {unit} {number}", f"{self.name}:{number}", values)

    def bad_row(self, number: int, fault: str) -> "Row":
        return Row(f"{self.path}, line {number}", f"{self.name}:{number}", fault=fault)


@dataclass(frozen=True)
class Row:
    """A record as it stands in its file. One that could not be parsed has a `fault`."""

    place: str
    default_id: str
    values: Mapping[str, Any] = field(default_factory=dict, repr=False)
    fault: str | None = None

    def id(self, wanted: Field) -> str | int:
        """The row's own id, or else its file and line."""
        for name in wanted.matches(self.values):
            value = self.values[name]
            if value not in (None, ""):
                return value if isinstance(value, int) else str(value)
        return self.default_id

    def require(self, *fields: Field) -> None:
        """Raise unless the row was parsed, and has one field for each that is required."""
        if self.fault is not None:
            raise NutgrafError(self.fault)
        for wanted in fields:
            if wanted.required:
                wanted.find(self.values)

    def text(self, wanted: Field) -> str | list[str]:
        """A field that holds a string or a list of sentences, and is not blank."""
        self.require()
        name = wanted.find(self.values)
        value: str | list[str] = self.values[name] if self.values[name] is not None else ""
        parts = value if isinstance(value, list) else [value]
        if not all(isinstance(part, str) for part in parts):
            raise NutgrafError(f"{name!r} must be a string or a list of strings, not {value!r:.40}")
        if not any(part.strip() for part in parts):
            raise NutgrafError(f"{name!r} is empty")
        return value
