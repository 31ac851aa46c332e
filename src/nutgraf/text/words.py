"""Words, stems and bigrams: the units that ROUGE counts and the coverage head predicts."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from itertools import chain, count
from typing import Any, Self

import numpy as np
import Stemmer
from numpy.typing import NDArray

from nutgraf.arrays import Ints
from nutgraf.text.memo import Memo

_ASCII_WORD = re.compile(r"([a-z0-9]+)")
_TYPOGRAPHY = re.compile("[‘’‚‛‹›“”„‟«»‐‑‒–—―−\u00ad\u200b\u2060\ufeff]")
_TYPED = {
    **dict.fromkeys("‘’‚‛‹›", "'"),
    **dict.fromkeys("“”„‟«»", '"'),
    **dict.fromkeys("‐‑‒−", "-"),
    **dict.fromkeys("–—―", "--"),
}


def normalize(text: str) -> str:
    """Lower case with typed punctuation, so that how a text was saved cannot change its words."""
    if text.isascii():
        return text.lower()
    encodable = text.encode(errors="replace").decode()  # Tokenizers refuse lone surrogates.
    composed = unicodedata.normalize("NFKC", encodable).lower()
    return _TYPOGRAPHY.sub(lambda mark: _TYPED.get(mark[0], ""), composed)


def split_words(text: str) -> list[str]:
    """Runs of letters and digits in lower case; in scripts without spaces, single characters."""
    return _words_and_gaps(text)[1::2]


def stem(word: str, language: str = "en") -> str:
    """Porter's stem for English and Snowball's elsewhere. As in ROUGE, short words stay whole."""
    return _stems(language)[word]


@lru_cache(maxsize=4)
def _stems(language: str) -> Memo[str]:
    return Memo(partial(_stem, language=language))


def _stem(word: str, language: str) -> str:
    if len(word) <= 3:
        return word
    try:
        # A stemmer is not thread-safe, and costs less to build than to lock.
        return str(Stemmer.Stemmer("porter" if language == "en" else language, 0).stemWord(word))
    except KeyError:
        return word


@dataclass(frozen=True)
class Words:
    """Every word of a document, in order. Stems and bigrams are numbered within the document."""

    forms: list[str]
    gaps: list[str]  # The punctuation and spaces after each word.
    openings: list[str]  # The punctuation before each sentence's first word.
    starts: Ints  # (n_sentences + 1,) Where each sentence begins, then n_words.
    stems: Ints  # (n_words,)
    stem_ids: dict[str, int]

    @classmethod
    def of(cls, sentences: Sequence[str], language: str = "en") -> Self:
        parts = [_words_and_gaps(sentence) for sentence in sentences]
        forms = list(chain.from_iterable(part[1::2] for part in parts))
        stems = list(map(_stems(language).__getitem__, forms))
        stem_ids = dict(zip(dict.fromkeys(stems), count()))
        return cls(
            forms=forms,
            gaps=list(chain.from_iterable(part[2::2] for part in parts)),
            openings=[part[0] for part in parts],
            starts=np.cumsum([0, *(len(part) // 2 for part in parts)]),
            stems=np.fromiter(map(stem_ids.__getitem__, stems), np.int64, len(forms)),
            stem_ids=stem_ids,
        )

    def __len__(self) -> int:
        return len(self.forms)

    @cached_property
    def lengths(self) -> Ints:
        """(n_sentences,) The number of words in each sentence."""
        return np.diff(self.starts)

    @cached_property
    def sentence(self) -> Ints:
        """(n_words,) The sentence that holds each word."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def starts_bigram(self) -> NDArray[np.bool_]:
        """(n_words,) False for the last word of each sentence."""
        return np.asarray(np.arange(1, len(self) + 1) != self.starts[self.sentence + 1])

    @cached_property
    def bigrams(self) -> Ints:
        """(n_words,) The bigram that starts at each word, from 1; 0 at the end of a sentence."""
        pairs = self.stems * len(self.stem_ids) + np.roll(self.stems, -1)
        bigrams = np.zeros(len(self), dtype=np.int64)
        bigrams[self.starts_bigram] = np.unique(pairs[self.starts_bigram], return_inverse=True)[1]
        return np.asarray(bigrams + self.starts_bigram)

    def of_sentence(self, index: int) -> slice:
        return slice(self.starts[index], self.starts[index + 1])


def _words_and_gaps(text: str) -> list[str]:
    """[gap, word, gap, word, ..., gap]"""
    text = normalize(text)
    pattern = _ASCII_WORD if text.isascii() else _unicode_word()
    return list(pattern.split(text))


@cache
def _unicode_word() -> Any:
    import regex  # `re` cannot name scripts, and splits Hindi or Thai at every vowel sign.

    unspaced = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
    letter = r"[\p{L}\p{N}]"
    return regex.compile(
        rf"([{letter}&&[{unspaced}]]\p{{M}}*+|(?:[{letter}--[{unspaced}]]\p{{M}}*+)++)", regex.V1
    )
