"""MATCH-ORACLE: what a perfect matcher would choose. It is shown the reference."""

from collections.abc import Sequence
from dataclasses import dataclass

from nutgraf.document import Document
from nutgraf.evaluation.conventions import Convention
from nutgraf.evaluation.rouge import rouge
from nutgraf.evaluation.systems import Oracle
from nutgraf.scoring.scores import Candidate, Scorer
from nutgraf.selection.match import candidate_sets
from nutgraf.summarizer import Summarizer
from nutgraf.text.scripts import one_line


@dataclass(frozen=True)
class MatchOracle(Oracle):
    """A system for `evaluate`: the best by ROUGE of an extractor's candidates."""

    extractor: Scorer
    n_best: int = 5
    sizes: tuple[int, ...] = (2, 3)

    def __call__(self, text: str | list[str], reference: str) -> str:
        document = Summarizer(self.extractor).prepare(text, self.options)
        scores = self.extractor.score(document)
        candidates = candidate_sets(document, scores, self.n_best, self.sizes)
        return _text(document, rank_by_rouge(document, candidates, reference)[0])


def rank_by_rouge(
    document: Document, candidates: Sequence[Candidate], reference: str
) -> list[Candidate]:
    """Best first, by the mean F1 of ROUGE-1, -2 and -L."""
    convention: Convention = "rouge-1.5.5" if document.language == "en" else "unicode"

    def quality(candidate: Candidate) -> float:
        scores = rouge(_text(document, candidate), reference, convention, document.language)
        return sum(score.f1 for score in scores)

    return sorted(candidates, key=quality, reverse=True)


def _text(document: Document, candidate: Candidate) -> str:
    return "\n".join(one_line(document.sentences[index]) for index in candidate)
