"""Where sentences end within a block: sentencex's answer, less its known mistakes."""

import re
from collections.abc import Iterator
from functools import cached_property

import sentencex

from nutgraf.text.language import is_function_word

# sentencex can be quadratic in a paragraph's length, so it sees a window at a time.
STEP_WIDTH = 3_000
WINDOW_WIDTH = 2 * STEP_WIDTH

# Stops that sentencex misses: "…", and ordinary words that it takes for abbreviations.
_MISSED_STOP = re.compile(
    r"[.…](?:(?<=…)|(?<= (?:no|me|ok)\.)|(?<= (?:art|fed|ill|may|ore)\.)|(?<= miss\.))"
    r"(?= ++[A-Z][a-z ])|\.(?:(?<= (?:NO|ME)\.)|(?<= (?:ART|MAY)\.))(?= ++[A-Z][A-Z ])"
)
_AFTER_WIDE_STOP = re.compile("([。！？])[a-z0-9]")  # It wants a capital here, even in Japanese.
_OPENING_QUOTE = re.compile(r'(?<= )"\w')
_ASIDE = re.compile(r" *+\([^()]*+(?<=[.!?])\)(?= +[\"'A-Z])")
_LIST_NUMBER_OR_INITIAL = re.compile(r" *+\(?(?:\d{1,3}(?:\.\d{1,3})*+|[A-Z]|[IVX]{2,4})\.\)? *")
_SAID = "(?:said|says|asked|asks|wrote|added|replied|shouted|tweeted)"
_ATTRIBUTION = re.compile(rf"(?i)(?<=[?!][\"']) ++(?:{_SAID} |(?:\w++ ++){{1,3}}{_SAID}[.,])")
_FOREIGN_ATTRIBUTION = re.compile(r"(?<=[」』\"])(?:と|って| ++[—–] ++[а-я])")
_UNSPACED_STOP = re.compile(r"\.(?<=\w\.)([^\W\d_a-z]\w*+)")
_INITIAL = re.compile(r"(?<=\b[A-Z])\.")
_ABBREVIATION = re.compile(r"(?<=\b[Aa]pprox\.)")  # sentencex lacks it.
_INSIDE_CODE = re.compile(r"(?<=[.!?])[a-z\d=_&*/\[(<{-]")
_ADDRESS_END = re.compile(r"(?i)(?:com|org|net|gov|edu|io|js|html?|pdf|txt|md|exe)\b|\w++[(/]")


class Stops:
    """Finds the ends of sentences in a text that has straight quotes and no line breaks."""

    def __init__(self, text: str, language: str) -> None:
        self.text = _MISSED_STOP.sub("!", text)
        if "。" in text:
            self.text = _AFTER_WIDE_STOP.sub(r"\1X", self.text)
        self.language = language

    def within(self, start: int, end: int) -> Iterator[int]:
        """The offset after each sentence of a block. The last is `end`."""
        for stop in self._proposed(start, end):
            if stop < end and _OPENING_QUOTE.match(self.text, stop - 1):
                stop -= 1  # After an unclosed quotation, sentencex takes it for a closing one.
            if stop == end or self._is_real(start, stop):
                if aside := _ASIDE.match(self.text, start, stop):
                    yield aside.end()  # sentencex runs on after (A sentence in brackets.)
                yield stop
                start = stop

    def _proposed(self, start: int, end: int) -> Iterator[int]:
        while end - start > WINDOW_WIDTH:
            # Near the window's edge, a stop may lie inside a quotation that closes beyond it.
            found = self._in_window(start, start + WINDOW_WIDTH)
            stops = [stop for stop in found if start < stop <= start + STEP_WIDTH]
            yield from stops
            start = stops[-1] if stops else start + STEP_WIDTH
        yield from self._in_window(start, end)
        yield end

    def _in_window(self, start: int, end: int) -> list[int]:
        found = sentencex.get_sentence_boundaries(self.language, self.text[start:end])
        return [start + sentence["end_index"] for sentence in found[:-1]]

    def _is_real(self, start: int, stop: int) -> bool:
        text = self.text
        while stop > start and text[stop - 1] == " ":
            stop -= 1
        if stop - start < 20 and _LIST_NUMBER_OR_INITIAL.fullmatch(text, start, stop):
            return False
        if _INSIDE_CODE.match(text, stop) or _ABBREVIATION.match(text, stop):
            return False
        if unspaced := _UNSPACED_STOP.match(text, stop - 1):
            if _INITIAL.match(text, stop - 1) or _ADDRESS_END.match(text, stop):
                return False
            return self._omits_spaces or not unspaced[1].isascii()
        return not (_ATTRIBUTION.match(text, stop) or _FOREIGN_ATTRIBUTION.match(text, stop))

    @cached_property
    def _omits_spaces(self) -> bool:
        """Whether "ended.Then" is this text's habit; if not, "http.Client" is a name."""
        words = [word for word in _UNSPACED_STOP.findall(self.text) if len(word) > 1]
        return len(words) > self.text.count(". ") or any(map(is_function_word, words))
