"""Word documents, streamed a paragraph at a time.

Headers, footers, notes and comments are other parts of the archive, and are never opened.
"""

import io
import re
import zlib
from collections.abc import Iterator
from typing import IO
from zipfile import BadZipFile, ZipFile

from lxml import etree

from nutgraf.document import Source
from nutgraf.errors import NutgrafError
from nutgraf.reading.blocks import Block, Kind, assemble, ends_sentence, paragraphs_of
from nutgraf.reading.limits import MAX_UNPACKED_BYTES, check_size

_BODY_PART = re.compile(r"word/document\d*\.xml")
_HEADING_STYLE = re.compile(r"heading ?\d?|title|subtitle|author|date|toc heading")
_SKIPPED_STYLE = re.compile(
    r"(toc|index) ?\d|table of \w+|.*caption|bibliography|.*\b(code|preformatted)\b.*"
)
_DAMAGE = BadZipFile, EOFError, OSError, RuntimeError, ValueError, zlib.error, etree.XMLSyntaxError
_CHARACTERS = {"tab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}


def read(data: bytes) -> Source:
    try:
        with ZipFile(io.BytesIO(data)) as archive:
            parts = [part for part in archive.infolist() if part.filename.endswith(".xml")]
            # ZipFile never unpacks more than the size that a part declares.
            n_bytes = sum(part.file_size for part in parts)
            check_size(n_bytes, MAX_UNPACKED_BYTES, "the unpacked XML of a DOCX")
            body = next((part for part in parts if _BODY_PART.fullmatch(part.filename)), None)
            if body is None:
                raise NutgrafError("this is a ZIP archive, but not a Word document (.docx)")
            if any(part.flag_bits & 1 for part in parts):
                raise NutgrafError("this DOCX is encrypted: save a copy without the password")
            return assemble(_blocks(archive.open(body), _style_names(archive)))
    except NutgrafError:
        raise
    except _DAMAGE as error:
        raise NutgrafError("this DOCX is damaged: it cannot be unpacked and parsed") from error


def _stream(part: IO[bytes], tag: str) -> Iterator[etree._Element]:
    """Each element with this name in any namespace, as strict and common DOCX differ in theirs."""
    for _, element in etree.iterparse(part, tag=f"{{*}}{tag}", resolve_entities=False):
        yield element
        element.clear()


def _style_names(archive: ZipFile) -> dict[str, str]:
    """A style's id is in the author's language. Its name, if it is built in, is in English."""
    if "word/styles.xml" not in archive.namelist():
        return {}
    return {
        _attribute(style, "styleId"): _attribute(style.find("{*}name"), "val")
        for style in _stream(archive.open("word/styles.xml"), "style")
    }


def _blocks(body: IO[bytes], style_names: dict[str, str]) -> Iterator[Block]:
    for paragraph in _stream(body, "p"):
        style_id = _attribute(paragraph.find("{*}pPr/{*}pStyle"), "val")
        style = style_names.get(style_id, style_id).lower()
        # A text box is stored twice, the second time as a fallback for old readers.
        if _SKIPPED_STYLE.fullmatch(style) or _is_inside(paragraph, "Fallback"):
            continue
        runs = [run for run in paragraph.iter("{*}r") if _is_shown(run)]
        for text in paragraphs_of("".join(map(_text, runs)).split("\n")):
            if _is_inside(paragraph, "tc") or _is_inside(paragraph, "txbxContent"):
                yield Block(text, Kind.CELL)
            elif _HEADING_STYLE.fullmatch(style) or _is_bold_line(text, runs):
                yield Block(text, Kind.HEADING)
            elif style.startswith("list") or paragraph.find("{*}pPr/{*}numPr") is not None:
                yield Block(text, Kind.ITEM)
            else:
                yield Block(text)


def _text(run: etree._Element) -> str:
    pieces = []
    for child in run.iterchildren(etree.Element):
        name = child.tag.rpartition("}")[2]
        pieces.append((child.text or "") if name == "t" else _CHARACTERS.get(name, ""))
    return "".join(pieces)


def _is_shown(run: etree._Element) -> bool:
    """Tracked changes are read as if accepted."""
    return not (_is_on(run, "vanish") or run.getparent().tag.endswith(("}del", "}moveFrom")))


def _is_bold_line(text: str, runs: list[etree._Element]) -> bool:
    """Many authors make a heading with the Bold button."""
    is_short = len(text) < 120 and not ends_sentence(text)
    return is_short and all(_is_on(run, "b") for run in runs if _text(run).strip())


def _is_on(run: etree._Element, switch: str) -> bool:
    element = next(run.iter(f"{{*}}{switch}"), None)
    return element is not None and _attribute(element, "val") not in ("0", "false", "off")


def _is_inside(element: etree._Element, tag: str) -> bool:
    return next(element.iterancestors(f"{{*}}{tag}"), None) is not None


def _attribute(element: etree._Element | None, name: str) -> str:
    items = () if element is None else element.items()
    return next((value for key, value in items if key.endswith("}" + name)), "")
