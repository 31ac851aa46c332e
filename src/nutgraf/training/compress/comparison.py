"""A model before and after compression: size, speed and ROUGE on the same documents."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, Self

from nutgraf.corpus import Example
from nutgraf.evaluation import Evaluation, evaluate, report
from nutgraf.evaluation.report import HEADINGS
from nutgraf.evaluation.systems import load_systems
from nutgraf.options import Options
from nutgraf.scoring.folder import EXTRACTOR, MODEL_FILES, ModelFolder
from nutgraf.training.progress import counted, say

MAX_FALL = 0.5  # In points of F1.
MIN_DOCUMENTS = 50


@dataclass(frozen=True)
class Comparison:
    evaluation: Evaluation  # Of the systems "before" and "after".
    n_bytes: tuple[int, int]

    @classmethod
    def measure(cls, before: ModelFolder, after: ModelFolder, examples: Sequence[Example]) -> Self:
        language = before.manifest().language
        paths = {"before": str(before.path.absolute()), "after": str(after.path.absolute())}
        systems = load_systems(paths.values(), Options(language=language), say)
        evaluation = evaluate(
            {name: systems[path] for name, path in paths.items()},
            counted(examples, "comparing the two models"),
            convention="rouge-1.5.5" if language == "en" else "unicode",
            language=language,
        )
        return cls(evaluation, (model_bytes(before), model_bytes(after)))

    def report(self, format: Literal["text", "markdown"] = "text") -> str:
        sizes = [n_bytes / 1e6 for n_bytes in self.n_bytes]
        times = [1000 * run.seconds.mean() for run in self.evaluation.runs.values()]
        lines = [
            f"Size: {sizes[0]:.2f} MB before, {sizes[1]:.2f} MB after ({sizes[1] / sizes[0]:.0%})",
            f"Speed: {times[0]:.1f} ms a document before, {times[1]:.1f} ms after "
            f"({times[0] / times[1]:.2f} times as fast, on one thread)",
        ]
        gap = "\n\n" if format == "markdown" else "\n"
        return f"{gap.join(lines)}\n\n{report(self.evaluation, format)}"

    def warnings(self) -> Iterator[str]:
        """A fall counts if it is large, or if it is certain."""
        change = self.evaluation.difference("after", "before")
        means, highs = 100 * change.mean[:, -1], change.high[:, -1]
        if falls := [
            f"{heading} by {-mean:.2f}"
            for heading, mean, high in zip(HEADINGS, means, highs, strict=True)
            if mean < -MAX_FALL or high < 0
        ]:
            yield f"quality fell: {', '.join(falls)}; compress less, or fine-tune the result"
        if (n_documents := len(self.evaluation.ids)) < MIN_DOCUMENTS:
            yield f"too few documents ({n_documents}) to trust ROUGE: give {MIN_DOCUMENTS} or more"


def model_bytes(folder: ModelFolder) -> int:
    """What loading reads, a matcher's extractor included."""
    paths = (part / name for part in (folder.path, folder.path / EXTRACTOR) for name in MODEL_FILES)
    return sum(path.stat().st_size for path in paths if path.exists())
