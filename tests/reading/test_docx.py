import io
import zipfile

import pytest

from nutgraf import NutgrafError
from nutgraf.reading import read_bytes


def run(text, properties=""):
    return f"<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>"


@pytest.mark.parametrize(
    "middle",
    [
        "<w:r><w:br/></w:r>",
        "<w:r><w:tab/></w:r>",
        f"<w:ins>{run(' ')}</w:ins><w:del><w:r><w:delText>never</w:delText></w:r></w:del>",
        f"<w:moveFrom>{run('never')}</w:moveFrom><w:hyperlink>{run(' ')}</w:hyperlink>",
        run(" never", "<w:vanish/>") + run(" "),
        "<w:r><w:instrText>PAGEREF _Toc1</w:instrText></w:r>" + run(" "),
        f"<w:r><w:txbxContent><w:p>{run('A label')}</w:p></w:txbxContent></w:r>{run(' ')}",
    ],
)
def test_a_paragraph_reads_as_word_shows_it(build, middle):
    data = build.docx(f"<w:p>{run('The gate')}{middle}{run('closes.')}</w:p>")
    assert read_bytes(data).text == "The gate closes."


def test_a_bold_line_is_a_heading(build):
    data = build.docx(f"<w:p>{run('The gate', '<w:b/>')}</w:p>", build.paragraph("It closes."))
    assert read_bytes(data).headings == ((0, 8),)


def test_a_form_is_read_from_its_cells(article, build, sentences_in):
    rows = [["Answer", sentence] for sentence in article.sentences]
    assert sentences_in(build.docx(build.table(rows))) == article.sentences


def test_a_truncated_file_is_damaged(article):
    with pytest.raises(NutgrafError, match="damaged"):
        read_bytes(article.docx()[:-100])


def test_another_archive_is_refused():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/workbook.xml", "<workbook/>")
    with pytest.raises(NutgrafError, match="not a Word document"):
        read_bytes(file.getvalue())


def test_a_line_break_ends_a_heading(build, sentences_in):
    sentence = "The gate rises from the sea bed whenever a surge is forecast."
    paragraph = f"<w:p>{run('Gates')}<w:r><w:br/></w:r>{run(sentence)}</w:p>"
    assert sentences_in(build.docx(paragraph)) == [sentence]
