"""The papers' baseline: the first sentences, repeats and all."""

import numpy as np

from nutgraf.document import Document
from nutgraf.scoring.scores import Scores


class Lead:
    name = "lead"
    selector = "first"
    language = None

    def score(self, document: Document) -> Scores:
        return Scores(1 / np.arange(1, len(document) + 1))
