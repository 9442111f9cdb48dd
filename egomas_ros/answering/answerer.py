"""Checks a request, runs its method, and completes the reply."""

import atexit
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import replace
from queue import Empty, SimpleQueue
from typing import TypeVar

from egomas_ros.answering.caveats import bearing_on, left_out, with_clocks
from egomas_ros.answering.citing import cite, with_goals
from egomas_ros.answering.english.clauses import match_name
from egomas_ros.answering.inquiry import (
    CANCELLED,
    TOO_LATE,
    FrameAccess,
    Hit,
    Inquiry,
    Method,
    Resources,
    Stage,
    StoppedError,
    TimeLimit,
    failure,
)
from egomas_ros.answering.methods import METHODS
from egomas_ros.answering.reasons import Reasons
from egomas_ros.answering.renaming import Renaming, with_notes
from egomas_ros.answering.standing.offering import offer
from egomas_ros.errors import EgomasError, InputError, located
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.strays import dating
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import is_any_busy, limit_clock
from egomas_ros.records import Evidence, Reply, Request, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import terms

Result = TypeVar("Result")
OnStage = Callable[[Stage], None]

_THREAD = "question"
_POLL = 0.05


def within(
    limit: TimeLimit,
    work: Callable[[threading.Event, OnStage], Result],
    cancelled: threading.Event | None = None,
    on_stage: OnStage | None = None,
) -> Result:
    """Do `work` on a thread, and raise `StoppedError` on time even if it is inside a model.

    It is given the event that calls it off, and a way to tell its stages to this thread.
    """
    outcome: Future[Result] = Future()
    stages: SimpleQueue[Stage | None] = SimpleQueue()
    called_off, heard = threading.Event(), threading.Semaphore(0)

    def tell(stage: Stage) -> None:
        stages.put(stage)
        if not called_off.is_set():
            heard.acquire()  # The caller may cancel on hearing it, and then nothing more is done.

    def run() -> None:
        try:
            outcome.set_result(work(called_off, tell))
        except BaseException as error:
            outcome.set_exception(error)
        stages.put(None)

    thread = threading.Thread(target=run, name=_THREAD, daemon=True)
    thread.start()
    try:
        while not (cancelled and cancelled.is_set()):
            if limit.is_overrun and not outcome.done():
                raise StoppedError(TOO_LATE)
            try:
                stage = stages.get(timeout=_POLL)
            except Empty:
                continue
            if stage is None:
                thread.join()
                return outcome.result()
            if on_stage:
                on_stage(stage)
            if not (cancelled and cancelled.is_set()):
                heard.release()
        raise StoppedError(CANCELLED)
    finally:
        called_off.set()
        heard.release()


def _abandoned() -> list[threading.Thread]:
    return [thread for thread in threading.enumerate() if thread.name == _THREAD]


def work_goes_on() -> bool:
    """Tell whether Python's exit would wait for work that nobody needs any more."""
    return bool(limit_clock.waiting or _abandoned())


@atexit.register
def _let_models_finish() -> None:
    """Python's exit aborts on a thread that is inside a model. One at a server can be left."""
    for thread in _abandoned():
        thread.join(1)
        while thread.is_alive() and is_any_busy():
            thread.join(1)


