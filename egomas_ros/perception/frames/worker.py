"""Carries out orders to look again at one agent's frames, giving way to live captioning."""

import logging
import os
import re
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from egomas_ros.errors import EgomasError, one_line
from egomas_ros.extras import Asked
from egomas_ros.looks import FIND, Look, Order, Report
from egomas_ros.models.interfaces import ImageText, Pixels
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import limit_clock
from egomas_ros.perception.frames.examiner import Examined, Examiner
from egomas_ros.perception.frames.search import FrameChoice, FrameSearch, FrameSource, Pick
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.frames.view import OutOfTimeError
from egomas_ros.perception.images import THUMBNAIL_SIDE, shrink, to_jpeg
from egomas_ros.records import MAX_NAME, Observation, digest
from egomas_ros.settings.team import Team
from egomas_ros.times import LATEST

logger = logging.getLogger(__name__)

LIVE_SHARE = 3  # While keyframes wait, they get this many seconds for each second of looking.
_FREE_KILOBYTES = 2_500_000  # The default image-text model takes about a third of this.

MOST_ORDERS = 8  # Waiting or under way.
_SEARCH_SHARE = 0.5  # Of an order's time, where frames must be examined afterwards.
_INTERIM = 1.0  # Seconds between reports of the best frames so far.
_NOTHING_TO_DO, _AFTER_FAILURE = 1.0, 300.0  # Seconds to wait.
_one_robot = threading.Lock()  # Robots that share a process share its spare time.


class Turns:
    """Paces one request. Looking is slowed by a busy captioner, and never shut out by it."""

    def __init__(self, busy: Callable[[], bool], deadline: float) -> None:
        self.deadline = deadline  # On `limit_clock`.
        self._busy = busy
        self._began: float | None = None

    def next(self) -> bool:
        """Wait for the next step's turn. False if a step like the last would not end in time."""
        now = limit_clock.now()
        last = 0.0 if self._began is None else now - self._began
        patience = min(now + max(last, 0.3) * LIVE_SHARE, self.deadline)
        while self._busy() and limit_clock.now() < patience:
            time.sleep(0.02)
        self._began = limit_clock.now()
        # A first step may have set a model up, and says little about the next.
        return self._began + min(last, 2.0) < self.deadline


def has_room() -> bool:
    """Tell whether a core and enough memory are free. False where the system does not say."""
    with suppress(OSError, AttributeError):
        free = re.search(r"MemAvailable:\s*(\d+)", Path("/proc/meminfo").read_text())
        idle = len(os.sched_getaffinity(0)) - os.getloadavg()[0]
        return bool(free and int(free[1]) >= _FREE_KILOBYTES and idle >= 1)
    return False


@dataclass(eq=False)
class Job:
    """An order under way. `report` always holds what has been done so far."""

    order: Order
    deadline: float  # On `limit_clock`.
    report: Report = field(default_factory=Report)
    done: threading.Event = field(default_factory=threading.Event)
    called_off: bool = False
    void: bool = False  # Its frames may have been forgotten, so nothing of it may be told.

    @property
    def is_late(self) -> bool:
        """Whether its time is up. Loading a model takes none of it."""
        return limit_clock.now() > self.deadline

    def result(self) -> Report:
        """Give the report now, and call off the rest."""
        finished, self.called_off = self.done.is_set(), True
        if self.void:
            return Report(problem="it was forgetting frames")
        if finished:
            return self.report
        return replace(self.report, problem=self.report.problem or "its time ran out")


