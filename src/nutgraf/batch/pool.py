"""Workers as processes on this machine."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Generator, Iterable
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from unittest.mock import patch

from nutgraf.batch.job import Job, Task
from nutgraf.batch.worker import Record, Worker, chunks
from nutgraf.errors import NutgrafError
from nutgraf.options import Options

N_CHUNKS_AHEAD = 8  # For each worker: keeps the rest busy behind a slow row, and bounds memory.
# Workers inherit this. Otherwise each would start a thread for every core.
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", "RAYON_NUM_THREADS": "1"}

_load_worker = cache(Worker)


def run_in_pool(job: Job, tasks: Iterable[Task], n_workers: int) -> Generator[Record, None, None]:
    pending: deque[Future[list[Record]]] = deque()
    with patch.dict(os.environ, ONE_THREAD):
        # ONNX Runtime's threads do not survive a fork.
        pool = ProcessPoolExecutor(n_workers, multiprocessing.get_context("spawn"), _follow_parent)
        try:
            for chunk in chunks(tasks):
                pending.append(pool.submit(_work, job.model, job.options, chunk))
                if len(pending) == N_CHUNKS_AHEAD * n_workers:
                    yield from pending.popleft().result()
            while pending:
                yield from pending.popleft().result()
        except BrokenProcessPool:
            raise NutgrafError(
                "a worker was killed, perhaps for want of memory; the same command carries on"
            ) from None
        finally:
            pool.shutdown(cancel_futures=True)


def _work(model: str | None, options: Options, chunk: list[Task]) -> list[Record]:
    return list(map(_load_worker(model, options), chunk))


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end when it does, even if it is killed outright."""

    def exit_with_parent() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
