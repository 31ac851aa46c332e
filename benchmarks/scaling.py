"""Time and peak memory of the whole command as one document grows from 50,000 to 500,000 words.

python benchmarks/scaling.py DATA_FOLDER

The document is Wikipedia articles end to end, so it never repeats itself. Each run is a fresh
process. The script exits with 1 if a target is missed.
"""

import argparse
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from nutgraf.corpus import read_examples

MAX_SECONDS, MAX_MEGABYTES = 15, 1_000
MAX_GROWTH = 1.3  # The cost of a word in the largest document, against the smallest.
SETTINGS = {
    "default": [],
    "--ratio 0.2": ["--ratio", "0.2"],
    "--query": ["--query", "the cost of the war"],
    "--model lexrank": ["--model", "lexrank"],
}


@dataclass(frozen=True)
class Run:
    n_words: int
    seconds: float
    megabytes: float
    summary: str


def write_document(data: Path, n_words: int, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for example in read_examples(sorted(data.glob("wikipedia/train*"))):
            for paragraph in example.text.split("\n\n"):
                file.write(f"{paragraph}\n\n")
                n_words -= len(paragraph.split())
                if n_words <= 0:
                    return
    sys.exit(f"{data} has too little text in wikipedia/train*")


def measure(path: Path, n_words: int, flags: list[str]) -> Run:
    command = [sys.executable, "-m", "nutgraf", str(path), *flags]
    started = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, encoding="utf-8") as process:
        summary = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(n_words, time.perf_counter() - started, peak_bytes / 1e6, summary)


def find_misses(small: Run, large: Run) -> list[str]:
    linear = MAX_GROWTH * large.n_words / small.n_words
    targets = {
        f"over {MAX_SECONDS} s": large.seconds <= MAX_SECONDS,
        f"over {MAX_MEGABYTES} MB": large.megabytes <= MAX_MEGABYTES,
        "time grows faster than the text": large.seconds <= linear * small.seconds,
        "memory grows faster than the text": large.megabytes <= linear * small.megabytes,
    }
    return [miss for miss, met in targets.items() if not met]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds wikipedia/")
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 200_000, 500_000])
    arguments = parser.parse_args()

    misses = []
    print("| Options | Words | Seconds | Peak MB | Summary sentences | Summary words |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        paths = {size: Path(folder, f"{size}.txt") for size in sorted(arguments.sizes)}
        for size, path in paths.items():
            write_document(arguments.data, size, path)
        for name, flags in SETTINGS.items():
            runs = [measure(path, size, flags) for size, path in paths.items()]
            for run in runs:
                print(
                    f"| `{name}` | {run.n_words:,} | {run.seconds:.1f} | {run.megabytes:.0f} "
                    f"| {len(run.summary.splitlines()):,} | {len(run.summary.split()):,} |"
                )
            misses += [f"{name}: {miss}" for miss in find_misses(runs[0], runs[-1])]
    print("\n" + ("\n".join(misses) or "Every target is met."))
    return bool(misses)


if __name__ == "__main__":
    sys.exit(main())
