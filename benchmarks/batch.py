"""`nutgraf batch`: two workers against one, and peak memory for few articles against many.

    python benchmarks/batch.py DATA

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


def measure(data: Path, n_articles: int, n_workers: int, model: str) -> Measure:
    with tempfile.TemporaryDirectory() as folder:
        articles, output = Path(folder, "articles.jsonl"), Path(folder, "summaries.jsonl")
        write_articles(data, n_articles, articles)
        flags = [f"--output={output}", f"--workers={n_workers}", f"--model={model}"]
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
    rate = n_articles / seconds
    print(f"| {n_articles:,} | {n_workers} | {rate:.1f} | {peak_bytes / 1e6:.0f} |", flush=True)
    return Measure(rate, peak_bytes)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--few", type=int, default=7_000, help="articles in the runs for speed")
    parser.add_argument("--many", type=int, default=70_000, help="articles in the run for memory")
    parser.add_argument("--model", default="bundled")
    arguments = parser.parse_args()

    print("| Articles | Workers | Articles a second | Peak memory, MB |\n|---|---|---|---|")
    one = measure(arguments.data, arguments.few, 1, arguments.model)
    two = measure(arguments.data, arguments.few, 2, arguments.model)
    many = measure(arguments.data, arguments.many, 2, arguments.model)
    speedup, growth = two.rate / one.rate, many.peak_bytes / two.peak_bytes
    print(f"\nTwo workers: {speedup:.2f} times one worker's rate (target: {MIN_SPEEDUP} or more)")
    print(f"Many articles: {growth:.2f} times the memory (target: {MAX_MEMORY_GROWTH} or less)")
    return int(speedup < MIN_SPEEDUP or growth > MAX_MEMORY_GROWTH)


if __name__ == "__main__":
    sys.exit(main())
