"""`nutgraf compress`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nutgraf.cli import flags
from nutgraf.cli.console import notify


def compress(
    model: Annotated[str, Argument(metavar="DIR", help="A model folder, a Hub id or bundled.")],
    output: Annotated[Path, Option(metavar="DIR", help="The model folder to write.")],
    validation: Annotated[
        list[Path],
        Option(metavar="DATA...", help="Data that guides pruning and judges the result."),
    ],
    int8: Annotated[bool, Option("--int8", help="Store the weights in 8 bits.")] = False,
    prune: Annotated[
        float, Option(metavar="SHARE", help="Remove this share of the feed-forward neurons.")
    ] = 0.0,
    limit: Annotated[
        int, Option(metavar="N", min=1, max=1_000_000, help="Compare on at most N documents.")
    ] = 200,
    text_field: flags.TextField = None,
    summary_field: flags.SummaryField = None,
) -> None:
    """Make a model smaller and faster, and print what that costs in ROUGE."""
    from nutgraf.scoring.folder import ModelFolder
    from nutgraf.training.compress import compress
    from nutgraf.training.corpora import DataSet

    data_sets = [DataSet(path, text_field, summary_field) for path in validation]
    source = ModelFolder.find(model)
    comparison = compress(source, output, data_sets, int8=int8, prune=prune, limit=limit)
    print(comparison.report())
    for notice in comparison.evaluation.notices:
        notify(notice)
    for warning in comparison.warnings():
        notify(f"warning: {warning}")
    notify(f"wrote the compressed model to {output}")
