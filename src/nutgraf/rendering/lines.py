"""A summary with one sentence a line, as plain text or Markdown."""

import re

from nutgraf.document import Sentence, Summary
from nutgraf.text.scripts import COLOUR_CODE, one_line

# Controls would drive a terminal, overrides reverse what follows, and surrogates cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202d\u202e\ud800-\udfff]")
_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]<>&|~$#]|^[-+]")
_LIST_NUMBER = re.compile(r"^(\d+)([.)](?: |$))")


def as_text(summary: Summary, *, titled: bool = False) -> str:
    title = [f"==> {summary.document.name} <=="] if titled else []
    lines = [
        f"{sentence.text} [{place(sentence)}]" if sentence.source else sentence.text
        for sentence in summary.sentences
    ]
    return "\n".join(printable(one_line(line)) for line in (*title, *lines))


def as_markdown(summary: Summary, *, titled: bool = False) -> str:
    title = [f"## {_escape(str(summary.document.name))}", ""] if titled else []
    items = [
        f"- {_escape(sentence.text)}" + (f" ({_escape(where)})" if where else "")
        for sentence in summary.sentences
        for where in [place(sentence)]
    ]
    return "\n".join((*title, *items))


def place(sentence: Sentence) -> str:
    """Its source and page, as far as it has them."""
    page = f"p. {sentence.page}" if sentence.page else None
    return ", ".join(filter(None, [sentence.source, page]))


def printable(text: str) -> str:
    return _UNPRINTABLE.sub("\ufffd", COLOUR_CODE.sub("", text))


def _escape(text: str) -> str:
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", printable(one_line(text)))
    return _LIST_NUMBER.sub(r"\1\\\2", escaped)
