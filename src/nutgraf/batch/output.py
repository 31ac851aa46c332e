"""An output that a killed run can carry on.

Records are appended to a journal in JSON Lines. That is the output itself or, for a table,
`OUT.partial`, which is converted once it is whole. The hidden `.OUT.job` records the job.
"""

import json
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from nutgraf.batch.job import Job, digest
from nutgraf.batch.tables import write_csv, write_parquet, write_shards
from nutgraf.batch.worker import Record
from nutgraf.errors import NutgrafError, require_extra

FORMAT_VERSION = 1


@dataclass
class Tally:
    n_rows: int = 0
    n_errors: int = 0
    first_error: str | None = None

    def add(self, record: Record) -> None:
        self.n_rows += 1
        self.n_errors += "error" in record
        self.first_error = self.first_error or record.get("error")


@dataclass(frozen=True)
class _Records:
    """A journal's records, read afresh for each pass over them."""

    journal: Path

    def __iter__(self) -> Iterator[Record]:
        with self.journal.open("rb") as lines:
            yield from map(json.loads, lines)


class Output:
    """Use as `with output.claim(job)`, then `write` the records that `tally` lacks and `finish`."""

    def __init__(self, path: Path, *, sharded: bool = False) -> None:
        self._convert = _converter(path, sharded)
        self.path = path
        self.journal = path.with_name(f"{path.name}.partial") if self._convert else path
        self.tally = Tally()
        self.is_finished = False
        self._fingerprint: dict[str, Any] = {}

    @contextmanager
    def claim(self, job: Job) -> Iterator[None]:
        """Keep other runs out, and take stock of what an earlier run of this job wrote."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(self._hidden("lock")).acquire(blocking=False)
        except Timeout:
            raise NutgrafError(f"another run is writing {self.path}") from None
        with lock:
            self._fingerprint = job.fingerprint()
            if self._convert and _has_content(self.path):
                self._recall_table()
            elif _has_content(self.journal):
                self._recall_journal(job)
            else:
                with self._writing():
                    self._save_state()
            yield

    def write(self, records: Iterable[Record]) -> None:
        with self._writing(), self.journal.open("ab") as stream:
            for record in records:
                stream.write(json.dumps(record).encode() + b"\n")
                stream.flush()
                self.tally.add(record)

    def finish(self) -> None:
        if self._convert is None:
            return
        draft = self._hidden("draft")
        _remove(draft)
        try:
            with self._writing():
                self._convert(_Records(self.journal), draft)
                self._save_state(table=_digest(draft), tally=asdict(self.tally))
                if _has_content(self.path):
                    raise self._foreign(self.path)
                _remove(self.path)
                draft.rename(self.path)
        finally:
            _remove(draft)
        self.journal.unlink()

    def _recall_table(self) -> None:
        state = self._load_state(self.path)
        if state.get("table") != _digest(self.path):
            raise self._foreign(self.path)
        self.tally, self.is_finished = Tally(**state["tally"]), True

    def _recall_journal(self, job: Job) -> None:
        """Count the records, check that they are this job's, and drop one left half written."""
        self._load_state(self.journal)
        tasks = job.tasks()
        with self.journal.open("rb+") as stream:
            while line := stream.readline():
                task = next(tasks, None)
                if task is None:
                    raise self._foreign(self.journal)
                opening = json.dumps({"id": task.id}).encode()[:-1] + b", "
                if not opening.startswith(line[: len(opening)].rstrip(b"\0")):
                    raise self._foreign(self.journal)
                if not line.endswith(b"\n"):
                    stream.truncate(stream.tell() - len(line))
                    break
                try:
                    self.tally.add(json.loads(line))
                except ValueError:
                    raise self._foreign(self.journal) from None
            else:
                self.is_finished = self._convert is None and next(tasks, None) is None

    def _load_state(self, existing: Path) -> dict[str, Any]:
        try:
            state: dict[str, Any] = json.loads(self._hidden("job").read_bytes())
            if state["format_version"] > FORMAT_VERSION:
                raise NutgrafError(f"a newer nutgraf wrote {existing}; upgrade to carry on")
            changed = [k for k, value in self._fingerprint.items() if state["job"].get(k) != value]
        except (FileNotFoundError, json.JSONDecodeError, KeyError, TypeError):
            raise self._foreign(existing) from None
        if changed:
            raise NutgrafError(
                f"{' and '.join(changed)} changed since {existing} was written; "
                "delete it to start again, or choose another --output"
            )
        return state

    def _save_state(self, **more: Any) -> None:
        state = {"format_version": FORMAT_VERSION, "job": self._fingerprint, **more}
        draft = self._hidden("job.draft")
        draft.write_text(json.dumps(state, indent=2) + "\n", encoding="utf-8")
        draft.replace(self._hidden("job"))

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise NutgrafError(
                f"cannot write {self.path}: {error.strerror or error}; "
                "once that is put right, the same command carries on"
            ) from error

    def _hidden(self, suffix: str) -> Path:
        return self.path.with_name(f".{self.path.name}.{suffix}")

    @staticmethod
    def _foreign(path: Path) -> NutgrafError:
        return NutgrafError(
            f"{path} exists, and is not what this command wrote; "
            "delete it or choose another --output"
        )


def _converter(path: Path, sharded: bool) -> Callable[[Iterable[Record], Path], None] | None:
    suffix = path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".csv"):
        if path.is_dir():
            raise NutgrafError(f"--output {path} is a folder")
        return write_csv if suffix == ".csv" else None
    # Someone who asks for out.json or out.xlsx does not want a folder of Parquet by that name.
    if suffix != ".parquet" and not (sharded and path.name and not suffix[1:].isalpha()):
        folder = ", or be a folder's name with no such ending" if sharded else ""
        raise NutgrafError(f"--output {path} must end in .jsonl, .csv or .parquet{folder}")
    require_extra("data", "pyarrow")
    return write_shards if sharded else write_parquet


def _has_content(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists() and path.stat().st_size > 0


def _digest(table: Path) -> str:
    shards = sorted(table.glob("*.parquet")) if table.is_dir() else [table]
    return digest(("", shard) for shard in shards)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)
