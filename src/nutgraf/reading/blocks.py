"""What every format is reduced to, and the rules on prose that hold for all of them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import groupby, pairwise

import regex

from nutgraf.document import Source
from nutgraf.errors import NutgrafError
from nutgraf.text.layout import (
    MAX_HEADING_WORDS,
    MAX_LABEL_WORDS,
    MAX_STACKED_HEADINGS,
    find_blocks,
)

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\u3001-\u303f\u30fc\uff01-\uff60]"
_UNSPACED_WRAP = regex.compile(rf"(?<={_UNSPACED})\r?\n[ \t]*(?={_UNSPACED})")
_INVISIBLE = regex.compile(r"[\x00-\x08\x0e-\x1b\xad\u200b\u2060\ufeff]")
_WORD = regex.compile(rf"{_UNSPACED}{{1,2}}|\p{{L}}{{2,}}")
_SENTENCE_END = regex.compile(r"""\p{Sentence_Terminal}[\p{Pe}\p{Pf}"']*$""")
_REFERENCES_TITLE = regex.compile(
    r"(?:appendix )?(?:[\dA-Z.]{1,5} )?(?:(?:normative|informative|notes and) )?"
    r"(?:references|reference list|bibliography|(?:works|literature) cited|sources|citations"
    r"|further reading|external links|literatur(?:verzeichnis)?|bibliogra(?:ph|f)[ií][ae]"
    r"|références|referencias|referências|литература|参考文献):?",
    regex.IGNORECASE,
)
_CONTENTS_TITLE = regex.compile(r"(?:table of )?contents|list of (?:figures|tables)", regex.I)
_INDEX_TITLE = regex.compile(r"(?:(?:subject|concept|general) )?index", regex.I)
_CITATION = regex.compile(r"^\[|\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|\b(?:doi|ISBN|et al|pp)\b")


class Kind(Enum):
    PROSE = auto()
    HEADING = auto()
    ITEM = auto()  # Of a list.
    CELL = auto()  # A paragraph inside a table.


@dataclass(frozen=True)
class Block:
    """A paragraph on one line. In a PDF, `pages` has (offset, page) for each line of it."""

    text: str
    kind: Kind = Kind.PROSE
    pages: tuple[tuple[int, int], ...] = ()


def tidy(text: str) -> str:
    """Single spaces, no soft hyphens, and no space where a Chinese or Japanese line wrapped."""
    text = _INVISIBLE.sub("", text)
    return " ".join((text if text.isascii() else _UNSPACED_WRAP.sub("", text)).split())


def paragraphs_of(lines: list[str]) -> list[str]:
    """The author's own line breaks may end a heading or only wrap a line, as in plain text."""
    text = "\n".join(map(tidy, lines))
    if len(lines) == 1:
        return [text]
    ends = [block.end for block in find_blocks(text)]
    return [tidy(text[start:end]) for start, end in pairwise([0, *ends])]


def count_words(text: str) -> int:
    """Roughly, in any script. Numbers and lone letters do not count."""
    return len(_WORD.findall(text))


def ends_sentence(text: str) -> bool:
    return _SENTENCE_END.search(text[-6:]) is not None


def assemble(blocks: Iterable[Block]) -> Source:
    """Join the blocks, less tables, references and contents, with blank lines between them."""
    kept = _without_tables([block for block in blocks if block.text])
    kept = _with_labels_as_headings(list(_without_listings(kept)) or kept)
    if not kept:
        raise NutgrafError("no prose found (code, tables and navigation are left out)")
    texts = [f"• {block.text}" if block.kind is Kind.ITEM else block.text for block in kept]
    headings, offset = [], 0
    page_starts: list[int] = []
    for block, text in zip(kept, texts, strict=True):
        offset += len(text) - len(block.text)
        if block.kind is Kind.HEADING:
            headings.append((offset, offset + len(block.text)))
        for start, page in block.pages:
            page_starts += [offset + start] * (page + 1 - len(page_starts))
        offset += len(block.text) + 2
    return Source(
        "\n\n".join(texts),
        headings=tuple(headings) if len(headings) < len(kept) else (),
        page_starts=tuple(page_starts),
    )


def _without_tables(blocks: list[Block]) -> list[Block]:
    """Newsletters and forms are laid out as tables. Cells that hold most of the prose are kept."""
    cells = {b for b in blocks if b.kind is Kind.CELL and _reads_as_prose(b.text)}
    is_layout = total_size(cells) > 2 * total_size(
        b for b in blocks if b.kind in (Kind.PROSE, Kind.ITEM)
    )
    return [b for b in blocks if b.kind is not Kind.CELL or (is_layout and b in cells)]


def _reads_as_prose(text: str) -> bool:
    return count_words(text) >= (3 if ends_sentence(text) else 12)


def _with_labels_as_headings(blocks: list[Block]) -> list[Block]:
    """Bylines, dates and unmarked titles are not sentences, unless there is little else."""
    labels: set[Block] = set()
    for is_label, group in groupby(blocks, _is_label):
        run = list(group)
        if is_label and (run[0] is blocks[0] or not _is_notes(run)):
            labels.update(run)
    if 3 * total_size(labels) > total_size(blocks):
        return blocks
    return [replace(block, kind=Kind.HEADING) if block in labels else block for block in blocks]


def _is_label(block: Block) -> bool:
    text = block.text
    most_words = MAX_LABEL_WORDS if text.endswith((":", ";", "：")) else MAX_HEADING_WORDS
    is_short = block.kind is Kind.PROSE and len(text) < 200 and not ends_sentence(text)
    return is_short and count_words(text) <= most_words


def _is_notes(labels: list[Block]) -> bool:
    """Too many in a row to be headings, and too wordy for a menu or the labels of a figure."""
    n_words = sum(count_words(label.text) for label in labels)
    return len(labels) > MAX_STACKED_HEADINGS and n_words >= MAX_LABEL_WORDS * len(labels)


def _without_listings(blocks: list[Block]) -> Iterator[Block]:
    """Drop references, contents and indexes. The title is not enough: they must read as such."""
    in_contents = in_index = False
    for title, *rest in _sections(blocks):
        if _REFERENCES_TITLE.fullmatch(title.text):
            citations = [block for block in rest if _is_citation(block.text)]
            if 2 * total_size(citations) >= total_size(rest):
                continue
        for block in (title, *rest):
            is_entry = in_contents and block.text[-1].isdigit() and len(block.text.split()) > 2
            in_contents = is_entry or _CONTENTS_TITLE.fullmatch(block.text) is not None
            is_term = in_index and not ends_sentence(block.text)
            in_index = is_term or _INDEX_TITLE.fullmatch(block.text) is not None
            if not (in_contents or in_index):
                yield block


def total_size(blocks: Iterable[Block]) -> int:
    return sum(len(block.text) for block in blocks)


def _is_citation(text: str) -> bool:
    """It has the marks of one, and is in short pieces, as a paragraph that gives a year is not."""
    n_pieces = 1 + sum(map(text.count, ".,:;"))
    return _CITATION.search(text) is not None and count_words(text) < 7 * n_pieces


def _sections(blocks: list[Block]) -> Iterator[list[Block]]:
    section: list[Block] = []
    for block in blocks:
        if section and (block.kind is Kind.HEADING or _REFERENCES_TITLE.fullmatch(block.text)):
            yield section
            section = []
        section.append(block)
    if section:
        yield section
