"""The plan's tables in Markdown. The papers' own follow them, under a heading of their own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.study.plan import Plan, Table
from benchmarks.study.results import Result, Results
from nutgraf.errors import NutgrafError
from nutgraf.evaluation.intervals import bootstrap
from nutgraf.evaluation.report import HEADINGS

PUBLISHED = Path(__file__).with_name("published.md")
UNMEASURED, NOT_RUN = "not measured", "not run"
PRECISION, RECALL, F1 = range(3)

INTRODUCTION = """\
# The study's results

Written by `python -m benchmarks.study`. These are scaled-down runs of one seed each, and not a
reproduction: docs/study.md gives the method. Brackets hold 95% bootstrap
intervals over the test documents. A paired difference is "within noise" if its interval holds 0."""


class Columns(NamedTuple):
    """`cells` takes a row's result and the baseline's, and gives None for what it cannot say."""

    headings: Sequence[str]
    cells: Callable[[Result, Result | None], Sequence[str | None] | None]


def _rouge(result: Result, _: Result | None) -> list[str] | None:
    if not result.rouge:
        return None
    estimates = zip(*bootstrap(result.points[..., F1]), strict=True)
    return [f"{mean:.2f} [{low:.2f}, {high:.2f}]" for mean, low, high in estimates]


def _parts(result: Result, _: Result | None) -> list[str] | None:
    if not result.rouge:
        return None
    return [f"{m[RECALL]:.2f} / {m[PRECISION]:.2f} / {m[F1]:.2f}" for m in result.points.mean(0)]


def _difference(result: Result, baseline: Result | None) -> list[str] | None:
    if not (baseline and _are_paired(result, baseline)):
        return None
    if result is baseline:
        return ["baseline"] * 3
    estimates = zip(*bootstrap((result.points - baseline.points)[..., F1]), strict=True)
    return [
        f"{mean:+.2f} [{low:+.2f}, {high:+.2f}]" + (", within noise" if low <= 0 <= high else "")
        for mean, low, high in estimates
    ]


def _retention(result: Result, baseline: Result | None) -> list[str | None] | None:
    if not (baseline and _are_paired(result, baseline)):
        return None
    means = (each.points[..., F1].mean(0) for each in (result, baseline))
    return [_ratio(own, base, "{:.1%}") for own, base in zip(*means, strict=True)]


def _size(result: Result, baseline: Result | None) -> list[str | None]:
    return [
        _ratio(result.parameters, 1e6, "{:.2f}M"),
        _ratio(result.parameters, baseline.parameters if baseline else None, "{:.1%}"),
        _ratio(result.n_bytes, 1e6, "{:.1f}"),
    ]


def _speed(result: Result, baseline: Result | None) -> list[str | None]:
    seconds = _training_seconds(result)
    return [
        _ratio(seconds, 1, "{:.3g}"),
        _ratio(_training_seconds(baseline) if baseline else None, seconds, "{:.2f}x"),
        _ratio(result.milliseconds, 1, "{:,.1f}"),
        _ratio(baseline.milliseconds if baseline else None, result.milliseconds, "{:.2f}x"),
    ]


def _run(result: Result, _: Result | None) -> list[str]:
    training = result.training
    trained = f"{training.documents:,} in {training.steps:,} steps" if training else "-"
    return [trained, f"{len(result.rouge):,}" if result.rouge else "-"]


COLUMNS = {
    "rouge": Columns(HEADINGS, _rouge),
    "parts": Columns([f"{heading} recall / precision / F1" for heading in HEADINGS], _parts),
    "difference": Columns([f"{heading} difference" for heading in HEADINGS], _difference),
    "retention": Columns([f"{heading} retained" for heading in HEADINGS], _retention),
    "size": Columns(["Parameters", "Of the baseline's", "MB"], _size),
    "speed": Columns(["Training, s/doc", "Speed-up", "Inference, ms/doc", "Speed-up"], _speed),
    "run": Columns(["Training documents", "Test documents"], _run),
}


def check_columns(plan: Plan) -> None:
    for name in (name for table in plan.tables for name in table.columns):
        if name not in COLUMNS:
            raise NutgrafError(f"no columns '{name}': choose from {', '.join(COLUMNS)}")


def write_tables(
    plan: Plan, finished: Mapping[str, Result], results: Results, has_plot: bool
) -> str:
    sections = [INTRODUCTION, f"{len(finished)} of {len(plan.rows)} rows are finished."]
    sections += [_section(plan, table, finished) for table in plan.tables]
    if has_plot:
        sections.append("## Quality against cost\n\n![ROUGE-1 against time and size](cost.svg)")
    text = "\n\n".join(sections)
    results.write("README.md", f"{text}\n\n{PUBLISHED.read_text(encoding='utf-8')}")
    return text


def _section(plan: Plan, table: Table, finished: Mapping[str, Result]) -> str:
    baseline = table.baseline or table.rows[0]
    groups = [COLUMNS[name] for name in table.columns]
    header = ["Model", *(heading for group in groups for heading in group.headings)]
    lines = [header, ["---"] + ["---:"] * (len(header) - 1)]
    for name in table.rows:
        label, result = plan.rows[name].label, finished.get(name)
        if result is None:
            lines.append([label, NOT_RUN] + [""] * (len(header) - 2))
            continue
        lines.append([label + (" (random weights)" if result.random_weights else "")])
        for headings, cells in groups:
            found = cells(result, finished.get(baseline)) or [None] * len(headings)
            lines[-1] += [cell or UNMEASURED for cell in found]
    shown = [finished[name] for name in table.rows if name in finished]
    notes = [
        f"Baseline: {plan.rows[baseline].label}.",
        *(f"Hardware: {each}." for each in _distinct(result.hardware for result in shown)),
        *(f"Signature: `{each}`." for each in _distinct(result.signature for result in shown)),
    ]
    drawn = "\n".join(f"| {' | '.join(line)} |" for line in lines)
    return f"## {table.title}\n\n{drawn}\n\n{' '.join(notes)}"


def _are_paired(result: Result, baseline: Result) -> bool:
    """Whether both were scored against the same references, whichever release scored them."""
    if not (result.signature and baseline.signature):
        return False
    return result.signature.partition("|")[2] == baseline.signature.partition("|")[2]


def _training_seconds(result: Result) -> float | None:
    """With cached states, the time tells only which row came first."""
    training = result.training
    return training.seconds / training.readings if training and not training.cached else None


def _ratio(top: float | None, bottom: float | None, form: str) -> str | None:
    return form.format(top / bottom) if top is not None and bottom else None


def _distinct(values: Iterable[str | None]) -> list[str]:
    return list(dict.fromkeys(filter(None, values)))
