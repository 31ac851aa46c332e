import contextlib
import gzip
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nutgraf import NutgrafError
from nutgraf.reading import decode, read_bytes, read_file

ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("name", ["a.txt", "wrapped.txt", "a.md", "a.html"])
def test_text_formats_give_the_same_sentences(article, sentences_in, name, line_end, encoding):
    text = {
        "a.txt": article.text(),
        "wrapped.txt": article.text(width=60),
        "a.md": article.markdown(),
        "a.html": article.html(),
    }[name]
    assert sentences_in(text.replace("\n", line_end).encode(encoding), name) == article.sentences


@pytest.mark.parametrize("name", [None, "download", "wrong.txt"])
@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_binary_formats_give_the_same_sentences_under_any_name(article, sentences_in, format, name):
    assert sentences_in(getattr(article, format)(), name) == article.sentences


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_html_is_known_without_a_name(article, sentences_in, encoding):
    assert sentences_in(article.html().encode(encoding)) == article.sentences


@pytest.mark.parametrize("format", ["markdown", "html", "docx", "pdf"])
def test_headings_are_kept_and_marked(article, format):
    data = getattr(article, format)()
    source = read_bytes(data if isinstance(data, bytes) else data.encode(), f"A.{format.upper()}")
    assert [source.text[start:end] for start, end in source.headings] == article.headings


def test_plain_text_is_unchanged(tmp_path):
    text = "  One  line.\r\n\r\n\r\n<b>Another</b>\u00ad.\f"
    path = tmp_path / "notes"
    path.write_bytes(text.encode("utf-8-sig"))
    source = read_file(path)
    assert (source.text, source.name) == (text, str(path))


@pytest.mark.parametrize("text", ["BMW sold more cars.", "BMI rose.", "OTTO is a shop.", "", "a"])
def test_text_may_open_like_a_binary_file(text):
    assert decode(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_only_accent_may_come_last(encoding):
    text = "The gate is shut. " * 15_000 + "The café’s floor is dry."
    assert decode(text.encode(encoding)) == text


@pytest.mark.parametrize(
    ("data", "name", "cause"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(50), "scan", r"binary data \(image/png\)"),
        (random.Random(0).randbytes(4000), "a.txt", "binary data"),
        (gzip.compress(b"Some text."), "a.md", "gzip"),
        (b"\xd0\xcf\x11\xe0" + bytes(50), "a.docx", r"old Office files \(.doc\)"),
        (b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16-le"), "a.docx", "encrypted"),
        (rb"{\rtf1\ansi Some text.}", "a.txt", "RTF"),
        (b"PK\x03\x04", "a.xlsx", ".xlsx files cannot be read"),
        (b"Some text.", "a.pdf", "damaged, or is not a PDF"),
        (b"Some text.", "a.docx", "damaged"),
        (b"```\ncode()\n```", "a.md", "no prose"),
        (b"<html><script>start()</script></html>", "a.html", "no prose"),
        (b" ", "a.html", "no prose"),
        (b"", "a.pdf", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(data, name, cause):
    with pytest.raises(NutgrafError, match=f"^{name}: .*{cause}"):
        read_bytes(data, name)


def test_a_missing_file_and_a_folder(tmp_path):
    with pytest.raises(NutgrafError, match=r"gone\.txt: no such file"):
        read_file(tmp_path / "gone.txt")
    with pytest.raises(NutgrafError, match="is a directory"):
        read_file(tmp_path)


MARKUP = [
    "<p>",
    "</p>",
    "<br>",
    "<li>",
    "<td>",
    "<pre>",
    "<sup>",
    '<a href="#">',
    "\n\n",
    "# ",
    "`",
]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(st.text() | st.sampled_from(MARKUP)), st.sampled_from(["a.md", "a.html"]))
def test_any_markup_is_read_or_refused(parts, name):
    with contextlib.suppress(NutgrafError):
        source = read_bytes("".join(parts).encode(), name)
        paragraphs = source.text.split("\n\n")
        assert all(paragraphs)
        assert all(source.text[start:end] in paragraphs for start, end in source.headings)


@pytest.mark.parametrize("format", ["pdf", "docx"])
def test_a_corrupted_file_is_read_or_refused(article, format):
    intact, rng = getattr(article, format)(), random.Random(0)
    for _ in range(150):
        data = bytearray(intact)
        for _ in range(3):
            data[rng.randrange(len(data))] = rng.randrange(256)
        with contextlib.suppress(NutgrafError):
            assert read_bytes(bytes(data), f"a.{format}").text
