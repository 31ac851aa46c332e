"""Web pages. Trafilatura finds the article among the menus, adverts and comments."""

import warnings

from nutgraf.document import Source
from nutgraf.reading import markup
from nutgraf.reading.blocks import Block, Kind, assemble, ends_sentence, total_size
from nutgraf.reading.plain import decode_within_limit

with warnings.catch_warnings(action="ignore"):  # About proxies for a downloader that we don't use.
    import trafilatura
    from trafilatura.settings import Document as Extraction

# Trafilatura is tuned to articles. It runs a fragment's blocks together, and takes some of a
# manual's sections for adverts. Sizes are in characters.
FRAGMENT_SIZE = 400
MANUAL_SIZE = 50_000


def read(data: bytes) -> Source:
    page = markup.parse(decode_within_limit(data))
    blocks = list(markup.blocks_of(page))
    if total_size(blocks) < FRAGMENT_SIZE:
        return assemble(blocks)
    found = trafilatura.bare_extraction(page, fast=True, include_comments=False)
    article = list(markup.blocks_of(found.body)) if isinstance(found, Extraction) else []
    if total_size(article) > MANUAL_SIZE:
        return assemble(_from_first_to_last(article, blocks))
    return assemble(article or blocks)


def _from_first_to_last(article: list[Block], blocks: list[Block]) -> list[Block]:
    texts = {block.text for block in article if ends_sentence(block.text)}
    found = [index for index, block in enumerate(blocks) if block.text in texts]
    if not found:
        return article
    title = [block for block in blocks[: found[0]] if block.kind is Kind.HEADING][-1:]
    return title + blocks[found[0] : found[-1] + 1]
