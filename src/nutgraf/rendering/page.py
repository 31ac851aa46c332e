"""A document with its summary highlighted, as a page or a notebook's output. It loads nothing."""

import html
from collections.abc import Iterator, Sequence
from zlib import crc32

from nutgraf.document import Summary
from nutgraf.rendering.lines import place, printable
from nutgraf.text.scripts import one_line

# Scoped to one class, since a notebook shares its page.
_STYLE = """<style>
.nutgraf { max-width: 44em; font: 1.05em/1.6 system-ui, sans-serif; overflow-wrap: anywhere }
.nutgraf li { margin: .4em 0 }
.nutgraf a { color: inherit; text-decoration: none }
.nutgraf a:hover { text-decoration: underline }
.nutgraf small { opacity: .75 }
.nutgraf .text { white-space: pre-wrap; unicode-bidi: plaintext; margin-top: 1.5em;
  padding-top: 1.5em; border-top: 1px solid #8886 }
.nutgraf mark { background: #ffe58a; color: #111; padding: .1em 0; scroll-margin: 30vh }
.nutgraf mark:target { outline: 2px solid #c77700 }
</style>"""

_PAGE = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{title}</title>
<style>body {{ margin: 0; padding: 0 1em }} .nutgraf {{ margin: 2.5em auto }}</style>
{style}
</head>
<body>
{sections}
</body>
</html>"""


def as_page(summaries: Sequence[Summary]) -> str:
    """One whole HTML page, with a section for each summary."""
    names = ", ".join(summary.document.name or "" for summary in summaries).strip(", ")
    sections = (_section(summary, f"d{number}") for number, summary in enumerate(summaries, 1))
    title = _escape(f"Summary of {names}" if names else "Summary")
    return _PAGE.format(title=title, style=_STYLE, sections="\n".join(sections))


def as_fragment(summary: Summary) -> str:
    """The same view, to stand among other content."""
    anchor = f"nutgraf-{crc32(summary.text.encode(errors='replace')):x}"
    return (
        f'{_STYLE}<div style="max-height: 40em; overflow: auto">{_section(summary, anchor)}</div>'
    )


def _section(summary: Summary, anchor: str) -> str:
    document = summary.document
    items = "\n".join(
        f'<li dir="auto"><a href="#{anchor}-{sentence.index}">'
        f"{_escape(one_line(sentence.text))}</a> <small>{_escape(place(sentence))}</small></li>"
        for sentence in summary.sentences
    )
    count = f"{len(summary.sentences)} of {len(document)} sentences, by {summary.scorer}"
    about = "; ".join([count, *summary.notices])
    # The last two classes keep a notebook from typesetting "$5 to $9" as a formula.
    return (
        '<article class="nutgraf tex2jax_ignore mathjax_ignore"'
        f' lang="{_escape(document.language)}">\n'
        f"<h2>{_escape(document.name or 'Summary')}</h2>\n<ul>\n{items}\n</ul>\n"
        f'<small lang="en">{_escape(about)}</small>\n'
        f'<div class="text">{"".join(_highlighted(summary, anchor))}</div>\n</article>'
    )


def _highlighted(summary: Summary, anchor: str) -> Iterator[str]:
    document = summary.document
    elements = [(*span, "strong", "") for span in document.headings] + [
        (*document.spans[sentence.index], "mark", f' id="{anchor}-{sentence.index}"')
        for sentence in summary.sentences
    ]
    position = 0
    for start, end, tag, attributes in sorted(elements):
        if start >= position:
            yield _escape(document.text[position:start])
            yield f"<{tag}{attributes}>{_escape(document.text[start:end])}</{tag}>"
            position = end
    yield _escape(document.text[position:])


def _escape(text: str) -> str:
    return html.escape(printable(text))
