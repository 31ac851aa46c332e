import json

import pytest

from nutgraf.cli import main
from nutgraf.evaluation.systems import load_systems
from nutgraf.options import Options

SENTENCES = [
    "The river rose in the night.",
    "Crews closed both bridges.",
    "The river rose in spring too.",
    "Schools stay shut.",
    "Rain is due again on Friday.",
    "Nobody was hurt.",  # Past the five sentences that lead offers.
]
REFERENCE = "Both bridges closed.\nSchools stay shut.\nNobody was hurt."


@pytest.mark.parametrize(
    ("budget", "chosen"), [({}, [1, 3]), ({"sentences": 3}, [0, 1, 3]), ({"words": 4}, [1])]
)
def test_the_best_candidate_by_rouge_within_the_budget(budget, chosen):
    (oracle,) = load_systems(["match-oracle:lead"], Options(**budget), pytest.fail).values()
    assert oracle(SENTENCES, REFERENCE).splitlines() == [SENTENCES[index] for index in chosen]


def test_evaluate_knows_it_as_a_model(tmp_path, capsys):
    row = {"text": SENTENCES, "summary": f"{SENTENCES[1]}\n{SENTENCES[3]}"}
    (tmp_path / "test.jsonl").write_text(json.dumps(row))
    command = ["evaluate", str(tmp_path / "test.jsonl"), "--model"]
    assert main([*command, "match-oracle:lead"]) == 0
    assert "match-oracle:lead  100.00" in capsys.readouterr().out
    assert main([*command, "match-oracle:nowhere"]) == 1
    assert "no model 'nowhere'" in capsys.readouterr().err
