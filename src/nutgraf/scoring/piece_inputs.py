"""The inputs of a transformer encoder, as BERTSum lays them out: `[CLS] sentence [SEP]` each."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np
from tokenizers import Tokenizer

from nutgraf.arrays import Arrays, Ints
from nutgraf.document import Document
from nutgraf.errors import NutgrafError
from nutgraf.scoring.windows import Window, cut_windows, layout
from nutgraf.text.words import Words

# BERTSum's limits. Its tokens are words and punctuation marks.
MIN_TOKENS, MAX_TOKENS, MAX_SENTENCES = 6, 200, 100
N_REPEAT_BUCKETS = 12
# The first sentence of each bucket. Training reads one window, which seldom goes far past the last.
RANK_EDGES = (1, 2, 3, 4, 6, 8, 11, 15)

_TOKEN = re.compile(r"\w+|[^\w\s]")
_SPACE = re.compile(r"\s+")


class Span(NamedTuple):
    """One sentence as the encoder reads it."""

    pieces: list[int]  # With [CLS] and [SEP].
    words: Ints  # (n_words, 2) Each word's first and last piece.

    def cut(self, n_pieces: int) -> "Span":
        """At most so many pieces. The words that lose theirs point at [SEP]."""
        if len(self.pieces) <= n_pieces:
            return self
        pieces = [*self.pieces[: n_pieces - 1], self.pieces[-1]]
        return Span(pieces, np.minimum(self.words, n_pieces - 1))


class PieceFeaturizer:
    """Reads a document in overlapping windows or, with `truncate`, only what the papers read.

    A later window spends up to `opening` pieces on the document's start, and shares up to `context`
    with each neighbour. The defaults are for model folders that name neither.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        *,
        window: int,
        truncate: bool,
        opening: int | None = None,
        context: int | None = None,
    ) -> None:
        self._tokenizer, self._window, self._truncate = check_tokenizer(tokenizer), window, truncate
        self._opening = window // 4 if opening is None else opening
        self._context = window // 10 if context is None else context

    def windows(self, document: Document) -> Iterator[tuple[Window, Arrays]]:
        words = document.words
        windows, spans = self._cut(words) if self._truncate else self._slide(words)
        repeats = _repeats(words)
        for window in windows:
            read = [spans[index] for index in window.read]
            inputs = {
                "word_places": np.concatenate([span.words for span in read]).astype(np.int32),
                "word_repeats": np.concatenate(
                    [repeats[words.of_sentence(i)] for i in window.read]
                ),
                "sentence_ranks": np.digitize(window.read, RANK_EDGES).astype(np.uint8),
            }
            passage = [span.pieces for span in read]
            yield window, pack([passage]) | inputs | layout(document, window.read)

    def _slide(self, words: Words) -> tuple[Iterator[Window], dict[int, Span]]:
        """Later windows follow the document's opening, or each would be taken for a lead."""
        spans = [self._span(words, i).cut(self._window // 2) for i in range(len(words.lengths))]
        sizes = np.array([len(span.pieces) for span in spans])
        n_opening = int(np.searchsorted(sizes.cumsum(), self._opening, side="right"))
        windows = cut_windows(sizes, self._window, self._context, n_opening)
        return windows, dict(enumerate(spans))

    def _cut(self, words: Words) -> tuple[Iterator[Window], dict[int, Span]]:
        every = range(len(words.lengths))
        long = (i for i in every if len(_TOKEN.findall("".join(_parts(words, i)))) >= MIN_TOKENS)
        spans, room = {}, self._window
        for index in list(islice(long, MAX_SENTENCES)) or every[:MAX_SENTENCES]:
            if room > 1:
                spans[index] = self._span(words, index).cut(room)
                room -= len(spans[index].pieces)
        reach = range(max(spans) + 1)
        skipped = frozenset(reach).difference(spans)
        return iter([Window(reach, reach, self._window - room, skipped=skipped)]), spans

    def _span(self, words: Words, index: int) -> Span:
        parts = _parts(words, index)
        text = "".join(parts)
        if extra := next(islice(_TOKEN.finditer(text), MAX_TOKENS, None), None):
            text = text[: extra.start()]
        encoding = self._tokenizer.encode(text)
        starts, ends = np.array(encoding.offsets[1:-1], dtype=np.int64).reshape(-1, 2).T
        edges = np.cumsum([len(part) for part in parts])
        first = np.searchsorted(ends, edges[:-1:2], side="right") + 1
        last = np.maximum(np.searchsorted(starts, edges[1::2]), first)
        return Span(encoding.ids, np.stack([first, last], axis=1))


def check_tokenizer(tokenizer: Tokenizer) -> Tokenizer:
    tokenizer.encode_special_tokens = True  # A "[SEP]" in the user's text is text.
    if len(tokenizer.encode("").ids) != 2:
        raise NutgrafError("the encoder's tokenizer must put a text between two special tokens")
    return tokenizer


def pack(passages: Sequence[Sequence[Sequence[int]]]) -> Arrays:
    """A passage is a list of spans that the encoder reads together. Their segments alternate."""
    spans = [span for passage in passages for span in passage]
    span_sizes = [len(span) for span in spans]
    passage_sizes = [sum(map(len, passage)) for passage in passages]
    segments = [number % 2 for passage in passages for number in range(len(passage))]
    inputs = {
        "pieces": np.concatenate(spans),
        "segments": np.repeat(segments, span_sizes),
        "piece_span": np.repeat(np.arange(len(spans)), span_sizes),
        "span_sizes": np.array(span_sizes),
        "piece_passage": np.repeat(np.arange(len(passages)), passage_sizes),
        "passage_sizes": np.array(passage_sizes),
    }
    return {name: array.astype(np.int32) for name, array in inputs.items()}


def _parts(words: Words, index: int) -> list[str]:
    """[gap, word, gap, ..., word, gap]: a sentence in lower case, as BERTSum reads it."""
    inside = words.of_sentence(index)
    parts = [_SPACE.sub(" ", words.openings[index])]
    for form, gap in zip(words.forms[inside], words.gaps[inside], strict=True):
        parts += [form, _SPACE.sub(" ", gap)]
    return parts


def _repeats(words: Words) -> Ints:
    """(n_words, 2) How often the document holds each word's stem and bigram, on a log scale."""
    stems = np.bincount(words.stems)[words.stems]
    bigrams = np.bincount(words.bigrams)[words.bigrams] * words.starts_bigram
    buckets = np.round(2 * np.log2(1 + np.stack([stems, bigrams], axis=1)))
    return np.asarray(np.minimum(buckets, N_REPEAT_BUCKETS - 1), dtype=np.uint8)
