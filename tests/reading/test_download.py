import contextlib
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nutgraf import NutgrafError
from nutgraf.reading import MAX_FILE_BYTES, download, read_url
from nutgraf.text.sentences import segment


@pytest.fixture(scope="module")
def server(article):
    html = article.html().encode()
    routes = {
        "/news": (200, {"Content-Type": "text/html; charset=utf-8"}, html),
        "/caf%C3%A9%20news": (200, {}, html),
        "/paper": (200, {"Content-Type": "application/pdf"}, article.pdf()),
        "/notes.md?raw=1": (200, {"Content-Type": "text/plain"}, article.markdown().encode()),
        "/moved": (302, {"Location": "/news"}, b""),
        "/loop": (302, {"Location": "/loop"}, b""),
        "/huge": (200, {"Content-Length": MAX_FILE_BYTES + 1}, b""),
        "/cut": (200, {"Content-Length": len(html) + 1}, html),
        "/slow": (200, {}, b""),
    }

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            to_ftp = (302, {"Location": f"ftp://127.0.0.1:{self.server.server_port}/"}, b"")
            status, headers, body = {**routes, "/ftp": to_ftp}.get(self.path, (404, {}, b""))
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)
            with contextlib.suppress(ConnectionError):
                for _ in range(100 if self.path == "/slow" else 0):
                    self.wfile.write(b"a")
                    time.sleep(0.02)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")


@pytest.mark.parametrize("path", ["/news", "/café news", "/paper", "/notes.md?raw=1", "/moved"])
def test_an_address_gives_the_same_sentences(article, server, path):
    source = read_url(server + path)
    assert segment(source).sentences == article.sentences
    assert source.name == server + path


@pytest.mark.parametrize(
    ("path", "cause"),
    [
        ("/gone", "status 404"),
        ("/loop", "status 302"),
        ("/ftp", "unknown url type: ftp"),
        ("/huge", "too large"),
        ("/cut", "stopped before the end"),
    ],
)
def test_a_failure_names_its_cause(server, path, cause):
    with pytest.raises(NutgrafError, match=f"{path}: .*{cause}"):
        read_url(server + path)


def test_the_cap_holds_without_a_declared_length(server, monkeypatch):
    monkeypatch.setattr(download, "MAX_FILE_BYTES", 100)
    with pytest.raises(NutgrafError, match="too large"):
        read_url(server + "/café news")


def test_a_trickle_does_not_extend_the_deadline(server):
    with pytest.raises(NutgrafError, match=r"did not finish in 0\.2 seconds"):
        read_url(server + "/slow", timeout=0.2)


def test_only_the_web_is_read(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text("A local file.")
    with pytest.raises(NutgrafError, match="only http and https"):
        read_url(path.as_uri())
