"""From one model folder to a smaller one, which appears whole or not at all."""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, islice, zip_longest
from pathlib import Path
from tempfile import TemporaryDirectory

from nutgraf.corpus import Example
from nutgraf.errors import NutgrafError
from nutgraf.scoring.folder import CARD, EXTRACTOR, GRAPH, MODEL_FILES, ModelFolder
from nutgraf.text.sentences import segment
from nutgraf.training.compress import pruning
from nutgraf.training.compress.comparison import Comparison
from nutgraf.training.compress.int8 import is_quantized, quantize
from nutgraf.training.corpora import DataSet
from nutgraf.training.export import export_graph
from nutgraf.training.progress import counted
from nutgraf.training.saving import check_unused
from nutgraf.training.tasks import load_network, task_of

N_SAMPLES = 64  # Documents that pruning learns from: some ten tokens for each of BERT's neurons.


def compress(
    source: ModelFolder,
    output: Path,
    validation: Sequence[DataSet],
    *,
    int8: bool = False,
    prune: float = 0.0,
    limit: int = 200,
) -> Comparison:
    """Prune, then quantize, then compare the two models on at most `limit` documents."""
    _check(source, output, int8, prune)
    examples = _read(validation, max(limit, N_SAMPLES) + N_SAMPLES if prune else limit)
    # Pruning fits itself to its samples, so other documents judge it.
    n_samples = min(N_SAMPLES, len(examples) // 2) if prune else 0
    samples, judges = examples[: max(n_samples, 1)], examples[n_samples:][:limit]

    output = output.resolve()
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=f"{output.name}.partial-", dir=output.parent) as scratch:
        draft = ModelFolder(Path(scratch) / "model")
        _copy(source.path, draft.path)
        if prune:
            _prune(source, draft, prune, samples)
        if int8:
            quantize(draft.path / GRAPH, draft.path / GRAPH)
        comparison = Comparison.measure(source, draft, judges)
        _extend_card(draft, comparison, validation, int8, prune)
        if output.exists():
            output.rmdir()  # This fails if anything has appeared in it.
        draft.path.rename(output)
    return comparison


def _check(source: ModelFolder, output: Path, int8: bool, prune: float) -> None:
    if not 0 <= prune < 1:
        raise NutgrafError(f"--prune takes a share from 0 to below 1, such as 0.3, not {prune:g}")
    if not (int8 or prune):
        raise NutgrafError("say how to compress: --int8, --prune SHARE, or both")
    check_unused(output)
    source.manifest()
    source.tokenizer()
    with source.reading(GRAPH) as path:
        if is_quantized(path):
            raise NutgrafError(
                f"{source.path} is int8 already: compress the model that it came from"
            )


def _read(data_sets: Sequence[DataSet], limit: int) -> list[Example]:
    """The data sets take turns, so that each has a part in the first `limit` examples."""
    turns = zip_longest(*(data.examples() for data in data_sets))
    examples = (example for example in chain.from_iterable(turns) if example)
    usable = (e for e in examples if "".join(e.text).strip() and e.summary.strip())
    if found := list(islice(usable, limit)):
        return found
    raise NutgrafError("the validation data holds no document with both text and a summary")


def _copy(source: Path, target: Path) -> None:
    target.mkdir()
    for name in (*MODEL_FILES, CARD):
        if (source / name).exists():
            shutil.copyfile(source / name, target / name)
    if (source / EXTRACTOR).is_dir():
        _copy(source / EXTRACTOR, target / EXTRACTOR)


def _prune(
    source: ModelFolder, draft: ModelFolder, share: float, samples: Sequence[Example]
) -> None:
    network, recipe = load_network(source)
    recipe = pruning.narrower(recipe, share)
    task = task_of(recipe, source.tokenizer())
    documents = (segment(example.text, recipe.language) for example in samples)
    windows = [task.traced_inputs(document) for document in documents if len(document.words)]
    if not windows:
        raise NutgrafError("the first validation documents hold no words to prune by")
    pruned = pruning.prune(network, recipe, counted(windows, "watching the neurons"))
    export_graph(pruned, windows[0], draft.path / GRAPH)
    manifest = source.manifest()
    architecture = recipe.to_dict()["encoder"]["architecture"]
    encoder = manifest.recipe["encoder"] | {"architecture": architecture}
    replace(manifest, recipe=manifest.recipe | {"encoder": encoder}).write(draft.path)


def _extend_card(
    draft: ModelFolder, comparison: Comparison, data: Sequence[DataSet], int8: bool, prune: float
) -> None:
    flags = " --int8" * int8 + f" --prune {prune:g}" * bool(prune)
    with (draft.path / CARD).open("a", encoding="utf-8") as card:
        card.write(
            f"\n## Compressed\n\nAny figures above are from before `nutgraf compress{flags}`. "
            f"These are on {', '.join(each.name for each in data)}.\n\n"
            f"{comparison.report('markdown')}\n"
        )
