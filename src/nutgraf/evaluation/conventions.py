"""What counts as a word: the only thing in which the ROUGE conventions differ."""

import gzip
import re
from functools import cache, lru_cache
from importlib.resources import files
from typing import Literal, get_args

from nutgraf.errors import NutgrafError
from nutgraf.evaluation.porter import NltkPorter, PerlPorter
from nutgraf.options import Options
from nutgraf.text.words import split_words, stem

Convention = Literal["rouge-1.5.5", "rouge-score", "unicode"]

_ASCII_WORD = re.compile("[A-Za-z0-9]+")


def check_convention(convention: str) -> None:
    if convention not in get_args(Convention):
        choices = ", ".join(get_args(Convention))
        raise NutgrafError(f"convention must be one of {choices}, not {convention!r}")


def language_code(language: str) -> str:
    """`de` for `DE` and `de-AT` too, which would otherwise go unstemmed without a sign."""
    return Options(language=language).language or "en"


def tokenize(sentence: str, convention: Convention, language: str = "en") -> list[str]:
    """The stems that ROUGE compares. Only `unicode` looks at the language."""
    if convention == "unicode":
        return [stem(word, language) for word in split_words(sentence)]
    # The two lower the case at different times, which matters for "İ" and the kelvin sign.
    if convention == "rouge-score":
        return list(map(_nltk_stem, _ASCII_WORD.findall(sentence.lower())))
    return list(map(_perl_stem, _ASCII_WORD.findall(sentence)))


@lru_cache(maxsize=2**17)
def _perl_stem(word: str) -> str:
    word = word.lower()
    return word if len(word) <= 3 else _irregular_forms().get(word) or PerlPorter().stem(word)


@lru_cache(maxsize=2**17)
def _nltk_stem(word: str) -> str:
    return word if len(word) <= 3 else NltkPorter().stem(word)


@cache
def _irregular_forms() -> dict[str, str]:
    """WordNet 2.0's, as "form base" lines under its licence. A base is not stemmed further."""
    packed = files("nutgraf.evaluation").joinpath("wordnet-exceptions.txt.gz").read_bytes()
    lines = gzip.decompress(packed).decode().splitlines()
    return dict(line.split() for line in lines if not line.startswith("#"))
