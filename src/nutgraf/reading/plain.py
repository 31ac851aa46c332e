"""Plain text, in the encoding it was saved in."""

import re

from nutgraf.document import Source
from nutgraf.errors import NutgrafError
from nutgraf.reading.limits import MAX_TEXT_BYTES, check_size


def read(data: bytes) -> Source:
    return Source(decode_within_limit(data))


def decode_within_limit(data: bytes) -> str:
    check_size(len(data), MAX_TEXT_BYTES, "text, Markdown and HTML")
    return decode(data)


def decode(data: bytes) -> str:
    """The text in `data`, without a byte order mark. Line ends stay as they are."""
    import chardet

    # Without the space, chardet takes text that opens with "BMW" for a BMP image.
    sample = b" " + data if re.match(rb"[ -~]{4}", data) else data
    found = chardet.detect(
        sample,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        prefer_superset=True,
        max_bytes=len(sample) + 1,
    )
    if found["encoding"] is None:
        raise NutgrafError(f"this is binary data ({found['mime_type']}), not text")
    return data.decode(found["encoding"], errors="replace")
