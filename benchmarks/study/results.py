"""A finished row as one small JSON file, which holds no corpus text and no path."""

import json
import os
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from benchmarks.study.plan import Row
from nutgraf.arrays import Floats
from nutgraf.errors import NutgrafError

FORMAT_VERSION = 1
ROUGE_UNIT = 1e-4


@dataclass(frozen=True, kw_only=True)
class Training:
    documents: int  # Distinct ones.
    readings: int  # With repeats.
    steps: int
    seconds: float  # In the steps alone: without labelling, validation and export.
    cached: bool  # Whether a frozen encoder's states may have come from the cache.


@dataclass(frozen=True, kw_only=True)
class Result:
    """None means not measured."""

    digest: str
    hardware: str
    random_weights: bool = False
    training: Training | None = None
    parameters: int | None = None
    n_bytes: int | None = None
    milliseconds: float | None = None
    signature: str | None = None
    rouge: list[list[int]] | None = None  # For each document, `Run.rouge` in ROUGE_UNIT, flat.

    @property
    def points(self) -> Floats:
        """(n_documents, 3, 3) ROUGE-1, -2, -L by precision, recall, F1; from 0 to 100."""
        return np.asarray(100 * ROUGE_UNIT * np.array(self.rouge)).reshape(-1, 3, 3)


@dataclass(frozen=True)
class Results:
    folder: Path

    def get(self, row: Row) -> Result | None:
        """The row's result, unless the plan has changed the row since."""
        path = self.folder / f"{row.name}.json"
        if not path.exists():
            return None
        try:
            fields = json.loads(path.read_bytes())
            if fields.pop("format_version") != FORMAT_VERSION:
                raise ValueError("it has another format version")
            training = fields["training"] and Training(**fields["training"])
            result = Result(**fields | {"training": training})
        except (KeyError, TypeError, ValueError) as error:
            raise NutgrafError(f"cannot read {path} ({error}): delete it to run it again") from None
        return result if result.digest == row.digest else None

    def put(self, row: Row, result: Result) -> None:
        fields = {"format_version": FORMAT_VERSION, **asdict(result)}
        self.write(f"{row.name}.json", json.dumps(fields, separators=(",", ":")) + "\n")

    def write(self, name: str, text: str) -> None:
        write_whole(self.folder / name, text)


def write_whole(path: Path, text: str) -> None:
    """Neither a kill nor another copy of the study ever sees half a file."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}.partial")
    draft.write_text(text, encoding="utf-8")
    draft.replace(path)
