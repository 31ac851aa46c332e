import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import HTTPResponse

import pytest

from nutgraf.server import lanes
from nutgraf.server.lanes import SHORT_BYTES

SHORT = {"text": "Fog came."}
HELD_LONG = {"text": "Hold on. " + "Fog came. " * (SHORT_BYTES // 10)}


@contextmanager
def unfinished_post(client, header, body=b""):
    """A connection that has sent the start of a request and no more."""
    with socket.create_connection((client.base_url.host, client.base_url.port), 30) as connection:
        head = f"POST /v1/summarize HTTP/1.1\r\nHost: localhost\r\n{header}\r\n\r\n"
        connection.sendall(head.encode() + body)
        yield connection


def status_on(connection):
    with HTTPResponse(connection) as response:
        response.begin()
        return response.status


def n_taken(client, lane):
    metrics = dict(line.rsplit(" ", 1) for line in client.get("/metrics").text.splitlines())
    return float(metrics[f'nutgraf_places_taken{{lane="{lane}"}}'])


@pytest.mark.parametrize(
    "header", [b"", b"Bearer", b"Bearer open", b"Basic open-sesame", b"Bearer s\xe9same"]
)
def test_a_wrong_token_is_refused(locked_client, header):
    headers = {"Authorization": header} if header else {}
    for path in ("/v1/summarize", "/v1/summarize/batch", "/v1/summarize/file"):
        response = locked_client.post(path, json=SHORT, headers=headers)
        assert (response.status_code, response.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert locked_client.get("/metrics", headers=headers).status_code == 401


@pytest.mark.parametrize("scheme", ["Bearer", "bearer"])
def test_the_right_token_is_let_in(locked_client, scheme):
    headers = {"Authorization": f"{scheme} open-sesame"}
    response = locked_client.post("/v1/summarize", json=SHORT, headers=headers)
    assert response.json()["summary"] == "Fog came."


@pytest.mark.parametrize("path", ["/", "/static/page.js", "/health", "/openapi.json"])
def test_the_page_and_health_need_no_token(locked_client, path):
    assert locked_client.get(path).status_code == 200
    assert locked_client.head(path).status_code == 200


def test_the_token_is_checked_before_the_body_arrives(locked_client):
    with unfinished_post(locked_client, "Content-Length: 500") as connection:
        assert status_on(connection) == 401


def test_the_size_limit_is_exact(start):
    client = start(max_bytes=100)
    body, headers = json.dumps(SHORT), {"Content-Type": "application/json"}
    assert client.post("/v1/summarize", content=body.ljust(100), headers=headers).is_success
    response = client.post("/v1/summarize", content=body.ljust(101), headers=headers)
    assert response.status_code == 413
    assert response.json() == {"error": "the request is larger than 100 bytes"}


def test_an_oversized_upload_gets_its_answer(client):
    assert client.post("/v1/summarize/file", files={"file": bytes(5_000_000)}).status_code == 413


def test_a_declared_size_is_refused_before_the_body_arrives(client):
    with unfinished_post(client, "Content-Length: 1000001") as connection:
        assert status_on(connection) == 413


def test_an_undeclared_size_is_refused_while_it_streams(client):
    chunk = b"%x\r\n%s\r\n" % (100_001, bytes(100_001))
    with unfinished_post(client, "Transfer-Encoding: chunked", chunk * 10) as connection:
        assert status_on(connection) == 413


def test_a_streamed_body_moves_to_the_long_lane_whole(start, scorer):
    client = start()
    body = json.dumps({**HELD_LONG, "include_document": True}).encode()
    chunks = (body[start : start + 5000] for start in range(0, len(body), 5000))
    headers = {"Content-Type": "application/json"}
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.post, "/v1/summarize", content=chunks, headers=headers)
        assert scorer.holding.acquire(timeout=30)
        assert (n_taken(client, "short"), n_taken(client, "long")) == (0, 1)
        scorer.released.set()
        assert held.result().json()["document"]["text"] == HELD_LONG["text"]


def test_a_stalled_client_loses_its_place(start):
    client = start(n_places=1, read_seconds=0.2)
    with unfinished_post(client, "Content-Length: 500", b"{") as connection:
        assert status_on(connection) == 408
    assert n_taken(client, "short") == 0


def test_a_client_that_hangs_up_frees_its_place(client, wait_until):
    with unfinished_post(client, "Content-Length: 500", b"{"):
        wait_until(lambda: n_taken(client, "short") == 1)
    wait_until(lambda: n_taken(client, "short") == 0)


def test_a_full_queue_says_when_to_retry_and_then_recovers(start, scorer, wait_until):
    client = start(n_places=3, n_threads=1)
    with ThreadPoolExecutor(3) as pool:
        held = [pool.submit(client.post, "/v1/summarize", json={"text": "Hold."}) for _ in range(3)]
        wait_until(lambda: n_taken(client, "short") == 3)
        refused = client.post("/v1/summarize", json=SHORT)
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert client.get("/health").json()["status"] == "ok"
        scorer.released.set()
        assert [request.result().status_code for request in held] == [200] * 3
    assert client.post("/v1/summarize", json=SHORT).status_code == 200


def test_long_documents_do_not_block_short_ones(start, scorer, wait_until):
    client = start(n_places=8, n_threads=1)
    with ThreadPoolExecutor(2) as pool:
        held = [pool.submit(client.post, "/v1/summarize", json=HELD_LONG) for _ in range(2)]
        wait_until(lambda: n_taken(client, "long") == 2)
        assert client.post("/v1/summarize", json=HELD_LONG).status_code == 503
        assert client.post("/v1/summarize", json=SHORT).json()["summary"] == "Fog came."
        assert not any(request.done() for request in held)
        scorer.released.set()
        assert [request.result().status_code for request in held] == [200] * 2


def test_a_file_that_waits_to_be_read_does_not_block_texts(start, scorer, monkeypatch):
    def read_when_released(data, name):
        scorer.holding.release()
        assert scorer.released.wait(30)
        return data.decode()

    monkeypatch.setattr(lanes, "read_bytes", read_when_released)
    client = start(n_threads=1)
    with ThreadPoolExecutor() as pool:
        held = pool.submit(client.post, "/v1/summarize/file", files={"file": b"It rained."})
        assert scorer.holding.acquire(timeout=30)
        assert client.post("/v1/summarize", json=SHORT).json()["summary"] == "Fog came."
        scorer.released.set()
        assert held.result().json()["summary"] == "It rained."
