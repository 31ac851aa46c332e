"""Checked dataclasses from TOML tables."""

import math
from collections.abc import Collection, Mapping
from dataclasses import fields
from difflib import get_close_matches
from typing import Any, Literal, TypeVar, get_args, get_origin, get_type_hints

from nutgraf.errors import NutgrafError

T = TypeVar("T")

_DESCRIPTIONS = {
    bool: "true or false",
    int: "a whole number, 0 or more",
    float: "a number, 0 or more",
    str: "a string",
    list: "a list",
    dict: "a table",
}


def from_table(cls: type[T], table: Mapping[str, Any], prefix: str = "") -> T:
    """Build a dataclass, refusing unknown keys and values of the wrong type."""
    hints = get_type_hints(cls)
    known = [field.name for field in fields(cls)]  # type: ignore[arg-type]
    for key, value in table.items():
        if key not in known:
            raise NutgrafError(f"unknown recipe key '{prefix}{key}'{suggest(key, known)}")
        _check(prefix + key, value, hints[key])
    return cls(**table)


def suggest(wrong: str, known: Collection[str]) -> str:
    close = get_close_matches(wrong, known, n=1)
    return f": did you mean '{close[0]}'?" if close else f": choose from {', '.join(known)}"


def require_positive(settings: object, *names: str) -> None:
    for name in names:
        if getattr(settings, name) <= 0:
            raise NutgrafError(f"recipe key '{name}' must be above 0")


def require_fraction(settings: object, *names: str) -> None:
    for name in names:
        if getattr(settings, name) >= 1:
            raise NutgrafError(f"recipe key '{name}' must be below 1")


def _check(key: str, value: Any, hint: Any) -> None:
    kind, arguments = get_origin(hint) or hint, get_args(hint)
    if kind is Literal:
        fits, wanted = value in arguments, f"one of {', '.join(arguments)}"
    elif kind in (int, float):
        fits, wanted = type(value) in (int, kind) and 0 <= value < math.inf, _DESCRIPTIONS[kind]
    elif kind in _DESCRIPTIONS:
        fits, wanted = isinstance(value, kind), _DESCRIPTIONS[kind]
    else:
        return
    if not fits:
        raise NutgrafError(f"recipe key '{key}' must be {wanted}, not {value!r}")
    if kind in (list, dict):
        for name, item in value.items() if kind is dict else enumerate(value):
            _check(f"{key}.{name}", item, arguments[-1])
