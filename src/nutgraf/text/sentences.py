"""Raw text to sentences with exact offsets."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from os import PathLike
from typing import TypeAlias

from nutgraf.document import Document, Source
from nutgraf.errors import NutgrafError
from nutgraf.text.language import detect_language
from nutgraf.text.layout import STOPS, find_blocks, find_prose
from nutgraf.text.scripts import COLOUR_CODE, WORD, count_words
from nutgraf.text.stops import Stops

Text: TypeAlias = str | Sequence[str] | Source | Document
Span: TypeAlias = tuple[int, int]

MAX_SENTENCE_WORDS = 200
MAX_SENTENCE_WIDTH = 3_000  # In characters, for runs with few spaces.

_PLAIN = {
    **dict.fromkeys("‘’‚‛‹›", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("\r\v\x85\u2028\u2029", "\n"),
    **dict.fromkeys(map(chr, range(0xD800, 0xE000)), "\ufffd"),  # sentencex refuses surrogates.
}
_NOT_PLAIN = re.compile(
    "[\x00-\x09\x0b-\x1f\x7f-\xa0«»\u2000-\u200b‘-‟\u2028\u2029\u202f‹›\u3000\ud800-\udfff\ufeff]"
)
_QUOTE_PREFIX = re.compile(r"^>(?: ?>)?(?!\S)", re.MULTILINE)  # In an email or Markdown.
_FENCED_CODE = re.compile(r"^```[^`\n]*+\n(?s:.*?)^```", re.MULTILINE)
_has_word = re.compile(r"[^\W_]").search
# Where to cut a run that is too long, from best to worst.
_BREAKS = [
    re.compile(pattern)
    for pattern in (
        rf"(?<=\w\w\w)[{STOPS}][\"')\]]*(?=\s+[^a-z\s])|[。！？][\"」』）]*",
        rf"[{STOPS};][\"')\]]*(?=\s)|；",
        r"(?::|\s[-–]-?)(?=\s)|[—：]",
        r",(?=\s)|[，、،]",
        r"(?i)\S(?=\s+(?:and|but|so|because|which|while|then)\s)",
        r"\S(?=\s)",
    )
]


def segment(text: Text, language: str | None = None) -> Document:
    """Split raw text into sentences. A list is taken as split already, and joined by newlines.

    Headings, tables and list markers are left out. With no language given, it is detected.
    """
    if isinstance(text, Document):
        return text if language in (None, text.language) else replace(text, language=str(language))
    if isinstance(text, str):
        text = Source(text)
    if not isinstance(text, Source):
        return _join(_check_sentences(text), language)
    language = language or detect_language(text.text)
    plain = _plain(text.text)
    code = [found.span() for found in _FENCED_CODE.finditer(plain)] if "```" in plain else []
    body = _blank(plain, [*text.headings, *code])
    if _has_word(body):
        spans = _spans(body, language, guess_layout=not text.headings)
    else:
        spans = _spans(plain, language, guess_layout=True)
    return Document(
        text.text, spans, language, text.name, text.headings, text.page_starts, text.notices
    )


def _check_sentences(text: object) -> list[str]:
    expected = "text must be a string or a list of strings"
    if isinstance(text, bytes | bytearray | memoryview):
        raise NutgrafError(f"{expected}, not bytes: decode it first")
    if isinstance(text, PathLike):
        raise NutgrafError(f"{expected}, not a path: open it with nutgraf.reading.read_file")
    if not isinstance(text, Sequence) and not getattr(text, "ndim", 0):  # Arrays will do.
        raise NutgrafError(f"{expected}, not {type(text).__name__}")
    assert isinstance(text, Iterable)
    for index, sentence in enumerate(text):
        if not isinstance(sentence, str):
            raise NutgrafError(f"{expected}, but item {index} is {type(sentence).__name__}")
    return list(text)


def _join(sentences: list[str], language: str | None) -> Document:
    spans, start = [], 0
    for sentence in sentences:
        if sentence.strip():
            spans.append((start, start + len(sentence)))
        start += len(sentence) + 1
    text = "\n".join(sentences)
    return Document(text, tuple(spans), language or detect_language(text))


def _plain(text: str) -> str:
    """A copy with the same offsets, and one kind each of line end, space and quote."""
    text = COLOUR_CODE.sub(_spaces, text.replace("\r\n", " \n"))
    text = _NOT_PLAIN.sub(lambda mark: _PLAIN.get(mark[0], " "), text)
    return _QUOTE_PREFIX.sub(_spaces, text) if ">" in text else text


def _spaces(found: re.Match[str]) -> str:
    return " " * len(found[0])


def _blank(text: str, spans: Iterable[Span]) -> str:
    parts: list[str] = []
    position = 0
    for start, end in sorted(spans):
        start, end = max(start, position), max(end, position)
        parts += text[position:start], "\n" * (end - start)
        position = end
    return "".join([*parts, text[position:]])[: len(text)]


def _spans(text: str, language: str, *, guess_layout: bool) -> tuple[Span, ...]:
    blocks = [block for block in find_blocks(text) if _has_word(text, block.start, block.end)]
    if guess_layout:
        blocks = find_prose(text, blocks)
    flat = text.replace("\n", " ")
    stops = Stops(flat, language)
    spans: list[Span] = []
    for start, end, _ in blocks:
        for stop in stops.within(start, end):
            if run := flat[start:stop].strip():
                start = flat.index(run[0], start)
                spans += _capped(flat, start, start + len(run))
            start = stop
    # "1. :" has a word, but only in what was taken for a list marker.
    return tuple(spans or _capped(flat, len(flat) - len(flat.lstrip()), len(flat.rstrip())))


def _capped(text: str, start: int, end: int) -> Iterator[Span]:
    """The run itself or, if it is too long, its pieces."""
    while end - start > MAX_SENTENCE_WORDS and (limit := _limit(text, start, end)) < end:
        cut = _best_break(text, start, limit)
        if _has_word(text, start, cut):
            yield start, start + len(text[start:cut].rstrip())
        start = cut
        while text[start].isspace():
            start += 1
    if _has_word(text, start, end):
        yield start, end


def _limit(text: str, start: int, end: int) -> int:
    """How far a sentence that begins at `start` may reach."""
    end = min(end, start + MAX_SENTENCE_WIDTH)
    if count_words(text[start:end]) <= MAX_SENTENCE_WORDS:
        return end
    return next(islice(WORD.finditer(text, start, end), MAX_SENTENCE_WORDS, None)).start()


def _best_break(text: str, start: int, limit: int) -> int:
    """Of the best kind of break there is, the nearest to a quarter of the limit: some 50 words."""
    width = limit - start
    for pattern in _BREAKS:
        if cuts := [found.end() for found in pattern.finditer(text, start + width // 16, limit)]:
            return min(cuts, key=lambda cut: abs(cut - start - width // 4))
    return limit
