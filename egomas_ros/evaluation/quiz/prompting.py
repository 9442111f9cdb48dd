"""What the model stages share: showing records that fit, and asking many things at once."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from egomas_ros.answering.reader.prompt import observation_line
from egomas_ros.answering.reader.reading import Reader, Record
from egomas_ros.models.interfaces import Generator
from egomas_ros.models.prompting import DATA_RULE, Shape
from egomas_ros.recordings.report import Progress
from egomas_ros.records import Observation
from egomas_ros.times import Calendar

Job = TypeVar("Job")
Done = TypeVar("Done")

_SYSTEM = f"You make and check questions about what a team of agents recorded. {DATA_RULE}"


@dataclass(frozen=True)
class Prompter:
    """Asks one model. A reply in the wrong form raises `UnparsableError`."""

    model: Generator
    calendar: Calendar

    def ask(
        self,
        task: str,
        shape: type[Shape],
        *,
        reply: int,
        records: Sequence[Observation] = (),
        options: Sequence[str] = (),
    ) -> tuple[Shape, list[Observation]]:
        """Show the first records that fit, numbered in time order, and give those too."""
        reader = Reader(self.model, system=_SYSTEM)
        if not records:
            return reader.ask(task, shape, reply, context=options), []
        lines = [Record(o, observation_line(o, self.calendar), o.start) for o in records]
        said, shown = reader.read(lines, task, shape, reply, options)
        return said, [record.source for record in shown]


@dataclass(frozen=True)
class Crew:
    """Does a stage's jobs, `workers` at once, with progress."""

    progress: Progress
    workers: int = 1

    def map(self, title: str, do: Callable[[Job], Done], jobs: Sequence[Job]) -> list[Done]:
        """Give the results in the jobs' order. An error or Ctrl-C drops the jobs that wait."""
        pool, results = ThreadPoolExecutor(self.workers), []
        try:
            with self.progress(title) as advance:
                for result in pool.map(do, jobs):
                    results.append(result)
                    advance(len(results), len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
        return results
