"""Extractive summaries: the author's own sentences, each pointing back to its place."""

from nutgraf.document import Document, Sentence, Summary
from nutgraf.errors import NutgrafError
from nutgraf.summarizer import Summarizer, summarize

__all__ = ["Document", "NutgrafError", "Sentence", "Summarizer", "Summary", "summarize"]
