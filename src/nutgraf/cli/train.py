"""`nutgraf train`"""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from nutgraf.cli import flags
from nutgraf.errors import NutgrafError


def train(
    recipe: Annotated[str, Argument(help="A TOML file, or a built-in recipe's name.")],
    train: Annotated[list[Path] | None, Option(metavar="DATA...", help="Data to learn.")] = None,
    validation: Annotated[
        list[Path] | None, Option(metavar="DATA...", help="Data that picks the best checkpoint.")
    ] = None,
    output: Annotated[Path | None, Option(metavar="DIR", help="The model folder to write.")] = None,
    overrides: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a recipe key.")
    ] = None,
    text_field: flags.TextField = None,
    summary_field: flags.SummaryField = None,
    cache: Annotated[
        Path | None, Option(metavar="DIR", help="For labels. Default: ~/.cache/nutgraf.")
    ] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Print the resolved recipe.")] = False,
) -> None:
    """Train or fine-tune a model. After an interruption, the same command resumes."""
    from nutgraf.training.corpora import DataSet
    from nutgraf.training.loop import Trainer, count_parameters
    from nutgraf.training.recipe import load_recipe

    resolved = load_recipe(recipe, overrides or ())
    if dry_run:
        print(
            json.dumps({**resolved.to_dict(), "parameters": count_parameters(resolved)}, indent=2)
        )
        return
    if not (train and validation and output):
        raise NutgrafError("training needs --train, --validation and --output")
    train_sets = [DataSet(path, text_field, summary_field) for path in train]
    validation_sets = [DataSet(path, text_field, summary_field) for path in validation]
    Trainer(resolved, train_sets, validation_sets, output, cache).run()


def repeat_list_flags(arguments: list[str]) -> list[str]:
    """`--train A B` to `--train A --train B`, the only form of list that Typer parses."""
    repeated: list[str] = []
    flag = None
    for argument in arguments:
        if argument.startswith("-"):
            name = argument.partition("=")[0]
            flag = name if name in ("--train", "--validation") else None
        elif flag and repeated[-1] != flag:
            repeated.append(flag)
        repeated.append(argument)
    return repeated
