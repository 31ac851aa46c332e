"""`nutgraf summarize`"""

import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Annotated, Literal

import typer

from nutgraf import reading
from nutgraf.cli import flags
from nutgraf.cli.console import notify, report_error
from nutgraf.document import Document, Source, Summary
from nutgraf.errors import NutgrafError
from nutgraf.options import Options
from nutgraf.rendering.lines import as_markdown, as_text
from nutgraf.rendering.page import as_page
from nutgraf.summarizer import Summarizer

Format = Literal["text", "json", "markdown", "html"]
Files = Annotated[
    list[str] | None,
    typer.Argument(help="Text, Markdown, HTML, PDF or DOCX files, or URLs; - is standard input."),
]
Combine = Annotated[bool, typer.Option("--combine", help="One summary of all the files.")]


def summarize(
    files: Files = None,
    sentences: flags.Sentences = None,
    words: flags.Words = None,
    ratio: flags.Ratio = None,
    model: flags.Model = None,
    select: flags.Selector = None,
    query: flags.Query = None,
    language: flags.Language = None,
    order: flags.Ordering = "document",
    combine: Combine = False,
    format: Annotated[Format, typer.Option(help="html highlights the whole document.")] = "text",
) -> int:
    """Summarize files, web pages or standard input."""
    options = Options(
        sentences=sentences,
        words=words,
        ratio=ratio,
        query=query,
        select=select,
        language=language,
        order=order,
    )
    if not files and sys.stdin.isatty():
        raise NutgrafError("name a file to summarize, or pipe text in")
    names = files or ["-"]
    summarizer = Summarizer.load(model)
    failed: list[str] = []

    def documents() -> Iterator[Document]:
        for name in names:
            try:
                yield summarizer.prepare(_read(name), options)
            except NutgrafError as error:
                report_error(error)
                failed.append(name)

    summaries: Iterable[Summary]
    if combine:
        parts = list(documents())
        summaries = [summarizer.combine(parts, **asdict(options))] if parts else []
    else:
        summaries = (summarizer.apply(document, options) for document in documents())
    _print(summaries, format, titled=len(names) > 1 and not combine)
    return 1 if failed else 0


def _read(name: str) -> Source:
    if name == "-":
        data = sys.stdin.buffer.read(reading.MAX_FILE_BYTES + 1)
        return reading.read_bytes(data, "standard input")
    if name.lower().startswith(("http://", "https://")):
        return reading.read_url(name)
    return reading.read_file(name)


def _print(summaries: Iterable[Summary], format: Format, *, titled: bool) -> None:
    """Print each summary as soon as it is made; HTML waits, to put them all on one page."""
    page = []
    for number, summary in enumerate(summaries):
        for notice in summary.notices:
            notify(f"{summary.document.name}: {notice}" if titled else notice)
        if format == "html":
            page.append(summary)
        elif format == "json":
            print(json.dumps(summary.to_dict()), flush=True)
        else:
            render = as_markdown if format == "markdown" else as_text
            print(("\n" if number else "") + render(summary, titled=titled), flush=True)
    if page:
        print(as_page(page))
