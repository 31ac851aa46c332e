"""PDF. A file holds only glyphs and their places, so paragraphs are found from the geometry."""

from dataclasses import replace

import regex

from nutgraf.document import Source
from nutgraf.errors import NutgrafError
from nutgraf.reading.blocks import assemble
from nutgraf.reading.pdf import layout
from nutgraf.reading.pdf.lines import Page, read_pages
from nutgraf.reading.pdf.paragraphs import blocks_of

_NOT_TEXT = regex.compile(r"[\p{Private_Use}\p{Unassigned}\x7f-\x9f\ufffd]")


def read(data: bytes) -> Source:
    found = read_pages(data)
    _check_legible(found)
    pages = [page.lines for page in found]
    body = layout.body_font(pages)
    lines = []
    for page in layout.without_copyright_page(layout.without_running_heads(pages, body)):
        rows = layout.without_tables(layout.in_reading_order(page))
        lines += layout.without_footnotes(layout.without_contents(rows), body)
    return replace(assemble(blocks_of(lines, body)), notices=_unread_pages(found))


def _unread_pages(pages: list[Page]) -> tuple[str, ...]:
    numbers = [number for number, page in enumerate(pages, 1) if page.is_picture]
    if not numbers:
        return ()
    listed = ", ".join(map(str, numbers[:5])) + (", ..." if len(numbers) > 5 else "")
    count = f"{len(numbers)} of {len(pages)} pages"
    return (f"pictures fill {count} (p. {listed}): if they are scanned text, run OCR first",)


def _check_legible(pages: list[Page]) -> None:
    text = "".join(line.text for page in pages for line in page.lines)
    n_pictures = sum(page.is_picture for page in pages)
    if n_pictures > 0.75 * len(pages):
        raise NutgrafError("this PDF is scanned (its pages are pictures): run OCR on it first")
    if not text:
        raise NutgrafError("this PDF holds no text: if it is scanned or drawn, run OCR on it first")
    if len(_NOT_TEXT.findall(text)) > 0.3 * len(text):
        raise NutgrafError("this PDF's fonts do not say which letters they draw: run OCR on it")
