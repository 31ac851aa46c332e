"""The `nutgraf` command. Each subcommand is a module that imports its libraries when it runs."""

import os
import sys
from collections.abc import Callable, Sequence

import typer

from nutgraf.cli import batch, compress, evaluate, serve, summarize, train
from nutgraf.cli.console import prepare_output, report_error
from nutgraf.errors import NutgrafError

COMMANDS: list[Callable[..., object]] = [
    summarize.summarize,
    batch.batch,
    evaluate.evaluate,
    train.train,
    compress.compress,
    serve.serve,
]

app = typer.Typer(
    help="Pick the sentences that say what a document says. `nutgraf FILE` summarizes a file.",
    add_completion=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in COMMANDS:
    app.command()(command)


@app.callback(invoke_without_command=True)
def _root(version: bool = typer.Option(False, "--version", help="Print the version.")) -> None:
    if version:
        from importlib import metadata

        print(f"nutgraf {metadata.version('nutgraf')}")


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command and return its exit status. A user's mistake is one line, not a traceback."""
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if not arguments and sys.stdin.isatty():
        arguments = ["--help"]
    known = {"-h", "--help", "--version", *(command.__name__ for command in COMMANDS)}
    if not arguments or arguments[0] not in known:
        arguments.insert(0, "summarize")
    elif arguments[0] in ("train", "compress"):
        arguments = train.repeat_list_flags(arguments)
    prepare_output()
    try:
        status = int(app(arguments, prog_name="nutgraf", standalone_mode=False) or 0)
        sys.stdout.flush()
        return status
    except (KeyboardInterrupt, typer.Abort):
        return 130
    except BrokenPipeError:
        # The reader has left, as `head` does. Python would complain again in its last flush.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except typer.TyperException as error:
        report_error(error.format_message())
        return 2
    except (NutgrafError, OSError) as error:
        report_error(error)
        return 1
