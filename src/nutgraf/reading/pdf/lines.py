"""The lines of each page, with their places and type. The only module that calls PDFium."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_low
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from nutgraf.errors import NutgrafError
from nutgraf.reading.blocks import tidy
from nutgraf.reading.limits import MAX_PAGES, MAX_TEXT_BYTES, check_size

_PDFIUM_LOCK = threading.Lock()  # PDFium is not thread-safe, even across documents.

# PDFium puts U+FFFE or U+0002 for a hyphen at the end of a line, and no line break after it.
_WORD = re.compile(r"[^\s\ufffe\x02]+[\ufffe\x02]?")
_NOTE_MARK = re.compile(r"(?:^|(?<=[^\W\d]{3})|(?<=[.,;:)”’\"]))\d{1,3}(?=[.,;:]?$)")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi|cmbx|sfbx|sfsx|cmb10", re.IGNORECASE)
_MONOSPACE = re.compile(rb"mono(?!type)|monl|courier|consol|menlo|typewriter|[mfxl]i?tt", re.I)
_LIGATURE = re.compile("[\ufb00-\ufb06]")
_ACCENTS = {"¨": "\u0308", "´": "\u0301", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c"}
_LOOSE_ACCENT = re.compile(f"([{''.join(_ACCENTS)}])([aeiouAEIOUcnrzCZ])")


class Font(NamedTuple):
    size: float
    is_bold: bool
    is_monospace: bool


@dataclass(frozen=True, slots=True)
class Line:
    """Words on one baseline with no wide gap among them. Points, with `y` growing downwards."""

    text: str
    page: int
    left: float
    right: float
    y: float
    font: Font

    @property
    def width(self) -> float:
        return self.right - self.left


class Page(NamedTuple):
    lines: list[Line]
    is_picture: bool


class _Word(NamedTuple):
    text: str
    start: int
    left: float
    right: float
    y: float
    height: float


def read_pages(data: bytes) -> list[Page]:
    with _PDFIUM_LOCK:
        try:
            with closing(pdfium.PdfDocument(data)) as document:
                if len(document) > MAX_PAGES:
                    raise NutgrafError(f"too large: the limit for a PDF is {MAX_PAGES:,} pages")
                pages, n_characters = [], 0
                for number in range(len(document)):
                    with closing(document[number]) as page, closing(page.get_textpage()) as text:
                        n_characters += text.count_chars()
                        check_size(n_characters, MAX_TEXT_BYTES, "the text of a PDF")
                        lines = _PageText(text, number).lines()
                        is_bare = text.count_chars() < 100  # A scan may carry a stamp or a number.
                        pages.append(Page(lines, is_bare and _has_picture(page)))
                return pages
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise NutgrafError(
                    "this PDF is encrypted: save a copy without the password"
                ) from error
            raise NutgrafError("this PDF is damaged, or is not a PDF") from error


def _has_picture(page: pdfium.PdfPage) -> bool:
    return any(True for _ in page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))


class _PageText:
    """Calls into PDFium are slow, so it is asked about words and never about each character."""

    def __init__(self, textpage: pdfium.PdfTextPage, number: int) -> None:
        self.handle, self.number = textpage.raw, number
        self.text: str = textpage.get_text_range()
        if len(self.text) != textpage.count_chars():  # Offsets must be PDFium's own.
            codes = (raw.FPDFText_GetUnicode(self.handle, i) for i in range(textpage.count_chars()))
            self.text = "".join(chr(c) if c < 0x110000 else "\ufffd" for c in codes)
        self.box, self.matrix = raw.FS_RECTF(), raw.FS_MATRIX()
        self.font_name = ctypes.create_string_buffer(256)
        # Text runs one way on most of a page. The rest is stamps and the labels of figures.
        starts = [match.start() for match in _WORD.finditer(self.text)]
        turns = Counter(self._quarter_turns(start) for start in starts[:: len(starts) // 20 + 1])
        self.turns = max(turns, key=turns.__getitem__, default=0)

    def lines(self) -> list[Line]:
        rows: list[list[_Word]] = []
        for match in _WORD.finditer(self.text):
            word = self._word(match)
            last = rows[-1][-1] if rows else None
            if last and abs(word.y - last.y) < 0.6 * max(word.height, last.height):
                rows[-1].append(word)
            else:
                rows.append([word])
        lines = (
            self._line(words)
            for row in rows
            if self._quarter_turns(row[0].start) == self.turns
            for words in _split_at_gaps(row)
        )
        return [line for line in lines if line.text]

    def _word(self, match: re.Match[str]) -> _Word:
        left, right, top, bottom = self._edges(match.start())
        last_left, last_right, _, _ = self._edges(match.end() - 1)
        left, right = min(left, last_left), max(right, last_right)
        return _Word(match[0], match.start(), left, right, (top + bottom) / 2, bottom - top)

    def _edges(self, index: int) -> tuple[float, float, float, float]:
        """Left, right, top and bottom, as seen with the page's text upright."""
        box = self.box
        raw.FPDFText_GetLooseCharBox(self.handle, index, box)
        match self.turns:
            case 0:
                return box.left, box.right, -box.top, -box.bottom
            case 1:
                return box.bottom, box.top, box.left, box.right
            case 2:
                return -box.right, -box.left, box.bottom, box.top
            case _:
                return -box.top, -box.bottom, -box.right, -box.left

    def _line(self, words: list[_Word]) -> Line:
        fonts = [self._font(word.start) for word in words[:: len(words) // 5 + 1] + words[-1:]]
        font = Font(
            size=median_low(sorted(font.size for font in fonts)[len(fonts) > 1 :]),
            is_bold=all(font.is_bold for font in fonts),
            is_monospace=all(font.is_monospace for font in fonts),
        )
        y = median_low(word.y for word in words)
        kept = [self._without_note_mark(word, font.size, y) for word in words]
        kept[0] = kept[0] or words[0].text  # The note itself is known by its mark.
        left, right = min(word.left for word in words), max(word.right for word in words)
        return Line(_spell(" ".join(kept)), self.number, left, right, y, font)

    def _without_note_mark(self, word: _Word, size: float, y: float) -> str:
        mark = _NOTE_MARK.search(word.text) if not word.text.isalpha() else None
        if mark and self._font(word.start + mark.start()).size < 0.85 * size:
            _, _, top, bottom = self._edges(word.start + mark.start())
            if (top + bottom) / 2 < y:
                return word.text[: mark.start()] + word.text[mark.end() :]
        return word.text

    def _font(self, index: int) -> Font:
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        scale = math.hypot(self.matrix.c, self.matrix.d)
        size = abs(raw.FPDFText_GetFontSize(self.handle, index)) * scale
        self.font_name.value = b""
        raw.FPDFText_GetFontInfo(self.handle, index, self.font_name, len(self.font_name), None)
        name = self.font_name.value.rpartition(b"+")[2]
        return Font(round(size, 1), bool(_BOLD.search(name)), bool(_MONOSPACE.search(name)))

    def _quarter_turns(self, index: int) -> float:
        """Anticlockwise. Not whole for slanted text, such as a watermark."""
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        turns = math.atan2(self.matrix.b, self.matrix.a) / (math.pi / 2)
        return round(turns * 4) / 4 % 4


def _split_at_gaps(row: list[_Word]) -> list[list[_Word]]:
    """Part the columns of a page or table. A justified line has wide gaps too, but even ones."""
    gaps = [max(b.left - a.right, a.left - b.right) for a, b in pairwise(row)]
    height = median_low(word.height for word in row)
    widest_space = min(max(0.8 * height, 2.5 * median_low(gaps or [0])), 2.5 * height)
    parts = [[row[0]]]
    for gap, word in zip(gaps, row[1:], strict=True):
        # A bullet or a section's number stands apart from its text, but belongs to it.
        is_label = len(parts) == len(parts[0]) == 1 and sum(map(str.isalpha, row[0].text)) < 2
        if gap > (4 * height if is_label else widest_space):
            parts.append([])
        parts[-1].append(word)
    return parts


def _spell(text: str) -> str:
    """Ordinary characters for ligatures, hyphens and the loose accents of old TeX fonts."""
    text = re.sub("[\ufffe\x02\xad\u2010]$", "-", text)
    if not text.isascii():
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text)
        text = _LOOSE_ACCENT.sub(lambda m: m[2] + _ACCENTS[m[1]], text)
    return tidy(unicodedata.normalize("NFC", text))
