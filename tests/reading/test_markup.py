import pytest

from nutgraf import NutgrafError
from nutgraf.reading import read_bytes

LONG = "The gate rises from the sea bed whenever the forecast shows a surge on top of a high tide."


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("<p>A bare fragment is read.</p>", ["A bare fragment is read."]),
        ("No tags are needed.", ["No tags are needed."]),
        ("<h2>Why does it flood?</h2><p>The tide is high.</p>", ["The tide is high."]),
        ("<p>One line<br>and the next.</p>", ["One line and the next."]),
        (f"<p><b>Gates</b><br>{LONG}</p>", [LONG]),
        (f"<b>Gates</b><br><br>{f'{LONG} ' * 5}", [LONG] * 5),
        (f"<p>{LONG}</p><div class='footer'>All rights reserved.</div>", [LONG]),
        (
            f"<p>{LONG}</p>" * 3 + "<p>Gate sent for paint</p>" * 4,
            [LONG] * 3 + ["Gate sent for paint"] * 4,
        ),
        ("<p>The area is 5 m<sup>2</sup> in all.</p>", ["The area is 5 m2 in all."]),
        ("<p>Call <code>close()</code> first.</p><pre>It is code.</pre>", ["Call close() first."]),
        ("<p>It is shown.</p><p hidden>It is not.</p><!-- Nor this. -->", ["It is shown."]),
        ("<p>The har&shy;bour is&nbsp;shut.</p>", ["The harbour is shut."]),
        ("<p>水门将在涨潮\n之前关闭。</p>", ["水门将在涨潮之前关闭。"]),
        ("<html><p>It shuts.</p></html><p>It opens.</p>", ["It shuts.", "It opens."]),
        ("<h1>Only a title</h1>", ["Only a title"]),
        (
            f"<p>{LONG}</p><ul><li>Steel gate</li><li>New sluice</li></ul>",
            [LONG, "Steel gate", "New sluice"],
        ),
        (f"<h1>Gates</h1><p>By our coast reporter</p><p>{LONG}</p>", [LONG]),
    ],
)
def test_small_documents(sentences_in, markup, expected, name):
    assert sentences_in(markup, name) == expected


def test_a_page_laid_out_as_a_table_is_read(article, sentences_in):
    cell = "<br><br>".join(article.sentences)
    page = f"<html><body><table><tr><td>Home</td><td>{cell}</td></tr></table></body></html>"
    assert sentences_in(page) == article.sentences


def test_a_section_about_references_is_not_a_reference_list(sentences_in):
    prose = (
        "References have been part of the language since the release of its fifth version in 1994."
    )
    assert sentences_in(f"{LONG}\n\n# References\n\n{prose}", "a.md") == [LONG, prose]


def test_an_appendix_after_the_references_is_read(sentences_in):
    text = f"# References\n\n- Harbour Board (2021). Floods. Report 4.\n\n# Appendix\n\n{LONG}"
    assert sentences_in(text, "a.md") == [LONG]


def test_a_declared_encoding_is_used():
    page = '<html><meta charset="koi8-r"><p>Ворота закрыты.</p></html>'
    assert read_bytes(page.encode("koi8-r")).text == "Ворота закрыты."


def test_a_manual_keeps_sections_named_like_adverts(sentences_in):
    steps = [f"Step {n} is to check that the gate rises from the sea bed." for n in range(1200)]
    parts = [f"<p>{step}</p>" for step in steps]
    parts[600] = f'<div class="social-sharing">{parts[600]}</div>'
    comment = f'<div id="comments"><p>{LONG}</p></div>'
    page = f"<html><body><article>{''.join(parts)}</article>{comment}</body></html>"
    assert sentences_in(page) == steps


def test_toml_front_matter(sentences_in):
    assert sentences_in(f'+++\ntitle = "It is not a sentence."\n+++\n{LONG}', "a.md") == [LONG]


def test_prose_between_rules_is_not_front_matter(sentences_in):
    assert sentences_in("---\n\nIt shuts.\n\n---\n\nIt opens.", "a.md") == [
        "It shuts.",
        "It opens.",
    ]


def test_angle_brackets_in_a_markdown_sentence_are_text():
    text = "Put <name> in the <title> tag.\n\nThen <b>save</b> it."
    assert (
        read_bytes(text.encode(), "a.md").text == "Put <name> in the <title> tag.\n\nThen save it."
    )


def test_a_page_is_never_cut_short_in_silence():
    with pytest.raises(NutgrafError, match="nested too deeply"):
        read_bytes(b"<div>It is never closed." * 3000)


def test_an_index_is_dropped(sentences_in):
    text = f"{LONG}\n\n# Index\n\n## G\n\n- gate, 4, 9\n- gulls, 2\n\nIt was printed in May."
    assert sentences_in(text, "a.md") == [LONG, "It was printed in May."]
