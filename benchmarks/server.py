"""The server's rate and latency on loopback, beside one `nutgraf batch` worker on the same rows.

python benchmarks/server.py DATA_FOLDER
"""

import argparse
import asyncio
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from nutgraf.corpus import read_examples

HOST = "127.0.0.1"
NUTGRAF = [sys.executable, "-m", "nutgraf"]
TARGET_SHARE = 0.7


@dataclass(frozen=True)
class Reply:
    seconds: float
    body: bytes | None  # None if the request failed.


def run_batch(rows: list[bytes], flags: list[str]) -> tuple[float, list[str]]:
    """The seconds that the command takes, and its summaries."""
    with TemporaryDirectory() as folder:
        data, output = Path(folder, "rows.jsonl"), Path(folder, "summaries.jsonl")
        data.write_bytes(b"\n".join(rows))
        command = [*NUTGRAF, "batch", data, "--output", output, "--workers", "1", *flags]
        started = time.perf_counter()
        subprocess.run(command, check=True)
        seconds = time.perf_counter() - started
        return seconds, [json.loads(line)["summary"] for line in output.read_bytes().splitlines()]


@contextmanager
def serving(flags: list[str]) -> Iterator[int]:
    command = [*NUTGRAF, "serve", "--host", HOST, "--port", "0", *flags]
    environment = {name: value for name, value in os.environ.items() if name != "NUTGRAF_TOKEN"}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            greeting = server.stderr.readline()
            port = re.search(r"serving on .*:(\d+)", greeting) or sys.exit(greeting)
            yield int(port[1])
        finally:
            server.terminate()
            sys.stderr.write(server.communicate()[1])


async def post_all(rows: list[bytes], port: int, n_clients: int) -> list[Reply]:
    """Each client keeps a connection and sends its next row as soon as it has an answer.

    They speak bare HTTP: a client library would take much of the CPU that is being measured.
    """
    head = b"POST /v1/summarize HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    replies, waiting = [Reply(np.nan, None)] * len(rows), enumerate(rows)

    async def client() -> None:
        reader, writer = await asyncio.open_connection(HOST, port)
        for index, row in waiting:
            started = time.perf_counter()
            try:
                writer.write(b"%sContent-Length: %d\r\n\r\n%s" % (head, len(row), row))
                headers = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(re.search(rb"length: (\d+)", headers)[1]))
            except (ConnectionError, asyncio.IncompleteReadError):
                break
            is_ok = headers.startswith(b"HTTP/1.1 200")
            replies[index] = Reply(time.perf_counter() - started, body if is_ok else None)
        writer.close()

    await asyncio.gather(*(client() for _ in range(n_clients)))
    return replies


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds cnn/ and dailymail/")
    parser.add_argument("--requests", type=int, default=10_000)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--model", help="default: the bundled model")
    arguments = parser.parse_args()

    files = [arguments.data / corpus / "test.jsonl.xz" for corpus in ("cnn", "dailymail")]
    examples = islice(cycle(read_examples(files)), arguments.requests)
    rows = [json.dumps({"text": example.text}).encode() for example in examples]
    flags = ["--model", arguments.model] if arguments.model else []

    # Neither side is charged for starting up: batch's time for a single row is taken off.
    start_seconds = min(run_batch(rows[:1], flags)[0] for _ in range(2))
    batch_seconds, summaries = run_batch(rows, flags)
    batch_rate = (len(rows) - 1) / (batch_seconds - start_seconds)
    with serving(flags) as port:
        asyncio.run(post_all(rows[:1], port, 1))
        started = time.perf_counter()
        replies = asyncio.run(post_all(rows, port, arguments.clients))
        server_rate = len(rows) / (time.perf_counter() - started)

    n_errors = sum(reply.body is None for reply in replies)
    n_different = sum(
        json.loads(reply.body)["summary"] != summary
        for reply, summary in zip(replies, summaries, strict=True)
        if reply.body
    )
    median, slowest = np.nanpercentile([1000 * reply.seconds for reply in replies], [50, 99])
    share = server_rate / batch_rate
    print(f"{len(rows):,} requests, {arguments.clients} clients, {os.cpu_count()} cores")
    print(f"one batch worker          {batch_rate:.0f} articles/s")
    print(f"server                    {server_rate:.0f} articles/s")
    print(f"server / batch            {share:.0%} (target {TARGET_SHARE:.0%})")
    print(f"errors                    {n_errors}")
    print(f"summaries unlike batch's  {n_different}")
    print(f"median latency            {median:.0f} ms")
    print(f"99th-percentile latency   {slowest:.0f} ms")
    return int(share < TARGET_SHARE or n_errors > 0 or n_different > 0)


if __name__ == "__main__":
    sys.exit(main())
