import logging

import pytest
from transformers import AutoModel, BertConfig, BertForMaskedLM, BertForPreTraining

from nutgraf.training.networks.pretrained import fetch

CONFIG = BertConfig(vocab_size=8, hidden_size=4, num_hidden_layers=0, num_attention_heads=1)


@pytest.fixture
def noise(capsys, caplog, monkeypatch):
    """What has been logged or printed since the last call."""
    monkeypatch.setattr(logging.getLogger("transformers"), "propagate", True)

    def read():
        text = capsys.readouterr().err + caplog.text
        caplog.clear()
        return text

    return read


def test_loading_is_quiet_for_nutgraf_alone(tmp_path, noise):
    BertForPreTraining(CONFIG).save_pretrained(tmp_path)
    noise()
    fetch("AutoModel", str(tmp_path))
    assert noise() == ""
    AutoModel.from_pretrained(tmp_path)
    assert "UNEXPECTED" in noise()


def test_missing_weights_are_still_reported(tmp_path, noise):
    BertForMaskedLM(CONFIG).save_pretrained(tmp_path)  # It has no pooler.
    fetch("AutoModel", str(tmp_path))
    assert "MISSING" in noise()
