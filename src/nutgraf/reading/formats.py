"""Which reader a file needs."""

import re
from pathlib import PurePath

from nutgraf.errors import NutgrafError

SUFFIXES = {
    **dict.fromkeys((".txt", ".text"), "plain"),
    **dict.fromkeys((".md", ".markdown"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".pdf": "pdf",
    ".docx": "docx",
}
MEDIA_TYPES = {"text/html": "html", "application/xhtml+xml": "html", "text/markdown": "markdown"}

_UNSUPPORTED_SUFFIXES = {
    *(".doc", ".odt", ".rtf", ".pages", ".epub", ".mobi", ".djvu", ".ps"),
    *(".xls", ".xlsx", ".ods", ".ppt", ".pptx", ".odp", ".zip", ".gz"),
    *(".png", ".jpg", ".jpeg", ".gif", ".tif", ".tiff", ".webp", ".svg"),
}
_ADVICE = "save it as text, Markdown, HTML, PDF or DOCX"
_PDF_START = re.compile(rb"\s*%PDF-\d")
_OLD_OFFICE_START = b"\xd0\xcf\x11\xe0"
_HTML_START = re.compile(
    rb"[\s\x80-\xff]*(<\?xml[^>]*>\s*)?(?>(<!--.*?-->\s*))*"
    rb"<(!doctype\s+html|html|head|body|meta|title|article|main|div|p|h1)[\s>]",
    re.IGNORECASE | re.DOTALL,
)


def choose_format(data: bytes, name: str | None, media_type: str | None = None) -> str:
    """A binary format's signature decides, then the media type, the suffix, and an opening tag."""
    suffix = PurePath(name or "").suffix.lower()
    if _PDF_START.match(data):
        return "pdf"
    if suffix in _UNSUPPORTED_SUFFIXES and media_type not in MEDIA_TYPES:
        raise NutgrafError(f"{suffix} files cannot be read: {_ADVICE}")
    if data.startswith(b"PK\x03\x04"):
        return "docx"
    if data.startswith(_OLD_OFFICE_START) and "EncryptedPackage".encode("utf-16-le") in data:
        raise NutgrafError("this Office file is encrypted: save a copy without the password")
    if data.startswith((_OLD_OFFICE_START, b"{\\rtf")):
        raise NutgrafError(f"RTF and old Office files (.doc) cannot be read: {_ADVICE}")
    declared = MEDIA_TYPES.get(media_type or "") or SUFFIXES.get(suffix)
    opening = data[:4096].replace(b"\0", b"")  # Without its zeros, a tag in UTF-16 is ASCII.
    return declared or ("html" if _HTML_START.match(opening) else "plain")
