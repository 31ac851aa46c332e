"""Which language a text is in.

A wrong "not English" costs the trained model, so English wins unless another language clearly does.
"""

import re
from functools import cache
from typing import Any

UNKNOWN = "und"

N_PIECES = 4
GLANCE_WIDTH, SAMPLE_WIDTH = 800, 4_000
MIN_ENGLISH_SHARE = 0.08  # Of a text's words; English prose has about a fifth in `_ONLY_ENGLISH`.
MIN_LATIN_WORDS = 8  # Fewer say too little.
MIN_PROBABILITY = 0.3
MIN_ODDS = 100  # Of the likeliest language against English.

_ONLY_ENGLISH = frozenset(
    "and be been but from has have his it its not of our said she that the their then there these "  # noqa: SIM905
    "they this were what when which with would you".split()
)
_FUNCTION_WORDS = _ONLY_ENGLISH | frozenset(
    "a about after an any are as at by can could did do does for had he her how i if in is many "  # noqa: SIM905
    "much no on or should so to was we where who why will".split()
)
_ISO_639_1 = frozenset(
    "aa ab ae af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da "  # noqa: SIM905
    "de dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy "
    "hz ia id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg "
    "li ln lo lt lu lv mg mh mi mk ml mn mr ms mt my na nb nd ne ng nl nn no nr nv ny oc oj om or "
    "os pa pi pl ps pt qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta "
    "te tg th ti tk tl tn to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu".split()
)
_FOREIGN_LETTER = re.compile(r"[^\W\d_a-z]")
_OTHER_SCRIPT = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff]")
_NOT_LANGUAGE = "zxx"


def detect_language(text: str) -> str:
    """An ISO 639-1 code, or "und" for an unknown language in another script."""
    # Plain English is told without the classifier, which is slow to load.
    if _is_plain_english(_sample(text, GLANCE_WIDTH)):
        return "en"
    sample = _sample(text, SAMPLE_WIDTH)
    is_latin = len(_OTHER_SCRIPT.findall(sample)) <= len(sample) / 10
    if _is_plain_english(sample) or (is_latin and len(sample.split()) < MIN_LATIN_WORDS):
        return "en"
    ranked = _classifier().rank(sample)
    language, probability = ranked[0]
    is_likely = probability > max(MIN_PROBABILITY, MIN_ODDS * dict(ranked)["en"])
    if is_likely and language != _NOT_LANGUAGE:
        return str(language)
    return "en" if is_latin else UNKNOWN


def is_detectable(language: str) -> bool:
    return language == "en" or language in _classifier().labels


def is_known(language: str) -> bool:
    return language in _ISO_639_1 or language == UNKNOWN


def is_function_word(word: str) -> bool:
    """Whether this is an English word with no topic of its own, such as "the" or "why"."""
    return word.lower() in _FUNCTION_WORDS


def _sample(text: str, width: int) -> str:
    """Pieces from all through the text, since a title page or an abstract may mislead."""
    if len(text) > width:
        step, piece = len(text) // N_PIECES, width // N_PIECES
        starts = range((step - piece) // 2, step * N_PIECES, step)
        text = " ".join(text[start : start + piece] for start in starts)
    return text.lower()


def _is_plain_english(sample: str) -> bool:
    words = sample.split()
    n_foreign_letters = 0 if sample.isascii() else len(_FOREIGN_LETTER.findall(sample))
    n_english = sum(map(_ONLY_ENGLISH.__contains__, words))
    return n_english > MIN_ENGLISH_SHARE * (len(words) + n_foreign_letters / 2)


@cache
def _classifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    classifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    # Its three-letter codes are mostly close kin of a language that sentencex and Snowball know.
    two_letter = [code for code in classifier.labels if len(code) == 2]
    classifier.set_languages([*two_letter, _NOT_LANGUAGE])
    return classifier
