"""Labelled examples on disk, written once and then mapped into memory."""

import json
import shutil
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import IO

import numpy as np

from nutgraf.arrays import Arrays

_INDEX = "index.json"


class ExampleStore:
    """One flat file for each named array, and an index of every example's shapes."""

    def __init__(self, folder: Path) -> None:
        index = json.loads((folder / _INDEX).read_bytes())
        self.sizes = np.array(index["sizes"], dtype=np.int64)
        self._columns = {}
        for name, column in index["columns"].items():
            shapes = np.array(column["shapes"], dtype=np.int64)
            edges = np.concatenate([[0], shapes.prod(axis=1).cumsum()])
            values = np.asarray(np.memmap(folder / name, column["dtype"], mode="r"))
            self._columns[name] = values, edges, shapes

    def __len__(self) -> int:
        return len(self.sizes)

    def __getitem__(self, row: int) -> Arrays:
        return {
            name: values[edges[row] : edges[row + 1]].reshape(shapes[row])
            for name, (values, edges, shapes) in self._columns.items()
        }


def write_store(folder: Path, examples: Iterable[tuple[int, Arrays]]) -> None:
    """Write (size, arrays) pairs. The folder appears whole or not at all."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with ExitStack() as cleanup:
        draft = Path(tempfile.mkdtemp(prefix="partial-", dir=folder.parent))
        cleanup.callback(shutil.rmtree, draft, ignore_errors=True)
        _write_columns(draft, examples)
        if not folder.exists():  # Another run may have got there first.
            draft.rename(folder)


def _write_columns(folder: Path, examples: Iterable[tuple[int, Arrays]]) -> None:
    sizes = []
    dtypes: dict[str, str] = {}
    shapes: dict[str, list[tuple[int, ...]]] = {}
    with ExitStack() as stack:
        files: dict[str, IO[bytes]] = {}
        for size, arrays in examples:
            sizes.append(size)
            for name, array in arrays.items():
                if name not in files:
                    files[name] = stack.enter_context((folder / name).open("wb"))
                    dtypes[name], shapes[name] = array.dtype.str, []
                files[name].write(array.astype(dtypes[name], copy=False).tobytes())
                shapes[name].append(array.shape)
    columns = {name: {"dtype": dtypes[name], "shapes": shapes[name]} for name in dtypes}
    (folder / _INDEX).write_text(json.dumps({"sizes": sizes, "columns": columns}))
