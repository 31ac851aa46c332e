"""Web pages. Trafilatura finds the article among the menus, adverts and comments."""

import warnings

from nutgraf.document import Source
from nutgraf.reading import markup
from nutgraf.reading.blocks import assemble
from nutgraf.reading.plain import decode_within_limit

with warnings.catch_warnings(action="ignore"):  # About proxies for a downloader that we don't use.
    import trafilatura


def read(data: bytes) -> Source:
    page = markup.parse(decode_within_limit(data))
    article = trafilatura.bare_extraction(page, fast=True, include_comments=False)
    return assemble(markup.blocks_of(getattr(article, "body", page)))