class Answerer:
    """Answers questions about one memory, from any number of threads."""

    def __init__(
        self,
        memory: Memory,
        team: Team,
        *,
        models: Models | None = None,
        clock: Callable[[], int] | None = None,
        methods: Mapping[str, Callable[[Resources], Method]] = METHODS,
        access: Callable[[Resources], FrameAccess] | None = None,
    ) -> None:
        """`clock` gives the default `now`; without one, or while it reads zero, the records do.

        `access` makes the way to the frames; without it nothing is looked at again.
        """
        resources = Resources(memory, models or Models(team.models), team)
        self.resources = replace(resources, access=access(resources)) if access else resources
        self._clock = clock or (lambda: 0)
        self._reasons, self._renaming = Reasons(memory), Renaming(memory)
        self._factories = methods
        self._methods: dict[str, Method] = {}
        self._guard = threading.Lock()

    def method(self, name: str = "") -> Method:
        """Give a method by name, or the team's default."""
        name = name or self.resources.team.answering.method
        if name not in self._factories:
            known = ", ".join(self._factories)
            raise InputError(f"there is no method {name[:40]!r}; choose one of {known}")
        with self._guard:
            if name not in self._methods:
                with limit_clock.stopped():  # It imports its models' libraries.
                    self._methods[name] = self._factories[name](self.resources)
            return self._methods[name]

    def warm_up(self) -> None:
        """Make the default method, and let it load what its first question would wait for."""
        if prepare := getattr(self.method(), "warm_up", None):
            prepare()

    def _limit(self, request: Request) -> TimeLimit:
        return TimeLimit(request.time_limit, self.resources.team.answering.time_limit)

    def inquire(self, request: Request) -> Inquiry:
        """Read a request's times and agents, or raise `InputError`."""
        memory = self.resources.memory
        # The default method looks for each of a thing's names by itself.
        with_all = (request.method or self.resources.team.answering.method) != "timeline"
        request, renamed = self._renaming.request(request, with_all=with_all)
        calendar = memory.calendar
        times = {}
        for key in ("since", "until", "now"):
            if text := getattr(request, key):
                with located(key):
                    times[key] = (calendar.parse_end if key == "until" else calendar.parse)(text)
        dated = dating(memory, self._clock())
        now, reach = times.get("now", dated.now), times.get("now", dated.reach)
        since = times.get("since", 0)
        if since > times.get("until", since):
            raise InputError("since is after until")
        known = [agent.name for agent in memory.agents()] if request.agents else []
        agents = []
        for typed in request.agents:
            if not (name := match_name(typed, known)) and known:
                raise InputError(f"agents: there is no {typed!r}; the team is {', '.join(known)}")
            agents.append(name or typed)
        scope = Scope(since, min(times.get("until", reach), reach), tuple(agents))
        return Inquiry(request, scope, now, self._limit(request), dating=dated, renamed=renamed)

    def ask(
        self,
        request: Request,
        *,
        cancelled: threading.Event | None = None,
        on_stage: OnStage | None = None,
    ) -> Reply:
        """Answer on time. Bad requests, time limits and missing models come back as a status."""
        limit = self._limit(request)

        def work(called_off: threading.Event, tell: OnStage) -> Reply:
            with closing(self.resources.memory):  # This thread's connection.
                return self.answer(request, limit, called_off, tell)

        try:
            return within(limit, work, cancelled, on_stage)
        except StoppedError as error:
            return failure(error, request.method or self.resources.team.answering.method)

    def answer(
        self, request: Request, limit: TimeLimit, cancelled: threading.Event, on_stage: OnStage
    ) -> Reply:
        """Answer on this thread, which a long call can keep past the limit."""
        name = request.method or self.resources.team.answering.method
        try:
            method, inquiry = self.method(name), self.inquire(request)
            if offered := offer(request, self.resources.memory, self.resources.team):
                return replace(offered, method=name)
            inquiry = replace(inquiry, limit=limit, cancelled=cancelled, on_stage=on_stage)
            finding = self._reasons.explain(method.answer(inquiry), inquiry)
            finding = finding.with_choice(request.options)
            finding = with_clocks(finding, inquiry, self.resources.memory)
        except EgomasError as error:
            return failure(error, name)
        scope = finding.scope or inquiry.scope
        return replace(
            finding.reply,
            method=name,
            model=finding.reply.model or "none",
            gaps=find_gaps(
                self.resources.memory, replace(scope, until=min(scope.until, inquiry.now))
            ),
            evidence=self._cite(inquiry.request, finding.hits[: request.max_evidence]),
            understood_as=with_notes(finding.reply.understood_as, inquiry.renamed),
            prompt_tokens=inquiry.prompt_tokens,
            completion_tokens=inquiry.completion_tokens,
        )

    def search(self, request: Request, top: int = 20) -> tuple[Evidence, ...]:
        """Find evidence alone, best first. Raises an `EgomasError` where `ask` gives a status."""
        inquiry = self.inquire(request)
        request = inquiry.request

        def work(called_off: threading.Event, _: OnStage) -> tuple[Evidence, ...]:
            inquiry.cancelled = called_off
            with closing(self.resources.memory):
                hits = self.method(request.method).search(inquiry, top)
                strays = bearing_on(request.question, left_out(self.resources.memory, inquiry))
                return self._cite(request, [*hits, *strays][:top])

        return within(inquiry.limit, work)

    def _cite(self, request: Request, hits: Sequence[Hit]) -> tuple[Evidence, ...]:
        asked = " ".join([request.question, *request.options])
        wanted = set(terms(" ".join([asked, *self.resources.memory.words.others_in(asked)])))
        calendar = self.resources.memory.calendar
        hits = with_goals(hits, self.resources.memory, time.time_ns())
        return tuple(cite(hit, wanted, calendar) for hit in hits)
