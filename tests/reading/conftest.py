"""One article, and the means to save it in every format."""

import io
import textwrap
import zipfile
from html import escape
from types import SimpleNamespace

import pytest

from nutgraf.reading import read_bytes
from nutgraf.text.sentences import segment

TITLE = "The harbour gets a tide gate"
SECTIONS = {
    "Why the quay floods": [
        [
            "The harbour board voted on Monday to build a tide gate across the inner basin.",
            "Spring tides have flooded the fish market eleven times in five years.",
            "The café on the quay has replaced its floor twice, at a cost of £18,000.",
        ],
        [
            "Engineers blame a well-known narrowing of the channel, which piles up the water "
            "whenever a south-westerly wind arrives together with a high tide.",
            "“We can’t raise every doorstep in town,” the harbour master said.",
            "Sandbags & pumps have kept the worst of it from the older houses.",
        ],
    ],
    "What the gate will do": [
        [
            "The steel gate will lie flat on the sea bed and rise when a surge is forecast.",
            "Closing it takes about 4.5 minutes, and boats will get an hour’s warning by radio.",
            "A smaller sluice will let the river drain while the gate is shut.",
        ],
        [
            "Fishing crews worry that closures will keep them at sea in rough weather.",
            "The board has therefore promised them sheltered moorings outside the basin, "
            "with lighting, ladders and a footbridge to the shore.",
            "Work begins in April and should finish within two winters.",
        ],
    ],
}
REFERENCE = "Harbour Board (2021). Flood records, 1950 to 2020. Technical report, pp. 4-19."
CODE = "gate.close(when=tide > 4.2)  # Code is never a sentence of the summary."
CELLS = [["Year", "Floods", "Damage"], ["2019", "three", "slight"], ["2020", "five", "heavy"]]


def body(heading, paragraph):
    parts = []
    for title, paragraphs in SECTIONS.items():
        parts += [heading(title), *(paragraph(" ".join(sentences)) for sentences in paragraphs)]
    return parts


def as_text(width=None):
    wrap = (lambda text: textwrap.fill(text, width, break_on_hyphens=False)) if width else str
    return "\n\n".join([TITLE, *body(str, wrap)]) + "\n"


def as_markdown():
    parts = body("## {}".format, lambda text: textwrap.fill(text, 70, break_on_hyphens=False))
    table = "\n".join("| " + " | ".join(row) + " |" for row in [CELLS[0], ["-"] * 3, *CELLS[1:]])
    text = "\n\n".join(
        [
            "---\ntitle: Front matter is not a sentence.\n---",
            f"# {TITLE}",
            "[![A badge.](badge.svg)](ci)\n\n- [Why the quay floods](#why)\n- [The gate](#what)",
            *parts[:2],
            f"```python\n{CODE}\n```",
            table,
            *parts[2:],
            f"## References\n\n1. {REFERENCE}",
            "[^1]: A footnote is not a sentence of the summary.",
        ]
    )
    return text.replace("Monday", "**Monday**").replace("years.", "[years](past.html).[^1]")


def as_html():
    parts = body("<h2>{}</h2>".format, lambda text: f"<p>{escape(text)}</p>")
    table = "".join("<tr><td>" + "</td><td>".join(row) + "</td></tr>" for row in CELLS)
    text = f"""<!DOCTYPE html><html><head><title>News</title><script>let a = "No.";</script></head>
    <body><nav><a href="/">Read all the latest news from the coast.</a></nav>
    <article><h1>{TITLE}</h1>{"".join(parts[:2])}<pre>{escape(CODE)}</pre><table>{table}</table>
    <figure><img src="quay.jpg"><figcaption>The quay is under water.</figcaption></figure>
    {"".join(parts[2:])}<h2>References</h2><ol><li>{REFERENCE}</li></ol></article>
    <div id="comments"><p>This is a reader’s comment about the gate and what it costs.</p></div>
    <footer><p>All rights are reserved by the publisher.</p></footer></body></html>"""
    note = '<sup><a href="#note">[1]</a></sup>'
    return text.replace("Monday", "<b>Mon</b>day").replace("years.", f"years.{note}")


def docx_paragraph(text, style="Normal"):
    """With a new run in mid-word, as Word starts one after any edit."""
    runs = "".join(f"<w:r><w:t>{escape(part)}</w:t></w:r>" for part in (text[:7], text[7:]))
    return f'<w:p><w:pPr><w:pStyle w:val="{style}"/></w:pPr>{runs}</w:p>'


def docx_table(rows):
    cells = ("".join(f"<w:tc>{docx_paragraph(cell)}</w:tc>" for cell in row) for row in rows)
    return "<w:tbl>" + "".join(f"<w:tr>{row}</w:tr>" for row in cells) + "</w:tbl>"


