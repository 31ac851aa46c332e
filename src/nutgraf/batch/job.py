"""What a run is asked to do."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, Self

from nutgraf.corpus.files import READERS, SHARD_SUFFIXES, find_files, read_rows
from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.corpus.streams import format_suffix
from nutgraf.errors import NutgrafError
from nutgraf.options import Options
from nutgraf.reading import SUFFIXES as DOCUMENT_SUFFIXES
from nutgraf.scoring.folder import EXTRACTOR, MODEL_FILES, ModelFolder

N_ROWS_CHECKED = 100


@dataclass(frozen=True)
class Task:
    """A text, a document for the worker to read, or the reason that a row holds neither."""

    id: str | int
    place: str
    content: str | list[str] | Path | NutgrafError


@dataclass(frozen=True, kw_only=True)
class Job:
    files: tuple[DataFile, ...]
    text_field: Field
    id_field: Field
    model: str | None
    options: Options

    @classmethod
    def plan(
        cls,
        paths: Sequence[Path],
        output: Path,
        *,
        text_field: str | None = None,
        id_field: str | None = None,
        model: str | None = None,
        options: Options,
    ) -> Self:
        """List the input, less an output that is kept among it, and check that it holds texts."""
        output = output.resolve()
        if any(path.resolve().is_relative_to(output) for path in paths):
            raise NutgrafError(f"the output {output} is also the input; choose another --output")
        found = find_files(paths, SHARD_SUFFIXES.union(DOCUMENT_SUFFIXES))
        job = cls(
            files=tuple(file for file in found if not file.path.resolve().is_relative_to(output)),
            text_field=Field("text", text_field),
            id_field=Field("id", id_field),
            model=model,
            options=options,
        )
        for file in job.files:
            if not _holds_rows(file):
                _check_is_document(file.path)
            elif format_suffix(file.path) != ".story":
                job._check_fields(file)
        return job

    def tasks(self) -> Iterator[Task]:
        for file in self.files:
            if _holds_rows(file):
                yield from map(self._task, self._rows(file))
            else:
                yield Task(file.name, str(file.path), file.path)

    def fingerprint(self) -> dict[str, Any]:
        """All that decides the records, keyed by the words that tell a user which part changed."""
        folder = self._model_folder()
        names = [*MODEL_FILES, *(f"{EXTRACTOR}/{name}" for name in MODEL_FILES)]
        return {
            "input": digest((file.name, file.path) for file in self.files),
            "--text-field": self.text_field.name,
            "--id-field": self.id_field.name,
            "model": digest((name, folder / name) for name in names) if folder else self.model,
            **{f"--{name}": value for name, value in asdict(self.options).items()},
        }

    def with_absolute_paths(self) -> Self:
        """The same job, for workers that were started in another folder."""
        files = tuple(replace(file, path=file.path.absolute()) for file in self.files)
        is_folder = self.model is not None and Path(self.model).expanduser().is_dir()
        folder = self._model_folder() if is_folder else None
        return replace(self, files=files, model=str(folder.absolute()) if folder else self.model)

    def _model_folder(self) -> Path | None:
        return None if self.model in ("lead", "lexrank") else ModelFolder.find(self.model).path

    def _rows(self, file: DataFile) -> Iterator[Row]:
        return read_rows(file, (self.id_field, self.text_field))

    def _task(self, row: Row) -> Task:
        try:
            return Task(row.id(self.id_field), row.place, row.text(self.text_field))
        except NutgrafError as error:
            return Task(row.id(self.id_field), row.place, error)

    def _check_fields(self, file: DataFile) -> None:
        """A wrong field or format deserves one message now, not an error record for every row."""
        first_fault = None
        for row in islice(self._rows(file), N_ROWS_CHECKED):
            try:
                row.require(self.text_field, self.id_field)
                return
            except NutgrafError as error:
                first_fault = first_fault or f"{row.place}: {error}"
        if first_fault:
            raise NutgrafError(first_fault)


def digest(files: Iterable[tuple[str, Path]]) -> str:
    """A hash of names and contents. Times and folders are left out, so files may be moved."""
    whole = hashlib.sha256()
    for name, path in files:
        whole.update(ascii(name).encode())
        # A file that cannot be opened is reported by whatever goes on to read it.
        with suppress(OSError), path.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()


def _holds_rows(file: DataFile) -> bool:
    return format_suffix(file.path) in READERS


def _check_is_document(path: Path) -> None:
    """Rows under a name such as `part-00000` would otherwise be summarized as one text."""
    if path.suffix.lower() not in DOCUMENT_SUFFIXES:
        raise NutgrafError(
            f"{path}: the name of a data file ends in {', '.join(READERS)}, "
            f"and a document's in {', '.join(DOCUMENT_SUFFIXES)}"
        )
