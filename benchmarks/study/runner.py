"""Measuring rows in order, past those that are finished or that another copy has taken."""

import platform
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from benchmarks.study.models import Models, shares_states
from benchmarks.study.plan import Plan, Row
from benchmarks.study.remembered import remembering
from benchmarks.study.results import ROUGE_UNIT, Result, Results
from nutgraf.corpus import Example, read_examples
from nutgraf.errors import NutgrafError
from nutgraf.evaluation import Oracle, evaluate
from nutgraf.evaluation.systems import MatchOracle, System
from nutgraf.options import Options
from nutgraf.scoring import Scorer, load_scorer
from nutgraf.scoring.folder import ModelFolder
from nutgraf.scoring.onnx import BASELINES
from nutgraf.summarizer import Summarizer
from nutgraf.training.compress.comparison import model_bytes
from nutgraf.training.loop import count_parameters
from nutgraf.training.progress import counted, say
from nutgraf.training.recipe import Recipe, saved_recipe
from nutgraf.training.tasks import load_network
from nutgraf.training.validation import torch_scorer


class Runner:
    def __init__(self, plan: Plan, data: Path, work: Path, results: Results, n_threads: int):
        self.data, self.results, self.n_threads = data, results, n_threads
        self.models = Models(plan, data, work.absolute())
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        gpu = f", {torch.cuda.get_device_name()}" if self.device == "cuda" else ""
        self.hardware = f"{platform.machine()}, threads: {n_threads}{gpu}"
        torch.set_num_threads(n_threads)

    def run(self, rows: Sequence[Row]) -> list[str]:
        """Return the names of the rows that failed. One failure does not waste the night."""
        for row in rows:
            for path in (*row.data.train, *row.data.validation, *row.data.test):
                if not (self.data / path).exists():
                    raise NutgrafError(f"{self.data} has no {path}, which row {row.name} needs")
        failed = []
        for row in rows:
            try:
                self._run_row(row)
            except Timeout:
                say(f"{row.name}: another copy is running it")
            except NutgrafError as error:
                say(f"{row.name}: failed: {error}")
                failed.append(row.name)
        return failed

    def _run_row(self, row: Row) -> None:
        with FileLock(self.models.home(row) / "row.lock", timeout=0):
            result = self.results.get(row)
            say(f"{row.name}: {'finished already' if result else 'starting'}")
            if not result:
                self.results.put(row, result := self._measure(row))
            is_oracle = row.model == "oracle" or row.match_oracle
            if row.name in self.models.plan.timed and not (is_oracle or result.milliseconds):
                self.results.put(row, replace(result, milliseconds=self._time(row)))

    def _examples(self, row: Row) -> list[Example]:
        test = read_examples([self.data / path for path in row.data.test])
        if examples := list(islice(test, row.data.test_limit or None)):
            return examples
        raise NutgrafError("there are no test documents")

    def _time(self, row: Row) -> float:
        """Milliseconds a document from text to summary, as the plain install runs it."""
        texts = [example.text for example in self._examples(row)[: row.data.n_timed or 1]]
        summarizer = Summarizer.load(self.models.model(row), n_threads=self.n_threads)
        summarize = partial(summarizer.apply, options=_options(row))
        summarize(texts[0])
        started = time.perf_counter()
        for text in texts:
            summarize(text)
        return round(1000 * (time.perf_counter() - started) / len(texts), 3)

    def _measure(self, row: Row) -> Result:
        examples, model, options = self._examples(row), self.models.model(row), _options(row)
        result = Result(digest=row.digest, hardware=self.hardware)
        if model == "oracle":
            return _with_rouge(result, row, Oracle(options), examples)
        if row.match_oracle:
            oracle = MatchOracle(options, self._scorer(row, model), sizes=tuple(row.match_oracle))
            return _with_rouge(result, row, oracle, examples)

        if model not in BASELINES:
            folder = ModelFolder.find(model)
            recipe = Recipe.from_dict(saved_recipe(folder))
            result = replace(
                result,
                random_weights=getattr(recipe.encoder, "random_weights", False),
                training=self.models.training(row),
                parameters=count_parameters(recipe),
                n_bytes=model_bytes(folder),
            )
        if row.speed_only or result.random_weights:
            return result
        summarize = partial(Summarizer(self._scorer(row, model)).apply, options=options)
        return _with_rouge(result, row, summarize, examples)

    def _scorer(self, row: Row, model: str) -> Scorer:
        if model in BASELINES:
            return load_scorer(model)
        folder, cache = ModelFolder.find(model), self.models.cache
        if shares_states(row, Recipe.from_dict(saved_recipe(folder))):
            # The test set, too, goes through the encoder once.
            network, recipe = load_network(folder)
            scorer = torch_scorer(network.to(self.device), recipe, folder.tokenizer(), cache)
        else:
            scorer = load_scorer(model, n_threads=self.n_threads)
        return remembering(scorer, folder, cache)


def _options(row: Row) -> Options:
    return Options(sentences=row.sentences, language="en")


def _with_rouge(result: Result, row: Row, system: System, examples: Sequence[Example]) -> Result:
    evaluation = evaluate({row.name: system}, counted(examples, f"{row.name}: testing"))
    for notice in evaluation.notices:
        say(notice)
    units = (evaluation.runs[row.name].rouge / ROUGE_UNIT).round().astype(int)
    return replace(result, signature=evaluation.signature, rouge=units.reshape(-1, 9).tolist())
