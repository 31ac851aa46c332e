import pytest

from nutgraf.text.cohesion import find_flaws
from nutgraf.text.sentences import segment


@pytest.mark.parametrize(
    ("sentence", "leans", "scrap"),
    [
        ("The council approved the scheme on Tuesday.", 0, 0),
        ("“But it will cost far more,” she said.", 1, 0),
        ("They have hired a lawyer to appeal.", 1, 0),
        ("This paper describes a faster method.", 0, 0),
        ("It is hard to say who will pay.", 0, 0),
        ("Helicopters flew over the flooded town.", 0, 0),
        ("The mayor (pictured) opened the new bank.", 0, 1),
        ("Figure 3: Wave height against marsh width.", 0, 1),
        ("The work will be done in these stages:", 0, 1),
        ("Thank you all.", 0, 1),
        ("Use of the Wall by Walkers and Cyclists.", 0, 1),
        ("would raise the bank by a metre.", 0, 1),
        ("Set tide[0]=0 and tide[1]=max_height first.", 0, 1),
    ],
)
def test_flaws(sentence, leans, scrap):
    flaws = find_flaws(segment(["An opening line.", sentence, "The end."], "en"), [1])
    assert (flaws.leans[0], flaws.scrap[0]) == (leans, scrap)


def test_a_first_sentence_has_nothing_to_lean_on():
    assert not find_flaws(segment(["He was born beside the sea."], "en"), [0]).leans[0]
