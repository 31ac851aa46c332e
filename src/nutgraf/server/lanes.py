"""Bounded queues in front of the threads that summarize."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TypeVar

from fastapi import HTTPException

from nutgraf.document import Source
from nutgraf.reading import read_bytes

SHORT_BYTES = 100_000  # About 16,000 words.

T = TypeVar("T")


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What the server takes on at once."""

    max_bytes: int
    n_places: int
    n_threads: int
    read_seconds: float = 60


class Lane:
    """Threads for requests of up to `max_bytes`, and places for those running or waiting."""

    def __init__(self, name: str, *, max_bytes: int, n_places: int, n_threads: int) -> None:
        self.name = name
        self.max_bytes = max_bytes
        self.n_places = n_places
        self.n_taken = 0  # Only the event loop changes it, so it needs no lock.
        self._threads = ThreadPoolExecutor(n_threads, thread_name_prefix=f"nutgraf-{name}")
        self._readers = ThreadPoolExecutor(n_threads, thread_name_prefix=f"nutgraf-{name}-reader")

    @contextmanager
    def place(self) -> Iterator[None]:
        if self.n_taken >= self.n_places:
            raise HTTPException(503, "the server is busy; try again", {"Retry-After": "1"})
        self.n_taken += 1
        try:
            yield
        finally:
            self.n_taken -= 1

    async def run(self, job: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, job, *arguments)

    async def read(self, data: bytes, name: str) -> Source:
        """On other threads, since a PDF waits for any that is being read, however long."""
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._readers, read_bytes, data, name)


def open_lanes(limits: Limits) -> list[Lane]:
    """A short lane and a long one, so that books can fill neither an article's queue nor threads.

    A waiting request holds its body in memory, so the long lane has fewer places.
    """
    sizes = {
        "short": (min(SHORT_BYTES, limits.max_bytes), limits.n_places),
        "long": (limits.max_bytes, max(1, limits.n_places // 4)),
    }
    return [
        Lane(name, max_bytes=max_bytes, n_places=n_places, n_threads=limits.n_threads)
        for name, (max_bytes, n_places) in sizes.items()
    ]
