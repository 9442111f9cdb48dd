"""Queues questions for a few worker threads, and holds each to its time limit."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field

from egomas_ros.answering.inquiry import TOO_LATE, Stage, StoppedError, TimeLimit, failure
from egomas_ros.errors import UnavailableError
from egomas_ros.records import Reply, Request
from egomas_ros.settings.answering import AnsweringSettings


@dataclass(eq=False)
class Question:
    """A request on its way. `wake` is called, on a worker's thread, whenever there is news."""

    request: Request
    method: str
    limit: TimeLimit
    wake: Callable[[], None]
    began: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)
    stages: deque[Stage] = field(default_factory=deque)
    reply: Reply | None = None

    @property
    def elapsed(self) -> float:
        """Seconds since it was asked, waiting included."""
        return time.monotonic() - self.began

    def tell(self, stage: str) -> None:
        """Pass on what is being done now."""
        self.stages.append(stage if isinstance(stage, Stage) else Stage(stage))
        self.wake()

    def settle(self, reply: Reply) -> None:
        """Give the reply, unless there is one, and call off the work."""
        self.reply = self.reply or reply
        self.cancelled.set()

    def fail(self, error: Exception) -> None:
        """Settle it with the reply that stands for an error."""
        self.settle(failure(error, self.method))

    def give_up_if_late(self) -> None:
        """Reply for a method that is still inside a long call."""
        if self.limit.is_overrun:
            self.fail(StoppedError(TOO_LATE))


class QuestionQueue:
    """Answers `answering.workers` at once, lets `answering.queue` wait, and refuses the rest."""

    def __init__(self, settings: AnsweringSettings, answer: Callable[[Question], Reply]) -> None:
        self.busy = 0
        self._settings, self._answer = settings, answer
        self._waiting: deque[Question] = deque()
        self._changed = threading.Condition()
        for _ in range(settings.workers):
            threading.Thread(target=self._serve, daemon=True).start()

    @property
    def waiting(self) -> int:
        """How many questions have no worker yet."""
        return len(self._waiting)

    def take(self, request: Request, wake: Callable[[], None] = lambda: None) -> Question:
        """Queue a request, or refuse it at once if the queue is full."""
        settings = self._settings
        limit = TimeLimit(request.time_limit, settings.time_limit)
        question = Question(request, request.method or settings.method, limit, wake)
        with self._changed:
            self._waiting = deque(q for q in self._waiting if q.reply is None)
            if self.busy + self.waiting >= settings.workers + settings.queue:
                question.fail(
                    UnavailableError("Too many questions are waiting; ask again shortly.")
                )
            else:
                self._waiting.append(question)
                self._changed.notify()
        return question

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                question = self._waiting.popleft()
                self.busy += 1
            try:
                reply = question.reply or self._answer(question)
            except Exception as error:  # The caller gets a reply, and the worker lives on.
                reply = failure(error, question.method)
            with self._changed:
                self.busy -= 1
            question.settle(reply)
            question.wake()
