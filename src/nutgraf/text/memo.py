"""What has been worked out for each word, so that it is done once a type and not once a token."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")

MAX_ENTRIES = 2**15


class Memo(dict[str, T]):
    """Starts again when it is full. A hit costs less than `lru_cache`'s, which reorders a list."""

    def __init__(self, compute: Callable[[str], T]) -> None:
        self._compute = compute

    def __missing__(self, key: str) -> T:
        if len(self) >= MAX_ENTRIES:
            self.clear()
        value = self[key] = self._compute(key)
        return value
