"""Run systems over a data set and score what they write."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from nutgraf.corpus import Example
from nutgraf.document import Summary
from nutgraf.errors import NutgrafError
from nutgraf.evaluation.conventions import Convention, check_convention, language_code
from nutgraf.evaluation.intervals import N_RESAMPLES
from nutgraf.evaluation.references import ReferenceAudit
from nutgraf.evaluation.results import Evaluation, Run
from nutgraf.evaluation.rouge import RougeScores, rouge
from nutgraf.evaluation.systems import Oracle, System

N_NOTICES = 3  # For each system, the commonest.


def evaluate(
    systems: Mapping[str, System],
    examples: Iterable[Example],
    *,
    convention: Convention = "rouge-1.5.5",
    language: str = "en",
    seed: int = 0,
    settings: Mapping[str, object] | None = None,
) -> Evaluation:
    """Score each system on each example, in one streaming pass.

    Args:
        systems: By name, functions from an example's text to a `Summary`, or to a string with one
            sentence a line.
        convention: As for `rouge`, and so is `language`.
        seed: For the bootstrap.
        settings: Whatever else the scores depend on, such as the budget, for the signature.
    """
    from importlib import metadata  # Slow to import.

    check_convention(convention)
    language = language_code(language)
    if not systems:
        raise NutgrafError("there are no systems to evaluate")
    audit = ReferenceAudit(convention, language)
    recorders = {name: _Recorder(system, convention, language) for name, system in systems.items()}
    ids: list[str] = []
    for example in examples:
        try:
            audit.add(example.summary)
            for recorder in recorders.values():
                recorder.add(example)
        except NutgrafError as error:
            raise NutgrafError(f"document {len(ids) + 1} ({example.id}): {error}") from error
        ids.append(example.id)
    if not ids:
        raise NutgrafError("there are no documents to evaluate")

    signed = {
        "nutgraf": metadata.version("nutgraf"),
        "convention": convention,
        "language": language,
        **(settings or {}),
        "documents": len(ids),
        "references": audit.digest.hexdigest()[:8],
        "resamples": N_RESAMPLES,
        "seed": seed,
    }
    notices = (f"{name}: {text}" for name, each in recorders.items() for text in each.notices())
    return Evaluation(
        ids=tuple(ids),
        runs={name: recorder.run() for name, recorder in recorders.items()},
        signature="|".join(f"{key}:{value}" for key, value in signed.items()),
        seed=seed,
        notices=(*audit.notices(), *notices),
    )


class _Recorder:
    """Gathers one system's `Run`."""

    def __init__(self, system: System, convention: Convention, language: str) -> None:
        self.system = system
        self.convention: Convention = convention
        self.language = language
        self.rows: list[tuple[RougeScores, int, int, float]] = []
        self.notice_counts: Counter[str] = Counter()

    def add(self, example: Example) -> None:
        start = time.perf_counter()
        if isinstance(self.system, Oracle):
            summary: Summary | str = self.system(example.text, example.summary)
        else:
            summary = self.system(example.text)
        seconds = time.perf_counter() - start

        if isinstance(summary, Summary):
            self.notice_counts.update(summary.notices)
            summary = summary.text
        if not isinstance(summary, str):
            raise NutgrafError(f"a system must return a Summary or a string, not {summary!r:.40}")
        if not summary.strip():
            self.notice_counts["the summary is empty, and scores 0"] += 1
        scores = rouge(summary, example.summary, self.convention, self.language)
        n_sentences = sum(1 for line in summary.split("\n") if line.strip())
        self.rows.append((scores, len(summary.split()), n_sentences, seconds))

    def run(self) -> Run:
        return Run(*(np.array(column) for column in zip(*self.rows, strict=True)))

    def notices(self) -> Iterator[str]:
        for notice, count in self.notice_counts.most_common(N_NOTICES):
            yield f"{notice} ({count} of {len(self.rows)} documents)"
