import shutil
import subprocess
import sys

import pytest

from nutgraf import Summarizer
from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import ModelFolder
from nutgraf.text.sentences import segment
from nutgraf.training.recipe import load_recipe
from nutgraf.training.tasks import load_network
from nutgraf.training.validation import torch_scorer


@pytest.fixture(scope="module")
def matcher(lab):
    """Its extractor is untrained, and deleted afterwards."""
    extractor, output = lab.root / "blind", lab.root / "matcher"
    blind = lab.recipe("tsem", "bert", "steps=1", "learning_rate=1e-9")
    lab.trainer(blind, extractor).run()
    settings = f"head.extractor={extractor}", "head.n_best=4", "head.sizes=[1, 2]", "steps=80"
    settings += "batch_tokens=700", "encoder.pooling=mean", "loss.margin=0.05"
    lab.trainer(lab.recipe("matchsum", "bert", *settings), output).run()
    shutil.rmtree(extractor)
    return output


def test_the_matcher_learns_what_its_extractor_does_not_know(lab, matcher):
    summarizer = Summarizer.load(matcher)

    def n_right(select):
        rows = [lab.row(seed, 4) for seed in range(20)]
        options = {"select": select, "sentences": 2, "language": "en"}
        return sum(summarizer.summarize(r["text"], **options).text == r["summary"] for r in rows)

    assert n_right("top") <= 10 < 16 <= n_right("match")


def test_it_agrees_with_torch(lab, matcher):
    folder = ModelFolder(matcher)
    in_torch = torch_scorer(*load_network(folder), folder.tokenizer())
    exported = Summarizer.load(matcher).scorer
    for n_sentences, n_candidates in [(1, 1), (3, 6), (40, 10)]:
        document = segment(lab.row(0, n_sentences)["text"], "en")
        matches = exported.score(document).matches
        assert len(matches) == n_candidates
        assert matches == pytest.approx(in_torch.score(document).matches, abs=1e-4)


def test_a_query_and_several_documents_go_to_the_extractor(lab, matcher):
    summarizer, text = Summarizer.load(matcher), lab.row(0)["text"]
    asked = summarizer.summarize([*text, "Cats."], query="cats", sentences=1, language="en")
    combined = summarizer.combine([text, lab.row(1)["text"]], language="en")
    assert "cat" in asked.text.lower()
    assert asked.notices == combined.notices
    assert asked.notices[0].startswith("used trigram")


def test_it_summarizes_raw_text_without_the_train_extra(lab, matcher):
    program = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "onnx", "safetensors"]))
from nutgraf.cli import main
main()
"""
    text = " ".join(lab.row(0, 4)["text"])
    command = [sys.executable, "-c", program, "summarize", "--model", matcher, "--language", "en"]
    done = subprocess.run(command, input=text, capture_output=True, text=True)
    expected = Summarizer.load(matcher).summarize(text, language="en").text
    assert (done.stdout.strip(), done.stderr) == (expected, "")


def test_its_folder_names_no_path_and_can_be_fine_tuned(lab, matcher, tmp_path):
    assert str(lab.root) not in (matcher / "nutgraf.json").read_text()
    recipe = load_recipe("matchsum", [f"init={matcher}", "steps=1", "batch_tokens=500", "limit=5"])
    lab.trainer(recipe, tmp_path).run()
    graph = "extractor/model.onnx"
    assert (tmp_path / graph).read_bytes() == (matcher / graph).read_bytes()


def test_a_baseline_can_be_the_extractor(lab, tmp_path):
    recipe = lab.recipe("matchsum", "distilbert", "head.extractor=lead", "steps=1", "limit=5")
    lab.trainer(recipe, tmp_path).run()
    matches = Summarizer.load(tmp_path).scorer.score(segment(lab.row(0, 9)["text"], "en")).matches
    assert len(matches) == 20
    assert set().union(*matches) == set(range(5))


def test_a_folder_that_lost_its_extractor_says_so(matcher, tmp_path):
    shutil.copytree(matcher, tmp_path / "copy", ignore=shutil.ignore_patterns("extractor"))
    with pytest.raises(NutgrafError, match="extractor is not a whole model folder"):
        Summarizer.load(tmp_path / "copy")


def test_a_matcher_cannot_be_an_extractor(lab, matcher, tmp_path):
    with pytest.raises(NutgrafError, match="is a matcher"):
        lab.trainer(lab.recipe("matchsum", "bert", f"head.extractor={matcher}"), tmp_path)
