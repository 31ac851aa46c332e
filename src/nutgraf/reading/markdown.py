"""Markdown, by way of HTML, since it may hold HTML of its own."""

from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin
from mdit_py_plugins.front_matter import front_matter_plugin
from mdit_py_plugins.tasklists import tasklists_plugin

from nutgraf.document import Source
from nutgraf.reading import markup
from nutgraf.reading.blocks import assemble
from nutgraf.reading.plain import decode_within_limit


def read(data: bytes) -> Source:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(front_matter_plugin).use(footnote_plugin).use(tasklists_plugin)
    return assemble(markup.blocks_of(markup.parse(parser.render(decode_within_limit(data)))))
