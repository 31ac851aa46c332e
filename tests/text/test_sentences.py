import textwrap
from pathlib import Path

import numpy as np
import pytest

from nutgraf import NutgrafError, Source
from nutgraf.text.scripts import count_words, one_line
from nutgraf.text.sentences import MAX_SENTENCE_WIDTH, MAX_SENTENCE_WORDS, segment
from nutgraf.text.words import split_words

PARAGRAPHS = [
    [
        "The ferry to the outer islands will stop for six weeks from Monday while the Harbour "
        "Trust replaces its ramp.",
        "Small loads, e.g. the post, will go by launch.",
    ],
    [
        '"The ramp is worn out. We cannot wait," the harbour master said.',
        "The café on the pier isn't closing.",
        "Dr. A. of the U.S. Coast Guard inspected it at 9.30 on Friday.",
    ],
    ['"Why not in winter?" asked the island nurse.', "The trust gave no answer."],
]
SENTENCES = [sentence for paragraph in PARAGRAPHS for sentence in paragraph]
BLOCKS = ["Ferry to stop for repairs", *(" ".join(paragraph) for paragraph in PARAGRAPHS)]
ARTICLE = "\n\n".join(BLOCKS)


def split(text, language=None):
    return [one_line(sentence) for sentence in segment(text, language).sentences]


def wrap(width, between="\n\n", indent=""):
    options = {"initial_indent": indent, "subsequent_indent": indent}
    return between.join(textwrap.fill(block, width, **options) for block in BLOCKS)


def requote(opening, closing):
    text = ARTICLE.replace('\n"', f"\n{opening}").replace('"', closing)
    return text.replace("isn't", "isn’t")


SAVED = {
    "clean": ARTICLE,
    "crlf": ARTICLE.replace("\n", "\r\n"),
    "colour codes": "\n\n".join(f"\x1b[1;32m{block}\x1b[0m" for block in BLOCKS),
    "lone cr": ARTICLE.replace("\n", "\r"),
    "byte order mark": "\ufeff" + ARTICLE,
    "a paragraph a line": "\n".join(BLOCKS),
    "a sentence a line": "\n".join([BLOCKS[0], *SENTENCES]),
    "spaces on blank lines": ARTICLE.replace("\n\n", " \n \t\n"),
    "wrapped with crlf": wrap(60).replace("\n", "\r\n"),
    "wrapped without blank lines": wrap(72, "\n"),
    "wrapped and indented": wrap(72, indent="    "),
    "double spaced": wrap(60).replace("\n", "\n\n"),
    "crlf converted twice": wrap(60).replace("\n", "\r\r\n"),
    "page breaks": wrap(60).replace("\n", "\n\f"),
    "quoted in an email": textwrap.indent(wrap(60), "> ", lambda line: True),
    "underlined heading": ARTICLE.replace("repairs\n\n", "repairs\n=======\n"),
    "hash heading": "# " + ARTICLE.replace("repairs\n\n", "repairs\n"),
    "curly quotes": requote("“", "”"),
    "low quotes": requote("„", "“"),
    "guillemets": requote("«", "»"),
    "german guillemets": requote("»", "«"),
    "capitals": ARTICLE.upper(),
    "no space after stops": "\n\n".join([BLOCKS[0], *map("".join, PARAGRAPHS)]),
    "two spaces after stops": ARTICLE.replace(". ", ".  "),
    "no-break spaces": ARTICLE.replace(". ", ".\u00a0"),
    "decomposed accents": ARTICLE.replace("é", "e\u0301"),
}


@pytest.mark.parametrize("text", SAVED.values(), ids=SAVED)
def test_an_article_has_the_same_sentences_however_it_was_typed(text):
    assert list(map(split_words, split(text))) == list(map(split_words, SENTENCES))


@pytest.mark.parametrize("width", range(30, 121, 3))
def test_any_wrapping_width(width):
    assert split(wrap(width)) == SENTENCES


@pytest.mark.parametrize(
    "marker", ["- ", "* ", "• ", "•", "– ", "1. ", "2) ", "(a) ", "1.2. ", "- [x] "]
)
def test_list_items_are_sentences_without_their_markers(marker):
    items = ["Check the ramp", "grease the chains", "Sign the log."]
    text = "The crew has three jobs each morning:\n" + "\n".join(marker + item for item in items)
    assert split(text) == ["The crew has three jobs each morning:", *items]


