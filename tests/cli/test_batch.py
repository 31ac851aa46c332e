import csv
import gzip
import json
import subprocess
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nutgraf import Summarizer
from nutgraf.batch import run
from nutgraf.cli import main

TEXT = "The ferry is late. Fog covers the harbour. Tickets will be refunded. Buses run as usual."
FIRST = "The ferry is late."
ROW = json.dumps({"id": "a", "text": TEXT}) + "\n"


@pytest.fixture
def batch(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("data.jsonl").write_text(ROW)

    def batch(command):
        status = main(["batch", "--model", "lead", "--sentences", "1", *command.split()])
        printed = capsys.readouterr()
        assert printed.out == ""
        return status, printed.err

    return batch


def records(name="out.jsonl"):
    return [json.loads(line) for line in Path(name).read_text().splitlines()]


def test_every_input_format_in_one_run(batch):
    Path("sheet.csv").write_text(f"ID;Text\n007;{TEXT}\n;\n;{TEXT}\n", encoding="utf-8-sig")
    pq.write_table(pa.table({"id": [5], "article": [[FIRST, "More."]]}), "table.parquet")
    Path("note.txt").write_text(TEXT)
    Path("s1.story").write_text(f"{TEXT}\n\n@highlight\n\nLate")
    assert batch("data.jsonl sheet.csv table.parquet note.txt s1.story --output out.jsonl")[0] == 0
    assert [record["id"] for record in records()] == [
        "a",
        "007",
        "sheet.csv:4",
        5,
        "note.txt",
        "s1",
    ]
    assert {record["summary"] for record in records()} == {FIRST}


def test_a_folder_of_documents_may_hold_its_own_output(batch):
    Path("notes/old").mkdir(parents=True)
    Path("notes/b.txt").write_text(TEXT)
    Path("notes/old/empty.txt").touch()
    Path("notes/photo.jpg").write_bytes(b"\xff\xd8")
    assert batch("notes --output notes/out.jsonl")[0] == 0
    assert "complete already" in batch("notes --output notes/out.jsonl")[1]
    good, bad = records("notes/out.jsonl")
    assert (good["id"], good["summary"], bad["id"]) == ("b.txt", FIRST, "old/empty.txt")
    assert bad["error"].count("empty.txt") == 1


def test_bad_rows_become_records_and_a_count(batch):
    Path("data.jsonl").write_text('{"cut\n{"id": "b", "text": " "}\n' + ROW)
    status, messages = batch("data.jsonl --output results/out.csv")
    assert status == 0
    assert messages.endswith("out.csv: 1 summarized, 2 failed\n")
    with Path("results/out.csv").open(encoding="utf-8-sig", newline="") as stream:
        header, cut, empty, good = csv.reader(stream)
    assert header == ["id", "summary", "error"]
    assert cut[0] == "data.jsonl:1" and cut[2].startswith("data.jsonl, line 1: not valid JSON")
    assert empty == ["b", "", "data.jsonl, line 2: 'text' is empty"]
    assert good == ["a", FIRST, ""]


def test_flags_reach_the_summarizer(batch):
    Path("data.jsonl").write_text(json.dumps({"key": 1, "body": TEXT}))
    flags = "--sentences 2 --query tickets --order score --language en --select top --format json"
    batch(f"data.jsonl --output out.jsonl --id-field key --text-field body {flags}")
    expected = Summarizer.load("lead").summarize(
        TEXT, sentences=2, query="tickets", order="score", language="en", select="top"
    )
    assert records() == [{"id": 1, **expected.to_dict()}]


def test_progress_is_shown(batch, monkeypatch):
    monkeypatch.setattr(run, "PROGRESS_SECONDS", 1e-9)
    Path("data.jsonl").write_text(ROW * 2)
    assert "2 rows so far, 0 failed" in batch("data.jsonl --output out.jsonl")[1]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("typo.jsonl --output out.jsonl", "no such file"),
        ("data.jsonl --output data.jsonl", "is also the input"),
        ("data.jsonl --output out.xlsx", "must end in .jsonl, .csv or .parquet"),
        ("data.jsonl --output out.json --ray local", "or be a folder's name"),
        ("data.jsonl --output out.jsonl --format html", "--format"),
        ("data.jsonl --output out.jsonl --text-field body", "no 'body' field among ['id', 'text']"),
        ("data.jsonl --output out.jsonl --id-field key", "no 'key' field"),
        ("data.jsonl --output out.jsonl --workers 0", "--workers"),
        ("data.jsonl --output out.jsonl --words 5", "one length only"),
        ("data.jsonl --output out.jsonl --model typo", "no model 'typo'"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(batch, command, cause):
    status, messages = batch(command)
    assert status != 0 and cause in messages and messages.count("\n") == 1
    assert [path.name for path in Path().iterdir()] == ["data.jsonl"]


@pytest.mark.parametrize("name", ["part-00000", "data.jl", "data.xlsx"])
def test_rows_under_an_unknown_name_are_not_taken_for_a_document(batch, name):
    Path(name).write_text(ROW * 2)
    status, messages = batch(f"{name} --output out.jsonl")
    assert status == 1 and f"{name}: the name of a data file ends in .jsonl" in messages
    assert not Path("out.jsonl").exists()


@pytest.mark.parametrize(("content", "cause"), [("", "input is empty"), ('{"text": ""}', "line 1")])
def test_a_run_that_summarizes_nothing_fails(batch, content, cause):
    Path("data.jsonl").write_text(content)
    status, messages = batch("data.jsonl --output out.jsonl")
    assert status == 1 and "no row was summarized" in messages and cause in messages


def test_a_file_cut_short_fails_after_its_whole_rows(batch):
    Path("cut.jsonl.gz").write_bytes(gzip.compress(ROW.encode() * 200, compresslevel=0)[:-500])
    status, messages = batch("cut.jsonl.gz --output out.jsonl")
    assert status == 1 and "cut.jsonl.gz: Compressed file ended" in messages
    assert 100 < len(records()) < 200


def test_json_lines_and_csv_need_no_extra(batch):
    script = (
        "import sys; sys.modules.update(pyarrow=None, ray=None, torch=None, pandas=None);"
        "from nutgraf.cli import main;"
        "print([main(['batch', 'data.jsonl', '--model', 'lead', '--output', *more.split()])"
        " for more in ['out.jsonl', 'out.csv', 'out.parquet', 'out --ray local']])"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.stdout == "[0, 0, 1, 1]\n"
    assert "the 'data' extra" in result.stderr and "the 'ray' extra" in result.stderr
