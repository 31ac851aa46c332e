"""Whether a hyphen at the end of a line belongs to the word, judged by the rest of the document."""

import re
from itertools import pairwise

from nutgraf.reading.blocks import tidy

_WORD = re.compile(r"\w+(?:-\w+)*")
_NEVER_FUSED = {"self", "well", "so", "cross", "half"}


class Hyphens:
    def __init__(self, lines: list[str]) -> None:
        # The halves of a broken word are not words themselves.
        text = "\n".join(lines).lower().replace("-\n", "_")
        self.words = set(_WORD.findall(text))
        # A word processor seldom hyphenates. Then every hyphen is the author's.
        halves = [halves for a, b in pairwise(lines) if (halves := _halves(a.lower(), b.lower()))]
        self.is_hyphenated = len(lines) < 200 or any(a + b in self.words for a, b in halves)

    def ending(self, line: str, following: str) -> str:
        """`line` as it reads when `following` comes straight after it."""
        if halves := _halves(line, following):
            return line if self._is_compound(*halves) else line[:-1]
        is_closed_up = line.endswith(("—", "–", "/", "-")) and line[-2:-1] not in ("", " ")
        if is_closed_up or len(tidy(f"{line[-1:]}\n{following[:1]}")) < 3:
            return line
        return line + " "

    def _is_compound(self, head: str, tail: str) -> bool:
        is_syllable = head[-1].isalpha() and (tail[0].islower() or (head + tail).isupper())
        head, tail = head.lower(), tail.lower()
        if head + tail in self.words:
            return False
        if f"{head}-{tail}" in self.words or not is_syllable or not self.is_hyphenated:
            return True
        first, second = head.rpartition("-")[2], tail.partition("-")[0]
        if first + second in self.words:
            return False
        are_words = min(len(first), len(second)) > 2 and {first, second} <= self.words
        return are_words or "-" in head + tail or head in _NEVER_FUSED


def _halves(line: str, following: str) -> tuple[str, str] | None:
    if not line.endswith("-"):
        return None
    head, tail = _WORD.match(line[-2::-1]), _WORD.match(following)
    return (head[0][::-1], tail[0]) if head and tail else None
