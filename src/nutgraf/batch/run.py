"""A run from start to finish."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path

from nutgraf.batch.job import Job
from nutgraf.batch.output import Output, Tally
from nutgraf.batch.pool import run_in_pool
from nutgraf.batch.worker import Record, Worker
from nutgraf.errors import require_extra

PROGRESS_SECONDS = 5


def run(
    job: Job,
    path: Path,
    *,
    n_workers: int | None = None,
    ray_address: str | None = None,
    notify: Callable[[str], None],
) -> Tally:
    """Write the records that `path` does not hold yet, and count all that it holds then."""
    if ray_address is not None:
        require_extra("ray", "ray", "pyarrow")
    output = Output(path, sharded=ray_address is not None)
    worker = Worker(job.model, job.options)  # A bad model or option fails before any file is made.
    with output.claim(job):
        if output.is_finished:
            notify(f"{path} is complete already")
            return output.tally
        n_done = output.tally.n_rows
        if n_done:
            notify(f"carrying on after row {n_done:,}")
        tasks = islice(job.tasks(), n_done, None)
        records: Generator[Record, None, None]
        if ray_address is not None:
            from nutgraf.batch.cluster import run_on_ray

            records = run_on_ray(job, n_done, ray_address, n_workers)
        elif n_workers is not None and n_workers > 1:
            records = run_in_pool(job, tasks, n_workers)
        else:
            records = (worker(task) for task in tasks)
        with closing(records):
            output.write(_with_progress(records, output.tally, notify))
        output.finish()
    return output.tally


def _with_progress(
    records: Iterable[Record], tally: Tally, notify: Callable[[str], None]
) -> Iterator[Record]:
    records = iter(records)
    yield from islice(records, 1)  # The workers' start is no part of the rate.
    last_time, last_count = time.monotonic(), tally.n_rows
    for record in records:
        yield record
        if (seconds := time.monotonic() - last_time) >= PROGRESS_SECONDS:
            rate = (tally.n_rows - last_count) / seconds
            notify(f"{tally.n_rows:,} rows so far, {tally.n_errors:,} failed, {rate:,.1f} a second")
            last_time, last_count = time.monotonic(), tally.n_rows
