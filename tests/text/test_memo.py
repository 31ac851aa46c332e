from nutgraf.text.memo import MAX_ENTRIES, Memo


def test_it_computes_once_and_stays_bounded():
    asked = []
    memo = Memo(lambda word: asked.append(word) or word.upper())
    assert [memo[word] for word in ("tide", "wall", "tide")] == ["TIDE", "WALL", "TIDE"]
    assert asked == ["tide", "wall"]
    assert all(memo[f"w{number}"] == f"W{number}" for number in range(MAX_ENTRIES + 5))
    assert len(memo) <= MAX_ENTRIES
