"""From the paths that a user gave to files, and from files to rows."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from nutgraf.corpus.delimited import read_delimited
from nutgraf.corpus.json_lines import read_json_lines
from nutgraf.corpus.parquet import read_parquet
from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.stories import read_story
from nutgraf.corpus.streams import DAMAGE, format_suffix
from nutgraf.errors import NutgrafError

READERS: dict[str, Callable[[DataFile, Sequence[Field]], Iterator[Row]]] = {
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".json": read_json_lines,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".parquet": read_parquet,
    ".story": read_story,
}
# A .json file in a folder is more often a description of the data than a part of it.
SHARD_SUFFIXES = frozenset(READERS) - {".json"}


def find_files(
    paths: Iterable[str | Path], suffixes: Collection[str] = SHARD_SUFFIXES
) -> list[DataFile]:
    """The given files, and those with one of `suffixes` at any depth of the given folders."""
    given = [Path(path) for path in paths]
    found: list[Path] = []
    for path in given:
        if not path.exists():
            raise NutgrafError(f"{path}: no such file or folder")
        if path.is_file():
            found.append(path)
        elif not path.is_dir():
            raise NutgrafError(f"{path} is a pipe or device, and data is read twice: give a file")
        elif inside := [file for file in _walk(path) if format_suffix(file) in suffixes]:
            found.extend(inside)
        else:
            raise NutgrafError(f"{path} holds no file that ends in {', '.join(sorted(suffixes))}")
    if not found:
        return []
    root = os.path.commonpath([(p if p.is_dir() else p.parent).absolute() for p in given])
    return [DataFile(path, path.absolute().relative_to(root).as_posix()) for path in found]


def read_rows(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    """Stream a file. A row that cannot be parsed is yielded; a file that cannot be read raises."""
    reader = READERS.get(format_suffix(file.path))
    if reader is None:
        raise NutgrafError(f"{file.path}: the name of a data file ends in {', '.join(READERS)}")
    try:
        yield from reader(file, fields)
    except (NutgrafError, *DAMAGE) as error:
        cause = getattr(error, "strerror", None) or error
        raise NutgrafError(f"{file.path}: {cause}") from error


def _walk(folder: Path) -> Iterator[Path]:
    """Files by name, less hidden ones, Office's lock files and what unzipping leaves on a Mac."""
    for path in sorted(folder.iterdir()):
        if path.name.startswith((".", "~$", "__MACOSX")):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _walk(path)
