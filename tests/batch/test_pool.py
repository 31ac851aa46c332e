import json
import time
from pathlib import Path

import psutil

from nutgraf import Summarizer
from nutgraf.batch.job import Job, Task
from nutgraf.batch.pool import N_CHUNKS_AHEAD, run_in_pool
from nutgraf.batch.worker import N_CHUNK_TASKS, Worker
from nutgraf.options import Options

OUT = Path("out.jsonl")
TWO_WORKERS = ("--model", "lead", "--output", "out.jsonl", "--workers", "2")


def records():
    return [json.loads(line) for line in OUT.read_text().splitlines()]


def test_two_workers_give_what_the_library_gives(write_data, batch, texts):
    write_data(50)
    assert batch("--output", "out.jsonl", "--workers", "2")[0] == 0
    expected = [summary.to_dict() for summary in Summarizer.load().summarize_many(texts)]
    assert records() == [{"id": n, **expected[n % len(texts)]} for n in range(50)]


def test_workers_end_with_a_killed_parent(write_data, held_batch):
    write_data(40)
    process = held_batch(*TWO_WORKERS)
    children = process.children()
    process.kill()
    assert len(children) >= 2

    def is_working(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    deadline = time.monotonic() + 30
    while any(map(is_working, children)):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_a_killed_worker_stops_the_run_and_loses_nothing(write_data, held_batch, batch):
    write_data(40)
    process = held_batch(*TWO_WORKERS)
    next(
        child for child in process.children() if "--multiprocessing-fork" in child.cmdline()
    ).kill()
    assert process.wait(60) == 1
    assert batch("last.txt", "--model", "lead", "--output", "out.jsonl")[0] == 0
    assert [record["id"] for record in records()] == [*range(40), "last.txt"]


def test_the_pool_reads_only_a_little_ahead():
    job = Job.plan([], OUT, model="lead", options=Options())
    tasks = (Task(n, "here", "A sentence.") for n in range(10_000))
    results = run_in_pool(job, tasks, n_workers=1)
    assert next(results)["id"] == 0
    results.close()
    assert next(tasks).id == N_CHUNKS_AHEAD * N_CHUNK_TASKS


def test_an_unforeseen_failure_spoils_only_its_row(monkeypatch):
    worker = Worker("lead", Options())
    monkeypatch.setattr(worker.summarizer.scorer, "score", lambda document: 1 / 0)
    assert worker(Task(1, "line 1", "A sentence.")) == {
        "id": 1,
        "error": "line 1: ZeroDivisionError: division by zero",
    }
