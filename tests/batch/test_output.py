import json
import resource
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from nutgraf.scoring.folder import EXTRACTOR, GRAPH, ModelFolder

LEAD = ("--model", "lead")
TO_LINES = (*LEAD, "--output", "out.jsonl")
OUT = Path("out.jsonl")


def ids(path):
    if path.suffix == ".parquet":
        return pq.read_table(path)["id"].to_pylist()
    return [json.loads(line)["id"] for line in path.read_text().splitlines()]


@pytest.mark.parametrize(("name", "stop"), [("out.jsonl", "SIGKILL"), ("out.parquet", "SIGINT")])
def test_a_killed_run_carries_on(write_data, held_batch, batch, name, stop):
    write_data(20)
    arguments = [*LEAD, "--output", name]
    process = held_batch(*arguments)
    assert batch(*arguments) == (1, f"nutgraf: error: another run is writing {name}\n")
    process.send_signal(signal.Signals[stop])
    assert process.wait(60) != 0

    status, messages = batch("last.txt", *arguments)
    assert status == 0 and "carrying on after row 20" in messages
    assert list(map(str, ids(Path(name)))) == [*map(str, range(20)), "last.txt"]
    assert not Path(f"{name}.partial").exists()


@pytest.mark.parametrize("padding", [b"", b"\0" * 50], ids=["kill", "power cut"])
def test_a_record_cut_anywhere_is_written_again(write_data, batch, padding):
    write_data(3)
    batch(*TO_LINES)
    whole = OUT.read_bytes()
    second = whole.index(b"\n") + 1
    for length in [1, 30, second - 1, second, second + 1, second + 8, len(whole) - 1]:
        OUT.write_bytes(whole[:length] + padding)
        assert batch(*TO_LINES)[0] == 0
        assert OUT.read_bytes() == whole


@pytest.mark.parametrize("name", ["out.jsonl", "out.parquet"])
def test_a_full_disk_loses_nothing(write_data, batch, name):
    write_data(40)
    result = subprocess.run(
        [sys.executable, "-B", "-m", "nutgraf", "batch", "data.jsonl", *LEAD, "--output", name],
        # As on a full disk, one write is cut short and the next fails.
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1
    assert result.stderr.startswith(f"nutgraf: error: cannot write {name}: ")
    assert result.stderr.count("\n") == 1

    assert "carrying on" in batch(*LEAD, "--output", name)[1]
    assert ids(Path(name)) == list(range(40))


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv", "out.parquet"])
def test_a_finished_output_is_left_alone_until_it_is_deleted(write_data, batch, name):
    write_data(3)
    batch(*LEAD, "--output", name)
    before = Path(name).stat().st_mtime_ns
    write_data(3)  # A new time on the same input is no change.
    status, messages = batch(*LEAD, "--output", name)
    assert status == 0 and "complete already" in messages and "3 summarized" in messages
    assert Path(name).stat().st_mtime_ns == before

    Path(name).unlink()
    write_data(4)
    assert "4 summarized" in batch(*LEAD, "--output", name)[1]


@pytest.mark.parametrize("name", ["out.jsonl", "out.csv"])
def test_a_change_of_options_or_input_is_noticed(write_data, batch, name):
    write_data(3)
    batch(*LEAD, "--output", name)
    before = Path(name).read_bytes()
    assert "error: --words changed since" in batch(*LEAD, "--output", name, "--words", "9")[1]
    assert "error: model changed since" in batch("--output", name)[1]
    data = Path("data.jsonl")
    data.write_text(data.read_text().replace("week 1.", "week 2."))
    assert "error: input changed since" in batch(*LEAD, "--output", name)[1]
    assert Path(name).read_bytes() == before


def test_a_change_in_a_matchers_extractor_is_noticed(write_data, batch):
    write_data(1)
    model = shutil.copytree(ModelFolder.find(None).path, Path("model"))
    arguments = ["--model", "model", "--output", "out.jsonl"]
    assert batch(*arguments)[0] == 0
    (model / EXTRACTOR).mkdir()
    (model / EXTRACTOR / GRAPH).write_bytes(b"Other weights")
    assert "error: model changed since" in batch(*arguments)[1]


@pytest.mark.parametrize("after_a_run", [False, True])
@pytest.mark.parametrize(
    ("output", "other", "content"),
    [
        ("out.jsonl", "out.jsonl", "My notes"),
        ("out.jsonl", "out.jsonl", '{"id": 1, "summary": "The first row is gone."}\n'),
        ("out.csv", "out.csv", "My notes"),
        ("out.csv", "out.csv.partial", "My notes"),
    ],
)
def test_an_unrelated_file_is_never_overwritten(
    write_data, batch, output, other, content, after_a_run
):
    write_data(3)
    if after_a_run:
        batch(*LEAD, "--output", output)
        Path(output).unlink()
    Path(other).write_text(content)
    status, messages = batch(*LEAD, "--output", output)
    assert status == 1 and f"{other} exists, and is not what this command wrote" in messages
    assert Path(other).read_text() == content


def test_state_from_a_newer_version_is_refused(write_data, batch):
    write_data(3)
    batch(*TO_LINES)
    Path(".out.jsonl.job").write_text('{"format_version": 2}')
    assert "a newer nutgraf wrote out.jsonl" in batch(*TO_LINES)[1]
