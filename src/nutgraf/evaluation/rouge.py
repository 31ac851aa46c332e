"""ROUGE-1, ROUGE-2 and summary-level ROUGE-L (Lin, 2004) of one summary against one reference."""

from collections import Counter
from collections.abc import Hashable, Iterable
from itertools import chain, pairwise
from typing import NamedTuple, Self

from nutgraf.evaluation.conventions import Convention, check_convention, language_code, tokenize


class Score(NamedTuple):
    """Each from 0 to 1."""

    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, n_hits: int, n_in_summary: int, n_in_reference: int) -> Self:
        if not n_hits:
            return cls(0.0, 0.0, 0.0)
        f1 = 2 * n_hits / (n_in_summary + n_in_reference)
        return cls(n_hits / n_in_summary, n_hits / n_in_reference, f1)


class RougeScores(NamedTuple):
    rouge1: Score
    rouge2: Score
    rougeL: Score  # noqa: N815


def rouge(
    summary: str, reference: str, convention: Convention = "rouge-1.5.5", language: str = "en"
) -> RougeScores:
    """Score a summary against a reference. Both hold one sentence a line.

    Args:
        convention: `rouge-1.5.5` agrees with the Perl script run with `-m`, and `rouge-score`
            with that package's `rougeLsum` and stemmer. Both see only a to z and digits.
            `unicode` reads any script.
        language: Chooses the stemmer of the `unicode` convention.
    """
    check_convention(convention)
    language = language_code(language)
    summary_lines, reference_lines = (
        [tokenize(line, convention, language) for line in text.split("\n")]
        for text in (summary, reference)
    )
    summary_words, reference_words = list(chain(*summary_lines)), list(chain(*reference_lines))
    in_order = chain(*(_union_lcs(line, summary_lines) for line in reference_lines))
    n_in_order = (Counter(in_order) & Counter(summary_words)).total()
    return RougeScores(
        _overlap(summary_words, reference_words),
        _overlap(pairwise(summary_words), pairwise(reference_words)),
        Score.of(n_in_order, len(summary_words), len(reference_words)),
    )


def _overlap(summary: Iterable[Hashable], reference: Iterable[Hashable]) -> Score:
    found, wanted = Counter(summary), Counter(reference)
    return Score.of((found & wanted).total(), found.total(), wanted.total())


def _union_lcs(sentence: list[str], others: list[list[str]]) -> list[str]:
    """The words of `sentence` that lie in its longest common subsequence with any of `others`."""
    places: dict[str, int] = {}
    for index, word in enumerate(sentence):
        places[word] = places.get(word, 0) | 1 << index
    union = 0
    for other in others:
        union |= _lcs([places.get(word, 0) for word in other], len(sentence))
    return [word for index, word in enumerate(sentence) if union >> index & 1]


def _lcs(matches: list[int], n_rows: int) -> int:
    """The rows of one longest common subsequence, as bits.

    Bit i of `matches[j]` says that word i of one sentence is word j of the other. A column of the
    usual table is one integer, with a 0 bit in each row where the length grows (Hyyrö, 2004).
    """
    open_rows = column = (1 << n_rows) - 1
    columns = []
    for match in matches:
        if matched := column & match:
            column = (column + matched) | (column - matched)
        columns.append(column)

    # Subsequences tie, and the choice changes the union. Walk back as both scorers do:
    # take a match, or else go up the column for as long as that loses nothing.
    rows = 0
    for match, column in zip(reversed(matches), reversed(columns), strict=True):
        stops = (match | ~column) & open_rows
        if not stops:
            break
        row = 1 << stops.bit_length() - 1
        rows |= row & match
        open_rows = row - 1 if row & match else 2 * row - 1
    return rows
