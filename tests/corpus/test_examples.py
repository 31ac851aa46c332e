import gzip
import json
import lzma
import os
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from nutgraf import NutgrafError
from nutgraf.corpus import Example, read_examples

ROWS = [
    {"id": "a", "article": "The café shut.\n\nIt reopens soon.", "highlights": "Shut.\nFor now."},
    {"id": "b", "article": "The bridge opened.", "highlights": "Open."},
]
EXAMPLES = [Example(*row.values()) for row in ROWS]


def lines(rows):
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)


@pytest.fixture
def read(tmp_path):
    def read(content, name="data.jsonl", **fields):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_examples([path], **fields))

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", lines(ROWS)),
        ("a.json", lines(ROWS).rstrip()),
        ("a.jsonl", "\ufeff" + lines(ROWS).replace("}\n", "}\r\n\r\n")),
        ("a.jsonl", "".join("\ufeff" + lines([row]) for row in ROWS)),
        ("a.jsonl", lines(ROWS).encode("utf-16")),
        ("A.JSONL.GZ", gzip.compress(lines(ROWS).encode())),
        ("a.jsonl.xz", lzma.compress(lines(ROWS).encode())),
    ],
    ids=["plain", "json", "windows", "joined", "powershell", "gz", "xz"],
)
def test_json_lines(read, name, content):
    assert read(content, name) == EXAMPLES


def test_a_line_separator_inside_a_text_does_not_end_the_row(read):
    assert read(lines([{"text": "One.\u2028Two.", "summary": "S."}]))[0].text == "One.\u2028Two."


@pytest.mark.parametrize("names", [("document", "summary"), ("Text", " SUMMARY")])
def test_usual_fields_are_found_and_the_line_stands_in_for_an_id(read, names):
    row = dict(zip(names, ["Body.", "Gist."], strict=True))
    assert read("\n" + lines([row])) == [Example("data.jsonl:2", "Body.", "Gist.")]


def test_other_fields_can_be_named(read):
    content = lines([{"id": 0, "text": "No.", "Body": "Yes.", "tldr": "Gist."}])
    assert read(content, text_field="body", summary_field="tldr") == [Example("0", "Yes.", "Gist.")]


def test_parquet_keeps_a_list_of_sentences_and_joins_a_list_of_highlights(tmp_path):
    row = {"id": 7, "text": ["One.", "Two."], "summary": ["A.", "B."], "image": b"\xff"}
    pq.write_table(pa.Table.from_pylist([row] * 100), tmp_path / "a.parquet", row_group_size=30)
    assert list(read_examples([tmp_path])) == [Example("7", ["One.", "Two."], "A.\nB.")] * 100


def test_stories(tmp_path, caplog):
    story = "First.\n\nSecond.\n\n@highlight\n\nOne\n\n@highlight\n\nTwo\n"
    (tmp_path / "a1.story").write_bytes(story.replace("\n", "\r\n").encode())
    (tmp_path / "b2.story").write_text("\n\n@highlight\n\nNo article\n")
    assert list(read_examples([tmp_path])) == [Example("a1", "First.\n\nSecond.", "One\nTwo")]
    assert "b2.story has no article" in caplog.text


def test_a_folder_gives_its_shards_in_order_and_nothing_else(tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/1.jsonl").write_text(lines(ROWS[1:]), encoding="utf-8")
    (tmp_path / "0.jsonl").write_text(lines(ROWS[:1]), encoding="utf-8")
    for name in ["README.md", "info.json", "._0.jsonl", "~$sheet.csv"]:
        (tmp_path / name).write_text("not data")
    assert list(read_examples([tmp_path])) == EXAMPLES


def test_files_of_one_name_give_different_ids(tmp_path):
    paths = [tmp_path / folder / "test.jsonl" for folder in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(lines([{"text": "Body.", "summary": "Gist."}]))
    assert [e.id for e in read_examples(paths)] == ["a/test.jsonl:1", "b/test.jsonl:1"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b'{"text": "cut', "not valid JSON"),
        (b'[{"text": "A.", "summary": "B."}]', "one object a line"),
        (b'{"text": "caf\xe9", "summary": "B."}', "not valid UTF-8"),
        (b'{"text": ' + b"[" * 100_000, "nests too deeply"),
        (b'{"body": "A.", "summary": "B."}', "no text field among ['body', 'summary']"),
        (b'{"text": "A."}', "name it with --summary-field"),
        (b'{"text": "A.", "article": "B.", "summary": "C."}', "could be 'text' or 'article'"),
        (b'{"text": 5, "summary": "B."}', "'text' must be a string or a list of strings, not 5"),
        (b'{"text": null, "summary": "B."}', "'text' is empty"),
        (b'{"text": "A.", "summary": [" "]}', "'summary' is empty"),
    ],
    ids=range(10),
)
def test_a_bad_row_is_named_after_the_good_ones_are_read(tmp_path, line, cause):
    (tmp_path / "a.jsonl").write_bytes(lines(ROWS).encode() + line)
    examples = read_examples([tmp_path / "a.jsonl"])
    assert [next(examples), next(examples)] == EXAMPLES
    with pytest.raises(NutgrafError, match=rf"a\.jsonl, line 3: .*{re.escape(cause)}"):
        next(examples)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.jsonl.gz", gzip.compress(lines(ROWS).encode())[:-20], "ended before"),
        ("a.jsonl.xz", b"not compressed at all", "not supported"),
        ("a.parquet", b"not a table at all", "not a readable Parquet file"),
        ("a.xlsx", b"PK", "ends in .jsonl"),
        ("a.story", b"An article alone.", "'highlights' is empty"),
    ],
    ids=range(5),
)
def test_a_bad_file_is_named(read, name, content, cause):
    with pytest.raises(NutgrafError, match=f"{name}: .*{cause}"):
        read(content, name)


def test_every_path_is_checked_before_the_first_row(tmp_path):
    (tmp_path / "a.jsonl").write_text(lines(ROWS), encoding="utf-8")
    (tmp_path / "empty").mkdir()
    with pytest.raises(NutgrafError, match="typo: no such file"):
        next(read_examples([tmp_path / "a.jsonl", tmp_path / "typo"]))
    with pytest.raises(NutgrafError, match="empty holds no file"):
        next(read_examples([tmp_path / "a.jsonl", tmp_path / "empty"]))


def test_a_pipe_is_refused_and_not_waited_for(tmp_path):
    os.mkfifo(tmp_path / "a.jsonl")
    with pytest.raises(NutgrafError, match="is a pipe"):
        next(read_examples([tmp_path / "a.jsonl"]))