def docx(*parts):
    namespace = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    style = '<w:style w:styleId="berschrift1"><w:name w:val="heading 1"/></w:style>'
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/styles.xml", f"<w:styles {namespace}>{style}</w:styles>")
        archive.writestr(
            "word/document.xml",
            f"<w:document {namespace}><w:body>{''.join(parts)}</w:body></w:document>",
        )
    return file.getvalue()


def as_docx():
    parts = body(lambda title: docx_paragraph(title, "berschrift1"), docx_paragraph)
    return docx(
        docx_paragraph(TITLE, "Title"),
        docx_paragraph("Why does the quay flood?", "TOC1"),
        *parts[:2],
        docx_paragraph(CODE, "Code"),
        docx_table(CELLS),
        docx_paragraph("Floods are counted by year.", "Caption"),
        *parts[2:],
        docx_paragraph("References", "Heading1"),
        docx_paragraph(REFERENCE),
    )


def draw(text, x, y, size=10, font="Helvetica", matrix="1 0 0 1"):
    """The operators for a line of a PDF page. Code 1 is the "fi" ligature."""
    codes = text.replace("ﬁ", "\x01").encode("cp1252").hex()
    return f"BT /{font} {size} Tf {matrix} {x} {y} Tm <{codes}> Tj ET\n"


def pdf(*pages, trailer=""):
    encoding = "<< /BaseEncoding /WinAnsiEncoding /Differences [1 /fi] >>"
    fonts = "".join(
        f"/{name} << /Type /Font /Subtype /Type1 /BaseFont /{name} /Encoding {encoding} >>"
        for name in ("Helvetica", "Helvetica-Bold", "Courier")
    )
    kids = " ".join(f"{4 + 2 * index} 0 R" for index in range(len(pages)))
    objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        f"<< /Type /Pages /Kids [{kids}] /Count {len(pages)} /MediaBox [0 0 612 792] >>",
        f"<< /Font << {fonts} >> >>",
    ]
    for page in pages:
        contents = f"/Contents {len(objects) + 2} 0 R"
        objects.append(f"<< /Type /Page /Parent 2 0 R /Resources 3 0 R {contents} >>")
        objects.append(f"<< /Length {len(page)} >>\nstream\n{page}\nendstream")
    file, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(file):010} 00000 n \n"
        file += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<< /Size {len(objects) + 1} /Root 1 0 R {trailer} >>\nstartxref\n{len(file)}"
    return f"{file}{table}{end}\n%%EOF\n".encode()


def as_pdf(n_columns=1, n_rows=12, across=False):
    """With running heads and page numbers. `across` draws each row of a page before the next."""
    width = 90 // n_columns

    def paragraph(text):
        text = text.replace("fi", "ﬁ").replace("sheltered", "shel\0tered")
        parts = [textwrap.wrap(part, width) for part in text.replace("\0", "-\0").split("\0")]
        return [*((line, 10, "Helvetica") for lines in parts for line in lines), None]

    def heading(text):
        return [(text, 12, "Helvetica-Bold")]

    parts = [heading(TITLE), [None], *body(heading, paragraph)]
    parts.insert(4, [(CODE[:30], 10, "Courier"), None])
    parts += heading("References"), paragraph(REFERENCE)
    placed = {}
    for index, line in enumerate(line for part in parts for line in part):
        page, place = divmod(index, n_rows * n_columns)
        if line:
            placed.setdefault(page, {})[divmod(place, n_rows)] = line
    pages = []
    for number, lines in enumerate(placed.values(), 1):
        page = draw("The Coastal Gazette is published weekly.", 72, 750)
        page += draw(f"Page {number} of {len(placed)}", 280, 40)
        for column, row in sorted(lines, key=lambda place: place[::-1] if across else place):
            text, size, font = lines[column, row]
            page += draw(text, 72 + 240 * column, 700 - 13 * row, size, font)
        pages.append(page)
    return pdf(*pages)


@pytest.fixture(scope="session")
def article():
    return SimpleNamespace(
        headings=[TITLE, *SECTIONS],
        sentences=[text for section in SECTIONS.values() for part in section for text in part],
        text=as_text,
        markdown=as_markdown,
        html=as_html,
        docx=as_docx,
        pdf=as_pdf,
    )


@pytest.fixture(scope="session")
def build():
    return SimpleNamespace(
        pdf=pdf, draw=draw, docx=docx, paragraph=docx_paragraph, table=docx_table
    )


@pytest.fixture(scope="session")
def sentences_in():
    def sentences_in(data, name=None):
        source = read_bytes(data.encode() if isinstance(data, str) else data, name)
        return [" ".join(sentence.split()) for sentence in segment(source).sentences]

    return sentences_in
