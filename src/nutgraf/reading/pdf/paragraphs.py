"""Lines to paragraphs. A break between sentences does no harm; one inside a sentence does."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise

from nutgraf.reading.blocks import Block, Kind, count_words, ends_sentence
from nutgraf.reading.pdf.hyphens import Hyphens
from nutgraf.reading.pdf.layout import overlap
from nutgraf.reading.pdf.lines import Font, Line

_BULLET = re.compile(r"[•◦▪▫■□●○‣⁃∙·\ue000-\uf8ff] ?")
_ITEM_START = re.compile(rf"{_BULLET.pattern}|\[\d+\] [A-Z]")
_NUMBER_START = re.compile(r"(\(?(\d{1,2}|[a-z])[.)]|[–-]) ")
_MATHEMATICS = re.compile("[=+<>\u2200-\u22ff]")
_CAPTION = re.compile(r"(?i:figure|fig\.|table|listing|algorithm) [A-Z]?[\d.-]*\d(:|\.? [A-Z–—])")

Paragraph = list[Line]


def blocks_of(lines: list[Line], body: Font) -> Iterator[Block]:
    hyphens = Hyphens([line.text for line in lines])
    short = _short_lines(lines)
    paragraphs = (p for p in _paragraphs(lines, short) if not _is_display(p, body))
    for paragraph in _rejoined(list(paragraphs), short, body):
        kind = Kind.HEADING if _is_heading(paragraph, body) else Kind.PROSE
        texts = [line.text for line in paragraph]
        if bullet := _BULLET.match(texts[0]):
            kind, texts[0] = Kind.ITEM, texts[0][bullet.end() :]
        pieces = [hyphens.ending(text, following) for text, following in pairwise(texts)]
        pages, offset = [], 0
        for line, piece in zip(paragraph, [*pieces, ""], strict=True):
            pages.append((offset, line.page))
            offset += len(piece)
        yield Block("".join(pieces) + texts[-1], kind, tuple(pages))


def _short_lines(lines: list[Line]) -> set[Line]:
    """The lines that were ended on purpose: the next word would have fitted."""
    short = set()
    for index, (line, following) in enumerate(pairwise(lines)):
        column = [
            near
            for near in lines[max(index - 5, 0) : index + 6]
            if near.page == line.page and overlap(near, line) and near.font.size == line.font.size
        ] or [line]
        left, right = min(near.left for near in column), max(near.right for near in column)
        n_characters = min(len(following.text.split()[0]) + 1, 30)
        next_word = following.width * n_characters / (len(following.text) + 1)
        if right - line.right > next_word + 0.15 * (right - left) and line.text[-1] != "-":
            short.add(line)
    return short


def _paragraphs(lines: list[Line], short: set[Line]) -> Iterator[Paragraph]:
    """Runs of evenly spaced lines in one column."""
    leading = _usual_leading(lines)
    paragraph = lines[:1]
    for above, line in pairwise(lines):
        step = line.y - above.y
        is_next = line.page == above.page and 0 < step < 1.25 * leading[above.font.size]
        if not is_next or _starts_paragraph(above, line, above in short, paragraph[0]):
            yield paragraph
            paragraph = []
        paragraph.append(line)
    if paragraph:
        yield paragraph


def _usual_leading(lines: list[Line]) -> dict[float, float]:
    """The distance between the lines of a paragraph, for each size of type."""
    steps: dict[float, Counter[int]] = defaultdict(Counter)
    for above, line in pairwise(lines):
        size, step = above.font.size, line.y - above.y
        is_wrapped = line.text[0].islower() or (
            len(above.text) > 40 and not ends_sentence(above.text)
        )
        if is_wrapped and line.font.size == size and 0.8 * size < step < 3 * size:
            steps[size][round(step)] += len(above.text)
    sizes = {line.font.size for line in lines}
    return {
        size: max(steps[size], key=steps[size].__getitem__, default=1.3 * size) for size in sizes
    }


def _starts_paragraph(above: Line, line: Line, is_after_short: bool, first: Line) -> bool:
    if _ITEM_START.match(line.text) or not _same_size(above, line):
        return True
    if _NUMBER_START.match(line.text) and (ends_sentence(above.text) or above.text[-1] in ":;"):
        return True
    if above.font.is_monospace != line.font.is_monospace:
        return is_after_short or (first.font.is_monospace and above.font.is_monospace)
    if line.text[0].islower():
        return False
    if ends_sentence(above.text) and line.left - above.left > 0.8 * line.font.size:
        return above is not first  # An indent, unless it hangs from the first line.
    ends_bold_heading = first.font.is_bold and not line.font.is_bold
    return is_after_short or ends_bold_heading


def _same_size(a: Line, b: Line) -> bool:
    """Roughly, if the sentence plainly goes on: another typeface is often scaled to match."""
    tolerance = 0.12 if b.text[0].islower() else 0.08
    return abs(a.font.size - b.font.size) <= tolerance * a.font.size


def _is_display(paragraph: Paragraph, body: Font) -> bool:
    """Code, a caption, a formula, or the labels of a figure."""
    text = " ".join(line.text for line in paragraph)
    if _CAPTION.match(text):
        return True
    if not body.is_monospace and all(line.font.is_monospace for line in paragraph):
        return True
    if ends_sentence(text) and not _MATHEMATICS.search(text):
        return False
    if paragraph[0].font.size < 0.9 * body.size and count_words(text) < 6 * len(paragraph):
        return not paragraph[0].font.is_bold or count_words(text) == 0
    return count_words(text) < 0.4 * len(text.split())


def _rejoined(paragraphs: list[Paragraph], short: set[Line], body: Font) -> list[Paragraph]:
    """Mend the sentences that a new column, a new page or a figure has cut in two."""
    joined: list[Paragraph] = []
    for paragraph in paragraphs:
        index = len(joined) - 1
        while index > max(len(joined) - 20, 0) and _is_inset(joined[index], paragraph[0], body):
            index -= 1
        if joined and _continues(joined[index], paragraph, short, body):
            del joined[index + 1 :]
            joined[index] += paragraph
        else:
            joined.append(paragraph)
    return joined


def _is_inset(paragraph: Paragraph, following: Line, body: Font) -> bool:
    """Whether it may be a note or part of a figure, set between two halves of a sentence."""
    is_label = len(paragraph) == 1 and count_words(paragraph[0].text) < 6
    if is_label and following.text[0].islower() and not _same_size(paragraph[0], following):
        return True
    return paragraph[-1].font.size < 0.9 * min(body.size, following.font.size)


def _continues(before: Paragraph, after: Paragraph, short: set[Line], body: Font) -> bool:
    last, first = before[-1], after[0]
    if not _same_size(last, first) or _ITEM_START.match(first.text) or _is_heading(before, body):
        return False
    if first.text[0].islower():
        return last not in short and not last.text.endswith(":")
    is_new_column = first.page != last.page or first.y < last.y
    is_cut = last not in short and not last.text.endswith(":")  # A stop may be that of "Dr."
    return is_new_column and is_cut and not _is_heading(after, body)


def _is_heading(paragraph: Paragraph, body: Font) -> bool:
    if len(paragraph) > 3 or paragraph[-1].text.rstrip('"”’)').endswith((".", "。")):
        return False
    is_bold = all(line.font.is_bold for line in paragraph) and not body.is_bold
    return is_bold or paragraph[0].font.size > 1.12 * body.size
