"""Opening a data file that may be compressed."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
DAMAGE = (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error)
UNDECODED = re.compile("[\udc80-\udcff]")


def format_suffix(path: Path) -> str:
    """`.jsonl` for both `a.jsonl` and `A.JSONL.GZ`."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def read_lines(path: Path, encoding: str) -> Iterator[str]:
    """Bytes that `encoding` forbids come through as `UNDECODED`, and spoil only their row."""
    with io.TextIOWrapper(open_bytes(path), encoding, "surrogateescape", newline="") as lines:
        for line in lines:
            yield line.removeprefix("\ufeff")  # Where files were joined, each brought its mark.


def open_bytes(path: Path) -> io.BufferedReader:
    stream: io.BufferedReader = OPENERS.get(path.suffix.lower(), open)(path, "rb")
    return stream
