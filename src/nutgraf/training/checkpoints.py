"""What a run keeps in its output folder, so that it can resume and pick its best weights."""

import json
import os
import shutil
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import nn

from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import MANIFEST
from nutgraf.training.networks.parts import Tensors
from nutgraf.training.validation import Figures

FORMAT_VERSION = 1

_OPEN_TABLES = ("weights", "limits", "learning_rates", "selection")  # The user picks their keys.


@dataclass
class History:
    step: int = 0
    seconds: float = 0.0
    figures: dict[int, Figures] = field(default_factory=dict)  # By validated step.


class Checkpoints:
    """`run.json` names the run, `last` holds all that resuming needs, and `step-N` only weights."""

    def __init__(self, output: Path) -> None:
        self._output = output
        self._folder = output / "checkpoints"
        self._marker = self._folder / "run.json"
        self._last = self._folder / "last.safetensors"

    def claim(self, run: dict[str, object]) -> None:
        """Take a folder with nothing to lose, or with this same run unfinished, and no other."""
        marker = self._marker
        if self._output.is_file():
            raise NutgrafError(f"{self._output} is a file, and the output is a folder")
        if all(path == marker or path.is_dir() for path in self._output.rglob("*")):
            self._folder.mkdir(parents=True, exist_ok=True)
            marker.write_text(json.dumps({"format_version": FORMAT_VERSION, **run}))
            return
        if not marker.exists():
            is_model = (self._output / MANIFEST).exists()
            problem = "already holds a finished model" if is_model else "is not empty"
            raise NutgrafError(f"{self._output} {problem}: choose another output folder")
        try:
            saved = json.loads(marker.read_bytes())
        except ValueError as error:
            raise NutgrafError(f"{marker} is damaged: {error}") from error
        if saved.pop("format_version") > FORMAT_VERSION:
            raise NutgrafError(f"{self._output} holds a newer nutgraf's run: upgrade nutgraf")
        if changed := _differences(saved, run):
            raise NutgrafError(
                f"{self._output} holds an unfinished run with another {changed[0]}: "
                "repeat its command to resume it, or choose another output folder"
            )

    def save(self, network: nn.Module, optimizer: torch.optim.Optimizer, history: History) -> None:
        tensors = {f"network.{name}": value for name, value in network.state_dict().items()}
        for number, state in optimizer.state_dict()["state"].items():
            tensors |= {f"optimizer.{number}.{name}": value for name, value in state.items()}
        _write(self._last, tensors, {"history": json.dumps(asdict(history))})

    def restore(self, network: nn.Module, optimizer: torch.optim.Optimizer) -> History | None:
        if not self._last.exists():
            return None
        tensors, notes = _read(self._last)
        network.load_state_dict(_under("network.", tensors))
        state: dict[int, Tensors] = {}
        for key, value in _under("optimizer.", tensors).items():
            number, name = key.split(".", 1)
            state.setdefault(int(number), {})[name] = value
        optimizer.load_state_dict({**optimizer.state_dict(), "state": state})
        history = History(**json.loads(notes["history"]))
        history.figures = {int(step): figures for step, figures in history.figures.items()}
        return history

    def save_weights(self, network: nn.Module, step: int) -> None:
        _write(self._weights(step), network.state_dict(), {})

    def load_weights(self, network: nn.Module, step: int) -> None:
        network.load_state_dict(_read(self._weights(step))[0])

    def keep_only(self, steps: list[int]) -> None:
        for path in set(self._folder.glob("step-*")) - {self._weights(step) for step in steps}:
            path.unlink()

    def remove(self) -> None:
        self._marker.unlink()  # First, so that a kill leaves no half of a run to resume.
        shutil.rmtree(self._folder)

    def _weights(self, step: int) -> Path:
        return self._folder / f"step-{step}.safetensors"


def _differences(saved: dict[str, object], now: dict[str, object]) -> list[str]:
    """Only saved keys count, so that a run outlives a release that adds recipe keys."""
    changed = []
    for key, old in saved.items():
        new = now.get(key)
        if isinstance(old, dict) and isinstance(new, dict) and key not in _OPEN_TABLES:
            changed += [f"{key}.{inner}" for inner in _differences(old, new)]
        elif old != new:
            changed.append(key)
    return changed


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {k.removeprefix(prefix): value for k, value in tensors.items() if k.startswith(prefix)}


def _write(path: Path, tensors: Tensors, notes: dict[str, str]) -> None:
    draft = path.with_suffix(".partial")
    try:
        save_file({name: value.cpu().contiguous() for name, value in tensors.items()}, draft, notes)
    except SafetensorError as error:
        raise NutgrafError(f"cannot write {path}: {error}") from error
    with draft.open("r+b") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def _read(path: Path) -> tuple[Tensors, dict[str, str]]:
    try:
        with safe_open(path, "pt") as file:  # type: ignore[no-untyped-call, unused-ignore]
            return {name: file.get_tensor(name) for name in file.keys()}, file.metadata()  # noqa: SIM118
    except SafetensorError as error:
        raise NutgrafError(f"{path} is damaged: {error}") from error
