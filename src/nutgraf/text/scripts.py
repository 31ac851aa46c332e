"""Counting and joining words, also in the scripts that put no spaces between them."""

import re

# Thai, Lao, Myanmar, Khmer, kana and Han. As in word processors, each letter counts as a word.
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
    "\uff66-\uff9f\U00020000-\U000323af"
)
UNSPACED_LANGUAGES = frozenset({"ja", "km", "lo", "my", "th", "zh"})
_WIDE_PUNCTUATION = "\u3001-\u303f\uff01-\uff0f\uff1a-\uff1f"

WORD = re.compile(rf"[{UNSPACED}][{_WIDE_PUNCTUATION}]*|[^\s{UNSPACED}]+")
COLOUR_CODE = re.compile("\x1b\\[[0-9;]*+[mK]")  # From a program that expected a terminal.
_UNSPACED_LETTER = re.compile(f"[{UNSPACED}]")
_HYPHEN_WRAP = re.compile(r"-(?<=\w-)[\r\n]\s*+(?=\w)")
_UNSPACED_WRAP = re.compile(
    rf"(?<=[{UNSPACED}{_WIDE_PUNCTUATION}])[\r\n]\s*+(?=[{UNSPACED}{_WIDE_PUNCTUATION}])"
)


def count_words(text: str) -> int:
    """Whitespace-separated words; in Chinese, Japanese or Thai, characters."""
    if text.isascii() or not _UNSPACED_LETTER.search(text):
        return len(text.split())
    return len(WORD.findall(text))


def one_line(text: str) -> str:
    """The text with its line breaks undone, and without the NULs that end a string in C."""
    text = text.replace("\0", "")
    if not text.isascii():
        text = _UNSPACED_WRAP.sub("", text)
    return " ".join(_HYPHEN_WRAP.sub("-", text).split())
