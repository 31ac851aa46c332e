"""The things that can be evaluated: any function from a text to a summary, and the oracles."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias

from nutgraf.document import Summary
from nutgraf.errors import NutgrafError
from nutgraf.evaluation.match_oracle import rouge_of_candidates
from nutgraf.evaluation.oracle import greedy_oracle
from nutgraf.options import Options
from nutgraf.scoring import Scorer, load_scorer
from nutgraf.selection.match import candidate_sets, select_match
from nutgraf.summarizer import Summarizer
from nutgraf.text.scripts import one_line
from nutgraf.text.sentences import segment

_MATCH_ORACLE = "match-oracle"
_TRIAL_TEXT = "The river rose in the night. The town closed its bridge. Nobody was hurt."


@dataclass(frozen=True)
class Oracle:
    """The greedy extractive oracle. Only oracles are shown the reference."""

    options: Options

    def __call__(self, text: str | list[str], reference: str) -> str:
        document = segment(text, self.options.language)
        if not document.spans:
            raise NutgrafError("there is no text to summarize")
        chosen = sorted(greedy_oracle(document, reference, self.options.budget(document)))
        return "\n".join(" ".join(document.sentences[index].split()) for index in chosen)


@dataclass(frozen=True)
class MatchOracle(Oracle):
    """What a perfect matcher would choose: the best by ROUGE of an extractor's candidates."""

    extractor: Scorer
    n_best: int = 5
    sizes: tuple[int, ...] = (2, 3)

    def __call__(self, text: str | list[str], reference: str) -> str:
        document = Summarizer(self.extractor).prepare(text, self.options)
        scores = self.extractor.score(document)
        candidates = candidate_sets(document, scores, self.n_best, self.sizes)
        scores = replace(scores, matches=rouge_of_candidates(document, candidates, reference))
        chosen = sorted(select_match(document, scores, self.options.budget(document)))
        return "\n".join(one_line(document.sentences[index]) for index in chosen)


System: TypeAlias = Callable[[str | list[str]], Summary | str] | Oracle


def load_systems(
    names: Iterable[str], options: Options, notify: Callable[[str], None]
) -> dict[str, System]:
    """The rows of `nutgraf evaluate`. A model that cannot use `options.select` keeps its own."""
    return {name: _load_system(name, options, notify) for name in dict.fromkeys(names)}


def _load_system(name: str, options: Options, notify: Callable[[str], None]) -> System:
    own_way = replace(options, select=None)
    kind, _, extractor = name.partition(":")
    if name in ("lead", "oracle") or kind == _MATCH_ORACLE:
        if options.select:
            notify(f"--select does not apply to {name}")
        if name == "oracle":
            return Oracle(own_way)
        if kind == _MATCH_ORACLE:
            return MatchOracle(own_way, load_scorer(extractor or None))
        options = own_way
    summarizer = Summarizer.load(name)
    try:
        summarizer.apply(_TRIAL_TEXT, options)  # This also keeps start-up out of the timings.
    except NutgrafError as error:
        summarizer.apply(_TRIAL_TEXT, own_way)
        notify(f"{name} selects by {summarizer.scorer.selector} instead: {error}")
        options = own_way
    return partial(summarizer.apply, options=options)
