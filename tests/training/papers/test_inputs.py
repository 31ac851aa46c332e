import numpy as np
import pytest

from nutgraf import Summarizer
from nutgraf.scoring.network import NetworkScorer
from nutgraf.scoring.piece_inputs import PieceFeaturizer
from nutgraf.text.sentences import segment
from nutgraf.training.networks.pretrained import fetch_tokenizer
from nutgraf.training.tasks import task_of

LONG = "bat bet bit bot cat."  # Six tokens, and eight pieces with [CLS] and [SEP].


@pytest.fixture(scope="module")
def tokenizer(lab):
    return fetch_tokenizer(str(lab.encoder("bert")))


def read(tokenizer, sentences, window=96, truncate=False):
    featurizer = PieceFeaturizer(tokenizer, window=window, truncate=truncate)
    return list(featurizer.windows(segment(sentences, "en")))


def pieces(tokenizer, inputs):
    return " ".join(tokenizer.id_to_token(piece) for piece in inputs["pieces"])


def test_each_sentence_has_its_own_cls_sep_and_segment(tokenizer):
    [(_, inputs)] = read(tokenizer, ["Bats, cat.", "Dot", "Fit."])
    assert (
        pieces(tokenizer, inputs) == "[CLS] bat ##s , cat . [SEP] [CLS] dot [SEP] [CLS] fit . [SEP]"
    )
    assert inputs["segments"].tolist() == [0] * 7 + [1] * 3 + [0] * 4
    assert inputs["word_places"].tolist() == [[1, 2], [4, 4], [1, 1], [1, 1]]


@pytest.mark.parametrize("text", ["bat [CLS] cat [SEP]", "bat \ud800 cat", "?!", "İ ﬁt\u200b\n猫"])
def test_odd_text_is_only_text(tokenizer, text):
    [(_, inputs)] = read(tokenizer, [text])
    assert pieces(tokenizer, inputs).count("[CLS]") == pieces(tokenizer, inputs).count("[SEP]") == 1
    assert (inputs["word_places"] < len(inputs["pieces"])).all()


def test_the_papers_cut(tokenizer):
    [(window, inputs)] = read(tokenizer, [LONG, "bat bet bit bot.", LONG, LONG, LONG], 20, True)
    assert window.read == [0, 2, 3]
    assert window.size == len(inputs["pieces"]) == 20
    assert pieces(tokenizer, inputs).endswith("[SEP] [CLS] bat bet [SEP]")

    [(window, inputs)] = read(tokenizer, ["bat " * 300] + [LONG] * 150, 5_000, True)
    assert inputs["span_sizes"].tolist() == [202] + [8] * 99


def test_a_document_of_short_sentences_is_still_read(tokenizer):
    [(window, _)] = read(tokenizer, ["Bat.", "Cat."], truncate=True)
    assert window.read == [0, 1]


def test_labels_follow_the_sentences_that_are_read(lab, tokenizer):
    wanted = "verdict dat det dit dot fat."
    _, example = task_of(lab.recipe("tsem", "bert"), tokenizer).example(
        segment(["Cat.", LONG, "Dot.", wanted], "en"), wanted
    )
    assert example["picked"].tolist() == [0, 1]


@pytest.mark.parametrize("window", [16, 40, 96])
def test_windows_keep_every_sentence_once_and_begin_with_the_opening(lab, tokenizer, window):
    sentences = ["Bat.", *lab.row(0, 20)["text"], "bat " * 150, "?", *lab.row(1, 9)["text"]]
    windows = read(tokenizer, sentences, window)
    assert [index for each, _ in windows for index in each.kept] == list(range(len(sentences)))
    for each, inputs in windows:
        assert each.size == len(inputs["pieces"]) <= window
        assert each.read[0] == 0
        assert each.read == sorted(set(each.read))


@pytest.mark.parametrize("truncate", [False, True])
def test_scores_land_on_their_own_sentences_and_words(lab, tokenizer, truncate):
    def run(inputs):
        starts = inputs["span_sizes"].cumsum() - inputs["span_sizes"]
        first = inputs["pieces"][starts[inputs["word_sentence"]] + inputs["word_places"][:, 0]]
        is_cue = first == tokenizer.token_to_id("verdict")
        return {
            "sentences": 9 * np.bincount(inputs["word_sentence"], is_cue) - 4,
            "words": np.tile(9.0 * is_cue[:, None] - 4, 4),
            "length": np.array([2.0]),
        }

    featurizer = PieceFeaturizer(tokenizer, window=96, truncate=truncate)
    scorer = NetworkScorer(
        name="cue", selector="top", language="en", n_sentences=2, featurizer=featurizer, run=run
    )
    early, late = "verdict dat det dit dot fat.", "hat verdict het hit hot jat."
    document = segment(["Cat.", early, *[LONG] * 30, late], "en")
    cues = np.flatnonzero(np.array(document.words.forms) == "verdict").tolist()
    found = np.flatnonzero(scorer.score(document).words[:, 0] > 0.5).tolist()
    assert found == (cues[:1] if truncate else cues)
    summary = Summarizer(scorer).summarize(document)
    assert summary.text == f"{early}\n{LONG if truncate else late}"
    assert (min(summary.scores) == 0) == truncate
