"""What a user may ask of a summary, checked in one place for every front end."""

import re
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Literal, get_args

from nutgraf.document import Budget, Document
from nutgraf.errors import NutgrafError

Select = Literal["coverage", "trigram", "top", "match"]
Order = Literal["document", "score"]


@dataclass(frozen=True, kw_only=True)
class Options:
    """The keywords of `Summarizer.summarize`, as one value."""

    sentences: int | None = None
    words: int | None = None
    ratio: float | None = None
    query: str | None = None
    select: Select | None = None
    language: str | None = None
    order: Order = "document"

    def __post_init__(self) -> None:
        limits = {"sentences": self.sentences, "words": self.words, "ratio": self.ratio}
        given = {name: value for name, value in limits.items() if value is not None}
        if len(given) > 1:
            raise NutgrafError(f"give one length only, not {' and '.join(given)}")
        for name, value in given.items():
            _check_limit(name, value)
        if self.select is not None:
            _check_choice("select", self.select, get_args(Select))
        _check_choice("order", self.order, get_args(Order))
        if not isinstance(self.query, str | None):
            raise NutgrafError(f"query must be a string, not {type(self.query).__name__}")
        if self.language is not None:
            object.__setattr__(self, "language", _language_code(self.language))

    def budget(self, document: Document) -> Budget:
        if self.ratio is None:
            return Budget(self.sentences, self.words)
        share = round(self.ratio * int(document.lengths.sum()), 6)  # 0.29 * 100 is 28.999...
        return Budget(words=max(1, int(share)))


def _check_limit(name: str, value: object) -> None:
    if name == "ratio":
        if isinstance(value, bool) or not isinstance(value, Real) or not 0 < float(value) <= 1:
            raise NutgrafError(f"ratio must be above 0 and at most 1, not {value!r}")
    elif isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise NutgrafError(f"{name} must be a whole number of 1 or more, not {value!r}")


def _language_code(tag: object) -> str:
    """The language of a tag such as "EN", "pt-BR" or "zh_Hans"."""
    found = re.fullmatch(r"([A-Za-z]{2,3})(?:[-_][A-Za-z0-9]+)*", str(tag))
    if not found or not isinstance(tag, str):
        raise NutgrafError(f"language must be a code such as en, de or zh, not {tag!r}")
    return found[1].lower()


def _check_choice(name: str, value: object, choices: tuple[str, ...]) -> None:
    if value not in choices:
        raise NutgrafError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
