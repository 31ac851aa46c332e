"""An evaluation as JSON, plain text or Markdown, with scores from 0 to 100."""

import json
import re
from collections.abc import Callable
from typing import Any, Literal, TypeAlias

from nutgraf.evaluation.intervals import CONFIDENCE, Estimate
from nutgraf.evaluation.results import Evaluation
from nutgraf.evaluation.rouge import RougeScores, Score

FORMAT_VERSION = 1
METRICS = RougeScores._fields
HEADINGS = ("ROUGE-1", "ROUGE-2", "ROUGE-L")

Table: TypeAlias = list[list[str]]  # The first row is the header.


def report(evaluation: Evaluation, format: Literal["text", "json", "markdown"] = "text") -> str:
    """What `nutgraf evaluate` prints. Differences are from the first system."""
    figures = _figures(evaluation)
    if format == "json":
        return json.dumps(figures)
    draw = {"text": _text_table, "markdown": _markdown_table}[format]
    quote = "`" if format == "markdown" else ""
    sections = [f"{title}\n\n{draw(table)}" for title, table in _tables(figures).items()]
    return "\n\n".join([*sections, f"Signature: {quote}{evaluation.signature}{quote}"])


def _figures(evaluation: Evaluation) -> dict[str, Any]:
    baseline, *others = evaluation.runs
    return {
        "format_version": FORMAT_VERSION,
        "signature": evaluation.signature,
        "documents": len(evaluation.ids),
        "models": [
            {
                "model": name,
                **_scores(evaluation.estimate(name)),
                "words": round(float(run.n_words.mean()), 2),
                "sentences": round(float(run.n_sentences.mean()), 2),
                "milliseconds": round(1000 * float(run.seconds.mean()), 2),
            }
            for name, run in evaluation.runs.items()
        ],
        "differences": [
            {"model": name, "baseline": baseline, **_scores(evaluation.difference(name, baseline))}
            for name in others
        ],
        "notices": list(evaluation.notices),
    }


def _scores(estimate: Estimate) -> dict[str, Any]:
    # Adding 0 turns -0.0 into 0.0.
    mean, low, high = (((100 * part).round(2) + 0).tolist() for part in estimate)
    scores: dict[str, Any] = {metric: {} for metric in METRICS}
    for row, metric in enumerate(METRICS):
        for column, measure in enumerate(Score._fields):
            scores[metric][measure] = mean[row][column]
            scores[metric][f"{measure}_interval"] = [low[row][column], high[row][column]]
    return scores


def _tables(figures: dict[str, Any]) -> dict[str, Table]:
    models, differences = figures["models"], figures["differences"]
    header, *rows = _by_metric(models, _f1)
    for row, model in zip(rows, models, strict=True):
        row += [f"{model[key]:.1f}" for key in ("words", "sentences", "milliseconds")]
    tables = {
        f"F1 [{CONFIDENCE}% interval]": [[*header, "Words", "Sentences", "ms/doc"], *rows],
        "Precision / recall": _by_metric(models, "{precision:.2f} / {recall:.2f}".format_map),
    }
    if differences:
        title = f"Paired difference in F1 from the first model [{CONFIDENCE}% interval]"
        tables[title] = _by_metric(differences, lambda score: _f1(score, "+.2f"))
    return tables


def _by_metric(entries: list[dict[str, Any]], cell: Callable[[dict[str, Any]], str]) -> Table:
    rows = [[entry["model"], *(cell(entry[metric]) for metric in METRICS)] for entry in entries]
    return [["Model", *HEADINGS], *rows]


def _f1(score: dict[str, Any], spec: str = ".2f") -> str:
    low, high = score["f1_interval"]
    return f"{score['f1']:{spec}} [{low:{spec}}, {high:{spec}}]"


def _text_table(table: Table) -> str:
    name_width, *widths = (max(map(len, column)) for column in zip(*table, strict=True))
    return "\n".join(
        "  ".join([name.ljust(name_width), *map(str.rjust, cells, widths)])
        for name, *cells in table
    )


def _markdown_table(table: Table) -> str:
    header, *rows = ([_escape(name), *cells] for name, *cells in table)
    rule = ["---"] + ["---:"] * (len(header) - 1)
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def _escape(name: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|~&$]", r"\\\g<0>", " ".join(name.split()))
