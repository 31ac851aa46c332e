"""`nutgraf summarize`"""

import json
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from nutgraf.cli import flags
from nutgraf.cli.console import notify
from nutgraf.options import Options
from nutgraf.summarizer import Summarizer


def summarize(
    files: Annotated[list[str] | None, typer.Argument(help="Files; - is standard input.")] = None,
    sentences: flags.Sentences = None,
    words: flags.Words = None,
    ratio: flags.Ratio = None,
    model: flags.Model = None,
    select: flags.Selector = None,
    format: Annotated[Literal["text", "json"], typer.Option()] = "text",
) -> None:
    """Summarize files or standard input."""
    options = Options(sentences=sentences, words=words, ratio=ratio, select=select)
    summarizer = Summarizer.load(model)
    for name in files or ["-"]:
        text = sys.stdin.read() if name == "-" else Path(name).read_text()
        summary = summarizer.apply(text, options)
        for notice in summary.notices:
            notify(notice)
        print(json.dumps(summary.to_dict()) if format == "json" else summary.text)
