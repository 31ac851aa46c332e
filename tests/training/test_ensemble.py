import json
import random
import shutil

import numpy as np
import pytest

from nutgraf import NutgrafError, Summarizer
from nutgraf.text.sentences import segment
from nutgraf.training.ensemble import join_models


@pytest.fixture(scope="module")
def members(trained, word_task):
    other = word_task.trainer(word_task.root / "other", "seed=1", "encoder.width=12", "steps=20")
    other.run()
    return [trained.output, other.output]


@pytest.fixture(scope="module")
def ensemble(members, word_task):
    join_models(members, word_task.root / "joint")
    return word_task.root / "joint"


def logit(probabilities):
    return np.log(probabilities) - np.log1p(-probabilities)


@pytest.mark.parametrize("n_sentences", [1, 9, 40])
def test_it_averages_its_members_logits(members, ensemble, word_task, n_sentences):
    document = segment(word_task.make_row(random.Random(0), n_sentences)["text"], "en")
    joint, *own = (Summarizer.load(path).scorer.score(document) for path in (ensemble, *members))
    for name in ("sentences", "words"):
        mean = np.mean([logit(getattr(scores, name)) for scores in own], axis=0)
        np.testing.assert_allclose(getattr(joint, name), 1 / (1 + np.exp(-mean)), atol=1e-3)
    assert joint.length == pytest.approx(np.sqrt(own[0].length * own[1].length), rel=1e-4)


def test_it_can_be_fine_tuned(ensemble, word_task, tmp_path):
    data = [word_task.write("rulings.jsonl", 100, cue="ruling")]
    word_task.trainer(tmp_path, f"init={ensemble}", "steps=30", train=data, validation=data).run()
    row = word_task.make_row(random.Random(1), 8, cue="ruling")
    summary = Summarizer.load(tmp_path).summarize(row["text"], sentences=2, language="en")
    assert summary.text == row["summary"]


def test_models_that_do_not_fit_together_are_refused(members, ensemble, tmp_path):
    german = shutil.copytree(members[1], tmp_path / "german")
    manifest = json.loads((german / "nutgraf.json").read_text())
    manifest["recipe"]["language"] = "de"
    (german / "nutgraf.json").write_text(json.dumps(manifest))
    renamed = shutil.copytree(members[1], tmp_path / "renamed") / "tokenizer.json"
    renamed.write_text(renamed.read_text().replace("ruling", "finding"))
    for models, cause in [
        ([], "two or more"),
        (members[:1], "two or more"),
        ([members[0], ensemble], "not a word encoder"),
        ([members[0], german], "differ in language"),
        ([members[0], renamed.parent], "same word pieces"),
    ]:
        with pytest.raises(NutgrafError, match=cause):
            join_models(models, tmp_path / "joint")
    assert not (tmp_path / "joint").exists()


def test_it_keeps_its_members_way_of_selecting(members, tmp_path):
    member = shutil.copytree(members[0], tmp_path / "member")
    manifest = json.loads((member / "nutgraf.json").read_text())
    manifest["recipe"] |= {"selector": "top", "n_sentences": 1}
    (member / "nutgraf.json").write_text(json.dumps(manifest))
    join_models([member, member], tmp_path / "joint")
    scorer = Summarizer.load(tmp_path / "joint").scorer
    assert (scorer.selector, scorer.n_sentences) == ("top", 1)


def test_it_overwrites_nothing(members):
    with pytest.raises(NutgrafError, match="not an empty folder"):
        join_models(members, members[0])
