"""Data sets, read a row at a time from JSON Lines, CSV, Parquet and `.story` files."""

from nutgraf.corpus.examples import Example, read_examples

__all__ = ["Example", "read_examples"]
