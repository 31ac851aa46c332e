"""The one training loop, for every network, on a CPU, a GPU or several processes."""

import math
import time
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from accelerate import Accelerator

from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import ModelFolder
from nutgraf.training.batches import Pick, collate, plan_steps
from nutgraf.training.checkpoints import Checkpoints, History
from nutgraf.training.corpora import DataSet, default_cache, load_corpus
from nutgraf.training.export import load_weights
from nutgraf.training.networks.parts import Network
from nutgraf.training.optimizer import build_optimizer, set_rates
from nutgraf.training.progress import StepProgress, say
from nutgraf.training.recipe import Recipe
from nutgraf.training.saving import model_card, save_model
from nutgraf.training.validation import Validation, mean_losses, overall, torch_scorer


def count_parameters(recipe: Recipe) -> int:
    with torch.device("meta"):
        return sum(weight.numel() for weight in Network(recipe.encoder, recipe.head).parameters())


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
        self.recipe, self.output = recipe, output
        self.accelerator = Accelerator(
            mixed_precision=recipe.precision if torch.cuda.is_available() else "no",
            cpu=not torch.cuda.is_available(),
        )
        start = ModelFolder.find(recipe.init) if recipe.init else None
        self.tokenizer = start.tokenizer() if start else recipe.encoder.load_tokenizer()
        self.validation = Validation(validation, recipe)
        torch.manual_seed(recipe.seed)
        self.network = Network(recipe.encoder, recipe.head)
        if start:
            load_weights(self.network, start)
        else:
            self.network.encoder.load_pretrained()
        optimizer = build_optimizer(self.network.to(self.accelerator.device), recipe)

        self.checkpoints = Checkpoints(output)
        run = {
            "recipe": recipe.to_dict(),
            "training set": [data.fingerprint() for data in train],
            "validation set": [data.fingerprint() for data in validation],
        }
        with self.accelerator.main_process_first():
            self.checkpoints.claim(run)
            cache = cache or default_cache()
            self.corpora = [load_corpus(data, recipe, self.tokenizer, cache) for data in train]
            held_out = validation if recipe.best_by == "loss" else []
            limited = replace(recipe, limit=recipe.validation_limit)
            self.held_out = [load_corpus(data, limited, self.tokenizer, cache) for data in held_out]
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
            validates = step % recipe.validate_every == 0 or step == n_steps
            if validates:
                self._validate(step)
            if validates or step % recipe.save_every == 0:
                self.checkpoints.save(self.network, self.optimizer, history)
                self.checkpoints.keep_only(self._best_steps())
        if leads:
            self._finish()
        self.accelerator.end_training()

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
                batch = collate(examples, accelerator.device)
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
            figures, label, digits = mean_losses(network, recipe, self.held_out), "loss", 4
        else:
            figures = self.validation(torch_scorer(network, recipe, self.tokenizer))
            label, digits = "ROUGE", 2
        for name, row in figures.items():
            say(f"step {step:,}  {name}  {label} {' / '.join(f'{x:.{digits}f}' for x in row)}")
        self.history.figures[step] = figures
        if step in self._best_steps():
            self.checkpoints.save_weights(self.network, step)

    def _best_steps(self) -> list[int]:
        figures = self.history.figures
        sign = -1 if self.recipe.best_by == "loss" else 1
        ranked = sorted(figures, key=lambda at: (sign * overall(figures[at]), at), reverse=True)
        return ranked[: self.recipe.keep_best]

    def _finish(self) -> None:
        """The best step becomes the output folder, and each runner-up a folder inside it."""
        best, *others = self._best_steps()
        for step in [*others, best]:
            self.checkpoints.load_weights(self.network, step)
            figures = self.history.figures[step]
            card = model_card(self.recipe, self.corpora, self.validation, step, figures)
            folder = self.output if step == best else self.output / f"step-{step}"
            save_model(self.network, self.recipe, self.tokenizer, folder, card)
        self.checkpoints.remove()
        say(f"wrote the model of step {best:,} to {self.output}")
