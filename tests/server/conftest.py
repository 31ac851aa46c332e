import threading
import time
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from importlib.resources import files

import httpx
import pytest

from nutgraf import Summarizer
from nutgraf.scoring.lead import Lead
from nutgraf.server.app import create_app
from nutgraf.server.lanes import Limits
from nutgraf.server.listening import create_server, listen, url_of

LIMITS = Limits(max_bytes=1_000_000, n_places=64, n_threads=2)


class HeldLead(Lead):
    """Lead, but a text that starts with "Hold" waits until it is released, and "Crash" raises."""

    def __init__(self):
        self.holding = threading.Semaphore(0)
        self.released = threading.Event()

    def score(self, document):
        if document.text.startswith("Crash"):
            raise RuntimeError("a private detail")
        if document.text.startswith("Hold"):
            self.holding.release()
            assert self.released.wait(30)
        return super().score(document)


@contextmanager
def serving(summarizer, token=None, **limits):
    """A client of a real server on a free loopback port."""
    server = create_server(create_app(summarizer, replace(LIMITS, **limits), token))
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        # By default both ends drop an idle connection after 5 seconds, which is a race.
        pool = httpx.Limits(keepalive_expiry=1)
        try:
            with httpx.Client(
                base_url=url_of(listener), timeout=30, limits=pool, trust_env=False, verify=False
            ) as client:
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def client():
    with serving(Summarizer.load("lead")) as client:
        yield client


@pytest.fixture(scope="session")
def locked_client():
    with serving(Summarizer.load("lead"), token="open-sesame") as client:
        yield client


@pytest.fixture(scope="session")
def bundled_client():
    with serving(Summarizer.load()) as client:
        yield client


@pytest.fixture
def scorer():
    return HeldLead()


@pytest.fixture
def start(scorer):
    """Start a server with the given limits and the `scorer` fixture."""
    with ExitStack() as stack:
        yield lambda **limits: stack.enter_context(serving(Summarizer(scorer), **limits))
        scorer.released.set()


@pytest.fixture(scope="session")
def article():
    return (files("nutgraf.server") / "static/example.txt").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 30
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.01)

    return wait


@pytest.fixture(scope="session")
def pdf_of():
    """Make a PDF with one line on each page."""

    def make(lines):
        kids = " ".join(f"{4 + 2 * page} 0 R" for page in range(len(lines)))
        objects = [
            "<</Type/Catalog/Pages 2 0 R>>",
            f"<</Type/Pages/Kids[{kids}]/Count {len(lines)}/MediaBox[0 0 600 800]>>",
            "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        ]
        for line in lines:
            stream = f"BT /F 12 Tf 72 400 Td ({line}) Tj ET"
            objects += [
                f"<</Type/Page/Parent 2 0 R/Contents {len(objects) + 2} 0 R"
                "/Resources<</Font<</F 3 0 R>>>>>>",
                f"<</Length {len(stream)}>>\nstream\n{stream}\nendstream",
            ]
        pdf, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
        for number, content in enumerate(objects, 1):
            table += f"{len(pdf):010} 00000 n \n"
            pdf += f"{number} 0 obj\n{content}\nendobj\n"
        trailer = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R>>\nstartxref\n{len(pdf)}\n%%EOF"
        return (pdf + table + trailer).encode()

    return make
