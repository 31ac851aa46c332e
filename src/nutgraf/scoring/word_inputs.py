"""The inputs of the word encoder: two word pieces and a few small features for each word."""

from collections.abc import Iterator

import numpy as np
from tokenizers import Tokenizer

from nutgraf.arrays import Arrays
from nutgraf.document import Document
from nutgraf.scoring.windows import Window, cut_windows, layout
from nutgraf.text.features import sentence_features, word_features
from nutgraf.text.memo import Memo


class WordFeaturizer:
    def __init__(self, tokenizer: Tokenizer, *, window: int) -> None:
        self._tokenizer = tokenizer
        self._window, self._context = window, window // 50
        self._describe = Memo(self._describe_form).__getitem__

    def windows(self, document: Document) -> Iterator[tuple[Window, Arrays]]:
        words = document.words
        described = np.frombuffer(b"".join(map(self._describe, words.forms)), np.int32)
        described = described.reshape(-1, 3)
        # Counts and positions are the whole document's, so a later window is not taken for a start.
        of_words = word_features(words, described[:, 2]).astype(np.uint8)
        of_sentences = sentence_features(words).astype(np.uint8)
        for window in cut_windows(words.lengths, self._window, self._context):
            start, stop = window.sentences.start, window.sentences.stop
            inside = slice(words.starts[start], words.starts[stop])
            counts = np.bincount(words.stems[inside])
            stems = (np.cumsum(counts > 0) - 1)[words.stems[inside]]  # Renumbered without gaps.
            inputs: Arrays = {
                "pieces": described[inside, :2].copy(),
                "word_features": of_words[inside],
                "sentence_features": of_sentences[start:stop],
                "word_stem": stems.astype(np.int32),
                "stem_sizes": counts[counts > 0].astype(np.int32),
            }
            yield window, inputs | layout(document, window.sentences)

    def _describe_form(self, form: str) -> bytes:
        """A word's first piece, last piece and shape, packed so that a join makes the array."""
        pieces = self._tokenizer.encode(form, add_special_tokens=False).ids or [0]
        shape = any(map(str.isdigit, form)) + 2 * (len(pieces) > 1)
        return np.array([pieces[0], pieces[-1], shape], dtype=np.int32).tobytes()
