"""What the model stages share: showing records that fit, and asking many things at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

from egomas_ros.answering.reader.prompt import LETTERS, how_many_fit, observation_line, with_fewer
from egomas_ros.models.interfaces import Generator, PromptTooLongError
from egomas_ros.models.prompting import DATA_RULE, Shape, ask_json, data_block
from egomas_ros.recordings.report import Progress
from egomas_ros.records import Observation
from egomas_ros.times import Calendar

Job = TypeVar("Job")
Done = TypeVar("Done")

_SYSTEM = f"You make and check questions about what a team of agents recorded. {DATA_RULE}"


def question_block(question: str, options: Sequence[str]) -> str:
    """Write a question and its options with their letters."""
    lettered = (f"{letter}. {option}" for letter, option in zip(LETTERS, options, strict=False))
    return data_block("question", [question, *lettered])


@dataclass(frozen=True)
class Prompter:
    """Asks one model. A reply in the wrong form raises `UnparsableError`."""

    model: Generator
    calendar: Calendar

    def ask(
        self, task: str, shape: type[Shape], *, reply: int, records: Sequence[Observation] = ()
    ) -> tuple[Shape, list[Observation]]:
        """Show the first records that fit, numbered in time order, and give those too."""
        model = self.model
        lines = {seen.id: observation_line(seen, self.calendar) for seen in records}
        count = how_many_fit(model, map(model.count_tokens, lines.values()), task, reply)
        if records and not count:
            raise PromptTooLongError(f"not one record fits the context of {model.name}; raise it")

        def attempt(taken: Sequence[Observation]) -> tuple[Shape, list[Observation]]:
            shown = sorted(taken, key=lambda seen: seen.start)
            numbered = [f"[{number}] {lines[seen.id]}" for number, seen in enumerate(shown, 1)]
            return ask_json(
                lambda prompt, **options: model.generate(prompt, **options).text,
                f"{data_block('records', numbered)}\n{task}" if shown else task,
                shape,
                context=numbered,
                system=_SYSTEM,
                max_tokens=reply,
            ), shown

        return with_fewer(records[:count], attempt)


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
