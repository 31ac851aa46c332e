"""The pipeline: segment, score, select."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, Self

from nutgraf.document import Document, Summary
from nutgraf.errors import NutgrafError
from nutgraf.options import Options, Order, Select
from nutgraf.scoring import Scorer, load_scorer
from nutgraf.scoring.lexrank import LexRank
from nutgraf.scoring.pooling import pool
from nutgraf.scoring.query import find_relevance, steer
from nutgraf.selection import SELECTORS
from nutgraf.text.language import is_detectable, is_known
from nutgraf.text.sentences import Text, segment


class Summarizer:
    """A scorer and the steps around it. One instance may serve many threads."""

    def __init__(self, scorer: Scorer) -> None:
        self.scorer = scorer

    @classmethod
    def load(cls, name_or_dir: str | Path | None = None, *, n_threads: int = 1) -> Self:
        """Load the bundled model, a model folder, a Hugging Face Hub id, `lead` or `lexrank`."""
        return cls(load_scorer(name_or_dir, n_threads=n_threads))

    def summarize(
        self,
        text: Text,
        *,
        sentences: int | None = None,
        words: int | None = None,
        ratio: float | None = None,
        query: str | None = None,
        select: Select | None = None,
        language: str | None = None,
        order: Order = "document",
    ) -> Summary:
        """Summarize raw text, or a list of strings that are sentences already.

        Args:
            sentences: Exactly this many, or all the distinct ones if there are fewer.
            words: At most this many whitespace-separated words.
            ratio: At most this share of the words. With no length given, the model chooses.
            query: Favour the sentences that bear on this question.
            select: How to choose among scored sentences. By default the model says.
            language: The text's language code. By default it is detected.
            order: Keep the document's order, or put the best sentence first.
        """
        options = Options(
            sentences=sentences,
            words=words,
            ratio=ratio,
            query=query,
            select=select,
            language=language,
            order=order,
        )
        return self.apply(text, options)

    def summarize_many(self, texts: Iterable[Text], **options: Any) -> Iterator[Summary]:
        """Summarize lazily, in input order. Takes the keywords of `summarize`."""
        if isinstance(texts, str):
            raise NutgrafError("summarize_many takes many texts; for one, use summarize")
        checked = Options(**options)
        return (self.apply(text, checked) for text in texts)

    def combine(self, texts: Mapping[str, Text] | Iterable[Text], **options: Any) -> Summary:
        """One summary of several texts, given by name or in a list, that says a shared fact once.

        Each sentence has the name of its `source`, and offsets within that text.
        Takes the keywords of `summarize`.
        """
        if isinstance(texts, str):
            raise NutgrafError("combine takes many texts; for one, use summarize")
        checked = Options(**options)
        named = texts.items() if isinstance(texts, Mapping) else ((None, text) for text in texts)
        parts = []
        for number, (name, text) in enumerate(named, 1):
            part = segment(text, self._language(checked))
            name = str(name or part.name or f"document {number}")
            parts.append(self.prepare(replace(part, name=name), checked))
        if not parts:
            raise NutgrafError("there is no text to summarize")

        summary = self._summarize(Document.join(parts), parts, checked)
        places = [(part, span) for part in parts for span in part.spans]
        sentences = tuple(
            replace(sentence, start=start, end=end, page=part.page_of(start), source=part.name)
            for sentence in summary.sentences
            for part, (start, end) in [places[sentence.index]]
        )
        return replace(summary, sentences=sentences)

    def apply(self, text: Text, options: Options) -> Summary:
        """`summarize`, for callers that carry their options as one value."""
        document = self.prepare(text, options)
        return self._summarize(document, [document], options)

    def prepare(self, text: Text, options: Options) -> Document:
        """The first step alone: the text's sentences, of which there is at least one."""
        document = segment(text, self._language(options))
        if not document.spans:
            where = f"{document.name}: " if document.name else ""
            raise NutgrafError(f"{where}there is no text to summarize")
        return document

    def _language(self, options: Options) -> str | None:
        """The language to assume, or None to detect it."""
        own = self.scorer.language
        # Detection would always overrule a model whose language it does not know.
        return options.language or (None if own is None or is_detectable(own) else own)

    def _summarize(self, document: Document, parts: list[Document], options: Options) -> Summary:
        """Score each part of the document by itself, then select over the whole."""
        scorer, selector = self.scorer, options.select or self.scorer.selector
        notices = list(document.notices)
        if options.language not in (None, scorer.language) and not is_known(document.language):
            notices.append(f"'{document.language}' is not a language code such as en, de or ja")
        if foreign := [part for part in parts if scorer.language not in (None, part.language)]:
            found = foreign[0].language
            notices.append(f"used lexrank: the model reads '{scorer.language}', not '{found}'")
            scorer = LexRank()
            selector = selector if options.select == "trigram" else scorer.selector

        own_scores = [scorer.score(part) for part in parts]
        scores = pool(document, own_scores) if len(parts) > 1 else own_scores[0]
        if options.query:
            relevance = find_relevance(document, options.query)
            if relevance.any():
                scores = steer(document, scores, relevance)
            else:
                notices.append("no sentence has a word of the query, so this is a general summary")
        if selector == "first" and scores is not own_scores[0]:
            selector = "top"  # "first" would ignore what pooling and the query did.
        if selector == "match" and own_scores[0].matches and scores is not own_scores[0]:
            selector = "trigram"
            notices.append("used trigram: a matcher judges only general summaries of one document")

        budget = options.budget(document)
        chosen = sorted(SELECTORS[selector](document, scores, budget))
        if budget.words is not None and document.lengths[chosen].sum() > budget.words:
            unit = "word" if budget.words == 1 else "words"
            notices.append(f"no sentence fits in {budget.words} {unit}, so this is the best one")

        all_scores = tuple(scores.sentences.tolist())
        if options.order == "score":
            chosen.sort(key=lambda index: -all_scores[index])
        sentences = tuple(document.sentence(int(index), all_scores[index]) for index in chosen)
        return Summary(sentences, document, all_scores, scorer.name, tuple(notices))


def summarize(text: Text, **options: Any) -> Summary:
    """Summarize with the bundled model. Takes the keywords of `Summarizer.summarize`."""
    return _bundled().summarize(text, **options)


@cache
def _bundled() -> Summarizer:
    return Summarizer.load()
