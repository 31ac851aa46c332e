"""Measures that the selector's expected ROUGE does not flatter: meaning, and flawed sentences.

python benchmarks/readability.py DATA...

Meaning is the mean, over a reference's sentences, of the best MiniLM cosine with a sentence of the
summary. Flaws are found by the patterns of nutgraf.text.cohesion, which the selector also uses, so
they show what its costs do, and not what the patterns miss.
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from nutgraf import Summarizer, Summary
from nutgraf.corpus import read_examples
from nutgraf.evaluation import rouge
from nutgraf.scoring.network import NetworkScorer
from nutgraf.text.cohesion import find_flaws

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def embed(sentences: set[str]) -> dict[str, np.ndarray]:
    tokenizer, encoder = AutoTokenizer.from_pretrained(ENCODER), AutoModel.from_pretrained(ENCODER)
    ordered, vectors = sorted(sentences, key=len), []
    with torch.inference_mode():
        for start in range(0, len(ordered), 32):
            batch = tokenizer(
                ordered[start : start + 32], padding=True, truncation=True, return_tensors="pt"
            )
            total = (encoder(**batch).last_hidden_state * batch.attention_mask[..., None]).sum(1)
            vectors += list(torch.nn.functional.normalize(total).numpy())
    return dict(zip(ordered, vectors, strict=True))


def flaws(summary: Summary) -> Iterator[tuple[float, float]]:
    """For each sentence: whether it leans on one that was left out, and whether it is a scrap."""
    chosen = [sentence.index for sentence in summary.sentences]
    for index, leans, scrap in zip(chosen, *find_flaws(summary.document, chosen), strict=True):
        yield leans * (index - 1 not in chosen), scrap


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--model", help="default: the bundled model")
    parser.add_argument("--limit", type=int)
    arguments = parser.parse_args()
    examples = list(islice(read_examples(arguments.data), arguments.limit))
    texts, references = [e.text for e in examples], [e.summary for e in examples]

    model = Summarizer.load(arguments.model)
    systems = {"default": list(model.summarize_many(texts))}
    if isinstance(model.scorer, NetworkScorer):
        selection = {**model.scorer.selection, "scraps": 0, "leaning": 0}
        lenient = Summarizer(replace(model.scorer, selection=selection))
        systems["with no cost for flaws"] = list(lenient.summarize_many(texts))
    systems["`--select trigram`"] = list(model.summarize_many(texts, select="trigram"))
    systems["Lead-3"] = list(Summarizer.load("lead").summarize_many(texts))

    written = [summary.text for summaries in systems.values() for summary in summaries]
    vectors = embed({line for text in written + references for line in text.splitlines()})

    def meaning(summary: str, reference: str) -> float:
        ours, theirs = (
            np.stack([vectors[s] for s in t.splitlines()]) for t in (summary, reference)
        )
        return float((theirs @ ours.T).max(axis=1).mean())

    print(f"| {len(texts):,} documents | ROUGE-1 | Words | Meaning | Leaning | Scraps |")
    print("|---" * 6 + "|")
    for name, summaries in systems.items():
        pairs = list(zip((summary.text for summary in summaries), references, strict=True))
        leaning, scraps = np.mean([flaw for summary in summaries for flaw in flaws(summary)], 0)
        print(
            f"| {name} | {100 * np.mean([rouge(*pair).rouge1.f1 for pair in pairs]):.2f} "
            f"| {np.mean([len(text.split()) for text, _ in pairs]):.0f} "
            f"| {np.mean([meaning(*pair) for pair in pairs]):.3f} | {leaning:.1%} | {scraps:.1%} |"
        )


if __name__ == "__main__":
    main()
