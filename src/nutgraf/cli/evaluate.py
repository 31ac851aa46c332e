"""`nutgraf evaluate`"""

import sys
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Annotated, Literal, TypeVar

from typer import Argument, Option

from nutgraf.cli import flags
from nutgraf.cli.console import notify
from nutgraf.options import Options

T = TypeVar("T")

Data = Annotated[list[Path], Argument(help="Documents with their reference summaries.")]
Models = Annotated[
    list[str] | None,
    Option(
        metavar="NAME",
        help="bundled (the default), a folder, a Hub id, lead, lexrank, oracle or "
        "match-oracle:MODEL. Repeat it to compare models with the first.",
    ),
]
Limit = Annotated[
    int | None, Option(metavar="N", min=1, max=sys.maxsize, help="Only the first N documents.")
]
Convention = Annotated[
    Literal["rouge-1.5.5", "rouge-score", "unicode"],
    Option(help="Whose ROUGE. For a language other than English, choose unicode."),
]
Language = Annotated[
    str | None,
    Option(metavar="CODE", help="For the models (default: detected) and ROUGE's stems (en)."),
]


def evaluate(
    data: Data,
    model: Models = None,
    sentences: flags.Sentences = None,
    words: flags.Words = None,
    ratio: flags.Ratio = None,
    select: flags.Selector = None,
    limit: Limit = None,
    convention: Convention = "rouge-1.5.5",
    language: Language = None,
    text_field: flags.TextField = None,
    summary_field: flags.SummaryField = None,
    format: Annotated[Literal["text", "json", "markdown"], Option()] = "text",
) -> None:
    """Score models against reference summaries, with ROUGE."""
    from nutgraf import evaluation
    from nutgraf.corpus import read_examples
    from nutgraf.evaluation.systems import load_systems

    settings = {"sentences": sentences, "words": words, "ratio": ratio, "select": select}
    options = Options(
        sentences=sentences, words=words, ratio=ratio, select=select, language=language
    )
    systems = load_systems(model or ["bundled"], options, notify)
    examples = read_examples(data, text_field=text_field, summary_field=summary_field)
    result = evaluation.evaluate(
        systems,
        _counted(islice(examples, limit), limit),
        convention=convention,
        language=language or "en",
        settings={name: value for name, value in settings.items() if value is not None},
    )
    for notice in result.notices:
        notify(notice)
    print(evaluation.report(result, format))


def _counted(items: Iterable[T], total: int | None) -> Iterable[T]:
    """Show a running count, if someone is watching."""
    if not sys.stderr.isatty():
        yield from items
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = "Evaluating", MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        yield from progress.track(items, total=total)
