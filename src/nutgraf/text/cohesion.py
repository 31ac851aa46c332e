"""Cues that an English sentence will not read well away from its place."""

import re
from typing import NamedTuple

import numpy as np

from nutgraf.arrays import Floats
from nutgraf.document import Document
from nutgraf.text.words import normalize

_MIN_WORDS = 5
_N_GLANCED = 40  # Sentences that show whether a text starts its sentences with capitals.

_BACKWARD_OPENING = re.compile(
    r"""(?:he|she|they|his|her|their|its|these|those|that|such|both|neither|others|another
        |this(?!\ (?:paper|article|study|report|work|document|manual|guide|book|chapter|section
                  |case|appeal|is\ (?:an\ appeal|an\ application|the\ moment)
                  |week|weekend|month|year|morning)\b)
        |it(?!\ (?:is|was|s|has\ been)\ \w+\ (?:that|to)\b)
        |but|and|or|so|yet|however|also|instead|meanwhile|nevertheless|nonetheless|moreover
        |furthermore|therefore|thus|hence|then|still|likewise|similarly|otherwise|consequently
        |in\ (?:addition|contrast|other\ words)(?!\ to)|as\ a\ result(?!\ of)
        |by\ contrast|for\ (?:example|instance)|on\ the\ other\ hand|the\ latter)\b""",
    re.VERBOSE,
)
_FURNITURE = re.compile(
    r"""^(?:photo(?:graph)?|image|picture|pictured|video|figure|fig|table|source|credit|watch
          |read(?:\ more)?|related|see\ also|published|updated|editor's\ note)\b[\s\d.]*:
      | ^(?:copyright\b|©|last\ updated\b)
      | \(\s*(?:pictured|(?:file|stock)\ (?:photo|image|picture)|left|right|above|below
             |cent(?:re|er))\b[^)]{0,60}\)
      | ,\ (?:pictured\b|(?:left|right|cent(?:re|er)),)
      | \b(?:click\ here|scroll\ down|all\ rights\ reserved|contributed\ to\ this\ report)""",
    re.VERBOSE,
)
_UNFINISHED = re.compile(r"(?:[\w,:;]|\w\))$")
_LOWER_CASE_WORD = re.compile(r"[a-z]+\s")
_CODE_MARK = re.compile(r"[=<>{}|\\_#*]")
_TITLE = re.compile(
    r"(?:(?:[A-Z][\w'’-]*+[,:]?|a|and|by|for|in|of|on|the|to|with)\s++){1,11}[A-Z][a-z]++\."
)


class Flaws(NamedTuple):
    """Ones and zeros, for each sentence asked about."""

    leans: Floats  # It opens by pointing back: "He", "But", "This".
    scrap: Floats  # It is a caption, a byline, a heading, code or a fragment.


def find_flaws(document: Document, indices: list[int]) -> Flaws:
    if document.language != "en":
        return Flaws(np.zeros(len(indices)), np.zeros(len(indices)))
    glance = document.sentences[:_N_GLANCED]
    has_capitals = 2 * sum(sentence[0].islower() for sentence in glance) < len(glance)
    return Flaws(
        np.array([_leans(document, index) for index in indices], dtype=float),
        np.array([_is_scrap(document, index, has_capitals) for index in indices], dtype=float),
    )


def _leans(document: Document, index: int) -> bool:
    opening = " ".join(document.words.forms[document.words.of_sentence(index)][:6])
    return index > 0 and _BACKWARD_OPENING.match(opening) is not None


def _is_scrap(document: Document, index: int, has_capitals: bool) -> bool:
    sentence, n_words = document.sentences[index], document.words.lengths[index]
    text = normalize(sentence)
    return bool(
        n_words < _MIN_WORDS
        or (has_capitals and _LOWER_CASE_WORD.match(sentence))
        or _UNFINISHED.search(text.rstrip()[-2:])
        or _FURNITURE.search(text)
        or len(_CODE_MARK.findall(text)) > max(2, n_words / 5)
        or _TITLE.fullmatch(sentence)
    )
