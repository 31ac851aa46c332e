import numpy as np
import pytest
import torch
from transformers import AutoModel

from nutgraf import Summarizer
from nutgraf.scoring.folder import ModelFolder
from nutgraf.scoring.runtime import onnxruntime
from nutgraf.text.sentences import segment
from nutgraf.training.batches import collate
from nutgraf.training.networks.parts import Network
from nutgraf.training.saving import save_model
from nutgraf.training.tasks import load_network, task_of
from nutgraf.training.validation import mean_losses, overall, torch_scorer

SMALL = "head.hidden_width=16"
COVERAGE = "head.kind=coverage", "loss.kind=coverage", "selector=coverage"
SYSTEMS = {
    "bertsum": ("bertsum", "bert", SMALL, "head.n_heads=2"),
    "distilbertsum-lstm": ("distilbertsum", "distilbert", "head.kind=lstm", SMALL),
    "squeezebertsum": ("squeezebertsum", "squeezebert", SMALL, "head.n_heads=2"),
    "tsem": ("tsem", "albert"),
    "fcrn": ("fcrn", "albert"),
    "fcrn-token": ("fcrn-token", "albert", "batch_tokens=120", "head.layers=[1, 3]"),
    "fcrn-coverage": ("fcrn-coverage", "albert", "learning_rates={}", "encoder.ranks=true"),
    "bert-coverage": ("bertsum", "bert", *COVERAGE),
}


@pytest.mark.parametrize("system", SYSTEMS)
def test_it_learns_exports_and_agrees_with_torch(lab, tmp_path, system):
    trainer = lab.trainer(lab.recipe(*SYSTEMS[system], "encoder.pooling=mean"), tmp_path)
    before = mean_losses(
        trainer.network.eval(), trainer.recipe, trainer.held_out, trainer.make_batch
    )
    trainer.run()
    assert overall(trainer.history.figures[50]) < 0.7 * overall(before)
    exported = Summarizer.load(tmp_path, n_threads=2)
    assert lab.share_right(exported) >= 0.8

    network, recipe = load_network(ModelFolder(tmp_path))
    in_torch = torch_scorer(network, recipe, trainer.tokenizer)
    for n_sentences in (1, 2, 7, 30):  # The graph was traced on three.
        document = segment([*lab.row(0, n_sentences)["text"], "Cat."], "en")
        ours, theirs = exported.scorer.score(document), in_torch.score(document)
        np.testing.assert_allclose(ours.sentences, theirs.sentences, atol=1e-4)
        if theirs.words is not None:
            np.testing.assert_allclose(ours.words, theirs.words, atol=1e-4)
            assert ours.length == pytest.approx(theirs.length, rel=1e-3)

    saved = b"".join(path.read_bytes() for path in tmp_path.iterdir())
    assert str(lab.root).encode() not in saved
    assert b"site-packages" not in saved
    assert b"ScatterND" not in saved  # It loses additions on several threads.


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_documents_loss_does_not_depend_on_its_batch(lab, system):
    recipe = lab.recipe(*SYSTEMS[system])
    network = Network(recipe.encoder, recipe.head).eval()
    task = task_of(recipe, recipe.encoder.load_tokenizer())
    rows = [lab.row(seed, n_sentences) for seed, n_sentences in enumerate([6, 1, 6, 3, 6])]
    examples = [task.example(segment(row["text"], "en"), row["summary"])[1] for row in rows]

    def losses(examples):
        batch = collate(examples, torch.device("cpu"))
        return recipe.loss(network(batch), batch)

    alone = torch.cat([losses([example]) for example in examples])
    torch.testing.assert_close(losses(examples), alone, atol=1e-4, rtol=1e-4)

    with torch.autocast("cpu", torch.bfloat16):  # What mixed precision does on a GPU.
        mixed = losses(examples)
    mixed.sum().backward()
    torch.testing.assert_close(mixed, alone, atol=0.1, rtol=0.1)
    # Several processes cannot train a weight that gets no gradient.
    assert all(w.grad is not None for w in network.parameters() if w.requires_grad)


@pytest.mark.parametrize("override", ["encoder.pooling=cls", "head.with_last=false"])
def test_albert_exports_in_the_form_that_the_runtime_fuses(lab, tmp_path, override):
    recipe = lab.recipe("fcrn", "albert", override)
    network, tokenizer = Network(recipe.encoder, recipe.head), recipe.encoder.load_tokenizer()
    save_model(network, recipe, tokenizer, tmp_path, card="")
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
    options.optimized_model_filepath = str(tmp_path / "fused.onnx")
    onnxruntime.InferenceSession(tmp_path / "model.onnx", options)
    assert b"FastGelu" in (tmp_path / "fused.onnx").read_bytes()

    document = segment(lab.row(0, 7)["text"], "en")
    in_torch = torch_scorer(*load_network(ModelFolder(tmp_path)), tokenizer).score(document)
    exported = Summarizer.load(tmp_path).scorer.score(document)
    np.testing.assert_allclose(exported.sentences, in_torch.sentences, atol=1e-4)


@pytest.mark.parametrize("kind", ["bert", "distilbert", "squeezebert", "albert"])
def test_a_sentence_is_its_cls_vector_in_each_layer_of_the_pretrained_model(lab, kind):
    recipe = lab.recipe("tsem", kind)
    encoder = recipe.encoder.build().eval()
    encoder.load_pretrained()
    document = segment(["bat bet bit bot cat cet", "dat det dit dot fat fet fit"], "en")
    inputs = task_of(recipe, recipe.encoder.load_tokenizer()).traced_inputs(document)
    encoding = encoder(collate([inputs], torch.device("cpu")))

    segments = {} if kind == "distilbert" else {"token_type_ids": torch.tensor([[0] * 8 + [1] * 9])}
    expected = AutoModel.from_pretrained(lab.encoder(kind))(
        input_ids=torch.tensor(inputs["pieces"])[None], output_hidden_states=True, **segments
    )
    torch.testing.assert_close(encoding.sentences, expected.last_hidden_state[0, [0, 8]])
    torch.testing.assert_close(encoding.layers[:, 0], expected.hidden_states[1][0, [0, 8]])
    assert encoding.layers.shape[1] == encoder.n_layers
