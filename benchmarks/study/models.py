"""Each row's model, trained or compressed in the work folder when it is first wanted."""

import json
import shutil
from dataclasses import asdict, dataclass
from pathlib import Path

from filelock import FileLock

from benchmarks.study.plan import REFERENCE, Plan, Row
from benchmarks.study.results import Training, write_whole
from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import MANIFEST, ModelFolder
from nutgraf.training.compress import compress
from nutgraf.training.corpora import DataSet
from nutgraf.training.frozen import batcher
from nutgraf.training.loop import Trainer
from nutgraf.training.networks.pretrained import fetch
from nutgraf.training.progress import say
from nutgraf.training.recipe import Recipe, load_recipe

_MODEL, _TRAINING = "model", "training.json"


@dataclass(frozen=True)
class Models:
    plan: Plan
    data: Path
    work: Path

    @property
    def cache(self) -> Path:
        return self.work / "cache"

    def home(self, row: Row) -> Path:
        """A changed row gets a new folder, so that it never resumes the old one's run."""
        return self.work / f"{row.name}-{row.digest}"

    def model(self, row: Row) -> str:
        """A baseline's name, or a model folder."""
        if not (row.recipe or row.compress):
            return self._resolve(row.model)
        output = self.home(row) / _MODEL
        with FileLock(self.home(row) / "model.lock"):
            # Export writes the manifest last, and the checkpoints go after that.
            if not (output / MANIFEST).exists():
                (self._train if row.recipe else self._compress)(row, output)
            shutil.rmtree(output / "checkpoints", ignore_errors=True)
        return str(output)

    def training(self, row: Row) -> Training | None:
        path = self.home(row) / _TRAINING
        return Training(**json.loads(path.read_bytes())) if path.exists() else None

    def _resolve(self, text: str) -> str:
        return REFERENCE.sub(lambda found: self.model(self.plan.rows[found[1]]), text)

    def _data_sets(self, paths: list[str]) -> list[DataSet]:
        return [DataSet(self.data / path) for path in paths]

    def _recipe(self, row: Row) -> Recipe:
        overrides = [f"name={row.name}", *map(self._resolve, row.set)]
        if not row.fallback:
            return load_recipe(row.recipe, overrides)
        try:
            recipe = load_recipe(row.recipe, overrides)
            fetch("AutoModel", recipe.to_dict()["encoder"]["pretrained"])
        except NutgrafError as error:
            say(f"{row.name}: {error}; measuring its size and speed with random weights")
            return load_recipe(
                row.recipe, [*overrides, *row.fallback, "encoder.random_weights=true"]
            )
        return recipe

    def _train(self, row: Row, output: Path) -> None:
        recipe = self._recipe(row)
        train, validation = map(self._data_sets, (row.data.train, row.data.validation))
        trainer = Trainer(recipe, train, validation, output, self.cache)
        if not row.cache:
            trainer.make_batch = batcher(trainer.network, recipe, None)
        trainer.run()
        picks = [pick for step in trainer.steps for pick in step]
        training = Training(
            documents=len(set(picks)),
            readings=len(picks),
            steps=len(trainer.steps),
            seconds=round(trainer.history.seconds, 3),
            cached=shares_states(row, recipe),
        )
        write_whole(self.home(row) / _TRAINING, json.dumps(asdict(training)))

    def _compress(self, row: Row, output: Path) -> None:
        source = ModelFolder.find(self._resolve(row.model))
        compress(source, output, self._data_sets(row.data.validation), **row.compress)


def shares_states(row: Row, recipe: Recipe) -> bool:
    """Whether the row trains on a frozen encoder's cached states."""
    is_frozen = getattr(recipe.encoder, "frozen", False) and "tokens" not in recipe.head.reads
    return bool(row.recipe) and row.cache and is_frozen
