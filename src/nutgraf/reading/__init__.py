"""Files to text. Each format's module has a `read(data) -> Source`, imported when it is needed.

Errors are NutgrafErrors that begin with the name of the file, where it has one.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from urllib.parse import urlsplit

from nutgraf.document import Source
from nutgraf.errors import NutgrafError
from nutgraf.reading.formats import SUFFIXES, choose_format
from nutgraf.reading.limits import (
    MAX_FILE_BYTES,
    MAX_PAGES,
    MAX_TEXT_BYTES,
    MAX_UNPACKED_BYTES,
    URL_TIMEOUT_SECONDS,
    check_size,
)
from nutgraf.reading.plain import decode

__all__ = [
    "MAX_FILE_BYTES",
    "MAX_PAGES",
    "MAX_TEXT_BYTES",
    "MAX_UNPACKED_BYTES",
    "SUFFIXES",
    "URL_TIMEOUT_SECONDS",
    "decode",
    "read_bytes",
    "read_file",
    "read_url",
]


def read_file(path: str | Path) -> Source:
    with _errors_naming(str(path)):
        try:
            with Path(path).open("rb") as file:
                check_size(Path(path).stat().st_size, MAX_FILE_BYTES, "a file")
                data = file.read(MAX_FILE_BYTES + 1)  # A pipe has no size to ask for.
        except OSError as error:
            raise NutgrafError(str(error.strerror).lower()) from error
    return read_bytes(data, str(path))


def read_bytes(data: bytes, name: str | None = None) -> Source:
    """Read standard input or an upload. `name` is a label and a hint, and is never opened."""
    with _errors_naming(name):
        check_size(len(data), MAX_FILE_BYTES, "a file")
        return _read(data, name, choose_format(data, name))


def read_url(url: str, timeout: float = URL_TIMEOUT_SECONDS) -> Source:
    """Download and read an http or https address."""
    from nutgraf.reading.download import download

    with _errors_naming(url):
        data, media_type = download(url, timeout)
        return _read(data, url, choose_format(data, urlsplit(url).path, media_type))


def _read(data: bytes, name: str | None, format: str) -> Source:
    if not data and format != "plain":  # Empty text is the summarizer's to refuse.
        raise NutgrafError("the file is empty")
    source: Source = import_module(f"nutgraf.reading.{format}").read(data)
    return replace(source, name=name)


@contextmanager
def _errors_naming(name: str | None) -> Iterator[None]:
    try:
        yield
    except NutgrafError as error:
        raise NutgrafError(f"{name}: {error}" if name else str(error)) from error
