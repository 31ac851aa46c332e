"""Sentences as sparse TF-IDF vectors."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nutgraf.arrays import Floats, Ints
from nutgraf.document import Document
from nutgraf.text.scripts import UNSPACED_LANGUAGES


@dataclass(frozen=True)
class SentenceVectors:
    """The entries of an (n_sentences, n_terms) matrix whose rows have unit length, row by row."""

    sentences: Ints
    terms: Ints
    weights: Floats
    n_sentences: int

    @classmethod
    def of(cls, document: Document) -> Self:
        words, n_sentences = document.words, len(document)
        sentences, terms = words.sentence, words.stems
        if document.language in UNSPACED_LANGUAGES:
            # A "word" is one character there, and a pair of them is nearer to a real one.
            sentences, terms = sentences[words.starts_bigram], words.bigrams[words.starts_bigram]
        n_terms = int(terms.max(initial=0)) + 1
        entries, counts = np.unique(sentences * n_terms + terms, return_counts=True)
        sentences, terms = np.divmod(entries, n_terms)
        weights = (1 + np.log(counts)) * rarity(np.bincount(terms), n_sentences)[terms]
        norms = np.sqrt(np.bincount(sentences, weights**2, n_sentences))
        return cls(sentences, terms, weights / norms[sentences], n_sentences)

    def cosines_times(self, values: Floats) -> Floats:
        """The matrix of cosines between different sentences, times a vector.

        That matrix is X Xᵀ less its diagonal, so the product takes linear time without forming it.
        """
        spread = self.weights * values[self.sentences]
        from_others = np.bincount(self.terms, spread)[self.terms] - spread
        return np.asarray(
            np.bincount(self.sentences, self.weights * from_others, self.n_sentences), dtype=float
        )

    def cosines(self, indices: Ints) -> Floats:
        """(n_indices, n_indices) The cosines among a few sentences, with zeros on the diagonal."""
        row_of = np.full(self.n_sentences, -1)
        row_of[indices] = np.arange(len(indices))
        kept = row_of[self.sentences] >= 0
        kept &= np.bincount(self.terms, kept)[self.terms] > 1  # The rest add nothing.
        terms, columns = np.unique(self.terms[kept], return_inverse=True)
        matrix = np.zeros((len(indices), len(terms)), dtype=np.float32)
        matrix[row_of[self.sentences[kept]], columns] = self.weights[kept]
        cosines = matrix @ matrix.T
        np.fill_diagonal(cosines, 0)
        return cosines


def rarity(n_holding: Ints, n_sentences: int) -> Floats:
    """The inverse sentence frequency of terms; always above zero."""
    return np.asarray(np.log((n_sentences + 1) / (n_holding + 0.5)))
