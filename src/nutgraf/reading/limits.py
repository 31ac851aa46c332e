"""How much input is accepted. The longest novels hold under 2 million words, or 12 MB of text."""

from nutgraf.errors import NutgrafError

MEGABYTE = 1_000_000

MAX_FILE_BYTES = 200 * MEGABYTE  # A PDF or DOCX is mostly pictures and fonts.
MAX_TEXT_BYTES = 20 * MEGABYTE  # Plain text, Markdown and HTML.
MAX_UNPACKED_BYTES = 100 * MEGABYTE  # The XML in a DOCX.
MAX_PAGES = 10_000
URL_TIMEOUT_SECONDS = 30.0


def check_size(n_bytes: int, limit: int, what: str) -> None:
    if n_bytes > limit:
        raise NutgrafError(f"too large: the limit for {what} is {limit / MEGABYTE:g} MB")
