"""MATCH-ORACLE's judgement of candidate summaries, which also labels a matcher's training data."""

from collections.abc import Iterable

from nutgraf.document import Document
from nutgraf.evaluation.conventions import Convention
from nutgraf.evaluation.rouge import rouge
from nutgraf.scoring.scores import Candidate
from nutgraf.text.scripts import one_line


def rouge_of_candidates(
    document: Document, candidates: Iterable[Candidate], reference: str
) -> dict[Candidate, float]:
    """Each one's mean F1 of ROUGE-1, -2 and -L."""
    convention: Convention = "rouge-1.5.5" if document.language == "en" else "unicode"

    def mean_f1(candidate: Candidate) -> float:
        summary = "\n".join(one_line(document.sentences[index]) for index in candidate)
        scores = rouge(summary, reference, convention, document.language)
        return sum(score.f1 for score in scores) / len(scores)

    return {candidate: mean_f1(candidate) for candidate in candidates}
