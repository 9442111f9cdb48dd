"""Queues questions for a few worker threads, and holds each to its time limit."""

from __future__ import annotations

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.inquiry import FrameAccess, Resources, Stage
from egomas_ros.errors import EgomasError
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

_OVERTIME = 0.5  # Seconds for a method to notice its time limit, and reply in its own words.
_RETRY = 2.0  # Seconds between attempts at a memory file that cannot be read.


@dataclass(eq=False)
class Question:
    """A request on its way. Whoever gives it a reply first has the last word."""

    request: Request
    method: str
    limit: float
    began: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)
    stages: deque[Stage] = field(default_factory=deque)
    reply: Reply | None = None

    @property
    def elapsed(self) -> float:
        """Seconds since it was asked, waiting included."""
        return time.monotonic() - self.began

    def settle(self, reply: Reply) -> None:
        """Give the reply, unless there is one, and call off the work."""
        self.reply = self.reply or reply
        self.cancelled.set()

    def give_up_if_late(self) -> None:
        """Reply for a method that is still inside a long call."""
        if self.elapsed > self.limit + _OVERTIME:
            text = "The time limit passed before an answer was found."
            self.settle(Reply("timed_out", text, method=self.method))


class QuestionQueue:
    """Answers `answering.workers` questions at once. `wake` is called whenever there is news."""

    def __init__(
        self,
        team: Team,
        clock: Callable[[], int],
        wake: Callable[[], None],
        access: Callable[[Resources], FrameAccess] | None = None,
    ) -> None:
        self.busy = 0
        self.problem = ""
        self._team, self._clock, self._wake, self._access = team, clock, wake, access
        self._waiting: deque[Question] = deque()
        self._changed, self._opening = threading.Condition(), threading.Lock()
        self._answerer: Answerer | None = None
        for job in (self._warm_up, *[self._context] * team.answering.workers):
            threading.Thread(target=job, daemon=True).start()

    @property
    def has_memory(self) -> bool:
        """Whether the memory file has been opened."""
        return self._answerer is not None

    @property
    def waiting(self) -> int:
        """How many questions have no worker yet."""
        return len(self._waiting)

    def take(self, request: Request) -> Question:
        """Queue a request, or refuse it at once if the queue is full."""
        settings = self._team.answering
        method, limit = request.method or settings.method, request.time_limit or settings.time_limit
        question = Question(request, method, limit)
        with self._changed:
            self._waiting = deque(q for q in self._waiting if q.reply is None)
            if self.busy + self.waiting >= settings.workers + settings.queue:
                text = "Too many questions are waiting; ask again shortly."
                question.settle(Reply("unavailable", text, method=method))
            else:
                self._waiting.append(question)
                self._changed.notify()
        return question

    def _open(self) -> Answerer | None:
        with self._opening:
            if self._answerer is None and self._team.memory_file.exists():
                memory = self._read_new_file()
                # A simulated clock reads zero until its first message comes.
                self._answerer = Answerer(
                    memory,
                    self._team,
                    clock=lambda: self._clock() or memory.span()[1],
                    access=self._access,
                )
            return self._answerer

    def _read_new_file(self) -> Memory:
        try:
            return Memory(self._team.memory_file)
        except EgomasError:
            time.sleep(1.0)  # The memory node may be creating it this moment.
            return Memory(self._team.memory_file)

    def _warm_up(self) -> None:
        try:
            self._wait_for_memory().warm_up()
        except Exception as error:  # It must show in the diagnostics, not end a thread unseen.
            self._complain(error)

    def _wait_for_memory(self) -> Answerer:
        """Keep trying, since the memory node may take long to make or to migrate the file."""
        while True:
            try:
                if answerer := self._open():
                    self.problem = ""
                    return answerer
            except EgomasError as error:
                self._complain(error)
            time.sleep(0.2 if not self.problem else _RETRY)

    def _complain(self, error: Exception) -> None:
        if self.problem != (problem := str(error) or type(error).__name__):
            logger.error("%s", problem, exc_info=not isinstance(error, EgomasError))
        self.problem = problem

    def _context(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                question = self._waiting.popleft()
                self.busy += 1
            reply = question.reply or self._answer_safely(question)
            with self._changed:
                self.busy -= 1
            question.settle(reply)
            self._wake()

    def _answer_safely(self, question: Question) -> Reply:
        try:
            reply = self._answer(question)
        except Exception as error:  # The caller gets a reply, and the worker lives on.
            logger.error(
                "A question failed: %s", error, exc_info=not isinstance(error, EgomasError)
            )
            reply = Reply(
                "unavailable", f"It could not be answered: {error}", method=question.method
            )
        # Trying a method that the team has no model for is no fault of the node's.
        is_usual = question.method == self._team.answering.method
        if is_usual and reply.status != "bad_request":
            self.problem = reply.answer if reply.status == "unavailable" else ""
        return reply

    def _answer(self, question: Question) -> Reply:
        if (answerer := self._open()) is None:
            return Reply(
                "not_observed",
                "Not observed.",
                choice=0 if question.request.options else -1,
                method=question.method,
                model="none",
                explanation="The team has no memory file yet.",
            )

        def on_stage(stage: Stage) -> None:
            question.stages.append(stage)
            self._wake()

        left = max(question.limit - question.elapsed, 1e-6)
        request = question.request.model_copy(update={"time_limit": left})
        return answerer.ask(request, cancelled=question.cancelled, on_stage=on_stage)
