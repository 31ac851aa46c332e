"""Checks on the references, for faults that would lower every score without a sign."""

import hashlib
from collections.abc import Iterator

from nutgraf.errors import NutgrafError
from nutgraf.evaluation.conventions import Convention, tokenize
from nutgraf.text.language import UNKNOWN, detect_language
from nutgraf.text.sentences import segment

N_SAMPLED = 50  # One reference is too short to tell its language.


class ReferenceAudit:
    """Is shown each reference in turn, and keeps only counts, a digest and a sample."""

    def __init__(self, convention: Convention, language: str) -> None:
        self.convention: Convention = convention
        self.language = language
        self.digest = hashlib.sha256()
        self.n_references = self.n_unsplit = 0
        self.sample: list[str] = []

    def add(self, reference: str) -> None:
        if not tokenize(reference, "unicode", self.language):
            raise NutgrafError("the reference has no words")
        if not tokenize(reference, self.convention, self.language):
            raise NutgrafError(
                f"{self.convention} sees only a to z and digits, "
                f"and the reference has none; {_remedy(detect_language(reference))}"
            )
        lines = [" ".join(line.split()) for line in reference.split("\n") if line.strip()]
        self.digest.update(ascii(lines).encode())
        self.n_references += 1
        self.n_unsplit += len(lines) == 1 and len(segment(reference, self.language)) > 1
        if len(self.sample) < N_SAMPLED:
            self.sample.append(reference)

    def notices(self) -> Iterator[str]:
        if self.language == "en":
            if (found := detect_language("\n".join(self.sample))) != "en":
                yield f"the references do not look English, but are scored so; {_remedy(found)}"
        elif self.convention != "unicode":
            yield f"{self.convention} scores every text as English; {_remedy(self.language)}"
        if self.n_unsplit > self.n_references / 2:
            yield (
                "most references have several sentences on one line, which lowers ROUGE-L; "
                "give them one sentence a line, or as a list"
            )


def _remedy(language: str) -> str:
    return f"use --convention unicode --language {'CODE' if language == UNKNOWN else language}"
