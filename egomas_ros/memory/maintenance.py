"""The memory node's background work: the index, closed windows' events, and removals."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future

from egomas_ros.errors import EgomasError
from egomas_ros.memory.events.building import EventBuilder, build_window
from egomas_ros.memory.events.windows import WindowCloser
from egomas_ros.memory.reader import WITHOUT_A_MODEL
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.delete import Removed
from egomas_ros.memory.removal.retention import Retention
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Event, Scope
from egomas_ros.settings.memory import MemorySettings

logger = logging.getLogger(__name__)

FIRST_RETRY, LAST_RETRY = 5.0, 300.0  # Seconds between tries at what a model could not write.
_PACE = 0.4
_AFTER_FAILURE = 5.0
_TURN = 2.0  # Seconds spent on old windows before the newest is looked at again.
_LAST_WORK = 2.0


class Maintenance:
    """Three threads, so that a slow model never holds up the index or a removal."""

    def __init__(
        self,
        writer: MemoryWriter,
        builder: EventBuilder,
        closer: WindowCloser,
        publish: Callable[[Event], None],
        settings: MemorySettings,
        clock: Callable[[], int],
    ) -> None:
        self.problems: dict[str, str] = {}
        self.events = 0
        self._writer, self._builder, self._closer, self._publish = writer, builder, closer, publish
        self._retention, self._clock = Retention(writer, settings), clock
        self._stop = threading.Event()
        self._retries: list[int] = []
        self._failed: set[int] = set()
        self._retry_at, self._retry_after = 0.0, FIRST_RETRY
        self._orders: deque[tuple[Scope, int, Future[Removed]]] = deque()
        jobs = {"index": writer.sync_index, "events": self._build_closed, "removal": self._remove}
        self._threads = [
            threading.Thread(target=self._repeat, args=job, daemon=True) for job in jobs.items()
        ]
        for thread in self._threads:
            thread.start()

    def _repeat(self, name: str, job: Callable[[], None]) -> None:
        while not self._stop.is_set():
            began = time.monotonic()
            try:
                job()
                self.problems[name] = ""
            except Exception as error:  # Storing must go on, whatever went wrong here.
                if self.problems.get(name) != (problem := f"{name}: {error}"):
                    logger.error("%s", problem, exc_info=not isinstance(error, EgomasError))
                self.problems[name] = problem
            rest = _PACE if time.monotonic() - began < _TURN else 0  # A whole turn left a backlog.
            self._stop.wait(_AFTER_FAILURE if self.problems[name] else rest)

    def _stale(self, *, retry: bool = False) -> dict[int, int]:
        return self._writer.memory.stale_windows(self._builder.name, retry=retry)

    def open_windows(self) -> int:
        """Count the windows whose events are missing or out of date."""
        return len(self._stale())

    @property
    def model_problem(self) -> str:
        """Why events are in the observations' own words for now, if they are."""
        return getattr(self._builder, "problem", "")

    @property
    def clock_problem(self) -> str:
        """Why retention does not go by the clock, if it does not."""
        return self._retention.present.doubt

    def _plan_retries(self, stale: dict[int, int]) -> None:
        if not self._retries and time.monotonic() >= self._retry_at:
            self._retries = [w for w in self._stale(retry=True) if w not in stale]
            longer = min(self._retry_after * 2, LAST_RETRY)
            self._retry_after = longer if self._retries else FIRST_RETRY
            self._retry_at = time.monotonic() + self._retry_after

    def _build_closed(self) -> None:
        stale = self._stale()
        closed = self._closer.closed(stale)
        self._plan_retries(stale)
        failure: Exception | None = None
        deadline = time.monotonic() + _TURN
        # One that fails slowly would otherwise use up every turn.
        for window in sorted([*closed, *self._retries], key=self._failed.__contains__):
            if self._stop.is_set():
                return
            # A backlog's windows must not keep the present waiting.
            if time.monotonic() < deadline or window in closed[-1:]:
                try:
                    self._build(window)
                except Exception as error:  # One bad window must not keep the later ones open.
                    self._failed.add(window)
                    failure = error
        if failure:
            raise failure

    def _build(self, window: int) -> None:
        if window in self._retries:
            self._retries.remove(window)
        events = build_window(self._writer, self._builder, window)
        self._closer.built(window)
        self._failed.discard(window)
        for event in events:
            self._publish(event)
            self.events += 1
        if self.model_problem:
            self._retries.clear()  # One failed try a round is enough.

    def forget(self, scope: Scope, now: int) -> Future[Removed]:
        """Queue a scope. The result comes when the memory's files are clear of it."""
        removal: Future[Removed] = Future()
        self._orders.append((scope, now, removal))
        return removal

    def _remove(self) -> None:
        while self._orders:
            scope, now, removal = self._orders.popleft()
            try:
                removed = forget.remove(self._writer, scope, now)
                forget.scrub(self._writer)
                removal.set_result(removed)
            except Exception as error:
                removal.set_exception(error)
        try:
            had_doubt = self.clock_problem
            self._retention.run(self._clock())
            if self.clock_problem and not had_doubt:
                logger.warning("Retention: %s", self.clock_problem)
        finally:  # Neither may keep the other from its work.
            if forget.scrub_is_due(self._writer.memory):
                forget.scrub(self._writer)

    def finish(self) -> None:
        """Stop, after building what open windows there is time for. The next run does the rest."""
        self._stop.set()
        deadline = time.monotonic() + _LAST_WORK
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
        for window in self._stale() if self._builder.name in WITHOUT_A_MODEL else ():
            if time.monotonic() < deadline:
                self._build(window)
