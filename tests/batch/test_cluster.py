import ipaddress
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from unittest.mock import Mock

import psutil
import pytest
from fastapi.testclient import TestClient

from nutgraf import Summarizer
from nutgraf.batch.cluster import connect
from nutgraf.server.app import create_app
from nutgraf.server.lanes import Limits


@pytest.fixture(autouse=True)
def ray_home(monkeypatch):
    """Ray keeps a token and logs. Its sockets need a shorter path than `tmp_path`."""
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        monkeypatch.setenv("HOME", folder)
        monkeypatch.setenv("RAY_TMPDIR", folder)
        yield


def describe(process):
    """The command line and socket addresses of a process and each of its descendants."""
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            ends = [end for each in member.net_connections() for end in (each.laddr, each.raddr)]
            yield member, " ".join(member.cmdline()), {end.ip for end in ends if end}


def test_local_ray_stays_on_this_host_outlives_its_workers_and_agrees_with_every_other_way(
    write_data, held_batch, batch, read_parquet, texts
):
    write_data(200)
    with Path("data.jsonl").open("a") as data:
        data.write('{"id": "bad", "text": ""}\n')
    process = held_batch("--ray", "local", "--workers", "2", "--output", "out")

    members, commands, addresses = zip(*describe(process), strict=True)
    for member, command in zip(members, commands, strict=True):
        if "ray::MapWorker" in command:
            member.kill()
    assert process.wait(300) == 0

    hosts = {address.removeprefix("::ffff:") for address in set().union(*addresses)}
    assert hosts and all(ipaddress.ip_address(host).is_loopback for host in hosts)
    assert not any("dashboard.py" in command for command in commands)

    *rows, bad, last = read_parquet("out")
    assert bad["error"].endswith("line 201: 'text' is empty")
    assert last["summary"] == "The end."

    summarizer = Summarizer.load()
    expected = [summary.to_dict() for summary in summarizer.summarize_many(texts)]
    assert rows == [{"id": str(n), **expected[n % len(texts)]} for n in range(200)]
    batch("--output", "out.parquet")
    assert read_parquet("out.parquet")[:-1] == rows
    server = TestClient(create_app(summarizer, Limits(max_bytes=10**5, n_places=1, n_threads=1)))
    assert [server.post("/v1/summarize", json={"text": text}).json() for text in texts] == expected


def test_a_cluster_carries_on_what_one_process_began(write_data, batch, tmp_path, monkeypatch):
    write_data(40)
    arguments = ["--model", "lead", "--output", "out.jsonl"]
    batch(*arguments)
    whole = Path("out.jsonl").read_text()
    Path("out.jsonl").write_text(whole[: len(whole) // 2])

    monkeypatch.chdir(tmp_path.parent)  # The cluster's working folder is not the command's.
    with connect("local", n_cpus=1) as address:
        command = [sys.executable, "-m", "nutgraf", "batch", "data.jsonl", "--ray", address]
        subprocess.run([*command, *arguments], cwd=tmp_path, check=True, timeout=300)
    assert (tmp_path / "out.jsonl").read_text() == whole


def test_a_failure_to_start_is_one_line(write_data, batch, monkeypatch):
    write_data(1)
    monkeypatch.setattr("ray.init", Mock(side_effect=Exception("The node\ntimed out.")))
    result = batch("--model", "lead", "--output", "out", "--ray", "local")
    assert result == (1, "nutgraf: error: --ray local: The node timed out.\n")


def test_a_wrong_address_is_one_line(write_data, batch):
    write_data(1)
    arguments = ["--model", "lead", "--output", "out", "--ray"]
    assert "error: --ray takes local, auto or" in batch(*arguments, "locale")[1]
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{closed.getsockname()[1]}"
        assert f"error: no Ray cluster answers at {address}" in batch(*arguments, address)[1]
