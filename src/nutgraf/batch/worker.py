"""From a task to its record."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from nutgraf.batch.job import Task
from nutgraf.errors import NutgrafError
from nutgraf.options import Options
from nutgraf.reading import read_file
from nutgraf.summarizer import Summarizer

Record: TypeAlias = dict[str, Any]

N_CHUNK_TASKS = 16  # Enough to hide the cost of sending them to another process.


class Worker:
    """One loaded model. Calling it gives a task's summary, or the reason that it has none."""

    def __init__(self, model: str | None, options: Options) -> None:
        self.summarizer = Summarizer.load(model)
        self.options = options
        # Options that the model cannot honour should fail once, here, and not for every row.
        self.summarizer.apply("This is a trial. It has two sentences.", options)

    def __call__(self, task: Task) -> Record:
        if isinstance(task.content, NutgrafError):
            return _failure(task, str(task.content))
        try:
            text = read_file(task.content) if isinstance(task.content, Path) else task.content
            return {"id": task.id, **self.summarizer.apply(text, self.options).to_dict()}
        except NutgrafError as error:
            return _failure(task, str(error))
        except Exception as error:  # Else this row would end every attempt to carry on.
            return _failure(task, f"{type(error).__name__}: {error}")


def chunks(tasks: Iterable[Task]) -> Iterator[list[Task]]:
    """Group rows to send to a worker. A document may be a book, so it ends its chunk."""
    chunk: list[Task] = []
    for task in tasks:
        chunk.append(task)
        if len(chunk) == N_CHUNK_TASKS or isinstance(task.content, Path):
            yield chunk
            chunk = []
    if chunk:
        yield chunk


def _failure(task: Task, cause: str) -> Record:
    prefix = f"{task.place}: "
    return {"id": task.id, "error": prefix + cause.removeprefix(prefix)}
