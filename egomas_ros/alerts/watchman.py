"""The memory node's background work for watches: checking, and telling each receiver."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from functools import partial

from egomas_ros.alerts.apart import CheckerProcess
from egomas_ros.alerts.incidents import join
from egomas_ros.alerts.notifying import Notifier, receivers_of
from egomas_ros.errors import EgomasError, UnavailableError, one_line
from egomas_ros.memory.alerts import reading
from egomas_ros.memory.alerts.writing import Checked, record
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.settings.team import Team

logger = logging.getLogger(__name__)

_PACE, _AFTER_FAILURE = 0.2, 5.0  # Seconds.
_COMMIT_EVERY = 5.0  # With nothing found. After a crash, that much is checked again.
_FLOOD = 500  # Observations within a second, from which storing needs the whole machine.
_AT_ONCE, _GIVING_WAY = 25, 20  # Matches in a commit; and its length in rests, in a flood.
_FAR_BEHIND = 60.0  # Seconds.


class Watchman:
    """A thread for checking and one for each receiver, so that none holds up another."""

    def __init__(
        self, writer: MemoryWriter, memory: Memory, team: Team, clock: Callable[[], int]
    ) -> None:
        """`memory` is the writer's, read with the site's own words."""
        self._writer, self._memory, self._team, self._clock = writer, memory, team, clock
        self._receivers = list(receivers_of(team))
        self._after: int = memory.setting(reading.CHECKED) or 0
        self._committed_at, self._arrivals = 0.0, deque[tuple[float, int]]()
        self._oldest = time.monotonic(), 0  # When a change that is still unchecked was noticed.
        self._process: CheckerProcess | None = None
        self._is_idle, self.is_flooded = True, False
        self._problems: dict[str, str] = {}
        self._stop, self._starting = threading.Event(), threading.Lock()
        jobs: dict[str, Callable[[], bool]] = {"watches": self._check}
        for key in self._receivers:
            notifier = Notifier(writer, memory, team, key)
            jobs[notifier.name] = partial(self._notify, notifier)
        self._threads = [
            threading.Thread(target=self._repeat, args=job, daemon=True) for job in jobs.items()
        ]
        for thread in self._threads:
            thread.start()

    @property
    def unchecked(self) -> int:
        """About how many observations are yet to be held against the watches."""
        return 0 if self._is_idle else max(self._memory.last_change() - self._after, 0)

    def problems(self) -> list[str]:
        """Say what keeps alerts from being raised or sent."""
        found = list(filter(None, list(self._problems.values())))
        if self.unchecked and time.monotonic() - self._oldest[0] > _FAR_BEHIND:
            found.append(f"the watches are {self.unchecked:,} observations behind")
        return found

    def _note(self, name: str, problem: str, *, is_unforeseen: bool = False) -> None:
        if problem and problem != self._problems.get(name) and not self._stop.is_set():
            logger.warning("%s", problem, exc_info=is_unforeseen)
        self._problems[name] = problem

    def _repeat(self, name: str, job: Callable[[], bool]) -> None:
        while not self._stop.is_set():
            try:
                rest = 0 if job() else _PACE
                self._note(name, "")
            except Exception as error:  # Storing must go on, whatever went wrong here.
                self._note(name, one_line(error), is_unforeseen=not isinstance(error, EgomasError))
                rest = _AFTER_FAILURE
            self._stop.wait(rest)

    def _notify(self, notifier: Notifier) -> bool:
        went = notifier.step()
        self._note(f"{notifier.name} sending", notifier.problem)
        return went

    def _is_flooded(self) -> bool:
        now, arrivals = time.monotonic(), self._arrivals
        arrivals.append((now, self._memory.last_change()))
        while len(arrivals) > 2 and now - arrivals[1][0] >= 1:
            arrivals.popleft()
        (then, earlier), (_, later) = arrivals[0], arrivals[-1]
        self.is_flooded = later - earlier > _FLOOD * max(now - then, 1)
        return self.is_flooded

    def _checked(self) -> Checked:
        with self._starting:
            if self._stop.is_set():
                raise UnavailableError("the node is stopping")
            if not self._process:
                self._process = CheckerProcess(self._memory.path, self._team, self._is_flooded)
            process = self._process
        try:
            return process.next(self._after)
        except UnavailableError:
            self._end_process()
            raise

    def _end_process(self) -> None:
        with self._starting:
            if self._process:
                self._process.close()
            self._process = None

    def _commit(self, checked: Checked) -> None:
        """A few at a time, since storing waits for each commit."""
        matches = sorted(checked.matches, key=lambda one: one[1].start)
        for at in range(0, len(matches) or 1, _AT_ONCE):
            is_last, began = at + _AT_ONCE >= len(matches), time.monotonic()
            part = Checked(checked.until if is_last else self._after, matches[at : at + _AT_ONCE])
            now = self._clock() or self._memory.span()[1]
            if raised := record(self._writer, part, join, now, self._receivers):
                logger.info("Raised %d alert(s)", len(raised))
            self._committed_at = time.monotonic()
            rest = min(_GIVING_WAY * (self._committed_at - began), 1) if self._is_flooded() else 0
            if self._stop.wait(rest or 0.001):
                return

    def _check(self) -> bool:
        memory, last = self._memory, self._memory.last_change()
        self._is_flooded()
        self._after = max(self._after, memory.setting(reading.CHECKED) or 0)
        self._is_idle, in_doubt = not reading.has_watches(memory), reading.any_in_doubt(memory)
        if self._is_idle or self._after >= self._oldest[1]:
            self._oldest = time.monotonic(), last
        if self._is_idle:
            self._end_process()  # Its models take room.
        is_due = not self._is_idle and (last > self._after or not self._process)
        checked = self._checked() if is_due else Checked(last)
        if is_due or self._is_idle:
            self._note("models", "; ".join(checked.problems))
        is_noted = self._is_idle or checked.until == memory.setting(reading.CHECKED)
        is_time = time.monotonic() - self._committed_at > _COMMIT_EVERY
        if checked.matches or in_doubt or (is_time and not is_noted):
            self._commit(checked)
        self._after = checked.until
        return checked.until < last

    def finish(self) -> None:
        """Stop. A message that is on its way gets a moment to be noted as sent."""
        self._stop.set()
        self._end_process()
        deadline = time.monotonic() + 1.0
        for thread in self._threads:
            thread.join(max(deadline - time.monotonic(), 0))
