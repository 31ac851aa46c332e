"""`nutgraf batch`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from nutgraf.cli import flags
from nutgraf.cli.console import notify
from nutgraf.errors import NutgrafError
from nutgraf.options import Options


def batch(
    data: Annotated[
        list[Path], typer.Argument(help="JSON Lines, CSV or Parquet files, documents, or folders.")
    ],
    output: Annotated[
        Path,
        typer.Option(help="A .jsonl, .csv or .parquet file. With --ray, a folder of shards."),
    ],
    text_field: flags.TextField = None,
    id_field: Annotated[str | None, typer.Option(help="The field that names a row.")] = None,
    workers: Annotated[
        int | None,
        typer.Option(metavar="N", min=1, help="Processes. Default: 1, or with --ray one a CPU."),
    ] = None,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on Ray: local, auto or HOST:PORT.")
    ] = None,
    sentences: flags.Sentences = None,
    words: flags.Words = None,
    ratio: flags.Ratio = None,
    model: flags.Model = None,
    select: flags.Selector = None,
    query: flags.Query = None,
    language: flags.Language = None,
    order: flags.Ordering = "document",
    format: Annotated[
        Literal["json"], typer.Option(help="What a record holds. --output names the kind of file.")
    ] = "json",
) -> None:
    """Summarize every row of a data set. After a kill, the same command carries on."""
    from nutgraf.batch.job import Job
    from nutgraf.batch.run import run

    options = Options(
        sentences=sentences,
        words=words,
        ratio=ratio,
        query=query,
        select=select,
        language=language,
        order=order,
    )
    job = Job.plan(
        data, output, text_field=text_field, id_field=id_field, model=model, options=options
    )
    tally = run(job, output, n_workers=workers, ray_address=ray, notify=notify)
    if tally.n_errors == tally.n_rows:
        raise NutgrafError(f"no row was summarized: {tally.first_error or 'the input is empty'}")
    if tally.first_error:
        notify(f"the first failure: {tally.first_error}")
    notify(f"{output}: {tally.n_rows - tally.n_errors:,} summarized, {tally.n_errors:,} failed")
