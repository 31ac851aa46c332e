import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection

import httpx
import pytest

from nutgraf.cli import main


def refuses_connections(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) != 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_a_shutdown_finishes_the_request_in_flight(stop, wait_until):
    command = [sys.executable, "-m", "nutgraf", "serve", "--port", "0", "--model", "lead"]
    environment = {**os.environ, "NUTGRAF_TOKEN": "open-sesame\n"}
    headers = {"Authorization": "Bearer open-sesame", "Content-Type": "application/json"}
    body = json.dumps({"text": "Fog came. It rained.", "sentences": 1}).encode()

    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = httpx.URL(server.stderr.readline().split()[-1])
            assert url.host == "127.0.0.1"
            with (
                httpx.Client(base_url=url, timeout=30, trust_env=False) as client,
                closing(HTTPConnection(url.host, url.port, timeout=30)) as slow,
            ):
                assert client.get("/metrics").status_code == 401
                length = {"Content-Length": str(len(body))}
                slow.request("POST", "/v1/summarize", body[:5], headers | length)
                wait_until(lambda: '"short"} 1' in client.get("/metrics", headers=headers).text)

                server.send_signal(stop)
                wait_until(lambda: refuses_connections(url.port))
                slow.send(body[5:])
                assert json.load(slow.getresponse())["summary"] == "Fog came."
            assert server.communicate(timeout=30)[1] == ""
        finally:
            server.kill()


def test_a_port_in_use_is_one_line(client, capsys):
    port = client.base_url.port
    assert main(["serve", "--model", "lead", "--port", str(port)]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"nutgraf: error: cannot listen on 127.0.0.1 port {port}: ")


@pytest.mark.parametrize(("token", "cause"), [("", "is empty"), ("sésame", "ASCII")])
def test_an_unusable_token_stops_the_start(token, cause, monkeypatch, capsys):
    monkeypatch.setenv("NUTGRAF_TOKEN", token)
    assert main(["serve", "--model", "lead", "--port", "0"]) == 1
    assert cause in capsys.readouterr().err
