"""Records as CSV and Parquet. `records` is a collection, since Parquet goes through it twice."""

import csv
import re
from collections.abc import Iterable
from itertools import chain, islice
from pathlib import Path

from nutgraf.batch.worker import Record

CSV_COLUMNS = ("id", "summary", "error")
N_GROUP_ROWS = 2_000
N_SHARD_ROWS = 50_000

# A spreadsheet that expects semicolons ignores our quotes, and starts a cell at each of these.
_FORMULA = re.compile(r"""(?:^|(?<=[\r\n]))(?=[\s"]*[=+\-@])|(?<=[;\t])(?="*[=+\-@])""")


def write_csv(records: Iterable[Record], path: Path) -> None:
    # Excel takes a file for UTF-8 only if it begins with a byte order mark.
    with path.open("w", encoding="utf-8-sig", errors="replace", newline="") as stream:
        table = csv.writer(stream)
        table.writerow(CSV_COLUMNS)
        table.writerows([_inert(record.get(name)) for name in CSV_COLUMNS] for record in records)


def write_parquet(records: Iterable[Record], path: Path) -> None:
    _write_parquet(records, path, _id_type(records))


def write_shards(records: Iterable[Record], folder: Path) -> None:
    folder.mkdir()
    id_type, rest = _id_type(records), iter(records)
    for number, first in enumerate(rest):
        shard = chain([first], islice(rest, N_SHARD_ROWS - 1))
        _write_parquet(shard, folder / f"part-{number:05}.parquet", id_type)


def _id_type(records: Iterable[Record]) -> type[int] | type[str]:
    """Numbers stay numbers if all can, so that the output joins with its input."""
    ids = (record["id"] for record in records)
    return int if all(type(id_) is int and id_.bit_length() < 64 for id_ in ids) else str


def _write_parquet(records: Iterable[Record], path: Path, id_type: type[int] | type[str]) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    sentence = {
        "text": pa.string(),
        "index": pa.int64(),
        "start": pa.int64(),
        "end": pa.int64(),
        "score": pa.float64(),
        "page": pa.int64(),
    }
    columns = {
        "id": pa.int64() if id_type is int else pa.string(),
        "source": pa.string(),
        "summary": pa.string(),
        "sentences": pa.list_(pa.struct(sentence)),
        "scorer": pa.string(),
        "language": pa.string(),
        "notices": pa.list_(pa.string()),
        "error": pa.string(),
    }
    rows = (_encodable({**record, "id": id_type(record["id"])}) for record in records)
    with path.open("wb") as stream, pq.ParquetWriter(stream, pa.schema(columns)) as table:
        while group := list(islice(rows, N_GROUP_ROWS)):
            table.write_table(pa.Table.from_pylist(group, table.schema))


def _inert(cell: object) -> object:
    """Put an apostrophe before whatever a spreadsheet could take for a formula."""
    return _FORMULA.sub("'", cell) if isinstance(cell, str) else cell


def _encodable(value: object) -> object:
    """JSON and file names can hold half of a surrogate pair, and Parquet's UTF-8 cannot."""
    if isinstance(value, dict):
        return {key: _encodable(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_encodable(item) for item in value]
    return value.encode(errors="replace").decode() if isinstance(value, str) else value
