"""The lines of each page, with their places and type. The only module that calls PDFium."""

import ctypes
import math
import re
import threading
import unicodedata
from collections import Counter
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import sub
from statistics import median_high, median_low
from typing import NamedTuple

import numpy as np
import pypdfium2 as pdfium
from numpy.typing import NDArray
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


@dataclass(frozen=True, slots=True, eq=False)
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
        self.matrix, self.font_name = raw.FS_MATRIX(), ctypes.create_string_buffer(256)
        text, n_characters = textpage.get_text_range(), textpage.count_chars()
        if len(text) != n_characters:  # Offsets must be PDFium's own.
            codes = (raw.FPDFText_GetUnicode(self.handle, i) for i in range(n_characters))
            text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)
        matches = list(_WORD.finditer(text))
        self.words = [match[0] for match in matches]
        self.starts = [match.start() for match in matches]
        # Text runs one way on most of a page. The rest is stamps and the labels of figures.
        turns = Counter(map(self._quarter_turns, self.starts[:: len(matches) // 20 + 1]))
        self.turns = max(turns, key=turns.__getitem__, default=0)
        left, top, right, bottom = self._boxes(self.starts)
        last_left, _, last_right, _ = self._boxes([match.end() - 1 for match in matches])
        self.lefts: list[float] = np.minimum(left, last_left).tolist()
        self.rights: list[float] = np.maximum(right, last_right).tolist()
        self.ys: list[float] = ((top + bottom) / 2).tolist()
        self.heights: list[float] = (bottom - top).tolist()

    def lines(self) -> list[Line]:
        if not self.words:
            return []
        heights = np.maximum(self.heights[1:], self.heights[:-1])
        breaks = np.flatnonzero(np.abs(np.diff(self.ys)) >= 0.6 * heights) + 1
        lines = (
            self._line(*span)
            for start, end in pairwise([0, *breaks.tolist(), len(self.words)])
            if self._quarter_turns(self.starts[start]) == self.turns
            for span in pairwise([start, *self._wide_gaps(start, end), end])
        )
        return [line for line in lines if line.text]

    def _wide_gaps(self, start: int, end: int) -> list[int]:
        """The words of a row that begin a column. A justified row has wide gaps, but even ones."""
        gaps = list(map(sub, self.lefts[start + 1 : end], self.rights[start : end - 1]))
        height = median_low(self.heights[start:end])
        widest = min(max(0.8 * height, 2.5 * median_low(gaps or [0])), 2.5 * height)
        # A bullet or a section's number stands apart from its text, but belongs to it.
        if gaps and gaps[0] < 4 * height and sum(map(str.isalpha, self.words[start])) < 2:
            gaps[0] = 0
        return [index for index, gap in enumerate(gaps, start + 1) if gap > widest]

    def _line(self, start: int, end: int) -> Line:
        samples = [start, (2 * start + end) // 3, (start + 2 * end) // 3, end - 1]
        sizes, bold, monospace = zip(*(self._font(self.starts[i]) for i in samples), strict=True)
        font = Font(median_high(sizes), all(bold), all(monospace))
        y = median_low(self.ys[start:end])
        words = [
            word if word.isalpha() else self._without_note_mark(index, font.size, y)
            for index, word in enumerate(self.words[start:end], start)
        ]
        words[0] = words[0] or self.words[start]  # The note itself is known by its mark.
        left, right = min(self.lefts[start:end]), max(self.rights[start:end])
        return Line(_spell(" ".join(words)), self.number, left, right, y, font)

    def _without_note_mark(self, index: int, size: float, y: float) -> str:
        word, start = self.words[index], self.starts[index]
        mark = _NOTE_MARK.search(word)
        if mark and self._font(start + mark.start()).size < 0.85 * size:
            _, top, _, bottom = self._boxes([start + mark.start()])[:, 0]
            if (top + bottom) / 2 < y:
                return word[: mark.start()] + word[mark.end() :]
        return word

    def _boxes(self, indices: list[int]) -> NDArray[np.float32]:
        """The characters' left, top, right and bottom edges, (4, n), with the text upright."""
        boxes = (raw.FS_RECTF * len(indices))()
        for index, box in zip(indices, boxes, strict=True):
            raw.FPDFText_GetLooseCharBox(self.handle, index, box)
        left, top, right, bottom = np.frombuffer(boxes, np.float32).reshape(-1, 4).T
        top, bottom = -top, -bottom
        for _ in range(int(self.turns)):
            left, top, right, bottom = -bottom, left, -top, right
        return np.stack([left, top, right, bottom])

    def _font(self, index: int) -> Font:
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        scale = math.hypot(self.matrix.c, self.matrix.d)
        self.font_name.value = b""
        raw.FPDFText_GetFontInfo(self.handle, index, self.font_name, len(self.font_name), None)
        return _named_font(
            self.font_name.value, raw.FPDFText_GetFontSize(self.handle, index) * scale
        )

    def _quarter_turns(self, index: int) -> float:
        """Anticlockwise. Not whole for slanted text, such as a watermark."""
        raw.FPDFText_GetMatrix(self.handle, index, self.matrix)
        turns = math.atan2(self.matrix.b, self.matrix.a) / (math.pi / 2)
        return round(turns * 4) / 4 % 4


@lru_cache(maxsize=256)
def _named_font(name: bytes, size: float) -> Font:
    name = name.rpartition(b"+")[2]  # A subset's name starts with random letters.
    return Font(round(abs(size), 1), bool(_BOLD.search(name)), bool(_MONOSPACE.search(name)))


def _spell(text: str) -> str:
    """Ordinary characters for ligatures, hyphens and the loose accents of old TeX fonts."""
    if not text.isascii() or "\x02" in text:
        text = re.sub("[\ufffe\x02]|[\xad\u2010]$", "-", text)
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        text = _LIGATURE.sub(lambda m: unicodedata.normalize("NFKC", m[0]), text)
        text = _LOOSE_ACCENT.sub(lambda m: m[2] + _ACCENTS[m[1]], text)
    return tidy(unicodedata.normalize("NFC", text))
