"""Joining trained models into one that averages their predictions."""

from collections.abc import Sequence
from pathlib import Path

from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import ModelFolder
from nutgraf.training.networks.ensemble import (
    EnsembleEncoderConfig,
    EnsembleHeadConfig,
    shared_tokenizer,
)
from nutgraf.training.networks.parts import Network
from nutgraf.training.recipe import INHERITED, Recipe
from nutgraf.training.saving import check_unused, save_model
from nutgraf.training.tasks import load_network


def join_models(models: Sequence[str | Path], output: str | Path) -> None:
    """Write the ensemble of these word models as one model folder, named after `output`."""
    output = Path(output)
    check_unused(output)
    folders = [ModelFolder.find(model) for model in models]
    members = [load_network(folder) for folder in folders]
    recipe = _joint_recipe(output.resolve().name, [recipe for _, recipe in members])
    tokenizer = shared_tokenizer([folder.tokenizer() for folder in folders])

    ensemble = Network(recipe.encoder, recipe.head)
    for number, (member, _) in enumerate(members):
        for part, weights in member.named_children():
            ensemble.get_submodule(f"{part}.members.{number}").load_state_dict(weights.state_dict())
    names = ", ".join(f"`{own.name}`" for _, own in members)
    card = f"# {recipe.name}\n\nAn extractive summarizer that averages these models: {names}.\n"
    save_model(ensemble, recipe, tokenizer, output, card)


def _joint_recipe(name: str, recipes: list[Recipe]) -> Recipe:
    tables = [recipe.to_dict() for recipe in recipes]
    for recipe, table in zip(recipes, tables, strict=True):
        if (table["encoder"].pop("kind"), table["head"].pop("kind")) != ("words", "coverage"):
            raise NutgrafError(f"'{recipe.name}' is not a word encoder with a coverage head")
        for key in ("head", *INHERITED):
            if table[key] != tables[0][key]:
                raise NutgrafError(f"'{recipe.name}' and '{recipes[0].name}' differ in {key}")
    return Recipe(
        name=name,
        encoder=EnsembleEncoderConfig(members=[table["encoder"] for table in tables]),
        head=EnsembleHeadConfig(**tables[0]["head"]),
        loss=recipes[0].loss,
        **{key: tables[0][key] for key in INHERITED},
    )
