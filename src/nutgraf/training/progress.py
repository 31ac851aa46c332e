"""Progress on standard error, as plain lines that read as well in a log as in a terminal."""

import sys
import time
from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

T = TypeVar("T")

_SECONDS_BETWEEN_LINES = 15


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def counted(items: Iterable[T], label: str) -> Iterator[T]:
    say(label)
    last_line = time.monotonic()
    for number, item in enumerate(items, 1):
        yield item
        if time.monotonic() - last_line > _SECONDS_BETWEEN_LINES:
            say(f"{label}: {number:,} documents")
            last_line = time.monotonic()


class StepProgress:
    def __init__(self, n_done: int, n_steps: int) -> None:
        self._first, self._n_steps = n_done, n_steps
        self._started = self._last_line = time.monotonic()
        self._losses: list[float] = []

    def advance(self, step: int, loss: float) -> None:
        self._losses.append(loss)
        now = time.monotonic()
        if now - self._last_line > _SECONDS_BETWEEN_LINES or step == self._n_steps:
            left = (now - self._started) / (step - self._first) * (self._n_steps - step)
            mean = sum(self._losses) / len(self._losses)
            say(
                f"step {step:,}/{self._n_steps:,}  loss {mean:.4f}  "
                f"{timedelta(seconds=round(left))} left"
            )
            self._last_line, self._losses = now, []
