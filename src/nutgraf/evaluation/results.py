"""What an evaluation measured, document by document. Means and intervals are derived from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from nutgraf.arrays import Floats, Ints
from nutgraf.evaluation.intervals import Estimate, bootstrap


@dataclass(frozen=True)
class Run:
    """One system's statistics. The first axis of each is the document."""

    rouge: Floats  # (n_documents, 3, 3) ROUGE-1, -2, -L by precision, recall, F1; from 0 to 1.
    n_words: Ints  # Whitespace-separated, as in a budget.
    n_sentences: Ints
    seconds: Floats  # From text in to summary out.


@dataclass(frozen=True)
class Evaluation:
    """The runs of several systems over the same documents, which `ids` names in order."""

    ids: tuple[str, ...] = field(repr=False)
    runs: Mapping[str, Run] = field(repr=False)
    signature: str
    seed: int = 0
    notices: tuple[str, ...] = ()

    def estimate(self, name: str) -> Estimate:
        """A system's mean ROUGE and its interval, each (3, 3) as in `Run.rouge`."""
        return bootstrap(self.runs[name].rouge, self.seed)

    def difference(self, name: str, baseline: str) -> Estimate:
        """The same for one system less another, paired by document."""
        return bootstrap(self.runs[name].rouge - self.runs[baseline].rouge, self.seed)
