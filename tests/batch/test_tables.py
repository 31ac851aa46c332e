import csv

import pyarrow.parquet as pq
import pytest

from nutgraf import Summarizer
from nutgraf.batch import tables
from nutgraf.document import Source


def through_csv(folder, record):
    tables.write_csv([record], folder / "out.csv")
    with (folder / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        return next(csv.DictReader(stream))


@pytest.mark.parametrize(
    ("text", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+44 is the code.", "'+44 is the code."),
        ("- A point.", "'- A point."),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1+1", "' =1+1"),
        ("First.\n=1+1", "First.\n'=1+1"),
        ("First;=1+1", "First;'=1+1"),
        ('It fell to -5; -6 is "rare", at the café.', 'It fell to -5; -6 is "rare", at the café.'),
    ],
)
def test_no_cell_can_run_as_a_formula(tmp_path, text, cell):
    record = dict.fromkeys(tables.CSV_COLUMNS, text)
    assert through_csv(tmp_path, record) == dict.fromkeys(tables.CSV_COLUMNS, cell)


def test_a_negative_id_stays_a_number(tmp_path):
    assert through_csv(tmp_path, {"id": -5, "summary": "A."})["id"] == "-5"


def test_parquet_holds_whole_records(tmp_path, read_parquet):
    pdf = Source("One thing. Another.", name="a.pdf", page_starts=(0, 11))
    summary = Summarizer.load("lead").summarize(pdf).to_dict()
    records = [{"id": "half \ud83d", "error": "Bad."}, {"id": 2, **summary}]
    tables.write_parquet(records, tmp_path / "out.parquet")
    assert read_parquet(tmp_path / "out.parquet") == [
        {"id": "half ?", "error": "Bad."},
        {"id": "2", **summary},
    ]


def test_shards_keep_the_order(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "N_SHARD_ROWS", 3)
    tables.write_shards([{"id": id_} for id_ in "abcdefg"], tmp_path / "out")
    shards = sorted((tmp_path / "out").iterdir())
    assert ["".join(pq.read_table(s)["id"].to_pylist()) for s in shards] == ["abc", "def", "g"]


@pytest.mark.parametrize(("last", "kind"), [(2**63 - 1, int), (2**63, str), ("a.jsonl:3", str)])
def test_ids_are_numbers_in_every_shard_or_in_none(tmp_path, monkeypatch, last, kind):
    monkeypatch.setattr(tables, "N_SHARD_ROWS", 2)
    ids = [0, -1, last]
    tables.write_shards([{"id": id_} for id_ in ids], tmp_path / "out")
    assert pq.read_table(tmp_path / "out")["id"].to_pylist() == list(map(kind, ids))
