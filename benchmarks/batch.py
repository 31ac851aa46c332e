"""`nutgraf batch`: two workers against one, and peak memory for few articles against many.

    python benchmarks/batch.py DATA [--only speed|memory]

DATA holds cnn/train-*.jsonl.xz. Times are of the whole command, start-up included. Memory is the
highest sum of the resident memory of the command and its workers, sampled four times a second.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path

import psutil

from nutgraf.corpus import read_examples

MIN_SPEEDUP = 1.7
MAX_MEMORY_GROWTH = 1.15


@dataclass(frozen=True)
class Measure:
    rate: float
    peak_bytes: int


def write_articles(data: Path, n_articles: int, path: Path) -> None:
    examples = islice(read_examples(sorted(data.glob("cnn/train-*"))), n_articles)
    with path.open("w") as stream:
        stream.writelines(json.dumps({"id": e.id, "text": e.text}) + "\n" for e in examples)


def resident_bytes(command: psutil.Process) -> int:
    with suppress(psutil.NoSuchProcess):
        return sum(process.memory_info().rss for process in [command, *command.children()])
    return 0


@cache  # Both targets need the run of few articles on two workers.
def measure(data: Path, n_articles: int, n_workers: int, model: str) -> Measure:
    with tempfile.TemporaryDirectory() as folder:
        articles, output = Path(folder, "articles.jsonl"), Path(folder, "summaries.jsonl")
        write_articles(data, n_articles, articles)
        flags = [f"--output={output}", f"--workers={n_workers}", f"--model={model}"]
        flags.append("--language=en")  # Or one odd article would load the language classifier.
        start, peak_bytes = time.perf_counter(), 0
        command = psutil.Popen([sys.executable, "-m", "nutgraf", "batch", articles, *flags])
        while command.poll() is None:
            peak_bytes = max(peak_bytes, resident_bytes(command))
            time.sleep(0.25)
        seconds = time.perf_counter() - start
        if command.returncode:
            raise subprocess.CalledProcessError(command.returncode, command.args)
        with output.open() as lines:
            n_summaries = sum("summary" in json.loads(line) for line in lines)
    if n_summaries != n_articles:
        sys.exit(f"{n_articles:,} articles were asked for, and {n_summaries:,} were summarized")
    return Measure(n_articles / seconds, peak_bytes)


def scales(data: Path, n_articles: int, model: str) -> bool:
    one, two = (measure(data, n_articles, n_workers, model).rate for n_workers in (1, 2))
    print(f"{n_articles:,} articles: {one:.1f} a second with one worker, and {two:.1f} with two")
    print(f"{two / one:.2f} times the rate (target: {MIN_SPEEDUP} or more)")
    return two / one >= MIN_SPEEDUP


def stays_flat(data: Path, n_few: int, n_many: int, model: str) -> bool:
    few, many = (measure(data, n, 2, model).peak_bytes / 1e6 for n in (n_few, n_many))
    print(f"Two workers: {few:.0f} MB for {n_few:,} articles, and {many:.0f} MB for {n_many:,}")
    print(f"{many / few:.2f} times the memory (target: {MAX_MEMORY_GROWTH} or less)")
    return many / few <= MAX_MEMORY_GROWTH


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--only", choices=["speed", "memory"])
    parser.add_argument("--few", type=int, default=7_000, help="articles in the runs for speed")
    parser.add_argument("--many", type=int, default=70_000, help="articles in the run for memory")
    parser.add_argument("--model", default="bundled")
    arguments = parser.parse_args()
    data, few, model = arguments.data, arguments.few, arguments.model

    is_fast = arguments.only == "memory" or scales(data, few, model)
    is_flat = arguments.only == "speed" or stays_flat(data, few, arguments.many, model)
    return int(not (is_fast and is_flat))


if __name__ == "__main__":
    sys.exit(main())