def test_a_word_wrapped_at_its_hyphen_is_whole_again():
    assert split("The ramp dates from a well-\r\n  known refit.") == [
        "The ramp dates from a well-known refit."
    ]


def test_a_wrapped_list_item_stays_whole():
    text = "- Check the ramp and report any damage to the\n  Harbour Trust\n- Sign the log"
    assert split(text) == [
        "Check the ramp and report any damage to the Harbour Trust",
        "Sign the log",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The ramp is old and the trust protects it in two steps:\n(1) paint, and (2) prayer.",
        "The ramp was the last part of the harbour to be rebuilt\n- and the dearest.",
        "The first ramp on this site was opened by President\nLincoln.",
    ],
)
def test_a_wrapped_line_may_look_like_a_new_one(text):
    assert split(text) == [one_line(text)]


@pytest.mark.parametrize("heading", ["Methods", "METHODS", "Methods:", "2. Methods.", "2.1 Scope"])
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_heading_is_neither_glued_nor_kept(heading, gap):
    assert split(f"{SENTENCES[0]}\n\n{heading}{gap}{SENTENCES[1]}") == SENTENCES[:2]


@pytest.mark.parametrize(
    "lines",
    [
        ["Ferry"],
        ["Ferry to stop", "Ramp worn out"],
        ["Ferry to stop for six weeks from Monday", "Harbour ramp is found to be worn out"],
        ["Buy rope", "Call the yard", "Pay the crew", "Book the crane", "Done."],
    ],
)
def test_short_lines_are_sentences_when_they_are_all_there_is(lines):
    assert split("\n".join(lines)) == split("\n\n".join(lines)) == lines


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
@pytest.mark.parametrize(
    "lines",
    [
        ["Budget agreed for the ramp", "Launch booked for May", "Hiring frozen", SENTENCES[0]],
        ["[09:01] mate: the ramp is stuck", "[09:02] pilot: since when?", "[09:04] mate: dawn"],
        ["Mate: The ramp stuck again at dawn", "Pilot: Call the yard today.", "Mate: I will do so"],
    ],
)
def test_notes_and_chats_keep_their_lines_that_have_no_full_stop(lines, gap):
    assert split(gap.join(lines)) == lines


def test_ragged_lines_in_lower_case_are_notes_and_even_ones_are_wrapped():
    notes = ["buy rope", "call the yard about the ramp", "send the bill to the trust", "book it"]
    assert split("\n".join(notes)) == notes
    assert split(textwrap.fill(" ".join(notes * 3), 40)) == [" ".join(notes * 3)]


def test_a_long_caption_is_not_taken_for_a_wrapped_line():
    caption = "The ramp at low tide " + "with the launch moored beside it " * 5 + "in May"
    assert split(f"{caption}\n{SENTENCES[0]}") == [caption, SENTENCES[0]]


def test_a_long_title_is_not_glued_to_a_few_lines():
    lines = ["The ramp closes on Monday morning.", "The post will go by launch.", "Fares stay."]
    assert split("\n".join(["Ferry to stop for repairs to its ramp", *lines])) == lines


@pytest.mark.parametrize(("marker", "line"), [("1. ", "Grease the chains."), ("", "$ 5 is due.")])
def test_a_short_sentence_is_neither_heading_nor_command(marker, line):
    assert split(f"{marker}{line}\n\n{SENTENCES[0]}") == [line, SENTENCES[0]]


@pytest.mark.parametrize(
    "block",
    [
        "Day Trips\nMon 12 340 9.5\nTue 14 410 9.1",
        "$ ferry --status .",
        "```python\n# Open it.\n\nfrom harbour import ramp\n```",
    ],
)
def test_tables_and_commands_are_left_out(block):
    assert split(f"{SENTENCES[0]}\n\n{block}\n\n{SENTENCES[1]}") == SENTENCES[:2]
    assert split(block)


