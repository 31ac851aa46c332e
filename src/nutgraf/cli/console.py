"""Results on standard output, and messages for people on standard error."""

import io
import sys

from nutgraf.rendering.lines import printable


def prepare_output() -> None:
    """Files and pipes get UTF-8; a terminal shows "?" for what its own encoding lacks."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
        sys.stdout.reconfigure(encoding=encoding, errors="replace")


def notify(message: str) -> None:
    print(f"nutgraf: {printable(' '.join(message.split()))}", file=sys.stderr)


def report_error(error: Exception | str) -> None:
    if isinstance(error, OSError) and error.strerror:
        error = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    notify(f"error: {error}")
