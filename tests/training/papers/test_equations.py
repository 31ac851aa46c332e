"""The code against the papers' formulas, written out one document and one step at a time."""

import pytest
import torch
from torch import sigmoid, tanh

from nutgraf.training.losses.match import MatchLoss
from nutgraf.training.losses.sentences import SentenceLoss, bertsum_oracle
from nutgraf.training.networks.fcrn_head import FcrnHead, FcrnHeadConfig
from nutgraf.training.networks.parts import Encoding
from nutgraf.training.optimizer import set_rates
from nutgraf.training.recipe import load_recipe

WIDTH, N_LAYERS = 6, 4


def final_state(lstm, sequence):
    h = c = torch.zeros(WIDTH // 2)
    for x in sequence:
        gates = lstm.hidden_norm(lstm.from_hidden(h)) + lstm.input_norm(lstm.from_input(x))
        f, i, o, g = gates.chunk(4)  # (4)
        c = sigmoid(f) * c + sigmoid(i) * tanh(g)  # (5)
        h = sigmoid(o) * tanh(lstm.cell_norm(c))  # (6)
    return h


def fcrn(head, s, read, layers, with_last):
    """`s[i]` is layer i's sentence vectors, and `read[i]` what the LSTM reads of that layer."""
    k = {}
    for i in layers:
        both = (
            final_state(head.lstm.forwards, read[i]),
            final_state(head.lstm.backwards, read[i].flip(0)),
        )
        k[i] = torch.cat(both).relu()  # (7)
    alpha = {i: k[i].exp() / sum(k[j].exp() for j in layers) for i in layers}  # (8)
    com = sum(alpha[i] * s[i] for i in layers)  # (9)
    fused = torch.cat([s[N_LAYERS], com], dim=1) if with_last else com  # (10)
    linear = head.classifier.linear
    return sigmoid(fused @ linear.weight[0] + linear.bias)  # (11)


def groups(member, group, sizes):
    sizes = torch.tensor(sizes)
    return {f"{member}_{group}": torch.repeat_interleave(sizes), f"{group}_sizes": sizes}


@pytest.mark.parametrize(
    ("layers", "with_last", "weigh_by"),
    [
        ([1, 2, 3, 4], True, "sentences"),
        ([1, 3], True, "sentences"),
        ([1, 2, 3, 4], False, "sentences"),
        ([2, 3, 4], True, "tokens"),
    ],
)
def test_fcrn_and_its_loss(layers, with_last, weigh_by):
    torch.manual_seed(0)
    head = FcrnHead(FcrnHeadConfig(with_last=with_last, weigh_by=weigh_by), WIDTH, layers)
    for weight in head.parameters():
        torch.nn.init.normal_(weight, std=0.5)  # Or the norms could be swapped unseen.
    n_sentences, n_pieces = [3, 1, 5], [11, 4, 9]
    sentences, tokens = (torch.randn(sum(n), N_LAYERS, WIDTH) for n in (n_sentences, n_pieces))
    batch = groups("sentence", "document", n_sentences) | groups("piece", "passage", n_pieces)
    batch["picked"] = torch.randint(2, (9,))
    outputs = head(Encoding(sentences[:, -1], None, sentences, tokens), batch)

    predictions = []
    for own, own_tokens in zip(sentences.split(n_sentences), tokens.split(n_pieces), strict=True):
        s, t = (dict(enumerate(vectors.unbind(1), 1)) for vectors in (own, own_tokens))
        predictions.append(fcrn(head, s, t if weigh_by == "tokens" else s, layers, with_last))
    torch.testing.assert_close(outputs["sentences"].sigmoid(), torch.cat(predictions))

    pairs = zip(batch["picked"].split(n_sentences), predictions, strict=True)
    losses = [-(y * p.log() + (1 - y) * (1 - p).log()).sum() for y, p in pairs]  # (1)
    torch.testing.assert_close(SentenceLoss()(outputs, batch), torch.stack(losses))


@pytest.mark.parametrize(("name", "warmup"), [("bertsum", 10_000), ("fcrn", 15_000)])
def test_the_schedule_is_equation_12(name, warmup):
    recipe = load_recipe(name, ["encoder.architecture={model_type = 'bert'}"])
    optimizer = torch.optim.SGD([{"params": [torch.zeros(1)], "peak": recipe.learning_rate}])
    for step in (1, 5_000, warmup, 50_000):
        set_rates(optimizer, recipe, step, recipe.steps)
        expected = 2e-3 * min(step**-0.5, step * warmup**-1.5)
        assert optimizer.param_groups[0]["lr"] == pytest.approx(expected, rel=1e-4)


def test_the_match_loss():
    def at(*cosines):
        return torch.tensor([[cosine, (1 - cosine**2) ** 0.5] for cosine in cosines])

    in_order, muddled = at(1, 0.9, 0.8, 0.7, 0.6), at(1, 0.5, 0.4, 0.6, 0.395)
    batch = {"document_sizes": torch.tensor([5, 5])}
    losses = MatchLoss()({"vectors": torch.cat([in_order, muddled])}, batch)
    over_reference, next_door, two_apart = 0.1 / 3, (0.2 + 0.01) / 2, -0.005 + 0.02
    assert losses.tolist() == pytest.approx([0, over_reference + next_door + two_apart], abs=1e-6)


@pytest.mark.parametrize(
    ("sentences", "reference", "picks"),
    [
        (["e f", "x y", "a b c", "a b c"], "A b c.\nE f.", [2, 0]),  # A repeat gains nothing.
        (["a", "b", "c", "d"], "a b c d", [0, 1, 2]),
        (["a b x", "a b a b a b a b"], "a b", [1]),  # Sets, so length by repetition is free.
        (["x y"], "a b", []),
    ],
)
def test_bertsums_oracle(sentences, reference, picks):
    assert bertsum_oracle(sentences, reference) == picks
