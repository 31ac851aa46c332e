"""Small integer features of words and sentences, for the bundled model's encoder.

Saved models depend on these exact values: a change here needs a new kind of input beside this one.
No feature reads letter case, spacing or paragraphs, which tell more of a corpus than of a text.
"""

from functools import lru_cache

import numpy as np

from nutgraf.arrays import Ints
from nutgraf.text.words import Words

N_WORD_FEATURES = 8
N_SENTENCE_FEATURES = 5
N_VALUES = 64  # Every feature lies in range(N_VALUES).

_MARKS = ("?", "!", ".", ":", ";", "--", "(", ")", ",", "-", "/", "$", "%", "&")
_CLITICS = frozenset({"s", "t", "d", "m", "re", "ve", "ll"})
_OPENS, _CLOSES = 1, 2


def word_features(words: Words, shapes: Ints) -> Ints:
    """(n_words, N_WORD_FEATURES), given each word's shape from 0 to 3."""
    gaps = np.fromiter(map(_read_gap, words.gaps), np.int64, len(words))
    stem_counts, earlier_stems, first_use = _occurrences(words.stems)
    bigram_counts, earlier_bigrams, _ = _occurrences(words.bigrams)
    columns = [
        _bucket(np.arange(len(words)) - words.starts[words.sentence], n_exact=8),
        shapes + 4 * _quoted(words, gaps // N_VALUES),
        gaps % N_VALUES,
        _bucket(stem_counts, n_exact=8, top=18),
        _bucket(bigram_counts * words.starts_bigram, n_exact=6, top=12),
        _bucket(earlier_stems, n_exact=4, top=10),
        np.minimum(earlier_bigrams * words.starts_bigram, 3),
        _bucket(words.sentence[first_use], n_exact=8, top=18),
    ]
    return np.stack(columns, axis=1)


def sentence_features(words: Words) -> Ints:
    """(n_sentences, N_SENTENCE_FEATURES)"""
    n_sentences = len(words.lengths)
    number = np.arange(n_sentences)
    # The caps make a book look like the longest documents that a model trains on.
    columns = [
        _bucket(number, n_exact=24, top=33),
        _bucket(words.lengths, n_exact=4, top=24, per_octave=4),
        number * 20 // n_sentences,
        _bucket(np.full(n_sentences, len(words) // 50), n_exact=2, top=15),
        _bucket(np.full(n_sentences, n_sentences), n_exact=4, top=17),
    ]
    return np.stack(columns, axis=1)


def _bucket(values: Ints, n_exact: int, top: int = 16, per_octave: int = 2) -> Ints:
    """Small values as they are, larger ones on a log scale."""
    octaves = np.log2(np.maximum(values, n_exact) / n_exact)
    buckets = np.minimum(values, n_exact) + (per_octave * octaves + 1e-9).astype(np.int64)
    return np.asarray(np.minimum(buckets, top))


def _occurrences(ids: Ints) -> tuple[Ints, Ints, Ints]:
    """For each item: how often its id occurs, how often before it, and where first."""
    counts = np.bincount(ids)
    order = np.argsort(ids, kind="stable")
    group_start = (np.cumsum(counts) - counts)[ids]
    rank = np.empty_like(order)
    rank[order] = np.arange(len(ids))
    return counts[ids], rank - group_start, order[group_start]


@lru_cache(maxsize=4096)
def _read_gap(gap: str) -> int:
    """The punctuation's class, plus N_VALUES times what it does to a quotation."""
    marks = "".join(gap.split())
    unquoted = marks.replace('"', "").replace("'", "")
    mark = next((n for n, m in enumerate(_MARKS, 2) if m in unquoted), 1) if unquoted else 0
    quote = 2 if '"' in marks else int("'" in marks)
    event = 0
    if quote and gap != "'":
        event = _OPENS if gap[-1] in "\"'" and any(map(str.isspace, gap)) else _CLOSES
    return 3 * mark + quote + N_VALUES * event


def _quoted(words: Words, events: Ints) -> Ints:
    """1 for each word inside a quotation that opened in its own sentence."""
    before = np.roll(events, 1)
    for index in np.flatnonzero(before == _OPENS).tolist():
        if words.forms[index] in _CLITICS:  # "it 's", as tokenized corpora write it.
            before[index] = 0
    has_words = words.lengths > 0
    opens = np.array(['"' in opening or "'" in opening for opening in words.openings])
    before[words.starts[:-1][has_words]] = np.where(opens[has_words], _OPENS, _CLOSES)
    latest = np.maximum.accumulate(np.where(before > 0, np.arange(len(words)), 0))
    return np.asarray(before[latest] == _OPENS, dtype=np.int64)
