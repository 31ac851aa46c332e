"""The page in real Chromium."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

import nutgraf

CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser"])), None)
OFFLINE_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
SENTENCES = ["The ferry left at noon.", "Fog closed the harbour.", "Nobody was hurt.", "It rained."]
TEXT = " ".join(SENTENCES)

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no chromium on PATH")
expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")
def tab():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE_FLAGS)
        permissions = ["clipboard-read", "clipboard-write"]
        yield browser.new_context(permissions=permissions, reduced_motion="reduce").new_page()
        browser.close()


@pytest.fixture
def visit(tab):
    """Open a server's page. A script error, or a request to another host, fails the test."""
    errors, urls, origins = [], [], []
    listeners = {
        "pageerror": lambda error: errors.append(error),
        "console": lambda message: "Content Security" in message.text and errors.append(message),
        "request": lambda request: urls.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)

    def open_page(client, width=1200, height=700):
        origins.append(str(client.base_url.join("/")))
        tab.set_viewport_size({"width": width, "height": height})
        tab.goto(origins[-1])
        return tab

    yield open_page
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert errors == []
    assert all(url.startswith(tuple(origins)) for url in urls)


def submit(page, text):
    page.get_by_label("Text to summarize").fill(text)
    page.keyboard.press("Control+Enter")


def choose_file(page, name, data):
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Open").click()
    chooser.value.set_files({"name": name, "mimeType": "application/octet-stream", "buffer": data})


def expect_summary(page, sentences):
    expect(page.locator("#summary li")).to_have_text(sentences)
    expect(page.locator("#document mark")).to_have_text(sentences)


def test_by_keyboard_alone_paste_shorten_copy_and_jump(visit, client):
    page = visit(client)
    press = page.keyboard.press
    page.evaluate("text => navigator.clipboard.writeText(text)", TEXT)
    expect(page.get_by_label("Text to summarize")).to_be_focused()
    press("ControlOrMeta+V")
    expect_summary(page, SENTENCES[:3])

    for key in ["Shift+Tab"] * 3 + ["ArrowLeft"]:
        press(key)
    expect_summary(page, SENTENCES[:2])
    expect(page.get_by_label("Auto")).not_to_be_checked()

    for key in ["Shift+Tab", "Enter"]:
        press(key)
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()").splitlines() == SENTENCES[:2]

    for key in ["Tab"] * 5 + ["Enter"]:
        press(key)
    expect(page.locator("mark:focus")).to_have_text(SENTENCES[1])
    press("Escape")
    expect(page.locator("a:focus")).to_have_text(SENTENCES[1])


def test_the_slider_and_query_give_the_librarys_summary(visit, bundled_client, article):
    def expected(**options):
        return nutgraf.summarize(article, **options).text.splitlines()

    page = visit(bundled_client)
    page.get_by_role("button", name="Try an example").click()
    expect_summary(page, expected())
    page.get_by_label("Length").fill("1")
    expect_summary(page, expected(sentences=1))
    for query in ("printers and spare parts", "a van for the villages"):
        page.get_by_label("Focus").fill(query)
        expect_summary(page, expected(sentences=1, query=query))


@pytest.mark.parametrize("width", [1200, 320])
def test_a_click_jumps_to_the_sentence_and_nothing_overflows(visit, client, width):
    page = visit(client, width)
    paragraphs = [f"Ferry {number} left {'a' * 90} {'very ' * 60}late." for number in range(30)]
    choose_file(page, f"{'log' * 40}.txt", "\n\n".join(paragraphs).encode())
    expect_summary(page, paragraphs[:3])
    page.get_by_label("Length").fill("15")
    mark = page.locator("#sentence-14")
    expect_summary(page, paragraphs[:15])
    expect(mark).not_to_be_in_viewport()
    page.locator("#summary a").last.click()
    expect(mark).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == width


def test_highlights_stay_in_place_after_emoji(visit, client):
    page = visit(client)
    sentences = ["The 🚢🚢 left 𠮷野 at noon.", "Fog 🌫️ closed the harbour.", "Nobody was hurt."]
    text = " ".join([*sentences, "It 🌧 rained."])
    submit(page, text)
    expect_summary(page, sentences)
    expect(page.locator("#document")).to_have_text(text)


def test_markup_in_a_document_or_its_name_stays_text(visit, client):
    page = visit(client)
    sentences = [
        "Write <img src=x onerror=\"document.title='run'\"> here.",
        "Then </mark><script>document.title='run'</script> and <b>&amp;</b> too.",
    ]
    text = "\n\n".join([*sentences, "Fog came.", "It <i>rained</i>."])
    choose_file(page, "<u>notes.txt", text.encode())
    expect_summary(page, [*sentences, "Fog came."])
    expect(page.locator("#document p").last).to_have_text("It <i>rained</i>.")
    expect(page.locator("#file-name")).to_have_text("<u>notes.txt")
    choose_file(page, "<u>empty.txt", b"\0\1\2\3" * 50)
    expect(page.get_by_role("alert")).to_contain_text("<u>empty.txt")
    assert page.locator("main img, body script, b, i, u").count() == 0
    assert page.title() == "nutgraf"


def test_a_dropped_file_is_shown_with_its_headings(visit, client):
    page = visit(client)
    transfer = page.evaluate_handle(
        """text => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], "log.md"));
            return transfer;
        }""",
        f"# The 🚢 log\n\n{TEXT}",
    )
    page.dispatch_event("#text", "drop", {"dataTransfer": transfer})
    expect_summary(page, SENTENCES[:3])
    expect(page.locator("#document h3")).to_contain_text("The 🚢 log")


def test_a_refused_file_leaves_the_document_usable(visit, client, pdf_of):
    page = visit(client)
    choose_file(page, "log.pdf", pdf_of(SENTENCES))
    expect_summary(page, SENTENCES[:3])
    expect(page.locator("#summary a").last).to_have_attribute("data-page", "3")
    choose_file(page, "big.txt", bytes(1_000_001))
    expect(page.get_by_role("alert")).to_contain_text("larger than 1,000,000 bytes")
    page.get_by_label("Length").fill("1")
    expect_summary(page, SENTENCES[:1])
    expect(page.locator("#problem")).to_be_hidden()


def test_a_late_answer_does_not_replace_a_newer_document(visit, start, scorer):
    page = visit(start())
    submit(page, "Hold on. This one is slow.")
    assert scorer.holding.acquire(timeout=30)
    submit(page, TEXT)
    scorer.released.set()
    expect_summary(page, SENTENCES[:3])
    page.get_by_role("button", name="Edit").click()
    expect(page.get_by_label("Text to summarize")).to_have_value(TEXT)


def test_the_page_asks_for_the_token_and_then_carries_on(visit, locked_client):
    page = visit(locked_client)
    submit(page, TEXT)
    for message, token in [("needs a token", "guess"), ("token is wrong", "open-sesame")]:
        expect(page.get_by_role("alert")).to_contain_text(message)
        page.keyboard.type(f"{token}\n")
    expect_summary(page, SENTENCES[:3])
    expect(page.get_by_label("Token")).to_be_hidden()
    choose_file(page, "log.txt", b"The tide turned.")
    expect_summary(page, ["The tide turned."])
