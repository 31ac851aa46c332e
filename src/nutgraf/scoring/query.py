"""Steers scores toward a query, so that any selector follows it unchanged."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from nutgraf.arrays import Floats, Ints
from nutgraf.document import Document
from nutgraf.scoring.repeats import demote_repeats, find_originals
from nutgraf.scoring.scores import N_COUNTS, Scores
from nutgraf.scoring.vectors import SentenceVectors, rarity
from nutgraf.text.language import is_function_word
from nutgraf.text.words import split_words, stem

QUERY_WEIGHT = 0.75  # The rest is the scorer's own opinion, which ranks equally good matches.
PHRASE_WEIGHT = 0.5  # Of a matching bigram, against a matching word.
LENGTH_PENALTY = 0.2
NEIGHBOUR_WEIGHT = 0.2  # An answer often goes on in the next sentence, with "it" or "they".


def find_relevance(document: Document, query: str) -> Floats:
    """(n_sentences,) From 0 to 1: how much of the query each holds. Rare words count most."""
    words, language = document.words, document.language
    forms = split_words(query)
    stems = [words.stem_ids.get(stem(form, language), -1) for form in forms]
    telling = [
        stem_id
        for form, stem_id in zip(forms, stems, strict=True)
        if language != "en" or not is_function_word(form)
    ] or stems

    n_stems = len(words.stem_ids)
    asked = np.isin(words.stems, telling)
    pairs = words.stems * n_stems + np.roll(words.stems, -1)
    asked_pairs = [a * n_stems + b for a, b in pairwise(stems) if min(a, b) >= 0]
    in_phrase = np.isin(pairs, asked_pairs) & words.starts_bigram & asked & np.roll(asked, -1)

    relevance = _held(document, words.stems, asked)
    relevance += PHRASE_WEIGHT * _held(document, words.bigrams, in_phrase)
    # As in BM25: a long sentence holds more words by chance.
    relevance /= 1 + LENGTH_PENALTY * (words.lengths / max(words.lengths.mean(), 1) - 1)
    relevance[1:] = np.maximum(relevance[1:], NEIGHBOUR_WEIGHT * relevance[:-1])
    return relevance / (relevance.max() or 1)


def steer(document: Document, scores: Scores, relevance: Floats) -> Scores:
    """Blend relevance into the scores of sentences and the probabilities of their words."""
    own = scores.sentences / (scores.sentences.max() or 1)
    blended = QUERY_WEIGHT * relevance + (1 - QUERY_WEIGHT) * own
    words = None
    if scores.words is not None:
        words = (1 - QUERY_WEIGHT) * scores.words
        # A relevant word is wanted once, and so is its bigram; saying it again earns no more.
        words[:, [0, N_COUNTS]] += QUERY_WEIGHT * relevance[document.words.sentence, None]
    originals = find_originals(blended, SentenceVectors.of(document))
    return demote_repeats(document, replace(scores, sentences=blended, words=words), originals)


def _held(document: Document, terms: Ints, matches: Any) -> Floats:
    """(n_sentences,) The summed rarity of the distinct matching terms in each sentence."""
    held = np.unique(np.stack([document.words.sentence[matches], terms[matches]]), axis=1)
    weights = rarity(np.bincount(held[1]), len(document))[held[1]]
    return np.bincount(held[0], weights, len(document)).astype(float)
