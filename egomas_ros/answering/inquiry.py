"""One question on its way to an answer, and what a method must offer."""

from __future__ import annotations

import logging
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol

from egomas_ros.answering.plan import Plan
from egomas_ros.errors import EgomasError, error_for, status_of
from egomas_ros.looks import Order, Report
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.strays import Dating
from egomas_ros.models.interfaces import Generator, UnparsableError
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import limit_clock
from egomas_ros.records import UNPARSABLE, Mark, Observation, Reply, Request, Scope
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

CANCELLED = "The question was cancelled."
TOO_LATE = "The time limit passed before an answer was found."

_OVERTIME = 0.5  # Seconds for a method to notice its time limit, and reply in its own words.


class StoppedError(EgomasError):
    """The time limit passed, or the caller cancelled."""

    status = "timed_out"


def failure(error: Exception, method: str = "") -> Reply:
    """Give the reply that stands for an error. One that nobody foresaw is logged too."""
    if not isinstance(error, EgomasError):
        logger.error("A question failed.", exc_info=error)
    reason = UNPARSABLE if isinstance(error, UnparsableError) else ""
    return Reply(status_of(error), str(error) or type(error).__name__, method=method, reason=reason)


def has_failed(reply: Reply) -> bool:
    """Tell whether a reply stands for an error."""
    return reply.status not in ("answered", "not_observed")


def raise_if_failed(reply: Reply) -> None:
    """Raise the error that a reply stands for, if it does."""
    if reply.reason == UNPARSABLE:
        raise UnparsableError(reply.answer)
    if has_failed(reply):
        raise error_for(reply.status, reply.answer)


class TimeLimit:
    """A caller's own limit is wall time. The default does not run while a model loads."""

    def __init__(self, given: float, default: float) -> None:
        """It starts now. Zero is not given."""
        self._clock = time.monotonic if given else limit_clock.now
        self._end = self._clock() + (given or default)

    @property
    def left(self) -> float:
        """The seconds that are left; below zero once it has passed."""
        return self._end - self._clock()

    @property
    def is_overrun(self) -> bool:
        """Whether the method must be inside a long call, so that another has to reply for it."""
        return self.left < -_OVERTIME


class FrameAccess(Protocol):
    """The way to the frames: robots that keep them, or recordings that are still on disk."""

    def agents(self) -> Sequence[str]:
        """List who has frames, in reach or not. It is quick, and asks nobody."""

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Ask every agent at once, and give each one's report within its order's time limit."""

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame by its id as a JPEG, or raise `UnavailableError`."""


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
    marks: tuple[Mark, ...] = ()


@dataclass(frozen=True)
class Finding:
    """A method's answer. `Answerer` adds the method, gaps, token counts and cited evidence."""

    reply: Reply
    hits: Sequence[Hit] = ()
    scope: Scope | None = None  # The span looked at, if narrower than the request's.
    about: Scope | None = None  # The same, cut to the agents and places that the question names.
    plan: Plan | None = None

    def after(self, steps: str) -> Finding:
        """Begin the explanation with the steps that led up to it."""
        explanation = f"{steps} {self.reply.explanation}".strip()
        return replace(self, reply=replace(self.reply, explanation=explanation))

    def refused(self, reason: str, answer: str, *, hits: Sequence[Hit] | None = None) -> Finding:
        """Make it `not_observed`. `answer` leads with the reason in words."""
        unanswered = replace(self.reply, status="not_observed", confidence=0.0, value=None)
        reply = replace(unanswered, reason=reason, answer=answer)
        return replace(self, reply=reply, hits=self.hits if hits is None else hits)

    def with_choice(self, options: Sequence[str]) -> Finding:
        """Let the chosen option be the value, unless the method gave another."""
        reply = self.reply
        if reply.status != "answered" or reply.value is not None:
            return self
        value = options[reply.choice] if 0 <= reply.choice < len(options) else None
        return replace(self, reply=replace(reply, value=value))


def unparsable(error: UnparsableError, model: str, hits: Sequence[Hit] = ()) -> Finding:
    """Report a model's reply that could not be read. No guess takes its place."""
    return Finding(replace(failure(error), model=model), hits)


@dataclass
class Inquiry:
    """A checked request. Nothing outside `scope` may be used.

    That ends at `now`, or if the request gives none, with the last record that can be believed.
    """

    request: Request
    scope: Scope
    now: int
    limit: TimeLimit
    cancelled: threading.Event = field(default_factory=threading.Event)
    on_stage: Callable[[Stage], None] | None = None
    prompt_tokens: int = 0
    completion_tokens: int = 0
    round: int = 0
    frames_examined: int = 0
    dating: Dating | None = None  # Of a memory. A single video has none.
    renamed: tuple[str, ...] = ()  # What the site's own words in the request were taken for.

    def check(self) -> None:
        """Stop if the time is up or the caller has cancelled."""
        if self.cancelled.is_set():
            raise StoppedError(CANCELLED)
        if self.limit.left < 0:
            raise StoppedError(TOO_LATE)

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
        reply = model.generate(prompt, timeout=self.limit.left, **options)
        self.prompt_tokens += reply.prompt_tokens
        self.completion_tokens += reply.completion_tokens
        return reply.text


class Method(Protocol):
    """A named way to answer. One instance serves many questions, from several threads."""

    def search(self, inquiry: Inquiry, top: int) -> Sequence[Hit]:
        """Find evidence, best first."""

    def answer(self, inquiry: Inquiry) -> Finding:
        """Answer the question."""
