"""Opening a data file that may be compressed."""

import gzip
import io
import lzma
import re
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

OPENERS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open}
DAMAGE = (OSError, EOFError, UnicodeError, lzma.LZMAError, zlib.error)
UNDECODED = re.compile("[\udc80-\udcff]")


def format_suffix(path: Path) -> str:
    """`.jsonl` for both `a.jsonl` and `A.JSONL.GZ`."""
    return (path.with_suffix("") if path.suffix.lower() in OPENERS else path).suffix.lower()


def open_text(path: Path, encoding: str) -> io.TextIOWrapper:
    """Bytes that `encoding` forbids come through as `UNDECODED`, and spoil only their row."""
    return io.TextIOWrapper(open_bytes(path), encoding, errors="surrogateescape", newline="")


def open_bytes(path: Path) -> io.BufferedReader:
    stream: io.BufferedReader = OPENERS.get(path.suffix.lower(), open)(path, "rb")
    return stream
