import json
import os
import random
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest

from nutgraf.cli import main

SUBJECTS = ["The council", "An engineer", "The harbour board", "The treasurer", "One inspector"]
VERBS = ["approved", "questioned", "delayed", "paid for", "inspected", "defended"]
OBJECTS = ["the new bridge", "a flood wall", "the ferry timetable", "repairs to the pier"]

# The command as it is, but `last.txt` turns into a pipe once the input has been hashed.
HOLDING_COMMAND = """
import os, signal
from nutgraf.batch.job import Job
from nutgraf.cli import main

def fingerprint(job, original=Job.fingerprint):
    result = original(job)
    os.remove("last.txt")
    os.mkfifo("last.txt")
    return result

Job.fingerprint = fingerprint
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job inherits "ignore".
raise SystemExit(main())
"""


@pytest.fixture(scope="session")
def texts():
    """Twenty different reports of forty sentences."""
    pick = random.Random(0).choice
    return [
        " ".join(
            f"{pick(SUBJECTS)} {pick(VERBS)} {pick(OBJECTS)} in week {week}." for week in range(40)
        )
        for _ in range(20)
    ]


@pytest.fixture
def write_data(tmp_path, texts, monkeypatch):
    """Write `data.jsonl` in the working folder. Row n has the id n and text n % 20."""
    monkeypatch.chdir(tmp_path)

    def write_data(n_rows):
        rows = ({"id": n, "text": texts[n % len(texts)]} for n in range(n_rows))
        (tmp_path / "data.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    return write_data


@pytest.fixture
def read_parquet():
    """Read a file or shards as records, which leave out the fields that a table has as null."""

    def without_nulls(value):
        if isinstance(value, dict):
            return {key: without_nulls(item) for key, item in value.items() if item is not None}
        return list(map(without_nulls, value)) if isinstance(value, list) else value

    return lambda path: without_nulls(pq.read_table(path).to_pylist())


@pytest.fixture
def batch(capsys):
    """Run `nutgraf batch data.jsonl ...`, and give its status and its messages."""

    def batch(*arguments):
        return main(["batch", "data.jsonl", *arguments]), capsys.readouterr().err

    return batch


@pytest.fixture
def held_batch():
    """Start `nutgraf batch data.jsonl last.txt ...`, and return once a worker is stuck on the last.

    So a test can kill it in mid-run without a race. After that, `last.txt` reads as usual.
    """
    last = Path("last.txt")

    def open_once_read():
        with suppress(OSError):
            return last.is_fifo() and os.open(last, os.O_WRONLY | os.O_NONBLOCK)

    def held_batch(*arguments):
        last.write_text("The end.")
        command = [sys.executable, "-c", HOLDING_COMMAND, "batch", "data.jsonl", last, *arguments]
        process = stack.enter_context(psutil.Popen(command))
        stack.callback(lambda: process.poll() is None and process.kill())
        deadline = time.monotonic() + 180
        while not (pipe := open_once_read()):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.02)
        stack.callback(os.close, pipe)
        Path("next.txt").write_text("The end.")
        Path("next.txt").replace(last)
        return process

    with ExitStack() as stack:
        yield held_batch
