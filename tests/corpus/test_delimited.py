import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nutgraf import NutgrafError
from nutgraf.corpus import delimited
from nutgraf.corpus.files import read_rows
from nutgraf.corpus.rows import DataFile, Field

ID, TEXT = Field("id"), Field("text")
ROWS = [
    ("1", 'The café’s owner said "soon".\n\nIt is shut, for now; the façade is unsafe.'),
    ("2", "The fête raised €300, which the committee’s treasurer called a record."),
]


def table(rows=ROWS, header=("id", "text"), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows([header, *rows])
    return stream.getvalue()


def read(folder, content):
    """Each row's id and text, or the place and fault of a bad one."""
    path = folder / "a.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return [
        (row.default_id, row.fault) if row.fault else (row.id(ID), row.text(TEXT))
        for row in read_rows(DataFile(path, path.name), [ID, TEXT])
    ]


SAVED_FORMS = {
    "clean": table(),
    "semicolons": table(delimiter=";"),
    "byte order mark": table().encode("utf-8-sig"),
    "windows": table().encode("cp1252"),
    "unicode text": table(delimiter="\t").encode("utf-16"),
    "old mac": table(lineterminator="\r", quoting=csv.QUOTE_ALL),
    "headers in another case": table(header=("ID", " Text ")),
    "empty rows": table([("", ""), ROWS[0], (), ROWS[1], ("", " ")]),
    "empty columns": table([("", *row, "", "") for row in ROWS], ("", "id", "text", "", "")),
    "title": "Minutes, first quarter;\r\n;\r\n" + table(delimiter=";"),
    "separator line": "sep=;\r\n" + table(delimiter=";"),
    "two exports joined": table(ROWS[:1]) + table(ROWS[1:]),
    "joined with their marks": "".join(f"\ufeff{table([row])}" for row in ROWS),
    "typed with spaces": table().replace("id,", "id, ").replace(',"', ', "'),
}


@pytest.mark.parametrize("form", SAVED_FORMS)
def test_every_saved_form_gives_the_same_rows(tmp_path, form):
    assert read(tmp_path, SAVED_FORMS[form]) == ROWS


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text('ab ,;\t"\n\r'), max_size=4), st.sampled_from(delimited.DELIMITERS))
def test_cells_come_back_exactly(tmp_path_factory, texts, delimiter):
    rows = [(str(number), f"{text}.") for number, text in enumerate(texts)]
    assert read(tmp_path_factory.getbasetemp(), table(rows, delimiter=delimiter)) == rows


def test_a_cell_may_hold_a_book(tmp_path):
    rows = [("1", "A word. " * 50_000)]
    assert read(tmp_path, table(rows)) == rows


def test_an_open_quote_spoils_only_its_own_row(tmp_path):
    rows = read(tmp_path, 'id,text\n1,"Two\nlines."\n2,"Open\n3,Plain.\n4,"Quoted."\n5,"Cut')
    assert [row[0] for row in rows] == ["1", "a.csv:4", "3", "4", "a.csv:7"]
    assert "quote is left open" in rows[1][1]


def test_an_unquoted_comma_is_not_taken_for_the_end_of_the_text(tmp_path):
    assert read(tmp_path, "id,text\n1,First, second.\n") == [
        ("a.csv:2", "3 cells in a table of 2; put quotes around a cell that holds ','")
    ]


@pytest.mark.parametrize("delimiter", delimited.DELIMITERS)
def test_one_column_reads_the_same_whichever_delimiter_it_was_saved_with(tmp_path, delimiter):
    texts = ["First, second.", "Third; fourth.", 'A "fifth"\nand\ta | sixth.']
    content = table([[text] for text in texts], ["Text"], delimiter=delimiter)
    assert [text for _, text in read(tmp_path, content)] == texts


def test_a_row_that_opens_like_an_image_is_still_text(tmp_path):
    rows = [("BM1", "The café is shut.")]
    assert read(tmp_path, table(rows).encode("cp1252")) == rows


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_late(tmp_path, encoding):
    rows = [("0", "Plain words. " * 1000)] * 100 + ROWS
    assert read(tmp_path, table(rows).encode(encoding))[100:] == ROWS


def test_a_late_row_in_another_encoding_is_reported(tmp_path):
    content = table(ROWS * 60).encode() + "3,The café.".encode("cp1252")
    *good, bad = read(tmp_path, content)
    assert good == ROWS * 60
    assert "save the file as UTF-8" in bad[1]


@pytest.mark.parametrize(
    ("header", "message"),
    [("Title;Body", r"among \['Title', 'Body'\]"), ("text,text", "could be 'text' or 'text'")],
)
def test_a_header_without_one_text_column_is_refused(tmp_path, header, message):
    with pytest.raises(NutgrafError, match=message):
        read(tmp_path, f"{header}\nA, b, c;d\n")


def test_a_row_that_holds_a_usual_name_is_not_taken_for_the_header(tmp_path):
    with pytest.raises(NutgrafError, match=r"no text field among \['kind', 'body'\]"):
        read(tmp_path, "kind,body\narticle,The bridge opened.\nletter,It shut.\n")
