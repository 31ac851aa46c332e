"""sumy's methods and summa, as functions from a text to a summary with one sentence a line."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from nltk.tokenize import NLTKWordTokenizer, PunktSentenceTokenizer
from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
from sumy.nlp.stemmers import Stemmer
from sumy.nlp.tokenizers import Tokenizer
from sumy.parsers.plaintext import PlaintextParser
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.summarizers.lsa import LsaSummarizer
from sumy.summarizers.luhn import LuhnSummarizer
from sumy.summarizers.text_rank import TextRankSummarizer
from sumy.utils import get_stop_words

from nutgraf.document import Budget

Text = str | list[str]

SUMY_METHODS = {
    "LexRank": LexRankSummarizer,
    "TextRank": TextRankSummarizer,
    "LSA": LsaSummarizer,
    "Luhn": LuhnSummarizer,
}


class OfflineTokenizer(Tokenizer):
    """sumy's English tokenizer, with an untrained Punkt in place of the one that NLTK downloads."""

    def _get_sentence_tokenizer(self, language: str) -> PunktSentenceTokenizer:
        punkt = PunktSentenceTokenizer()
        punkt._params.abbrev_types.update(["mr", "mrs", "ms", "dr", "st", "u.s", "sen", "gov"])
        return punkt

    def _get_word_tokenizer(self, language: str) -> NLTKWordTokenizer:
        return NLTKWordTokenizer()


def sumy(method: str, budget: Budget) -> Callable[[Text], str]:
    """Set up as sumy's README does it, with a stemmer and stop words."""
    tokenizer = OfflineTokenizer("english")
    summarizer = SUMY_METHODS[method](Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    choose = partial(_fill, budget=budget, text_of=lambda rated: str(rated.sentence))

    def summarize(text: Text) -> str:
        if isinstance(text, str):
            document = PlaintextParser.from_string(text, tokenizer).document
        else:
            document = ObjectDocumentModel([Paragraph(Sentence(line, tokenizer) for line in text)])
        return "\n".join(map(str, summarizer(document, choose)))

    return summarize


def summa(budget: Budget) -> Callable[[Text], str]:
    from summa.summarizer import summarize as rate_sentences

    def summarize(text: Text) -> str:
        text = text if isinstance(text, str) else "\n".join(text)
        rated = list(enumerate(rate_sentences(text, ratio=1, scores=True)))
        ranked = sorted(rated, key=lambda item: -item[1][1])
        chosen = _fill(ranked, budget, text_of=lambda item: item[1][0])
        return "\n".join(sentence for _, (sentence, _) in sorted(chosen))

    return summarize


def _fill(ranked: Iterable[Any], budget: Budget, text_of: Callable[[Any], str]) -> list[Any]:
    """The best sentences that fit the budget."""
    if budget.words is None:
        return list(ranked)[: budget.sentences]
    chosen, room = [], budget.words
    for item in ranked:
        if (n_words := len(text_of(item).split())) <= room:
            chosen.append(item)
            room -= n_words
    return chosen
