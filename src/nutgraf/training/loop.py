"""The one training loop, for every network, on a CPU, a GPU or several processes."""

import math
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator, InitProcessGroupKwargs

from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import ModelFolder
from nutgraf.training.batches import Pick, plan_steps
from nutgraf.training.checkpoints import Checkpoints, History
from nutgraf.training.corpora import (
    Corpus,
    DataSet,
    by_name,
    default_cache,
    load_corpus,
    notice_idle_weights,
)
from nutgraf.training.export import load_weights
from nutgraf.training.frozen import batcher
from nutgraf.training.networks.parts import Network
from nutgraf.training.optimizer import build_optimizer, check_rates, set_rates
from nutgraf.training.progress import StepProgress, say
from nutgraf.training.recipe import Recipe
from nutgraf.training.saving import model_card, save_model
from nutgraf.training.tasks import task_of
from nutgraf.training.validation import Validation, mean_losses, overall, torch_scorer

# The other processes wait while the first labels the data, which can take hours.
_PATIENCE = InitProcessGroupKwargs(timeout=timedelta(days=2))


def count_parameters(recipe: Recipe) -> int:
    with torch.device("meta"):
        network = Network(recipe.encoder, recipe.head)
    check_rates(network, recipe)
    return sum(weight.numel() for weight in network.parameters())


