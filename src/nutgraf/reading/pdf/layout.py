"""What a page holds besides its prose, and the order in which to read the rest."""

import re
from collections import Counter, defaultdict
from itertools import groupby, pairwise

from nutgraf.reading.blocks import count_words, ends_sentence
from nutgraf.reading.pdf.lines import Font, Line

_PAGE_NUMBER = re.compile(r"(page )?\W*(\d+|[ivx]+)( ?(of|/) ?\d+)?[^\w.]*", re.IGNORECASE)
_COPYRIGHT = re.compile(r"^(Copyright|©).{0,40}\d{4}", re.MULTILINE)
_NOTE_START = re.compile(r"\d{1,3}(?![\d.)])|[*∗†‡§]|\[\d+\]")
_LEADER_DOTS = re.compile(r"(?:\. ?){5}[ .]{0,3}\w{1,5}(?:, \d+)*$|(?:\. ?){8}$")


def body_font(pages: list[list[Line]]) -> Font:
    """The font of most of the text. A manual may hold more code than prose, so code counts less."""
    counts: Counter[Font] = Counter()
    for lines in pages:
        for line in lines:
            counts[line.font] += len(line.text) * (1 if line.font.is_monospace else 10)
    return counts.most_common(1)[0][0]


def without_copyright_page(pages: list[list[Line]]) -> list[list[Line]]:
    """Blank the back of a book's title page. The model favours early sentences, even these."""
    for number in range(1, 4 if len(pages) >= 10 else 0):
        text = "\n".join(line.text for line in pages[number])
        if _COPYRIGHT.search(text) and count_words(text) < 350 and "Abstract\n" not in text:
            return [*pages[:number], [], *pages[number + 1 :]]
    return pages


def without_running_heads(pages: list[list[Line]], body: Font) -> list[list[Line]]:
    """Drop page numbers, and the lines that recur at one height in the top or bottom margin."""
    by_height: dict[int, list[Line]] = defaultdict(list)
    dropped: set[Line] = set()
    for lines in pages:
        for margin in _margins(lines):
            is_small_print = all(
                line.font.size < 0.9 * body.size and not ends_sentence(line.text) for line in margin
            )
            for line in margin:
                by_height[round(line.y / 4)].append(line)
                if is_small_print or _PAGE_NUMBER.fullmatch(line.text):
                    dropped.add(line)
    for lines in by_height.values():
        patterns = {line: re.sub(r"\d+", "0", line.text) for line in lines}
        n_pages = Counter(pattern for pattern, _ in {(patterns[x], x.page) for x in lines})
        recurring = [line for line in lines if n_pages[patterns[line]] > 1 or line in dropped]
        # A head that names the current section may appear once, but its height gives it away.
        is_margin = len(recurring) >= 0.5 * len(lines)
        dropped.update(line for line in lines if is_margin and _is_label(line, body))
        dropped.update(line for line in recurring if len(recurring) >= 0.3 * len(pages))
    # Pages that hold little but one repeated line have no margin to tell from their text.
    if 2 * sum(len(x.text) for x in dropped) > sum(len(x.text) for lines in pages for x in lines):
        dropped = {line for line in dropped if _PAGE_NUMBER.fullmatch(line.text)}
    return [[line for line in lines if line not in dropped] for lines in pages]


def _is_label(line: Line, body: Font) -> bool:
    return line.font.size < 1.15 * body.size and not ends_sentence(line.text)


def _margins(lines: list[Line]) -> list[list[Line]]:
    """The one or two rows at the top, and at the bottom, that a gap parts from the rest."""
    margins = []
    downwards = sorted(lines, key=lambda line: line.y)
    for ordered in (downwards, downwards[::-1]):
        for count, line in enumerate(ordered[:8], 1):
            if abs(line.y - ordered[0].y) > 1.6 * line.font.size:
                break
            if count == len(ordered) or abs(ordered[count].y - line.y) > 1.7 * line.font.size:
                margins.append(ordered[:count])
                break
    return margins


def in_reading_order(lines: list[Line]) -> list[Line]:
    """Keep the order of the file, but read a left column to its end before the right one."""
    gutter = _gutter(lines)
    if gutter is None:
        return lines
    ordered: list[Line] = []
    for _, band in groupby(lines, lambda line: line.left < gutter < line.right):
        ordered += sorted(band, key=lambda line: line.left >= gutter)
    return ordered


def _gutter(lines: list[Line]) -> float | None:
    """Just left of the second column, on a page that has two."""
    if not lines:
        return None
    left, right = min(line.left for line in lines), max(line.right for line in lines)
    width = right - left
    halves = [line for line in lines if 0.3 * width < line.width < 0.55 * width]
    second = [line.left for line in halves if line.left > left + 0.45 * width]
    if min(len(second), len(halves) - len(second)) < max(2, len(lines) / 10):
        return None
    return min(second) - 2


def without_tables(lines: list[Line]) -> list[Line]:
    """Drop tables. A lone row with a wide gap in it is put together."""
    rows: list[list[Line]] = []
    for line in lines:
        if rows and abs(line.y - rows[-1][-1].y) < 0.5 * line.font.size:
            rows[-1].append(line)
        else:
            rows.append([line])
    kept = []
    for index, row in enumerate(rows):
        n_split = sum(len(near) > 1 for near in rows[max(index - 2, 0) : index + 3])
        is_tabular = len(row) > 1 and n_split > 1 and max(count_words(c.text) for c in row) < 8
        if not is_tabular:
            kept.append(_joined(row))
    return kept


def without_contents(lines: list[Line]) -> list[Line]:
    """Drop lines that lead by dots to a page number, and the wrapped entries between them."""
    dotted = [index for index, line in enumerate(lines) if _LEADER_DOTS.search(line.text)]
    dropped = set(dotted).union(*(range(a, b) for a, b in pairwise(dotted) if b - a <= 8))
    return [line for index, line in enumerate(lines) if index not in dropped]


def _joined(row: list[Line]) -> Line:
    if len(row) == 1:
        return row[0]
    main = max(row, key=lambda line: line.width)
    left, right = min(line.left for line in row), max(line.right for line in row)
    return Line(" ".join(line.text for line in row), main.page, left, right, main.y, main.font)


def without_footnotes(lines: list[Line], body: Font) -> list[Line]:
    """Drop small print from a note's mark onwards, where no larger text lies under it."""
    kept: list[Line] = []
    for is_small, group in groupby(lines, lambda line: line.font.size < 0.95 * body.size):
        run = list(group)
        marks = (i for i, line in enumerate(run) if is_small and _NOTE_START.match(line.text))
        first = next(marks, None)
        is_note = first is not None and not any(
            line.y > run[first].y and overlap(line, run[first]) and line.font.size >= body.size
            for line in lines
        )
        kept += run[:first] if is_note else run
    return kept


def overlap(a: Line, b: Line) -> bool:
    """Whether one lies over the other, as lines of one column do."""
    return a.left < b.right and b.left < a.right
