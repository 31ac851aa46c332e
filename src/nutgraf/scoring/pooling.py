"""Pools the scores of several documents, so that one selection runs over all of them."""

from collections.abc import Sequence
from math import sqrt

import numpy as np

from nutgraf.document import Document
from nutgraf.scoring.repeats import demote_repeats, find_originals
from nutgraf.scoring.scores import Scores
from nutgraf.scoring.vectors import SentenceVectors


def pool(joined: Document, parts: Sequence[Scores]) -> Scores:
    """The scores of `joined`, from those that its parts were each given alone.

    A fact that several documents state is kept once, in its best wording, and gains from each.
    """
    # Each document's best sentence starts level, however long the document is.
    sentences = np.concatenate([part.sentences / (part.sentences.max() or 1) for part in parts])
    originals = find_originals(sentences, SentenceVectors.of(joined))
    part_of = np.repeat(np.arange(len(parts)), [len(part.sentences) for part in parts])
    stated = np.unique(np.stack([originals, part_of]), axis=1)[0]
    sentences *= np.sqrt(np.bincount(stated, minlength=len(joined)))[originals]

    words = [part.words for part in parts if part.words is not None]
    lengths = [part.length for part in parts if part.length is not None]
    growth = sqrt(len(parts))  # Documents read together overlap, so their summaries do not add up.
    pooled = Scores(
        sentences / (sentences.max() or 1),
        words=np.concatenate(words) if words else None,
        length=growth * max(lengths) if lengths else None,
        n_sentences=round(growth * max(part.n_sentences for part in parts)),
        selection=parts[0].selection,
    )
    return demote_repeats(joined, pooled, originals)
