"""The trained models in models/, which are too large for the wheel."""

import subprocess
import sys
from pathlib import Path

import pytest

from nutgraf import Summarizer

ROOT = Path(__file__).parent.parent
ARTICLE = ROOT / "examples/article.txt"


@pytest.mark.parametrize(("name", "megabytes"), [("fcrn", 35), ("accurate", 50)])
def test_it_is_small_and_summarizes_without_torch(name, megabytes):
    folder = ROOT / "models" / name
    assert sum(path.stat().st_size for path in folder.iterdir()) <= megabytes * 1e6
    program = "import sys; sys.modules['torch'] = None; import nutgraf.__main__"
    command = [sys.executable, "-c", program, ARTICLE, "--model", folder, "--sentences", "2"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    assert len(lines) == 2
    assert all(line in " ".join(ARTICLE.read_text(encoding="utf-8").split()) for line in lines)


def test_fcrn_scores_the_sentences_past_its_first_window():
    text = ARTICLE.read_text(encoding="utf-8")
    summary = Summarizer.load(ROOT / "models/fcrn").summarize(text * 2)
    assert len(summary.document.words) > 512
    assert min(summary.scores) > 0
