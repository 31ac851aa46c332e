import pytest

from nutgraf.text.words import Words, split_words, stem


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("It's 4.5km_long", ["it", "s", "4", "5km", "long"]),
        ("Cafe\u0301 ﬁne so\u00adft", ["café", "fine", "soft"]),
        ("東京は big", ["東", "京", "は", "big"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("a\ud800b", ["a", "b"]),
        ("?!", []),
    ],
)
def test_split_words(text, words):
    assert split_words(text) == words


def test_stems_follow_the_language():
    assert [stem(word) for word in ("flooding", "was", "ties")] == ["flood", "was", "ti"]
    assert stem("häuser", "de") == "haus"
    assert stem("flooding", "no-such-language") == "flooding"


def test_bigrams_stay_inside_sentences():
    words = Words.of(["Walls fall.", "...", "A wall falls, a wall"])
    assert words.starts.tolist() == [0, 2, 2, 7]
    assert words.stems.tolist() == [0, 1, 2, 0, 1, 2, 0]
    assert words.bigrams.tolist() == [1, 0, 3, 1, 2, 3, 0]
