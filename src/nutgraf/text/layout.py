"""The layout of plain text: which line breaks end a block, and which blocks are prose.

Every function here reads text whose line ends are all "\\n".
"""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, pairwise
from typing import NamedTuple

from nutgraf.text.scripts import WORD, count_words

STOPS = ".!?…。！？．｡।॥؟۔։።။។"
CLOSERS = "\"'”’»)]」』）】》*_ "

MAX_HEADING_WORDS = 14
MAX_LABEL_WORDS = 4  # "Methods:" and "2. Definitions." are headings despite their punctuation.
MAX_STACKED_HEADINGS = 3  # More short lines than this in a row are a list or a verse.
MIN_NOTES = 3  # Fewer lines with no full stop may be a title and its byline.
MIN_WRAP_WIDTH, MAX_WRAP_WIDTH = 30, 150
FULL_LINE = 0.8  # Of the widest line; proportional type and `fmt` leave a ragged edge.

_PROMPT = re.compile(r">>> |\$ \D")
_TURN = re.compile(r"\[?\d[\d/., -]*+:\d\d|<[\w.-]++> |\w[\w.-]*+(?: \w++){0,2}: ")
_PLAIN_WORD = re.compile(r"(?<!\S)[\"(]?[A-Za-z][A-Za-z'-]*+[\").,;:?!]*+(?!\S)")
_RULE = re.compile(r"(?:[-=~_*#+^─━═] ?){3,}+")
_NUMBER = r"(?:\d{1,3}\.){1,4}|[a-z]\.(?= +[A-Z])|\(?(?:\d{1,3}|[a-z]|[ivx]+)\)"
_MARKER = re.compile(
    r"(?:[•◦▪▫■□●○‣⁃∙·・►▶➢➤✓✔☐\uf0a7\uf0b7] *+"
    rf"|(?:[-–—*+]|(?P<hashes>#{{1,6}})|(?P<number>{_NUMBER})) ++"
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
    paragraphs = _paragraphs(text, min_gap=1)
    if _is_double_spaced(paragraphs):
        paragraphs = _paragraphs(text, min_gap=2)
    wrapped = _is_wrapped(paragraphs)
    return [block for lines in paragraphs for block in _blocks(lines, wrapped)]


def find_prose(text: str, blocks: list[Block]) -> list[Block]:
    """Drop headings, tables and code, unless they are most of the text."""
    texts = {block: text[block.start : block.end] for block in blocks}
    kept = {block for block in blocks if not _is_data(texts[block], block.marker)}
    if _is_notes({block: texts[block] for block in kept}):
        kept = {block for block in kept if not _has_hashes(block.marker)}
    else:
        kept.intersection_update(_without_headings(text, blocks))
    if _is_chat(list(texts.values())):
        kept.update(block for block in blocks if _TURN.match(texts[block]))
    prose = [block for block in blocks if block in kept]
    return prose if 3 * _size(prose) > _size(blocks) else blocks


def is_finished(text: str) -> bool:
    """Whether the text ends as a sentence does."""
    return text.rstrip(CLOSERS)[-1:] in STOPS


def _paragraphs(text: str, min_gap: int) -> list[list[_Line]]:
    """Runs of lines, parted by at least this many blank lines or rules."""
    paragraphs: list[list[_Line]] = []
    start, gap = 0, min_gap
    for line in text.split("\n"):
        content = line.strip()
        if content and not _RULE.fullmatch(content):
            if gap >= min_gap:
                paragraphs.append([])
            indent, gap = line.index(content[0]), 0
            paragraphs[-1].append(_Line(start + indent, content, indent + len(content)))
        else:
            gap += 1
        start += len(line) + 1
    return paragraphs


def _is_double_spaced(paragraphs: list[list[_Line]]) -> bool:
    """Whether many lines break off in mid-sentence at a blank line, as in text from a PDF."""
    n_cut = sum(
        above[-1].width >= MIN_WRAP_WIDTH and _runs_on(above[-1], below[0])
        for above, below in pairwise(paragraphs)
    )
    return n_cut > max(1, sum(map(len, paragraphs)) / 5)


def _is_wrapped(paragraphs: list[list[_Line]]) -> bool:
    """Wrapping breaks lines in mid-sentence; with a paragraph a line, they end in full stops."""
    finished = [
        is_finished(line.text)
        for lines in paragraphs
        for line in lines[:-1]
        if line.width >= FULL_LINE * MIN_WRAP_WIDTH
    ]
    return sum(finished) <= max(1, 0.6 * len(finished))


def _blocks(lines: list[_Line], wrapped: bool) -> Iterator[Block]:
    start, marker = lines[0].start, _MARKER.match(lines[0].text)
    if len(lines) > 1:
        width = max(MIN_WRAP_WIDTH, *(line.width for line in lines))
        wrapped = wrapped and width <= MAX_WRAP_WIDTH
        markers = [_MARKER.match(line.text) for line in lines]
        n_markers = len(markers) - markers.count(None)
        is_list = not n_markers and _is_bare_list(lines)
        is_chat = _is_chat([line.text for line in lines])
        for (line, following), next_marker, later in zip(
            pairwise(lines), markers[1:], [*markers[2:], None], strict=True
        ):
            full = wrapped and _is_full(line, following, width)
            if next_marker:
                # A wrapped line may happen to start with a dash or a number.
                opens_list = later or (n_markers > 1 and _ends_clause(line.text))
                goes_on = full and not (marker or opens_list)
            else:
                is_turn = is_chat and _TURN.match(following.text)
                stands_alone = is_list or is_turn or _has_hashes(marker)
                goes_on = not stands_alone and (full or _runs_on(line, following))
            if not goes_on:
                yield Block(start + (marker.end() if marker else 0), line.end, marker)
                start, marker = following.start, next_marker
    yield Block(start + (marker.end() if marker else 0), lines[-1].end, marker)


def _is_chat(texts: list[str]) -> bool:
    """Whether most of the text is in turns, which open with a time or a speaker."""
    turns = [text for text in texts if _TURN.match(text)]
    return len(turns) >= MIN_NOTES and sum(map(len, turns)) > 0.6 * sum(map(len, texts))


def _is_bare_list(lines: list[_Line]) -> bool:
    """Headlines or notes: no full stops, and each capitalised or too ragged to be wrapped."""
    texts = [line.text for line in lines]
    if _ends_clause(texts[-1]) or any(text[-1] in ".,。，" for text in texts):
        return False
    if all(text[0].isupper() and not text.isupper() for text in texts):
        return True
    joined = " ".join(texts)
    is_indented = len({line.width - len(line.text) for line in lines}) > 1  # As code is.
    if is_indented or ". " in joined or _is_data(joined, None):
        return False
    width = max(line.width for line in lines)
    n_short = sum(not _is_full(line, following, width) for line, following in pairwise(lines))
    return 4 * n_short >= len(lines)


def _is_full(line: _Line, following: _Line, width: int) -> bool:
    """Whether the next word would not have fitted."""
    next_word = WORD.match(following.text)
    return line.width + 1 + (next_word.end() if next_word else 0) > FULL_LINE * width


def _ends_clause(text: str) -> bool:
    return text[-1] in ":;：" or is_finished(text)


def _runs_on(line: _Line, following: _Line) -> bool:
    return line.text[-1] in ",，、" or (following.text[0].islower() and not is_finished(line.text))


def _has_hashes(marker: re.Match[str] | None) -> bool:
    return bool(marker and marker["hashes"])


def _is_notes(texts: dict[Block, str]) -> bool:
    """Whether so much goes without a full stop that the lack of one does not mark a heading."""
    bare = [block for block, text in texts.items() if not block.marker and not _ends_clause(text)]
    return len(bare) >= MIN_NOTES and 3 * _size(bare) > _size(texts)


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
    if _has_hashes(marker):
        return True
    if marker and (beside_item or not marker["number"]):
        return False
    # "2. Terms of Use." is a heading, and "2. Mix the flour." is not.
    if is_finished(text) and not (marker and text.split()[-1][0].isupper()):
        return False
    limit = MAX_LABEL_WORDS if _ends_clause(text) and not text.istitle() else MAX_HEADING_WORDS
    # Without spaces, `count_words` counts characters, and a word has about two.
    return len(text.split(maxsplit=limit)) <= limit and count_words(text) <= 2 * limit


def _is_data(text: str, marker: re.Match[str] | None) -> bool:
    """A typed command, or an unfinished block with more numbers and symbols than words."""
    if _PROMPT.match(text):
        return True
    if marker or is_finished(text) or not text.isascii():
        return False
    return 2 * len(_PLAIN_WORD.findall(text)) < len(text.split())


def _size(blocks: Iterable[Block]) -> int:
    return sum(block.end - block.start for block in blocks)
