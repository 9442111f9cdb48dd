"""One question on its way to an answer, and what a method must offer."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from egomas_ros.errors import EgomasError
from egomas_ros.looks import Order, Report
from egomas_ros.memory.reader import Memory
from egomas_ros.models.interfaces import Generator, UnparsableError
from egomas_ros.models.loading import Models
from egomas_ros.records import UNPARSABLE, Observation, Reply, Request, Scope
from egomas_ros.settings.team import Team


class StoppedError(EgomasError):
    """The time limit passed, or the caller cancelled."""


class FrameAccess(Protocol):
    """The way to the frames: robots that keep them, or recordings that are still on disk."""

    def agents(self) -> Sequence[str]:
        """List who has frames, in reach or not. It is quick, and asks nobody."""
        ...

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Ask every agent at once, and give each one's report within its order's time limit."""
        ...

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame by its id as a JPEG, or raise `UnavailableError`."""
        ...


class Stage(str):
    """What is being done now, in a few words, and how far looking again has come."""

    round = 0
    frames_examined = 0


@dataclass(frozen=True)
class Resources:
    """What every method is built from."""

    memory: Memory
    models: Models
    team: Team
    access: FrameAccess | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """An observation found for a question. `focus` is the part of its text that matters."""

    observation: Observation
    score: float = 0.0
    focus: str = ""


@dataclass(frozen=True)
class Finding:
    """A method's answer. `Answerer` adds the method, gaps, token counts and cited evidence."""

    reply: Reply
    hits: Sequence[Hit] = ()
    scope: Scope | None = None  # The span looked at, if narrower than the request's.

    def after(self, steps: str) -> Finding:
        """Begin the explanation with the steps that led up to it."""
        explanation = f"{steps} {self.reply.explanation}".strip()
        return replace(self, reply=replace(self.reply, explanation=explanation))


def unparsable(error: UnparsableError, model: str, hits: Sequence[Hit] = ()) -> Finding:
    """Report a model's reply that could not be read. No guess takes its place."""
    return Finding(Reply("unavailable", str(error), model=model, reason=UNPARSABLE), hits)


@dataclass
class Inquiry:
    """A checked request. `scope` already ends at `now`, and nothing outside it may be used."""

    request: Request
    scope: Scope
    now: int
    deadline: float  # On time.monotonic().
    cancelled: threading.Event = field(default_factory=threading.Event)
    on_stage: Callable[[Stage], None] | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    round: int = 0
    frames_examined: int = 0

    def check(self) -> None:
        """Stop if the time is up or the caller has cancelled."""
        if self.cancelled.is_set():
            raise StoppedError("The question was cancelled.")
        if time.monotonic() > self.deadline:
            raise StoppedError("The time limit passed before an answer was found.")

    def stage(self, name: str) -> None:
        """Tell the caller what comes next, or stop."""
        self.check()
        if self.on_stage:
            stage = Stage(name)
            stage.round, stage.frames_examined = self.round, self.frames_examined
            self.on_stage(stage)

    def generate(self, model: Generator, prompt: str, **options: Any) -> str:
        """Call a model within the time that is left, and count its tokens."""
        self.check()
        reply = model.generate(prompt, timeout=self.deadline - time.monotonic(), **options)
        self.prompt_tokens += reply.prompt_tokens
        self.completion_tokens += reply.completion_tokens
        return reply.text


class Method(Protocol):
    """A named way to answer. One instance serves many questions, from several threads."""

    def search(self, inquiry: Inquiry, top: int) -> Sequence[Hit]:
        """Find evidence, best first."""
        ...

    def answer(self, inquiry: Inquiry) -> Finding:
        """Answer the question."""
        ...
