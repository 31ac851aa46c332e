"""Summaries as text, Markdown and HTML. In each of them, a document's text stays text."""
