"""Running a model folder with ONNX Runtime."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from nutgraf.arrays import Arrays
from nutgraf.errors import NutgrafError
from nutgraf.scoring import matching
from nutgraf.scoring.folder import EXTRACTOR, GRAPH, MANIFEST, Manifest, ModelFolder
from nutgraf.scoring.lead import Lead
from nutgraf.scoring.lexrank import LexRank
from nutgraf.scoring.network import NetworkScorer
from nutgraf.scoring.piece_inputs import PieceFeaturizer
from nutgraf.scoring.runtime import onnxruntime
from nutgraf.scoring.scores import Scorer
from nutgraf.scoring.windows import Featurizer
from nutgraf.scoring.word_inputs import WordFeaturizer

BASELINES: dict[str, Callable[[], Scorer]] = {Lead.name: Lead, LexRank.name: LexRank}
FEATURIZERS: dict[str, Callable[..., Featurizer]] = {
    "words": WordFeaturizer,
    "pieces": PieceFeaturizer,
}


def load_model(folder: ModelFolder, n_threads: int = 1) -> Scorer:
    manifest, tokenizer = folder.manifest(), folder.tokenizer()
    if manifest.inputs.get("kind") == matching.KIND:
        return _load_matcher(folder, manifest, tokenizer, n_threads)
    with folder.reading(MANIFEST):
        featurizer = build_featurizer(manifest.inputs, tokenizer)
    if isinstance(featurizer, WordFeaturizer):
        # This graph sums rows with ScatterND, which loses additions on several threads.
        n_threads = 1
    with folder.reading(GRAPH) as path:
        run = open_graph(path, n_threads)
    return NetworkScorer(
        name=manifest.name,
        selector=manifest.selector,
        language=manifest.language,
        n_sentences=manifest.n_sentences,
        selection=manifest.selection,
        featurizer=featurizer,
        run=run,
    )


def _load_matcher(
    folder: ModelFolder, manifest: Manifest, tokenizer: Tokenizer, n_threads: int
) -> Scorer:
    with folder.reading(MANIFEST):
        settings = {key: manifest.inputs[key] for key in ("window", "n_best", "sizes")}
        reader = matching.CandidateReader(tokenizer, **settings)
        baseline = BASELINES.get(manifest.inputs["extractor"])
    extractor = (
        baseline() if baseline else load_model(ModelFolder(folder.path / EXTRACTOR), n_threads)
    )
    with folder.reading(GRAPH) as path:
        run = open_graph(path, n_threads)
    return matching.MatchScorer(
        name=manifest.name, language=manifest.language, extractor=extractor, reader=reader, run=run
    )


def build_featurizer(inputs: Mapping[str, Any], tokenizer: Tokenizer) -> Featurizer:
    arguments = dict(inputs)
    kind = arguments.pop("kind")
    if kind not in FEATURIZERS:
        raise NutgrafError(f"this nutgraf does not know models that read '{kind}': upgrade it")
    return FEATURIZERS[kind](tokenizer, **arguments)


def open_graph(path: Path, n_threads: int = 1) -> Callable[[Arrays], Arrays]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = n_threads
    options.enable_mem_pattern = False  # Plans are kept per input shape, and no two are alike.
    options.log_severity_level = 4  # Failures are raised; logging them too doubles the message.
    session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    input_names = [value.name for value in session.get_inputs()]
    output_names = [value.name for value in session.get_outputs()]

    def run(inputs: Arrays) -> Arrays:
        outputs = session.run(output_names, {name: inputs[name] for name in input_names})
        return dict(zip(output_names, outputs, strict=True))

    return run
