import io
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from nutgraf import Summarizer, reading
from nutgraf.cli import main

FERRY = "The ferry stops on Monday for repairs to its ramp. The post goes by launch. Fares stay."
CAFE = "The café stays open. Its owner bakes bread."
COMMAND = [sys.executable, "-m", "nutgraf", "--model", "lead"]


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"ferry.txt": FERRY, "cafe.txt": CAFE, "empty.txt": " \n"}
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8")


@pytest.fixture
def run(capsys):
    def run(arguments):
        status = main([*arguments.split(), "--model", "lead"])
        return status, *capsys.readouterr()

    return run


def test_a_file_with_the_bundled_model(capsys):
    assert main(["cafe.txt", "--sentences", "2"]) == 0
    assert capsys.readouterr() == ("The café stays open.\nIts owner bakes bread.\n", "")


@pytest.mark.parametrize("arguments", ["-", "", "summarize -"])
def test_standard_input(run, monkeypatch, arguments):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(CAFE.encode("utf-16"))))
    assert run(f"{arguments} --sentences 1") == (0, "The café stays open.\n", "")


def test_no_file_at_a_terminal_does_not_wait(run, monkeypatch):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    assert run("--sentences 1") == (
        1,
        "",
        "nutgraf: error: name a file to summarize, or pipe text in\n",
    )


def test_an_address_goes_to_the_url_reader(run, monkeypatch):
    monkeypatch.setattr(reading, "read_url", lambda url: reading.read_bytes(CAFE.encode(), url))
    result = json.loads(run("https://example.org/cafe --format json")[1])
    assert result["source"] == "https://example.org/cafe"


def test_json_is_one_object_a_line(run):
    first, second = map(
        json.loads, run("cafe.txt ferry.txt --format json --words 4")[1].splitlines()
    )
    assert first == {
        "source": "cafe.txt",
        "summary": "The café stays open.",
        "sentences": [{"text": CAFE[:20], "index": 0, "start": 0, "end": 20, "score": 1}],
        "scorer": "lead",
        "language": "en",
        "notices": [],
    }
    assert second["source"] == "ferry.txt"


def test_a_failing_file_does_not_stop_the_others(run):
    status, output, errors = run("gone.txt cafe.txt empty.txt ferry.txt --words 4")
    assert status == 1
    assert output == "==> cafe.txt <==\nThe café stays open.\n\n==> ferry.txt <==\nFares stay.\n"
    assert [line.split(": ")[2] for line in errors.splitlines()] == ["gone.txt", "empty.txt"]


def test_combine_names_each_source_and_skips_failures(run):
    status, output, errors = run("cafe.txt empty.txt ferry.txt --combine --sentences 2")
    assert (status, len(errors.splitlines())) == (1, 1)
    assert [line.split(" [")[1] for line in output.splitlines()] == ["cafe.txt]", "ferry.txt]"]


def test_query_order_and_markdown(run):
    output = run("cafe.txt --query bread --order score --format markdown")[1]
    assert output == "- Its owner bakes bread.\n- The café stays open.\n"


def test_several_files_share_one_page(run):
    output = run("cafe.txt ferry.txt --format html")[1]
    assert (output.count("<!doctype html>"), output.count("<article")) == (1, 2)


def test_notices_go_to_standard_error(run):
    status, output, errors = run("cafe.txt --words 1")
    assert (status, output) == (0, "The café stays open.\n")
    assert errors == "nutgraf: no sentence fits in 1 word, so this is the best one\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("empty.txt", "empty.txt: there is no text"),
        ("empty.txt --combine --format html", "empty.txt: there is no text"),
        ("gone.txt", "gone.txt: no such file"),
        ("\x1b[2J.txt", "\ufffd[2J.txt"),
        (".", "directory"),
        ("cafe.txt --sentences 2 --words 9", "one length only"),
        ("cafe.txt --sentences 0", "sentences must"),
        ("cafe.txt --words -3", "words must"),
        ("cafe.txt --ratio 1.5", "ratio must"),
        ("cafe.txt --sentences few", "--sentences"),
        ("cafe.txt --format pdf", "--format"),
        ("cafe.txt --language french", "language must"),
        ("cafe.txt --select coverage", "coverage"),
        ("cafe.txt --select match", "match"),
        ("cafe.txt --colour", "--colour"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, cause):
    status, output, errors = run(arguments)
    assert status and not output
    assert len(errors.splitlines()) == 1
    assert cause in errors


def test_an_interrupt_is_quiet(run, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr(Summarizer, "apply", interrupt)
    assert run("cafe.txt") == (130, "", "")


def test_a_closed_pipe_is_quiet():
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run([*COMMAND, "cafe.txt"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert result.stderr == b""


def test_a_pipe_gets_utf_8_in_any_locale():
    environment = {**os.environ, "PYTHONIOENCODING": "ascii"}
    result = subprocess.run([*COMMAND, "cafe.txt"], capture_output=True, env=environment)
    assert result.stdout.startswith("The café".encode())


def test_an_ascii_terminal_shows_what_it_can(monkeypatch):
    terminal = io.TextIOWrapper(io.BytesIO(), encoding="ascii")
    terminal.isatty = lambda: True
    monkeypatch.setattr(sys, "stdout", terminal)
    assert main(["cafe.txt", "--model", "lead"]) == 0
    assert terminal.buffer.getvalue().startswith(b"The caf? stays")
