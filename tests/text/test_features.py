import numpy as np

from nutgraf.text.features import N_VALUES, sentence_features, word_features
from nutgraf.text.words import Words


def features(*sentences):
    words = Words.of(sentences)
    return word_features(words, np.zeros(len(words), dtype=int))


def test_the_values_that_saved_models_depend_on():
    assert features('The wall, "the wall" fell.', "Walls fall?").T.tolist() == [
        [0, 1, 2, 3, 4, 0, 1],  # Position in the sentence.
        [0, 0, 4, 4, 0, 0, 0],  # In quotes.
        [0, 32, 0, 2, 12, 0, 6],  # Punctuation after.
        [2, 3, 2, 3, 1, 3, 1],  # The stem's count.
        [2, 1, 2, 1, 0, 1, 0],  # The bigram's count.
        [0, 0, 1, 1, 0, 2, 0],  # Earlier uses of the stem.
        [0, 0, 1, 0, 0, 0, 0],  # Earlier uses of the bigram.
        [0, 0, 0, 0, 0, 0, 1],  # Where the stem first appears.
    ]
    assert sentence_features(Words.of(["one two three four five"] * 100))[[0, 60]].tolist() == [
        [0, 5, 0, 6, 13],
        [26, 5, 12, 6, 13],
    ]


def test_case_spacing_and_typography_change_nothing():
    typed = features('She said: "It\'s a two-day job -- at most."')
    assert (features("SHE SAID: “IT’S A TWO-DAY JOB — AT MOST.”") == typed).all()
    assert (features('she said: "it ’s a two - day job -- at most."') == typed).all()


def test_a_book_stays_in_range():
    words = Words.of(["again " * 200 + "&'\""] * 2_000)
    assert word_features(words, np.full(len(words), 3)).max() < N_VALUES
    assert sentence_features(words).max() < N_VALUES
