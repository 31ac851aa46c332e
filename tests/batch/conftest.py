import json
import random
import subprocess
import sys
import time

import pyarrow.parquet as pq
import pytest

from nutgraf.cli import main

SUBJECTS = ["The council", "An engineer", "The harbour board", "The treasurer", "One inspector"]
VERBS = ["approved", "questioned", "delayed", "paid for", "inspected", "defended"]
OBJECTS = ["the new bridge", "a flood wall", "the ferry timetable", "repairs to the pier"]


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
def start_batch():
    """The same in a process of its own, which has written a row to `watch` when this returns."""
    processes = []

    def start_batch(*arguments, watch):
        command = [sys.executable, "-m", "nutgraf", "batch", "data.jsonl", *arguments]
        process = subprocess.Popen(command)
        processes.append(process)
        deadline = time.monotonic() + 180
        while not (watch.exists() and watch.stat().st_size):
            assert process.poll() is None and time.monotonic() < deadline
            time.sleep(0.002)
        return process

    yield start_batch
    for process in processes:
        process.kill()
        process.wait()
