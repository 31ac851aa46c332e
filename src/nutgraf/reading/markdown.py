"""Markdown, by way of HTML, since it may hold HTML of its own."""

import re
from collections.abc import Sequence
from html import escape

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from nutgraf.document import Source
from nutgraf.reading import markup
from nutgraf.reading.blocks import assemble
from nutgraf.reading.plain import decode_within_limit

# YAML or TOML. It opens with a key, a comment or a table, as prose between two rules does not.
_FRONT_MATTER = re.compile(r"\A(---|\+\+\+)\s*\n(?:[\w-]+ *[:=]|# |\[)(?s:.*?)\n(?:\1|\.\.\.)")
_INLINE_TAG = re.compile(
    r"<!|</?(?:a|abbr|b|big|br|cite|code|del|details|div|em|font|i|img|input|ins|kbd|li|mark|ol|p"
    r"|picture|q|s|samp|small|source|span|strong|sub|summary|sup|time|tt|u|ul|var|wbr)[\s/>]",
    re.IGNORECASE,
)


def read(data: bytes) -> Source:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(footnote_plugin).use(tasklists_plugin)
    parser.add_render_rule("html_inline", _tag_or_text)
    text = _FRONT_MATTER.sub("", decode_within_limit(data))
    return assemble(markup.blocks_of(markup.parse(parser.render(text))))


def _tag_or_text(_renderer: object, tokens: Sequence[Token], index: int, *_: object) -> str:
    """In a sentence, <branch> and <title> are words."""
    tag = tokens[index].content
    return tag if _INLINE_TAG.match(tag) else escape(tag)
