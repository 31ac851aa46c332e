"""Quality against cost: ROUGE-1 by inference time, and by size on disk."""

import io
from collections.abc import Mapping

from matplotlib import rc_context
from matplotlib.figure import Figure

from benchmarks.study.plan import Plan
from benchmarks.study.results import Result, Results
from benchmarks.study.tables import F1
from nutgraf.evaluation.intervals import bootstrap

_MARKERS = "osD^vP*X"


def write_plot(plan: Plan, finished: Mapping[str, Result], results: Results) -> bool:
    """Return whether there was anything to draw."""
    names = [name for name in plan.plot if _has_both_axes(finished.get(name))]
    if not names:
        return False
    figure = Figure(figsize=(10, 4), layout="constrained")
    by_time, by_size = figure.subplots(1, 2, sharey=True)
    for number, name in enumerate(names):
        result = finished[name]
        assert result.n_bytes and result.milliseconds
        mean, low, high = bootstrap(result.points[:, 0, F1])
        style = {"fmt": _MARKERS[number % len(_MARKERS)], "color": f"C{number}", "capsize": 3}
        errors = [[abs(mean - low)], [abs(high - mean)]]
        by_time.errorbar(result.milliseconds, mean, errors, label=plan.rows[name].label, **style)
        by_size.errorbar(result.n_bytes / 1e6, mean, errors, **style)
    by_time.set(xlabel="Inference, ms a document", ylabel="ROUGE-1 F1, with its 95% interval")
    by_size.set(xlabel="Size on disk, MB")
    by_time.set_xscale("log")
    by_size.set_xlim(0, 1.1 * by_size.get_xlim()[1])
    for axes in (by_time, by_size):
        axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper")
    drawing = io.StringIO()
    # With a fixed salt and no date, the same results give the same file.
    with rc_context({"svg.hashsalt": "study", "svg.fonttype": "none"}):
        figure.savefig(drawing, format="svg", metadata={"Date": None})
    results.write("cost.svg", drawing.getvalue())
    return True


def _has_both_axes(result: Result | None) -> bool:
    return bool(result and result.rouge and result.n_bytes and result.milliseconds)