class Looker:
    """`busy` tells whether live captioning has work. `learn` is given each look worth keeping."""

    def __init__(
        self,
        agent: str,
        source: FrameSource,
        models: Models,
        team: Team,
        *,
        busy: Callable[[], bool] = lambda: False,
        learn: Callable[[Observation], None] = lambda _: None,
    ) -> None:
        self.agent, self.source = agent, source
        self._matcher = models.image_text()
        self._batch = models.settings.image_text and models.settings.image_text.batch
        self._examiner = Examiner(models, team)
        self._busy, self._learn = busy, learn
        self._pool = ThreadPoolExecutor(1, "looker")
        self._jobs: set[Job] = set()

    @property
    def idle(self) -> bool:
        """Whether no order is waiting or under way."""
        return not self._jobs

    def start(self, order: Order) -> Job:
        """Queue an order, whose time starts now. Raises `InputError` for a bad one."""
        job = Job(order.checked(), limit_clock.now() + order.time_limit)
        if len(self._jobs) >= MOST_ORDERS:
            job.report = Report(problem="it has too many requests")
            job.done.set()
        else:
            self._jobs.add(job)
            self._pool.submit(self._run, job)
        return job

    def forget(self) -> None:
        """Call off every order, and drop what the model has said."""
        for job in list(self._jobs):
            job.void = job.called_off = True
        self._examiner.forget()

    def search(self, model: ImageText) -> FrameSearch:
        """Begin a search, in batches that keep a step short on the model's device."""
        on_cpu = getattr(model, "device", "cpu") == "cpu"
        return FrameSearch(self.source, model, self._batch or (2 if on_cpu else 32))

    def _run(self, job: Job) -> None:
        try:
            if not job.called_off:
                self._carry_out(job)
        except OutOfTimeError:
            self._note(job, "its time ran out")
        except Exception as error:  # The caller gets a report, whatever happens.
            logger.warning("%s: %s", self.agent, error, exc_info=not isinstance(error, EgomasError))
            self._note(job, one_line(error)[:300])
        finally:
            self._jobs.discard(job)
            job.done.set()

    def _note(self, job: Job, problem: str) -> None:
        job.report = replace(job.report, problem=problem)

    def _carry_out(self, job: Job) -> None:
        order = job.order
        share = 1 if order.task == FIND else _SEARCH_SHARE
        turns = Turns(self._busy, job.deadline - order.time_limit * (1 - share))

        def may_go_on() -> bool:
            return turns.next() and not job.called_off

        picks = self._choose(job, may_go_on)
        turns.deadline = job.deadline
        for number, frame, score in picks:
            look = Look(number, self._blank(frame), score)
            if order.task != FIND:
                if (pixels := self.source.pixels(frame)) is None:
                    continue
                view = self._examiner.view(frame.id, pixels, may_go_on)
                seen = self._examiner.examine(view, order)
                if view.problem:
                    self._note(job, view.problem[:300])
                look = self._filled(look, seen, pixels, order)
                if seen.trusted and seen.text and not (order.read_only or job.void):
                    self._learn(look.observation)
            job.report = replace(job.report, looks=(*job.report.looks, look))

    def _choose(self, job: Job, may_go_on: Callable[[], bool]) -> list[Pick]:
        choice, due = FrameChoice(self.source, job.order), 0.0
        job.report = choice.report()

        def go_on() -> bool:
            # The next step may outlast the time limit, and must not cost what is known already.
            nonlocal due
            if job.order.task == FIND and time.monotonic() >= due:
                looks = (Look(at, self._blank(frame), score) for at, frame, score in choice.picks())
                job.report = replace(choice.report(), looks=tuple(looks))
                due = time.monotonic() + _INTERIM
            return may_go_on()

        if self._matcher:
            choice.search(self.search(self._matcher), self._matcher, go_on)
        picks = choice.picks()
        job.report = choice.report()
        return picks

    def _blank(self, frame: Kept) -> Observation:
        return Observation(
            self.agent,
            frame.stamp,
            frame.stamp,
            "",
            kind="look",
            place=frame.place,
            camera=frame.camera,
            pose=frame.pose,
            run_id=frame.run_id,
            frame=frame.id,
        )

    def _filled(self, look: Look, seen: Examined, pixels: Pixels, order: Order) -> Look:
        blank = look.observation
        if seen.text:
            segment = order.segments[look.segment]
            is_noted = segment.frame and segment.until < LATEST
            span = (segment.since, segment.until) if is_noted else None
            subjects = "; ".join(order.subjects if seen.present else ())
            searched = order.searched if span else ""
            asked = Asked(order.task, order.question, seen.answer, subjects, span, searched).extra()
            blank = replace(
                blank,
                text=seen.text,
                id=digest(self.agent, blank.frame, seen.text, asked),
                model=self._examiner.name[-MAX_NAME:],
                thumbnail=to_jpeg(shrink(pixels, THUMBNAIL_SIDE), quality=70),
                extra=asked | (seen.facts.extra() if seen.facts else {}),
            )
        return Look(look.segment, blank, look.score, True, seen.present, seen.answer)


def embed_ahead(
    store: FrameStore,
    looker: Looker,
    model: ImageText,
    has_room: Callable[[], bool],
    stop: threading.Event,
) -> None:
    """Work until told to stop, for at most half of the time."""

    def step() -> bool:
        with _one_robot:
            if not (looker.idle and has_room()):
                return False
            search = looker.search(model)
            frames = store.unembedded(model.name, search.batch)
            began = time.monotonic()
            search.embed(frames)
            stop.wait(time.monotonic() - began)
        return any(map(search.has, frames))

    while not stop.wait(_NOTHING_TO_DO):
        try:
            while not stop.is_set() and step():
                pass
        except EgomasError as error:
            if not stop.is_set():
                logger.warning("Frames are not embedded ahead: %s", error)
            stop.wait(_AFTER_FAILURE)
