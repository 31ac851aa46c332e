"""nutgraf beside lead, sumy's methods and summa on every corpus, for quality and speed in one run.

python benchmarks/compare.py DATA_FOLDER [--corpora NAME...] [--limit N] [--words N] [--plot FILE]

Every system fills the same budget. A rival that raises on a document scores 0 for it.
"""

import argparse
import math
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import rivals

from nutgraf import Summarizer
from nutgraf.corpus import Example, read_examples
from nutgraf.document import Budget
from nutgraf.evaluation import Evaluation, evaluate

BUDGETS = {
    "cnndm-1000": Budget(sentences=3),
    "xsum": Budget(sentences=1),
    "wikipedia": Budget(words=100),
    "scisummnet": Budget(words=140),
    "austlii": Budget(words=60),
    "qmsum": Budget(words=110),
    "ectsum": Budget(words=60),
}


def forgiving(system: Callable[[rivals.Text], str]) -> Callable[[rivals.Text], str]:
    def summarize(text: rivals.Text) -> str:
        try:
            return system(text)
        except Exception:  # `evaluate` counts the empty summaries in a notice.
            return ""

    return summarize


def first_words(examples: Iterable[Example], n_words: float) -> Iterator[Example]:
    for example in examples:
        yield example
        text = example.text if isinstance(example.text, str) else " ".join(example.text)
        if (n_words := n_words - len(text.split())) <= 0:
            return


def run(examples: Iterable[Example], budget: Budget, model: str | None) -> Evaluation:
    ours = {"nutgraf": Summarizer.load(model), "lead": Summarizer.load("lead")}
    theirs = {f"sumy {method}": rivals.sumy(method, budget) for method in rivals.SUMY_METHODS}
    theirs["summa"] = rivals.summa(budget)
    systems = {
        name: partial(summarizer.summarize, sentences=budget.sentences, words=budget.words)
        for name, summarizer in ours.items()
    } | {name: forgiving(system) for name, system in theirs.items()}
    return evaluate(systems, examples)


def print_tables(results: dict[str, Evaluation]) -> None:
    names = list(next(iter(results.values())).runs)
    header = f"| {' | '.join(names)} |\n|---{'|---' * len(names)}|"
    print(f"| ROUGE-1 / -2 / -L F1 {header}")
    for corpus, result in results.items():
        budget = BUDGETS[corpus]
        size = f"{budget.words} words" if budget.words else f"top {budget.sentences}"
        scores = (100 * result.runs[name].rouge[:, :, 2].mean(axis=0) for name in names)
        cells = (" / ".join(f"{f1:.1f}" for f1 in row) for row in scores)
        print(f"| {corpus} ({len(result.ids):,}), {size} | {' | '.join(cells)} |")
    print(f"\n| ms a document {header}")
    for corpus, result in results.items():
        cells = (f"{1000 * result.runs[name].seconds.mean():,.1f}" for name in names)
        print(f"| {corpus} | {' | '.join(cells)} |")


def plot(results: dict[str, Evaluation], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(1.5 + 2 * len(results), 3), layout="constrained")
    panels = figure.subplots(1, len(results), squeeze=False)[0]
    for axes, (corpus, result) in zip(panels, results.items(), strict=True):
        for (name, measured), marker in zip(result.runs.items(), "*os^vD<", strict=True):
            point = 1000 * measured.seconds.mean(), 100 * measured.rouge[:, 0, 2].mean()
            axes.plot(*point, marker, markersize=15 if name == "nutgraf" else 6, label=name)
        axes.set(title=corpus, xscale="log")
        axes.margins(0.15)
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center", frameon=False)
    figure.supxlabel("milliseconds a document")
    figure.supylabel("ROUGE-1 F1")
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds CORPUS/test*")
    parser.add_argument("--model", help="default: the bundled model")
    parser.add_argument("--corpora", nargs="+", choices=BUDGETS, default=list(BUDGETS))
    parser.add_argument("--limit", type=int, help="documents a corpus")
    parser.add_argument("--words", type=int, default=math.inf, help="words of text a corpus")
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", module="sumy")  # LSA warns of every short document.

    results = {}
    for corpus in arguments.corpora:
        files = sorted(arguments.data.glob(f"{corpus}/test*"))
        examples = first_words(islice(read_examples(files), arguments.limit), arguments.words)
        results[corpus] = run(examples, BUDGETS[corpus], arguments.model)
        print(corpus, *results[corpus].notices, sep="\n  ", file=sys.stderr)
    print_tables(results)
    if arguments.plot:
        plot(results, arguments.plot)


if __name__ == "__main__":
    main()
