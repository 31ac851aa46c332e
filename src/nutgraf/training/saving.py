"""Writing a trained network as a model folder, with its card."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import CARD, GRAPH, TOKENIZER, Manifest
from nutgraf.text.sentences import segment
from nutgraf.training.corpora import Corpus
from nutgraf.training.export import export_graph
from nutgraf.training.networks.parts import Network
from nutgraf.training.recipe import Recipe
from nutgraf.training.tasks import task_of
from nutgraf.training.validation import Figures, Validation

_TRACED_SENTENCES = ["A graph is traced on this text.", "Any text would do.", "It is not kept."]


def check_unused(folder: Path) -> None:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise NutgrafError(f"{folder} is not an empty folder: choose another output folder")


def save_model(
    network: Network, recipe: Recipe, tokenizer: Tokenizer, folder: Path, card: str
) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    task = task_of(recipe, tokenizer)
    export_graph(network, task.traced_inputs(segment(_TRACED_SENTENCES, "en")), folder / GRAPH)
    task.copy_sources(folder)
    (folder / TOKENIZER).write_text(tokenizer.to_str(), encoding="utf-8")
    (folder / CARD).write_text(card, encoding="utf-8")
    # The manifest comes last: with it, the folder is whole.
    Manifest(
        name=recipe.name,
        language=recipe.language,
        selector=recipe.selector,
        n_sentences=recipe.n_sentences,
        selection=recipe.selection,
        inputs=task.inputs,
        recipe=_shareable(recipe),
    ).write(folder)


def _shareable(recipe: Recipe) -> dict[str, Any]:
    """A model is made to be shared, so of a local folder it keeps only the name."""
    table = recipe.to_dict()
    del table["selection"]  # The manifest's own copy is the one that counts.
    table["init"] = Path(recipe.init).name
    for part in (table["encoder"], *table["encoder"].get("members", []), table["head"]):
        for key in part.keys() & {"pretrained", "extractor"}:
            if (path := Path(part[key]).expanduser()).is_dir():
                part[key] = path.resolve().name
    return table


def model_card(
    recipe: Recipe, corpora: Sequence[Corpus], validation: Validation, step: int, figures: Figures
) -> str:
    origin = f", starting from `{Path(recipe.init).name}`" if recipe.init else ""
    if recipe.best_by == "loss":
        measure, columns = f"The mean `{recipe.loss.kind}` loss", ["Loss"]
    else:
        measure = f"F1 by the `{validation.convention}` convention"
        columns = ["ROUGE-1", "ROUGE-2", "ROUGE-L"]
    lines = [
        f"# {recipe.name}",
        "",
        f"An extractive summarizer trained with `nutgraf train`{origin}. These are the weights of "
        f"step {step:,}, and `nutgraf.json` holds the whole recipe.",
        "",
        "    nutgraf article.txt --model THIS_FOLDER",
        "",
        "| Training data | Documents | Weight |",
        "|---|---|---|",
        *(f"| {corpus.name} | {len(corpus.store):,} | {corpus.weight:g} |" for corpus in corpora),
        "",
        f"{measure}, on the data that chose this step:",
        "",
        f"| Validation data | Documents | {' | '.join(columns)} |",
        "|---|---|" + "---|" * len(columns),
    ]
    # By order, not by name: a run may have resumed after its data was moved.
    for (name, examples), row in zip(validation.examples.items(), figures.values(), strict=True):
        lines.append(f"| {name} | {len(examples):,} |" + "".join(f" {x:.2f} |" for x in row))
    return "\n".join(lines) + "\n"