class Trainer:
    """Sets a run up, or picks it up where it stopped. `run` ends with a model in `output`."""

    def __init__(
        self,
        recipe: Recipe,
        train: Sequence[DataSet],
        validation: Sequence[DataSet],
        output: Path,
        cache: Path | None = None,
    ) -> None:
        self.recipe, self.output, self.cache = recipe, output, cache or default_cache()
        self.accelerator = Accelerator(
            mixed_precision=recipe.precision if torch.cuda.is_available() else "no",
            cpu=not torch.cuda.is_available(),
            kwargs_handlers=[_PATIENCE],
        )
        start = ModelFolder.find(recipe.init) if recipe.init else None
        self.tokenizer = start.tokenizer() if start else recipe.encoder.load_tokenizer()
        torch.manual_seed(recipe.seed)
        self.network = Network(recipe.encoder, recipe.head)
        check_rates(self.network, recipe)
        task_of(recipe, self.tokenizer)  # A missing extractor must fail before any data is read.
        self.validation = Validation(validation, recipe)
        if start:
            load_weights(self.network, start)
        else:
            self.network.encoder.load_pretrained()
        optimizer = build_optimizer(self.network.to(self.accelerator.device), recipe)
        self.make_batch = batcher(self.network, recipe, self.cache)

        self.checkpoints = Checkpoints(output)
        run: dict[str, object] = {
            "recipe": recipe.to_dict(),
            "training set": [data.fingerprint() for data in train],
            "validation set": [data.fingerprint() for data in validation],
        }
        with self.accelerator.main_process_first():
            self.checkpoints.claim(run)
            if self.accelerator.is_main_process:
                notice_idle_weights(train, recipe)
            self.corpora = self._label(train, recipe.limit, recipe.limits)
            by_loss = validation if recipe.best_by == "loss" else []
            self.held_out = self._label(by_loss, recipe.validation_limit, {})
        self.steps = plan_steps(self.corpora, recipe)
        self.history = self.checkpoints.restore(self.network, optimizer) or History()
        self.wrapped, self.optimizer = self.accelerator.prepare(self.network, optimizer)

    def run(self) -> None:
        recipe, history, n_steps = self.recipe, self.history, len(self.steps)
        leads = self.accelerator.is_main_process
        if leads:
            for corpus in self.corpora:
                say(f"{corpus.name}: {len(corpus.store):,} documents, weight {corpus.weight:g}")
            if history.step:
                say(f"resuming after step {history.step:,}")
        progress = StepProgress(history.step, n_steps)
        for step in range(history.step + 1, n_steps + 1):
            started = time.monotonic()
            loss = self._learn(step)
            history.step, history.seconds = step, history.seconds + time.monotonic() - started
            if not leads:
                continue
            progress.advance(step, loss)
            validates = step % recipe.validate_every == 0 or step == n_steps or self._is_kept(step)
            if validates:
                self._validate(step)
            if validates or step % recipe.save_every == 0:
                self.checkpoints.save(self.network, self.optimizer, history)
                self.checkpoints.keep_only([*self._best_steps(), *self._kept_steps()])
        if leads:
            self._finish()
        self.accelerator.end_training()

    def _label(
        self, data_sets: Sequence[DataSet], limit: int, limits: dict[str, int]
    ) -> list[Corpus]:
        corpora = []
        for name, data in by_name(data_sets).items():
            recipe = replace(self.recipe, limit=data.setting(limits, limit))
            corpora.append(load_corpus(name, data, recipe, self.tokenizer, self.cache))
        return corpora

    def _learn(self, step: int) -> float:
        """One update. However a step is split over processes and passes, it is the same update."""
        recipe, accelerator, picks = self.recipe, self.accelerator, self.steps[step - 1]
        # Seeding each step spares the checkpoints any random state.
        seeds = np.random.SeedSequence([recipe.seed, step, accelerator.process_index])
        torch.manual_seed(int(seeds.generate_state(1)[0]))
        set_rates(self.optimizer, recipe, step, len(self.steps))
        self.network.train()

        mine = picks[accelerator.process_index :: accelerator.num_processes]
        # Gradients are averaged over the processes, so each scales its part up.
        scale = accelerator.num_processes / float(self._importance(picks).sum())
        if not mine:  # An idle process must still join the exchange of gradients.
            mine, scale = picks[:1], 0.0
        n_passes, total = min(recipe.accumulation, len(mine)), 0.0
        for number in range(n_passes):
            part = mine[number::n_passes]
            with accelerator.no_sync(self.wrapped) if number < n_passes - 1 else nullcontext():
                examples = [self.corpora[pick.corpus].store[pick.row] for pick in part]
                batch = self.make_batch(examples)
                losses = recipe.loss(self.wrapped(batch), batch)
                loss = scale * (losses * self._importance(part).to(losses)).sum()
                accelerator.backward(loss)
            total += loss.item()
        if not math.isfinite(total):
            raise NutgrafError(f"the loss is not finite at step {step}: lower learning_rate")
        if recipe.clip:
            accelerator.clip_grad_norm_(self.network.parameters(), recipe.clip)
        self.optimizer.step()
        self.optimizer.zero_grad()
        return total

    def _importance(self, picks: Sequence[Pick]) -> torch.Tensor:
        return torch.tensor([max(pick.size, 1) ** self.recipe.size_exponent for pick in picks])

    def _validate(self, step: int) -> None:
        network, recipe = self.network.eval(), self.recipe
        if recipe.best_by == "loss":
            figures = mean_losses(network, recipe, self.held_out, self.make_batch)
            label, digits = "loss", 4
        else:
            figures = self.validation(torch_scorer(network, recipe, self.tokenizer, self.cache))
            label, digits = "ROUGE", 2
        for name, row in figures.items():
            say(f"step {step:,}  {name}  {label} {' / '.join(f'{x:.{digits}f}' for x in row)}")
        self.history.figures[step] = figures
        if step in self._best_steps() or self._is_kept(step):
            self.checkpoints.save_weights(self.network, step)

    def _best_steps(self) -> list[int]:
        figures = self.history.figures
        sign = -1 if self.recipe.best_by == "loss" else 1
        ranked = sorted(figures, key=lambda at: (sign * overall(figures[at]), at), reverse=True)
        return ranked[: self.recipe.keep_best]

    def _is_kept(self, step: int) -> bool:
        return self.recipe.keep_every > 0 and step % self.recipe.keep_every == 0

    def _kept_steps(self) -> list[int]:
        return list(filter(self._is_kept, self.history.figures))

    def _finish(self) -> None:
        """The best step becomes the output folder, and each other kept one a folder inside it."""
        best, *others = self._best_steps()
        inner = {self.output / f"step-{step}": step for step in [*others, *self._kept_steps()]}
        for folder, step in (inner | {self.output: best}).items():
            self.checkpoints.load_weights(self.network, step)
            figures = self.history.figures[step]
            card = model_card(self.recipe, self.corpora, self.validation, step, figures)
            save_model(self.network, self.recipe, self.tokenizer, folder, card)
        self.checkpoints.remove()
        say(f"wrote the model of step {best:,} to {self.output}")
