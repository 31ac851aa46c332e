"""Workers as Ray Data actors.

Rows are read, and records collected, on the machine where the command runs. So the cluster needs
no shared disk, and a run carries on after a kill just as one without Ray does.
"""

import logging
import os
import pickle
import socket
from collections.abc import Generator, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any
from unittest.mock import patch

from nutgraf.batch.job import Job
from nutgraf.batch.worker import Record, Worker, chunks
from nutgraf.errors import NutgrafError
from nutgraf.options import Options

if TYPE_CHECKING:
    from ray.data import Dataset

N_BLOCK_BYTES = 1 << 18  # Ray's own 128 MB would give 30,000 articles to one actor.

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, on any system: use loopback, and seek no route to a public address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def run_on_ray(
    job: Job, n_done: int, address: str, n_workers: int | None
) -> Generator[Record, None, None]:
    """The records after the first `n_done`. By default there is an actor for each CPU."""
    with connect(address, n_workers):
        import ray

        n_cpus = int(ray.cluster_resources().get("CPU", 0))
        n_actors = n_workers or max(n_cpus, 1)
        if n_actors > n_cpus:
            raise NutgrafError(f"the Ray cluster has {n_cpus} CPUs, and each worker needs one")
        try:
            dataset = _summarize(job.with_absolute_paths(), n_done, n_actors)
            for batch in dataset.iter_batches(batch_size=None):
                for chunk in batch["chunk"]:
                    yield from _unpack(chunk)
        except ray.exceptions.RayError as error:
            raise NutgrafError(f"Ray stopped: {str(error).strip().splitlines()[-1]}") from error


@contextmanager
def connect(address: str, n_cpus: int | None = None) -> Iterator[str]:
    """Join a Ray cluster or, for `local`, start one that stays on this host. Yields its address."""
    with ExitStack() as stack:
        stack.enter_context(patch.dict(os.environ, ENVIRONMENT))
        import ray.data

        for handler in logging.getLogger("ray.data").handlers:
            if handler.name == "console":
                stack.enter_context(patch.object(handler, "level", logging.ERROR))
        # Ray reads that variable when it is first imported, which may have been earlier.
        stack.enter_context(patch("ray._private.ray_constants.ENABLE_RAY_CLUSTER", False))
        settings: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}
        if address == "local":
            # With the dashboard and usage reports both off, Ray still starts the dashboard's
            # process, which asks three clouds' metadata servers where it is. No setting stops it.
            stack.enter_context(patch("ray._private.node.Node.start_api_server"))
            # Finding a TPU would send Ray to a metadata server too.
            settings.update(include_dashboard=False, num_cpus=n_cpus, resources={"TPU": 0})
        elif address != "auto":
            _check_reachable(address)
        stack.callback(ray.shutdown)
        try:
            ray.init(address, **settings)
        except Exception as error:  # Ray raises a plain Exception when it is too slow to start.
            raise NutgrafError(f"--ray {address}: {error}") from error
        yield str(ray.get_runtime_context().gcs_address)


def _check_reachable(address: str) -> None:
    """Ray itself would keep trying for minutes."""
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or int(port) > 65535:
        raise NutgrafError(f"--ray takes local, auto or a head node's HOST:PORT, not {address}")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
    except OSError as error:
        raise NutgrafError(f"no Ray cluster answers at {address} ({error})") from error


def _summarize(job: Job, n_done: int, n_actors: int) -> "Dataset":
    import ray.data

    seed = ray.data.from_items([n_done])
    seed.context.execution_options.preserve_order = True
    seed.context.target_max_block_size = N_BLOCK_BYTES
    seed.context.enable_progress_bars = False
    this_node = {"ray.io/node-id": ray.get_runtime_context().get_node_id()}
    tasks = seed.map_batches(partial(_read, job), num_cpus=0, label_selector=this_node)
    return tasks.map_batches(
        _Actor,
        fn_constructor_args=[job.model, job.options],
        compute=ray.data.ActorPoolStrategy(size=n_actors),
        num_cpus=1,
    )


def _read(job: Job, seed: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for chunk in chunks(islice(job.tasks(), int(seed["item"][0]), None)):
        yield {"chunk": [pickle.dumps(chunk)]}


class _Actor:
    def __init__(self, model: str | None, options: Options) -> None:
        self.worker = Worker(model, options)

    def __call__(self, batch: dict[str, Any]) -> dict[str, Any]:
        return {"chunk": [pickle.dumps(list(map(self.worker, _unpack(c)))) for c in batch["chunk"]]}


def _unpack(chunk: bytes) -> list[Any]:
    """Chunks travel pickled, since the types of ids and texts may differ from row to row."""
    return list(pickle.loads(chunk))
