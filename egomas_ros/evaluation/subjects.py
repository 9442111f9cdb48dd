"""What is put to the test: a method on a memory file, or on the running team."""

import threading
from collections.abc import Callable
from functools import partial
from typing import Protocol

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.inquiry import raise_if_failed
from egomas_ros.answering.methods import METHODS, oracle
from egomas_ros.errors import InputError
from egomas_ros.evaluation.gold import records_in
from egomas_ros.evaluation.questions import Question
from egomas_ros.evaluation.scoring import TOP
from egomas_ros.memory.reader import Memory
from egomas_ros.recordings.egolife.names import FIRST_DAY
from egomas_ros.records import Evidence, Reply, Request
from egomas_ros.settings.team import Team
from egomas_ros.times import Calendar, find_zone, machine_zone

ORACLE = "oracle"


class Subject(Protocol):
    """Answers questions by the method that their request names."""

    calendar: Calendar
    memory: Memory | None

    def check(self, request: Request) -> None:
        """Refuse a method or agent that is known to be wrong, before any question is asked."""

    def ask(self, question: Question, cancelled: threading.Event) -> Reply:
        """Answer, with up to 20 pieces of evidence."""

    def search(self, question: Question, reply: Reply | None) -> tuple[Evidence, ...]:
        """Give the top 20 observations, or raise an `EgomasError`."""


class MemorySubject:
    """The methods on a memory file, and `oracle` beside them."""

    def __init__(self, answerer: Answerer, *, retrieval_only: bool = False) -> None:
        self._answerer, self._retrieval_only = answerer, retrieval_only
        self.memory: Memory | None = answerer.resources.memory
        self.calendar = answerer.resources.memory.calendar

    def check(self, request: Request) -> None:
        """Refuse an unknown method or agent, or a missing model, before any question is asked."""
        if request.method not in (*METHODS, ORACLE):
            known = ", ".join((*METHODS, ORACLE))
            raise InputError(f"there is no method {request.method[:40]!r}; choose one of {known}")
        self._answerer.inquire(request)
        if request.method != ORACLE:
            method = self._answerer.method(request.method)
            if getattr(method, "needs_generator", False) and not self._retrieval_only:
                self._answerer.resources.models.require_generator(f"The method {request.method}")
            if (learn_words := getattr(method, "learn_words", None)) and not self._retrieval_only:
                learn_words()

    def _for(self, question: Question) -> Answerer:
        """Only `oracle` is built with the labels, and anew for each question."""
        if question.request.method != ORACLE:
            return self._answerer
        shared = self._answerer.resources
        evidence = [records_in(window, shared.memory) for window in question.gold]
        methods = {ORACLE: partial(oracle, evidence)}
        return Answerer(shared.memory, shared.team, models=shared.models, methods=methods)

    def ask(self, question: Question, cancelled: threading.Event) -> Reply:
        """Answer, with up to 20 pieces of evidence."""
        return self._for(question).ask(question.request, cancelled=cancelled)

    def search(self, question: Question, reply: Reply | None) -> tuple[Evidence, ...]:
        """Run the method's search, since an answer may cite less than was found."""
        return self._for(question).search(question.request, TOP)


class TeamSubject:
    """The running team. `/ask_team` has no search of its own, so cited evidence stands for it."""

    memory: Memory | None = None

    def __init__(self, ask: Callable[[Request], Reply], team: Team) -> None:
        """`team` gives the time zone and first day in which the labels are read."""
        self._ask = ask
        zone = find_zone(team.time_zone or machine_zone())
        self.calendar = Calendar(zone, team.first_day or FIRST_DAY)

    def check(self, request: Request) -> None:
        """Refuse `oracle`; the team judges the rest."""
        if request.method == ORACLE:
            raise InputError("`oracle` needs --memory, as labels are never sent to the team")

    def ask(self, question: Question, cancelled: threading.Event) -> Reply:
        """Answer, with up to 20 pieces of evidence."""
        return self._ask(question.request)

    def search(self, question: Question, reply: Reply | None) -> tuple[Evidence, ...]:
        """Give the evidence of the team's answer."""
        reply = reply or self._ask(question.request)
        raise_if_failed(reply)
        return reply.evidence
