"""Checks a request, runs its method, and completes the reply."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from egomas_ros.answering.citing import cite, with_goals
from egomas_ros.answering.english.names import match_name
from egomas_ros.answering.inquiry import (
    FrameAccess,
    Hit,
    Inquiry,
    Method,
    Resources,
    Stage,
    StoppedError,
)
from egomas_ros.answering.methods import METHODS
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.reader import Memory
from egomas_ros.models.loading import Models
from egomas_ros.records import Evidence, Reply, Request, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.words import terms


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
        """`clock` gives the default `now`; without one it is the end of the last observation.

        `access` makes the way to the frames; without it nothing is looked at again.
        """
        resources = Resources(memory, models or Models(team.models), team)
        self.resources = replace(resources, access=access(resources)) if access else resources
        self._clock = clock or (lambda: memory.span()[1])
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
                self._methods[name] = self._factories[name](self.resources)
            return self._methods[name]

    def warm_up(self) -> None:
        """Make the default method, and let it load what its first question would wait for."""
        if prepare := getattr(self.method(), "warm_up", None):
            prepare()

    def inquire(self, request: Request) -> Inquiry:
        """Read a request's times and agents, or raise `InputError`."""
        memory = self.resources.memory
        calendar = memory.calendar
        times = {}
        for key in ("since", "until", "now"):
            try:
                if text := getattr(request, key):
                    times[key] = calendar.parse(text)
            except InputError as error:
                raise InputError(f"{key}: {error}") from error
        now = times["now"] if "now" in times else self._clock()
        since = times.get("since", 0)
        if since > times.get("until", since):
            raise InputError("since is after until")
        known = [agent.name for agent in memory.agents()]
        agents = []
        for typed in request.agents:
            if not (name := match_name(typed, known)) and known:
                raise InputError(f"agents: there is no {typed!r}; the team is {', '.join(known)}")
            agents.append(name or typed)
        scope = Scope(since, min(times.get("until", now), now), tuple(agents))
        limit = request.time_limit or self.resources.team.answering.time_limit
        return Inquiry(request, scope, now, time.monotonic() + limit)

    def ask(
        self,
        request: Request,
        *,
        cancelled: threading.Event | None = None,
        on_stage: Callable[[Stage], None] | None = None,
    ) -> Reply:
        """Answer. Bad requests, time limits and missing models come back as a status."""
        name = request.method or self.resources.team.answering.method
        try:
            method = self.method(name)
            inquiry = self.inquire(request)
            inquiry.cancelled, inquiry.on_stage = cancelled or inquiry.cancelled, on_stage
            finding = method.answer(inquiry)
        except InputError as error:
            return Reply("bad_request", str(error), method=name)
        except StoppedError as error:
            return Reply("timed_out", str(error), method=name)
        except UnavailableError as error:
            return Reply("unavailable", str(error), method=name)
        return replace(
            finding.reply,
            method=name,
            model=finding.reply.model or "none",
            gaps=find_gaps(self.resources.memory, finding.scope or inquiry.scope),
            evidence=self._cite(request, finding.hits[: request.max_evidence]),
            prompt_tokens=inquiry.prompt_tokens,
            completion_tokens=inquiry.completion_tokens,
        )

    def search(self, request: Request, top: int = 20) -> tuple[Evidence, ...]:
        """Find evidence alone, best first. Raises an `EgomasError` where `ask` gives a status."""
        hits = self.method(request.method).search(self.inquire(request), top)
        return self._cite(request, hits[:top])

    def _cite(self, request: Request, hits: Sequence[Hit]) -> tuple[Evidence, ...]:
        wanted = set(terms(" ".join([request.question, *request.options])))
        calendar = self.resources.memory.calendar
        hits = with_goals(hits, self.resources.memory, time.time_ns())
        return tuple(cite(hit, wanted, calendar) for hit in hits)
