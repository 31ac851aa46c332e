"""Raw text to sentences with exact offsets."""

import re
from collections.abc import Iterator, Sequence

import sentencex

from nutgraf.document import Document

MAX_SENTENCE_WORDS = 200

_PARAGRAPH = re.compile(r"(?:[^\n]*\S[^\n]*\n?)+")
_CAPPED_RUN = re.compile(rf"\S+(?:\s+\S+){{0,{MAX_SENTENCE_WORDS - 1}}}")


def segment(text: str | Sequence[str] | Document, language: str | None = None) -> Document:
    """Split raw text into sentences. A list is taken as split already, and joined by newlines."""
    if isinstance(text, Document):
        return text
    language = language or "en"
    if isinstance(text, str):
        return Document(text, tuple(_spans(text, language)), language)
    spans, start = [], 0
    for sentence in text:
        if sentence.strip():
            spans.append((start, start + len(sentence)))
        start += len(sentence) + 1
    return Document("\n".join(text), tuple(spans), language)


def _spans(text: str, language: str) -> Iterator[tuple[int, int]]:
    for paragraph in _PARAGRAPH.finditer(text):
        start = paragraph.start()
        for found in sentencex.get_sentence_boundaries(language, paragraph[0].replace("\n", " ")):
            for run in _CAPPED_RUN.finditer(
                text, start + found["start_index"], start + found["end_index"]
            ):
                yield run.span()
