"""MatchSum (Zhong et al., 2020): one encoder reads a document and its candidate summaries."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from tokenizers import Tokenizer

from nutgraf.arrays import Arrays, Floats
from nutgraf.document import Document
from nutgraf.scoring.piece_inputs import check_tokenizer, pack
from nutgraf.scoring.scores import Candidate, Scorer, Scores
from nutgraf.selection.match import candidate_sets
from nutgraf.text.words import normalize

KIND = "candidates"


class CandidateReader:
    """Finds a document's candidates, and turns any text into one passage, `[CLS] text [SEP]`."""

    def __init__(
        self, tokenizer: Tokenizer, *, window: int, n_best: int, sizes: Sequence[int]
    ) -> None:
        self._tokenizer, self._window = check_tokenizer(tokenizer), window
        self._n_best, self._sizes = n_best, sizes

    def candidates(self, document: Document, scores: Scores) -> list[Candidate]:
        return candidate_sets(document, scores, self._n_best, self._sizes)

    def inputs(self, texts: Iterable[Sequence[str]]) -> Arrays:
        """Each text is a list of sentences."""
        return pack([[self._pieces(sentences)] for sentences in texts])

    def _pieces(self, sentences: Sequence[str]) -> list[int]:
        words = " ".join(sentences[: self._window]).split()[: self._window]
        *pieces, end = self._tokenizer.encode(normalize(" ".join(words))).ids
        return [*pieces[: self._window - 1], end]


@dataclass(frozen=True, kw_only=True)
class MatchScorer:
    """An extractor's scores, with each candidate's cosine to the document.

    `run` gives the unit `vectors` of passages.
    """

    name: str
    language: str | None
    extractor: Scorer
    reader: CandidateReader
    run: Callable[[Arrays], Arrays]
    selector: str = "match"

    def score(self, document: Document) -> Scores:
        scores, sentences = self.extractor.score(document), document.sentences
        whole = self._vector(sentences)
        matches = {
            candidate: float(whole @ self._vector([sentences[index] for index in candidate]))
            for candidate in self.reader.candidates(document, scores)
        }
        return replace(scores, matches=matches)

    def _vector(self, sentences: Sequence[str]) -> Floats:
        vector: Floats = self.run(self.reader.inputs([sentences]))["vectors"][0]
        return vector
