"""HTML trees to blocks, for web pages and rendered Markdown."""

import re
from collections.abc import Iterator

from lxml import etree, html

from nutgraf.errors import NutgrafError
from nutgraf.reading.blocks import Block, Kind, paragraphs_of, tidy

# The last part of each set holds trafilatura's names for the same things.
_HEADINGS = {"h1", "h2", "h3", "h4", "h5", "h6", "dt", "summary"} | {"head"}
_CELLS = {"td", "th", "caption"} | {"cell"}
_BLOCKS = (
    _HEADINGS
    | _CELLS
    | {"address", "article", "blockquote", "center", "dd", "details", "div", "dl", "header", "hr"}
    | {"li", "main", "ol", "p", "pre", "section", "table", "tr", "ul"}
    | {"item", "list", "quote", "row"}
)
_LINE_BREAKS = {"br", "lb"}

_NOT_PROSE_TAGS = {
    *("head", "script", "style", "noscript", "template", "svg", "iframe", "annotation", "rt"),
    *("nav", "footer", "aside", "button", "select", "figcaption", "pre"),
}
_NOT_PROSE_ROLES = {
    *("navigation", "contentinfo", "doc-toc", "doc-bibliography", "doc-endnotes", "doc-footnote"),
    "doc-noteref",
}
_NOT_PROSE_CLASSES = {
    *("toc", "headerlink", "navheader", "navfooter", "footer", "mw-editsection"),
    *("footnote", "footnotes", "footnote-ref", "footnote-reference", "references", "bibliography"),
}
_NOTE_MARK = re.compile(r"\[[^\]]{1,20}\]|[\d,*†‡ ]{1,9}")


def parse(markup: str) -> html.HtmlElement:
    """The tree of a page or fragment, without code, navigation, notes and hidden text."""
    parser = html.HTMLParser(encoding="utf-8", remove_comments=True, huge_tree=True)
    markup = re.sub(r"(?i)</(body|html)\s*>", "", markup)  # lxml stops at these; browsers read on.
    # With the source's newlines gone, any in a tree are the <br>s that trafilatura has rewritten.
    root = etree.fromstring(tidy(markup).encode(), parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise NutgrafError("its HTML tags are nested too deeply to be read")
    if root is None:
        return html.Element("html")
    for element in list(filter(_is_not_prose, root.iterdescendants(etree.Element))):
        element.clear(keep_tail=True)
        # An empty block still parts the text before it from the text after.
        element.tag = "p" if element.tag in _BLOCKS else "dropped"
    etree.strip_tags(root, "dropped")
    return root


def _is_not_prose(element: html.HtmlElement) -> bool:
    if element.tag == "sup":  # A note's mark is a link, as an exponent is not.
        is_linked = element.getparent().tag == "a" or element.find("a") is not None
        return is_linked and _NOTE_MARK.fullmatch(element.text_content().strip()) is not None
    if element.tag == "a" and element.get("href", "").startswith("#"):
        parent, text = element.getparent(), element.text_content()
        is_contents_entry = (
            parent.tag == "li" and not f"{parent.text or ''}{element.tail or ''}".strip()
        )
        if is_contents_entry or text in ("#", "¶", "§"):
            return True
    return element.tag != "body" and (
        element.tag in _NOT_PROSE_TAGS
        or element.get("role") in _NOT_PROSE_ROLES
        or element.get("hidden") == ""
        or not _NOT_PROSE_CLASSES.isdisjoint(element.get("class", "").split())
    )


def blocks_of(root: etree._Element) -> Iterator[Block]:
    kinds = [Kind.PROSE]
    pieces: list[str] = []
    for event, element in etree.iterwalk(root, events=("start", "end")):
        if element.tag in _BLOCKS or element is root:
            paragraphs = paragraphs_of("".join(pieces).split("\n"))
            yield from (Block(text, kinds[-1]) for text in paragraphs if text)
            pieces.clear()
            if event == "start":
                kinds.append(_kind(element.tag, kinds[-1]))
            else:
                kinds.pop()
        elif element.tag in _LINE_BREAKS and event == "start":
            pieces.append("\n")
        text = element.text if event == "start" else element.tail
        if text:
            pieces.append(text)


def _kind(tag: str, outer: Kind) -> Kind:
    if tag in _CELLS or outer is Kind.CELL:
        return Kind.CELL
    if tag in ("li", "item"):
        return Kind.ITEM
    return Kind.HEADING if tag in _HEADINGS else outer
