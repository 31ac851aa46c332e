"""The layout of plain text: which line breaks end a block, and which blocks are prose.

Every function here reads text whose line ends are all "\\n" and whose quotes are straight.
"""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from nutgraf.text.scripts import WORD, count_words

STOPS = ".!?…。！？．｡।॥؟۔։።။។"
CLOSERS = "\"')]」』）】》*_ "

MAX_HEADING_WORDS = 14
MAX_LABEL_WORDS = 4  # "Methods:" and "2. Definitions." are headings despite their punctuation.
MAX_STACKED_HEADINGS = 3  # More short lines than this in a row are a list or a verse.
MIN_WRAP_WIDTH = 30
FULL_LINE = 0.8  # Of the widest line; proportional type and `fmt` leave a ragged edge.

_PROMPTS = (">>> ", "$ ")
_PLAIN_WORD = re.compile(r"(?<!\S)[\"(]?[A-Za-z][A-Za-z'-]*+[\").,;:?!]*+(?!\S)")
_RULE = re.compile(r"(?:[-=~_*#+^─━═] ?){3,}+")
_NUMBER = r"(?:\d{1,3}\.){1,4}|[a-z]\.(?= +[A-Z])|\(?(?:\d{1,3}|[a-z]|[ivx]+)\)"
_MARKER = re.compile(
    r"(?:[•◦▪▫■□●○‣⁃∙·・►▶➢➤✓✔☐\uf0a7\uf0b7] *+"
    rf"|(?:[-–—*+>]|(?P<hashes>#{{1,6}})|(?P<number>{_NUMBER})) ++"
    r")(?:\[[ x]\] ++)?(?=\S)"
)


class Block(NamedTuple):
    """A paragraph, a heading, or a list item without its marker. No sentence crosses one's edge."""

    start: int
    end: int
    marker: re.Match[str] | None


class _Line(NamedTuple):
    start: int
    text: str
    width: int  # With its indent.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def find_blocks(text: str) -> list[Block]:
    """The blocks of a text that has one paragraph a line, or is wrapped at any width."""
    paragraphs = _paragraphs(text)
    wrapped = _is_wrapped(paragraphs)
    return [block for lines in paragraphs for block in _blocks(lines, wrapped)]


def find_prose(text: str, blocks: list[Block]) -> list[Block]:
    """Drop headings, tables and code, unless they are most of the text."""
    prose = [block for block in _without_headings(text, blocks) if not _is_data(text, block)]
    return prose if 3 * _size(prose) > _size(blocks) else blocks


def is_finished(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return text.rstrip(CLOSERS)[-1:] in STOPS


def _paragraphs(text: str) -> list[list[_Line]]:
    """Runs of lines between blank lines or rules."""
    paragraphs: list[list[_Line]] = [[]]
    start = 0
    for line in text.split("\n"):
        content = line.strip()
        if content and not _RULE.fullmatch(content):
            indent = line.index(content[0])
            paragraphs[-1].append(_Line(start + indent, content, indent + len(content)))
        elif paragraphs[-1]:
            paragraphs.append([])
        start += len(line) + 1
    return [lines for lines in paragraphs if lines]


def _is_wrapped(paragraphs: list[list[_Line]]) -> bool:
    """Wrapping breaks lines in mid-sentence; with a paragraph a line, they end in full stops."""
    finished = [
        is_finished(line.text)
        for lines in paragraphs
        for line in lines[:-1]
        if line.width >= FULL_LINE * MIN_WRAP_WIDTH
    ]
    return sum(finished) <= 1 + 0.6 * len(finished)


def _blocks(lines: list[_Line], wrapped: bool) -> Iterator[Block]:
    start, marker = lines[0].start, _MARKER.match(lines[0].text)
    if len(lines) > 1:
        width = max(MIN_WRAP_WIDTH, *(line.width for line in lines))
        wrapped = wrapped and not _is_bare_list(lines)
        markers = [_MARKER.match(line.text) for line in lines]
        n_markers = len(markers) - markers.count(None)
        for (line, following), next_marker, later in zip(
            pairwise(lines), markers[1:], [*markers[2:], None], strict=True
        ):
            full = wrapped and _is_full(line, following, width)
            if next_marker:
                # A wrapped line may happen to start with a dash or a number.
                opens_list = later or (n_markers > 1 and _ends_clause(line.text))
                goes_on = full and not (marker or opens_list)
            else:
                goes_on = not (marker and marker["hashes"]) and (full or _runs_on(line, following))
            if not goes_on:
                yield Block(start + (marker.end() if marker else 0), line.end, marker)
                start, marker = following.start, next_marker
    yield Block(start + (marker.end() if marker else 0), lines[-1].end, marker)


def _is_bare_list(lines: list[_Line]) -> bool:
    """Capitalised lines with no full stops, such as headlines or notes."""
    return all(
        line.text[0].isupper() and not line.text.isupper() and not is_finished(line.text)
        for line in lines
    )


def _is_full(line: _Line, following: _Line, width: int) -> bool:
    """Whether the next word would not have fitted."""
    next_word = WORD.match(following.text)
    return line.width + 1 + (next_word.end() if next_word else 0) > FULL_LINE * width


def _ends_clause(text: str) -> bool:
    return text[-1] in ":;：" or is_finished(text)


def _runs_on(line: _Line, following: _Line) -> bool:
    return line.text[-1] in ",，、" or (following.text[0].islower() and not is_finished(line.text))


def _without_headings(text: str, blocks: list[Block]) -> list[Block]:
    listed = [False, *(block.marker is not None for block in blocks), False]
    headlike = [
        _looks_like_heading(text[block.start : block.end], block.marker, before or after)
        for block, before, after in zip(blocks, listed, listed[2:], strict=False)
    ]
    body: list[Block] = []
    for is_headlike, pairs in groupby(zip(headlike, blocks, strict=True), key=lambda pair: pair[0]):
        run = [block for _, block in pairs]
        opens, closes = run[0] is blocks[0], run[-1] is blocks[-1]
        if not is_headlike or closes or (len(run) > MAX_STACKED_HEADINGS and not opens):
            body += run
    return body


def _looks_like_heading(text: str, marker: re.Match[str] | None, beside_item: bool) -> bool:
    if marker and marker["hashes"]:
        return True
    if marker and (beside_item or not marker["number"]):
        return False
    if is_finished(text) and not marker:
        return False
    limit = MAX_LABEL_WORDS if _ends_clause(text) and not text.istitle() else MAX_HEADING_WORDS
    # Without spaces, `count_words` counts characters, and a word has about two.
    return len(text.split(maxsplit=limit)) <= limit and count_words(text) <= 2 * limit


def _is_data(text: str, block: Block) -> bool:
    """A typed command, or an unfinished block with more numbers and symbols than words."""
    content = text[block.start : block.end]
    if content.startswith(_PROMPTS):
        return True
    if block.marker or is_finished(content) or not content.isascii():
        return False
    return 2 * len(_PLAIN_WORD.findall(content)) < len(content.split())


def _size(blocks: list[Block]) -> int:
    return sum(block.end - block.start for block in blocks)
