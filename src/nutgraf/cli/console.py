"""Messages for people, on standard error."""

import sys


def notify(message: str) -> None:
    print(f"nutgraf: {' '.join(message.split())}", file=sys.stderr)


def report_error(error: Exception | str) -> None:
    if isinstance(error, OSError) and error.strerror:
        error = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    notify(f"error: {error}")
