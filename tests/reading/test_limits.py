import io
import zipfile

import pytest

from nutgraf import NutgrafError
from nutgraf.reading import (
    MAX_FILE_BYTES,
    MAX_PAGES,
    MAX_TEXT_BYTES,
    MAX_UNPACKED_BYTES,
    read_bytes,
    read_file,
)


def test_a_large_file(tmp_path):
    path = tmp_path / "large.pdf"
    with path.open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)
    with pytest.raises(NutgrafError, match=r"large\.pdf: too large.* 200 MB"):
        read_file(path)


@pytest.mark.parametrize("name", [None, "a.md", "a.html"])
def test_a_long_text(name):
    with pytest.raises(NutgrafError, match=r"too large.* 20 MB"):
        read_bytes(b"a" * (MAX_TEXT_BYTES + 1), name)


def test_a_small_docx_that_unpacks_to_too_much():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("word/document.xml", "w") as part,
    ):
        for _ in range(101):
            part.write(b" " * (MAX_UNPACKED_BYTES // 100))
    with pytest.raises(NutgrafError, match=r"too large.*unpacked.* 100 MB"):
        read_bytes(file.getvalue())


def test_a_pdf_with_too_many_pages(build):
    with pytest.raises(NutgrafError, match=r"too large.* 10,000 pages"):
        read_bytes(build.pdf(*[""] * (MAX_PAGES + 1)))
