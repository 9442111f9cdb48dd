"""A labelled question, and ways to choose among many."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.errors import InputError
from egomas_ros.records import Request, digest

SPLITS = ("all", "tune", "held-out")


@dataclass(frozen=True, slots=True)
class Window:
    """A span of gold evidence. `text` is set where the labels quote the evidence itself."""

    start: int
    end: int
    agents: tuple[str, ...] = ()
    text: str = ""


@dataclass(frozen=True)
class Question:
    """A request and its labels. A method is given the request and nothing else."""

    request: Request
    category: str = ""
    span: str = ""  # single or multi, where the benchmark tells them apart.
    answer: str = ""  # The text of the right option.
    gold: tuple[Window, ...] = ()
    has_recall: bool = False  # Whether `gold` holds windows that recall is measured on.
    accept: tuple[re.Pattern[str], ...] = ()
    reject: tuple[re.Pattern[str], ...] = ()
    at: tuple[int, ...] = ()  # A right answer cites an observation that starts at one of these.
    id: str = ""

    @property
    def answerable(self) -> bool:
        """False if the right reply is `not_observed`."""
        return bool(self.answer or self.accept)

    @property
    def agent_count(self) -> int:
        """Count the agents in the gold evidence; zero if the labels name none."""
        return len({agent.casefold() for window in self.gold for agent in window.agents})

    def asked_with(self, **changes: object) -> Question:
        """Change the request, for example with `options=[]`, and keep the id and labels."""
        return replace(self, request=self.request.model_copy(update=changes))


def _split_of(question: Question) -> str:
    """Name the half that a question is in. Its text alone decides, so repeats stay together."""
    return "held-out" if int(digest(question.request.question), 16) % 2 else "tune"


def select(
    questions: Sequence[Question],
    *,
    split: str = "all",
    categories: Sequence[str] = (),
    sample: int = 0,
    seed: int = 0,
) -> list[Question]:
    """Choose questions, in the file's order. A sample holds every smaller one of its seed."""
    if split not in SPLITS:
        raise InputError(f"there is no split {split[:40]!r}; choose one of {', '.join(SPLITS)}")
    known = sorted({question.category for question in questions})
    if unknown := [name for name in categories if name not in known]:
        raise InputError(f"there is no category {unknown[0][:40]!r}; there are {', '.join(known)}")
    chosen = [
        question
        for question in questions
        if split in ("all", _split_of(question))
        and (not categories or question.category in categories)
    ]
    if sample:
        drawn = set(sorted((q.id for q in chosen), key=lambda key: digest(seed, key))[:sample])
        chosen = [question for question in chosen if question.id in drawn]
    return chosen
