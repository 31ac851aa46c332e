import lxml.html
import pytest
from markdown_it import MarkdownIt

from nutgraf import Source, Summarizer
from nutgraf.rendering.lines import as_markdown, as_text
from nutgraf.rendering.page import as_page

LEAD = Summarizer.load("lead")
MARKUP = [
    "<script>alert(1)</script> &amp; </div> stay text.",
    "![An image](x.png), [a link](x) and <b>tags</b> stay text.",
    "*Stars*, _lines_, `ticks`, ~~tildes~~ and \\* stay text.",
    "# Not a heading",
    "1984. Not a list",
    "- Nor this",
    "> Nor a quotation",
]
NAME = "<i>*a*</i>.txt"


def test_markdown_shows_each_sentence_as_it_was_written():
    markdown = as_markdown(LEAD.summarize(MARKUP, sentences=9))
    tree = lxml.html.fromstring(MarkdownIt().enable("strikethrough").render(markdown))
    assert [item.text for item in tree] == MARKUP
    assert {element.tag for element in tree.iter()} == {"ul", "li"}


def test_markdown_names_sources_and_pages():
    summary = LEAD.combine([Source("One.", "a_b.pdf", page_starts=(0,)), Source("Two.", "c.txt")])
    assert as_markdown(summary) == "- One. (a\\_b.pdf, p. 1)\n- Two. (c.txt)"


@pytest.mark.parametrize("render", [lambda summary: as_page([summary]), lambda s: s._repr_html_()])
def test_html_is_the_whole_document_with_the_summary_marked(render):
    text = "Ferry news\n\n" + "\n\n".join(MARKUP[:3])
    summary = LEAD.summarize(Source(text, NAME, headings=((0, 10),)), sentences=2)
    tree = lxml.html.fromstring(render(summary))
    assert tree.find_class("text")[0].text_content() == text
    assert tree.xpath("//mark/text()") == MARKUP[:2]
    assert tree.xpath("//strong/text()") == ["Ferry news"]
    assert tree.xpath("//h2/text()") == [NAME]
    assert tree.xpath("//@href") == [f"#{anchor}" for anchor in tree.xpath("//mark/@id")]
    assert not tree.xpath("//script | //i | //b | //link | //@src")


def test_a_combined_page_marks_each_sentence_in_its_own_document():
    summary = LEAD.combine({"a": "Boats left. Rain fell.", "b": "Gulls fed. Sun set."}, sentences=2)
    tree = lxml.html.fromstring(as_page([summary]))
    assert tree.xpath("//strong/text() | //mark/text()") == ["a", "Boats left.", "b", "Gulls fed."]


@pytest.mark.parametrize("render", [as_text, as_markdown, lambda summary: as_page([summary])])
def test_control_characters_are_not_passed_on(render):
    output = render(
        LEAD.combine({"a\x1bb": "The \x1b[31mred\x07 \x9b2J boat \u202e left \ud800 now."})
    )
    assert "The red" in output
    assert not set(output) & set("\x1b\x07\x9b\u202e\ud800")
