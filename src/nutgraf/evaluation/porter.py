"""Porter's stemmer (1980), in the two dialects that the standard ROUGE scorers speak.

Neither is the published algorithm, which PyStemmer implements, and each changes the scores.
"""

import re

_DOUBLE_SUFFIXES = {
    "ational": "ate", "tional": "tion", "enci": "ence", "anci": "ance", "izer": "ize",
    "bli": "ble", "alli": "al", "entli": "ent", "eli": "e", "ousli": "ous",
    "ization": "ize", "ation": "ate", "ator": "ate", "alism": "al", "iveness": "ive",
    "fulness": "ful", "ousness": "ous", "aliti": "al", "iviti": "ive", "biliti": "ble",
    "logi": "log",
}  # fmt: skip
_SINGLE_SUFFIXES = {
    "icate": "ic", "ative": "", "alize": "al", "iciti": "ic", "ical": "ic", "ful": "", "ness": "",
}  # fmt: skip
_ENDINGS = "al|ance|ence|er|ic|able|ible|ant|ement|ou|ism|ate|iti|ous|ive|ize"
_ION = "(?<=[st])ion"


class Porter:
    """The steps that the dialects share. Words are ASCII letters and digits in lower case."""

    endings: tuple[str, ...] = ()  # Step 4: a pattern for each turn at removing one.

    def stem(self, word: str) -> str:
        word = self.drop_plural(word)  # Step 1a
        word = self.drop_participle(word)  # Step 1b
        word = self.turn_final_y(word)  # Step 1c
        word = self.merge_suffixes(word)  # Step 2
        word = _replace_suffix(word, _SINGLE_SUFFIXES)  # Step 3
        for pattern in self.endings:  # Step 4
            ending = re.search(f"({pattern})$", word)
            if ending and _measure(word[: ending.start()]) > 1:
                word = word[: ending.start()]
        if word.endswith("e") and _measure(word[:-1]) and not self.is_short(word[:-1]):  # Step 5
            word = word[:-1]
        return word[:-1] if word.endswith("ll") and _measure(word) > 1 else word

    def drop_plural(self, word: str) -> str:
        if word.endswith(("sses", "ies")):
            return word[:-2]
        return word if word.endswith("ss") else word.removesuffix("s")

    def drop_participle(self, word: str) -> str:
        if word.endswith("eed"):
            return word[:-1] if _measure(word[:-3]) else word
        root = word.removesuffix("ed" if word.endswith("ed") else "ing")
        if root == word or "v" not in _shape(root):
            return word
        if root.endswith(("at", "bl", "iz")) or self.is_short(root):
            return root + "e"
        return root[:-1] if self.ends_doubled(root) else root

    def turn_final_y(self, word: str) -> str:
        return word[:-1] + "i" if word.endswith("y") and "v" in _shape(word[:-1]) else word

    def merge_suffixes(self, word: str) -> str:
        return _replace_suffix(word, _DOUBLE_SUFFIXES)

    def is_short(self, root: str) -> bool:
        """One short syllable, as in "hop", which needs its final e."""
        return _measure(root) == 1 and _shape(root).endswith("cvc") and root[-1] not in "wxy"

    def ends_doubled(self, root: str) -> bool:
        return root.endswith(root[-1] * 2) and _shape(root)[-1] == "c" and root[-1] not in "lsz"


class PerlPorter(Porter):
    """ROUGE-1.5.5's, which may remove up to three endings: "environmental" becomes "environ"."""

    endings = (_ENDINGS, "ment", f"ent|{_ION}")

    def ends_doubled(self, root: str) -> bool:
        return super().ends_doubled(root) and root[-1] != "y"


class NltkPorter(Porter):
    """NLTK's default, which rouge-score uses. It is gentler with short words and a final y."""

    endings = (f"{_ENDINGS}|ment|ent|{_ION}",)

    def stem(self, word: str) -> str:
        return _NLTK_EXCEPTIONS.get(word) or super().stem(word)

    def drop_plural(self, word: str) -> str:
        return word[:-1] if word[1:] == "ies" else super().drop_plural(word)

    def drop_participle(self, word: str) -> str:
        return word[:-1] if word[1:] == "ied" else super().drop_participle(word)

    def turn_final_y(self, word: str) -> str:
        follows_consonant = len(word) > 2 and _shape(word)[-2] == "c"
        return word[:-1] + "i" if word.endswith("y") and follows_consonant else word

    def merge_suffixes(self, word: str) -> str:
        if word.endswith("logi"):
            return _replace_suffix(word, {"ogi": "og"})
        if word.endswith("fulli"):
            return _replace_suffix(word, {"fulli": "ful"})
        return super().merge_suffixes(_replace_suffix(word, {"alli": "al"}))

    def is_short(self, root: str) -> bool:
        return super().is_short(root) or _shape(root) == "vc"


_NLTK_EXCEPTIONS = {
    **{word: word for word in ("news", "howe", "proceed", "exceed", "succeed")},
    **{word + s: word for word in ("inning", "outing", "canning") for s in ("", "s")},
    "skies": "sky",
    "dying": "die",
    "lying": "lie",
    "tying": "tie",
}


def _shape(word: str) -> str:
    """c for each consonant and v for each vowel. A y is a vowel after a consonant."""
    shape = ""
    for letter in word:
        shape += "v" if letter in "aeiou" or (letter == "y" and shape.endswith("c")) else "c"
    return shape


def _measure(word: str) -> int:
    """Porter's m, roughly the number of syllables."""
    return _shape(word).count("vc")


def _replace_suffix(word: str, replacements: dict[str, str]) -> str:
    """Replace the longest suffix that the table has, if a syllable comes before it."""
    suffix = max(filter(word.endswith, replacements), key=len, default="")
    root = word.removesuffix(suffix)
    return root + replacements[suffix] if suffix and _measure(root) else word
