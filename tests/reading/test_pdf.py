from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor

import pytest

from nutgraf import NutgrafError
from nutgraf.reading import read_bytes
from nutgraf.reading.pdf.hyphens import Hyphens

FIRST_HALF = "The harbour board voted on Monday to build a steel gate that will keep the"
SECOND_HALF = "highest tides out of the inner basin."
WHOLE = f"{FIRST_HALF} {SECOND_HALF}"
PICTURE = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q\n"


@pytest.mark.parametrize("n_rows", [5, 6, 7, 8, 9, 11, 14])
@pytest.mark.parametrize(("n_columns", "across"), [(1, False), (2, False), (2, True)])
def test_columns_and_pages_may_break_anywhere(article, sentences_in, n_columns, across, n_rows):
    assert sentences_in(article.pdf(n_columns, n_rows, across)) == article.sentences


def test_page_starts_count_blank_pages_and_fall_inside_sentences(build):
    pages = build.draw(FIRST_HALF, 72, 100), "", build.draw(SECOND_HALF, 72, 700)
    source = read_bytes(build.pdf(*pages))
    assert source.text == WHOLE
    offsets = 0, WHOLE.index(" highest"), WHOLE.index("highest")
    assert [bisect_right(source.page_starts, offset) for offset in offsets] == [1, 1, 3]


def test_a_footnote_and_a_caption_do_not_interrupt_a_sentence(build):
    first = build.draw(FIRST_HALF, 72, 100) + build.draw("1 The vote was close.", 72, 70, size=8)
    second = build.draw("Figure 1: The gate is shut.", 72, 500) + build.draw(SECOND_HALF, 72, 470)
    assert read_bytes(build.pdf(first, second)).text == WHOLE


def test_a_note_mark_is_dropped(build):
    page = "BT /Helvetica 10 Tf 72 700 Td (It is shut.) Tj /Helvetica 6 Tf 4 Ts (12) Tj "
    page += "/Helvetica 10 Tf 0 Ts ( It opens at 12.) Tj ET"
    assert read_bytes(build.pdf(page)).text == "It is shut. It opens at 12."


def test_tables_contents_and_stamps_are_dropped(build):
    entries = [
        "The gate . . . . . . . . . 4",
        "Why was it built? And by",
        "whom? . . . . . . . . . 5",
    ]
    page = "".join(build.draw(entry, 72, 760 - 12 * row) for row, entry in enumerate(entries))
    page += build.draw(FIRST_HALF, 72, 700) + build.draw(SECOND_HALF, 72, 688)
    for row in range(3):
        for column, cell in enumerate(["Spring tide", "Gate shut", "No damage."]):
            page += build.draw(cell, 72 + 120 * column, 660 - 12 * row)
    page += build.draw("Draft copy.", 30, 300, matrix="0 1 -1 0")
    page += build.draw("Secret.", 200, 200, size=40, matrix=".7 .7 -.7 .7")
    assert read_bytes(build.pdf(page)).text == WHOLE


def test_a_page_on_its_side(build):
    page = build.draw(FIRST_HALF, 100, 72, matrix="0 1 -1 0")
    page += build.draw(SECOND_HALF, 112, 72, matrix="0 1 -1 0")
    assert read_bytes(build.pdf(page)).text == WHOLE


@pytest.mark.parametrize(("font", "leading"), [("Courier", 12), ("Helvetica", 24)])
def test_a_typescript_in_one_font(article, build, sentences_in, font, leading):
    lines = article.text(width=70).replace("\n\n", "\n").splitlines()
    page = "".join(build.draw(x, 72, 720 - leading * i, font=font) for i, x in enumerate(lines))
    assert sentences_in(build.pdf(page)) == article.sentences


@pytest.mark.parametrize(
    ("line", "following", "elsewhere", "expected"),
    [
        ("the har-", "bour", "", "the harbour"),
        ("a well-", "known", "", "a well-known"),
        ("a sea-", "wall", "the sea and the wall", "a sea-wall"),
        ("a sea-", "wall", "the sea, the wall and the seawall", "a seawall"),
        ("to co-", "operate", "they co-operate", "to co-operate"),
        ("the Anglo-", "French", "", "the Anglo-French"),
        ("a 12-", "metre", "", "a 12-metre"),
        ("state-of-", "the-art", "", "state-of-the-art"),
        ("shut -", "for now", "", "shut - for now"),
        ("水门将在", "涨潮前关闭", "", "水门将在涨潮前关闭"),
    ],
)
def test_line_ends(line, following, elsewhere, expected):
    assert Hyphens([line, following, elsewhere]).ending(line, following) + following == expected


def test_scanned(build):
    with pytest.raises(NutgrafError, match=r"is scanned.*OCR"):
        read_bytes(build.pdf(PICTURE, PICTURE + build.draw("Scanned by the library", 72, 20)))


def test_a_scan_with_a_text_layer_is_read(build):
    page = PICTURE + build.draw(FIRST_HALF, 72, 700) + build.draw(SECOND_HALF, 72, 688)
    assert read_bytes(build.pdf(page)).text == WHOLE


def test_a_scanned_page_among_others_gets_a_notice(build):
    page = build.draw(FIRST_HALF, 72, 700) + build.draw(SECOND_HALF, 72, 688)
    assert "1 of 2 pages (p. 2)" in read_bytes(build.pdf(page, PICTURE)).notices[0]
    assert read_bytes(build.pdf(page, "")).notices == ()


def test_blank(build):
    with pytest.raises(NutgrafError, match="holds no text"):
        read_bytes(build.pdf(""))


def test_encrypted(build):
    key = "<" + "ab" * 32 + ">"
    trailer = f"/ID [<01> <01>] /Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O {key} /U {key} >>"
    with pytest.raises(NutgrafError, match="encrypted"):
        read_bytes(build.pdf(build.draw(WHOLE, 72, 700), trailer=trailer))


def test_damaged(article):
    with pytest.raises(NutgrafError, match="damaged"):
        read_bytes(article.pdf()[:300])


def test_threads_agree(article):
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(read_bytes, [article.pdf()] * 24)) == {read_bytes(article.pdf())}


@pytest.mark.parametrize(("n_pages", "is_kept"), [(3, True), (12, False)])
def test_only_a_book_has_a_copyright_page(build, n_pages, is_kept):
    pages = [build.draw(WHOLE, 72, 700 - 20 * number) for number in range(n_pages)]
    pages[1] = build.draw("Copyright 2021. Permission is granted to copy this manual.", 72, 200)
    assert ("Permission" in read_bytes(build.pdf(*pages)).text) == is_kept


def test_the_only_line_of_each_page_is_not_a_running_head(build, sentences_in):
    sentences = [f"The gate closed {n} times that year." for n in (2, 3, 4)]
    assert sentences_in(build.pdf(*(build.draw(text, 72, 700) for text in sentences))) == sentences
