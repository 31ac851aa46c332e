"""Extractive summaries: the author's own sentences, each pointing back to its place."""

from nutgraf.document import Document, Sentence, Source, Summary
from nutgraf.errors import NutgrafError
from nutgraf.summarizer import Summarizer, summarize

__all__ = ["Document", "NutgrafError", "Sentence", "Source", "Summarizer", "Summary", "summarize"]