def test_a_readers_headings_are_left_out_unless_nothing_else_remains():
    text = "Is it closed?\n\nClosed until May\n\nThe launch runs."
    assert split(Source(text, headings=((0, 13),))) == ["Closed until May", "The launch runs."]
    assert split(Source("Is it closed?", headings=((0, 13),))) == ["Is it closed?"]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Use http.Client or ASP.NET here.", "See example.com for more.", "It works."],
        ["(The ramp is steel.)", "It rusts."],
        ["The crew said no.", "Gulls were fed.", "Ships wait, as in art. 5 of the rules."],
        ["Write ![alt](a.png) or a!=b here.", "It works."],
        ["Wait…", "It moved."],
        ['"It is old," she said.', '"We cannot wait.'],
        ["It takes approx. 5 days.", "Then it opens."],
        ["THE CREW SAID NO.", "WORK STARTS IN MAY.", "IT IS LATE."],
        ["A literal [CLS] is text.", "So is [SEP]."],
        ["The ramp is shut.", "The ramp is shut."],
        ["A lone \ud800 surrogate is here.", "It ends."],
    ],
)
def test_english_sentences(sentences):
    assert split(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("language", "gap", "sentences"),
    [
        ("zh", "", ["渡轮周一停航。", "他说：“坡道坏了。不能再等。”", "什么时候恢复？"]),
        (
            "ja",
            "",
            ["船は月曜から止まります。", "6週間です。", "港長は「もう待てない。」と言った。"],
        ),
        ("hi", " ", ["नौका सोमवार से बंद रहेगी।", "मरम्मत में छह हफ्ते लगेंगे।"]),
        ("de", " ", ["Die Fähre ruht ab dem 3. Mai.", "Post kommt z. B. mit dem Boot."]),
        ("de", " ", ["»Warum nicht?« fragte sie.", "»Es ist kalt. Wir warten.«", "Dann ging er."]),
        ("ru", " ", ["Паром не ходит.", "«Почему?» — спросил житель.", "Ответа не было."]),
        ("fr", " ", ["Il dit : « La rampe est usée. Il faut agir. »", "M. le maire est d’accord."]),
    ],
)
def test_other_languages(language, gap, sentences):
    document = segment(gap.join(sentences))
    assert (document.language, document.sentences) == (language, sentences)


def test_wrapped_chinese_is_joined_without_spaces():
    sentence = (
        "开往外岛的渡轮将从星期一起停航六个星期，以便港务局更换已经磨损的坡道并检查码头的其他设施。"
    )
    assert split("\n".join(textwrap.wrap(sentence * 3, 32))) == [sentence] * 3


@pytest.mark.parametrize(
    "text",
    ["the tide came in " * 900, "The tide came in, " * 900, "潮水涨了" * 3_000, "x" * 10_000],
    ids=["no punctuation", "commas", "unspaced", "one word"],
)
def test_a_long_run_is_cut_and_loses_nothing(text):
    sentences = segment(text).sentences
    assert max(map(count_words, sentences)) <= MAX_SENTENCE_WORDS
    assert max(map(len, sentences)) <= MAX_SENTENCE_WIDTH
    assert "".join(sentences).replace(" ", "") == text.replace(" ", "")


def test_a_long_run_is_cut_at_its_best_break():
    clause = "the tide came in, and the boats rose " * 10 + "again;"
    assert split(f"{clause} " * 3) == [clause, f"{clause} {clause}"]


def test_a_long_paragraph_is_split_as_a_short_one_is():
    assert split(" ".join(SENTENCES * 60)) == SENTENCES * 60


@pytest.mark.parametrize("kind", [list, tuple, np.array])
def test_a_list_stays_as_it_was_split(kind):
    document = segment(kind(["Heading", "", "- One. Two. ", "word " * 300]))
    assert document.sentences == ["Heading", "- One. Two. ", "word " * 300]
    assert document.text.startswith("Heading\n\n- One. Two. \nword")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (b"Text.", "not bytes"),
        (None, "not NoneType"),
        (float("nan"), "not float"),
        ({"text": "Text."}, "not dict"),
        (Path("article.txt"), "read_file"),
        (["One.", 2], "item 1 is int"),
    ],
)
def test_wrong_types(text, cause):
    with pytest.raises(NutgrafError, match=cause):
        segment(text)
