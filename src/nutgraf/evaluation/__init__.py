"""ROUGE, oracles, intervals and reports."""

from nutgraf.evaluation.measure import evaluate
from nutgraf.evaluation.report import report
from nutgraf.evaluation.results import Evaluation
from nutgraf.evaluation.rouge import rouge
from nutgraf.evaluation.systems import Oracle

__all__ = ["Evaluation", "Oracle", "evaluate", "report", "rouge"]
