"""nutgraf beside sumy's LexRank and a bare BERT-base pass: one core, one run, text to summary.

python benchmarks/speed.py DATA_FOLDER

The systems take turns, so that a slow moment on the machine falls on all of them. Every article is
new to nutgraf when it is timed. The script exits with 1 if a target is missed.
"""

import argparse
import os
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path

import rivals
from scaling import measure

from nutgraf import Summarizer
from nutgraf.corpus import read_examples
from nutgraf.document import Budget

BERT, LEXRANK = "BERT-base, 512 tokens", "sumy LexRank"
MIN_SPEEDUPS = {BERT: 100, LEXRANK: 1.2}
MAX_SECONDS, MAX_MEGABYTES = 1.2, 300
ARTICLES_PER_TURN = 100
EXAMPLE = Path(__file__).parent.parent / "examples/article.txt"


def bert_pass() -> Callable[[], object]:
    """Random weights cost as much to run as trained ones, and need no download."""
    import torch
    from transformers import BertConfig, BertModel

    torch.set_num_threads(1)
    bert, pieces = BertModel(BertConfig()).eval(), torch.randint(1_000, 30_000, (1, 512))
    return torch.inference_mode()(lambda: bert(input_ids=pieces))


def seconds(function: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds cnn/test*")
    parser.add_argument("--model", help="default: the bundled model")
    arguments = parser.parse_args()
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})

    # A child's peak memory starts from its parent's, so this comes before torch and the data.
    flags = ["--model", arguments.model] if arguments.model else []
    runs = [measure(EXAMPLE, 0, flags) for _ in range(5)]
    command_seconds = statistics.median(run.seconds for run in runs)
    megabytes = max(run.megabytes for run in runs)

    texts = [example.text for example in read_examples(sorted(arguments.data.glob("cnn/test*")))]
    systems = {
        "nutgraf": Summarizer.load(arguments.model).summarize,
        LEXRANK: rivals.sumy("LexRank", Budget(sentences=3)),
    }
    bert = bert_pass()
    bert()
    for system in systems.values():
        system(EXAMPLE.read_text(encoding="utf-8"))
    times = defaultdict(list)
    for start in range(0, len(texts), ARTICLES_PER_TURN):
        for name, system in systems.items():
            times[name] += [seconds(system, t) for t in texts[start : start + ARTICLES_PER_TURN]]
        times[BERT].append(seconds(bert))

    means = {name: statistics.mean(values) for name, values in times.items()}
    print(f"| {len(texts):,} articles | Mean ms | Times nutgraf's |\n|---|---|---|")
    for name, mean in means.items():
        print(f"| {name} | {1000 * mean:,.1f} | {mean / means['nutgraf']:.1f} |")
    print(f"\nThe whole command: {command_seconds:.2f} s, {megabytes:.0f} MB")
    fast = all(means[name] / means["nutgraf"] >= least for name, least in MIN_SPEEDUPS.items())
    return int(not (fast and command_seconds <= MAX_SECONDS and megabytes <= MAX_MEGABYTES))


if __name__ == "__main__":
    sys.exit(main())
