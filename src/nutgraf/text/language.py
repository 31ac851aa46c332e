"""Which language a text is in, from its script and its commonest words.

A wrong "not English" costs the trained model, so English wins unless another language clearly does.
"""

import re
import unicodedata
from collections import Counter

UNKNOWN = "und"

_PIECE_WIDTH = 200
_N_PIECES = 4

_COMMON_WORDS = {
    "en": "the of and to in is that for it with as was on are be by this at from or have has not "
    "but they he she we you will an were been which their said its if can a i no so do had "
    "then there these when after his her our",
    "ca": "el la els les de que i amb per és una del als dels més però aquest aquesta són també",
    "cs": "se na je že ve pro jako ale jsou byl byla které který také nebo podle při však až jeho",
    "da": "og at det er til som på af ikke med den har der fra blev kan sig efter være også et en",
    "de": "der die das und ist nicht ein eine mit von zu den dem auf für sich im auch wird werden "
    "sind des nach bei aus hat wurde dass oder",
    "es": "el la los las de que y en un una por con para es del se su al como más pero fue sus "
    "está este esta ha lo",
    "et": "ja ei oli ka kui mis see et ning aga või oma seda kes siis veel tema nii",
    "fi": "ja ei että oli se hän ovat myös mutta kun joka sen mukaan tai ole kuin sekä jälkeen",
    "fr": "le la les de des du et est un une que qui dans pour pas sur au avec ce il elle sont en "
    "par aux ne se été cette",
    "hr": "je se na da za su od koji što ili kao će nije ali iz bio sa biti koje",
    "hu": "az és hogy nem egy van volt meg csak már vagy még mint ez azt szerint is",
    "id": "yang dan di dengan untuk dari ini itu tidak dalam akan pada juga ke adalah oleh",
    "it": "il la di che e è un una per non con del della le si sono gli nel alla dei più anche ha",
    "nl": "de het een en van dat niet op te zijn voor met die aan er ook als bij naar wordt werd",
    "no": "og at det er til som på av ikke med den har fra ble kan seg etter være også å et en",
    "pl": "się nie na że jest jak ale po od przez dla oraz są był tym czy który jego w z",
    "pt": "de que e o os da em um uma para com não por dos das se na ao mais foi é são pelo",
    "ro": "și şi în de la cu pe este care din să nu pentru mai sunt fost un au",
    "sv": "och att det är till som på av inte med den har för från ett om kan sig också en",
    "sw": "na ya wa kwa ni za katika kuwa cha hiyo kwamba lakini kama hii",
    "tl": "ang ng sa na mga ay para hindi ito siya kanyang nang mula",
    "tr": "ve bir bu için ile da de olarak çok daha olan gibi en sonra kadar ancak değil",
    "vi": "và của là có không được trong cho các một những với này đã người để",
}
_LANGUAGES_OF: dict[str, list[str]] = {}
for _language, _words in _COMMON_WORDS.items():
    for _word in _words.split():
        _LANGUAGES_OF.setdefault(_word, []).append(_language)

# By the first word of a letter's Unicode name.
_SCRIPTS = {
    "ARABIC": "ar",
    "ARMENIAN": "hy",
    "BENGALI": "bn",
    "CJK": "zh",
    "CYRILLIC": "ru",
    "DEVANAGARI": "hi",
    "ETHIOPIC": "am",
    "GEORGIAN": "ka",
    "GREEK": "el",
    "GUJARATI": "gu",
    "GURMUKHI": "pa",
    "HANGUL": "ko",
    "HEBREW": "he",
    "HIRAGANA": "ja",
    "KANNADA": "kn",
    "KATAKANA": "ja",
    "KHMER": "km",
    "LAO": "lo",
    "MALAYALAM": "ml",
    "MYANMAR": "my",
    "TAMIL": "ta",
    "TELUGU": "te",
    "THAI": "th",
}
# Letters that tell a language from the main one of its script. The first match wins.
_TELLING_LETTERS = {
    "ar": {"ur": "[ٹڈڑںے]", "fa": "[پچژگکی]"},
    "ru": {"kk": "[әғқңұ]", "be": "ў", "uk": "[іїєґ]", "sr": "[ђјљњћџ]", "bg": "ъ[^еёюя]"},
    "zh": {"ja": "[ぁ-ヿ]"},
}
_OTHER_LETTER = re.compile(r"[^\W\d_\x00-\u02ff\u1e00-\u1eff]")
_LATIN_WORD = re.compile(r"[a-zß-öø-\u024f\u1e00-\u1eff]+")


def detect_language(text: str) -> str:
    """An ISO 639-1 code, or "und" for a text that is in none of the languages known here."""
    sample = unicodedata.normalize("NFKC", _sample(text)).lower()
    words = _LATIN_WORD.findall(sample)
    letters = [] if sample.isascii() else _OTHER_LETTER.findall(sample)
    votes = Counter(
        language for word in words if word in _LANGUAGES_OF for language in _LANGUAGES_OF[word]
    )
    # Other scripts often quote English terms, but seldom its function words.
    if len(letters) > len(words) + 12 * votes["en"]:
        return _by_script(letters, sample)

    best, n_votes = max(votes.items(), key=lambda vote: vote[1], default=("en", 0))
    if n_votes >= max(1.5 * votes["en"], len(words) / 10):
        # One word over and over is a name or a variable, not a language.
        n_distinct = sum(is_common(word, best) for word in set(words) if word[1:])
        if n_distinct >= 3:
            return best
    n_accented = sum(not word.isascii() for word in words)
    return UNKNOWN if n_accented > max(4, len(words) / 6, 3 * votes["en"]) else "en"


def is_detectable(language: str) -> bool:
    relatives = (relative for letters in _TELLING_LETTERS.values() for relative in letters)
    return language in {*_COMMON_WORDS, *_SCRIPTS.values(), *relatives}


def is_common(word: str, language: str) -> bool:
    """Whether this is one of the language's commonest words."""
    return language in _LANGUAGES_OF.get(word.lower(), ())


def _sample(text: str) -> str:
    """Pieces from all through the text, since a title page or an abstract may mislead."""
    if len(text) <= _N_PIECES * _PIECE_WIDTH:
        return text
    step = len(text) // _N_PIECES
    starts = range((step - _PIECE_WIDTH) // 2, step * _N_PIECES, step)
    return " ".join(text[start : start + _PIECE_WIDTH] for start in starts)


def _by_script(letters: list[str], sample: str) -> str:
    scripts = Counter(unicodedata.name(letter, "?").split()[0] for letter in letters)
    language = _SCRIPTS.get(scripts.most_common(1)[0][0], UNKNOWN)
    for relative, pattern in _TELLING_LETTERS.get(language, {}).items():
        if len(re.findall(pattern, sample)) > len(letters) / 150:
            return relative
    return language
