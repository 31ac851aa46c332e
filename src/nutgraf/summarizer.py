"""The pipeline: segment, score, select."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any, Self

from nutgraf.document import Sentence, Summary
from nutgraf.errors import NutgrafError
from nutgraf.options import Options, Order, Select
from nutgraf.scoring import Scorer, load_scorer
from nutgraf.selection import SELECTORS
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

    def apply(self, text: Text, options: Options) -> Summary:
        """`summarize`, for callers that carry their options as one value."""
        document = segment(text, options.language)
        if not document.spans:
            raise NutgrafError("there is no text to summarize")
        scores = self.scorer.score(document)
        budget = options.budget(document)
        chosen = sorted(SELECTORS[options.select or self.scorer.selector](document, scores, budget))

        all_scores = tuple(scores.sentences.tolist())
        if options.order == "score":
            chosen.sort(key=lambda index: -all_scores[index])
        notices = []
        if budget.words is not None and document.lengths[chosen].sum() > budget.words:
            notices.append(f"no sentence fits in {budget.words} words, so this is the best one")
        sentences = tuple(
            Sentence(document.sentences[index], index, *document.spans[index], all_scores[index])
            for index in chosen
        )
        return Summary(sentences, document, all_scores, self.scorer.name, tuple(notices))


def summarize(text: Text, **options: Any) -> Summary:
    """Summarize with the bundled model. Takes the keywords of `Summarizer.summarize`."""
    return _bundled().summarize(text, **options)


@cache
def _bundled() -> Summarizer:
    return Summarizer.load()
