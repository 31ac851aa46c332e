"""Parquet, a few rows at a time and only the columns that are wanted."""

from collections.abc import Iterator, Sequence
from itertools import chain

from nutgraf.corpus.rows import DataFile, Field, Row
from nutgraf.errors import NutgrafError, require_extra


def read_parquet(file: DataFile, fields: Sequence[Field]) -> Iterator[Row]:
    require_extra("data", "pyarrow")
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        # Without these two settings a whole row group is read at once, and it may be the file.
        with pq.ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False) as table:
            names = table.schema_arrow.names
            columns = {f.find(names) for f in fields if f.required or f.matches(names)}
            batches = table.iter_batches(batch_size=64, columns=sorted(columns), use_threads=False)
            records = chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, values in enumerate(records, start=1):
                yield file.row(number, values, unit="row")
    except pa.ArrowException as error:
        raise NutgrafError(f"not a readable Parquet file ({error})") from error
