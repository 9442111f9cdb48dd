"""Decides when a live team's windows close."""

import threading
import time
from collections.abc import Callable, Mapping

from egomas_ros.records import Heartbeat
from egomas_ros.times import SECOND

LIVE_FOR = 15.0  # Seconds after its last heartbeat that a robot counts as live.


def _has_ended(beat: Heartbeat) -> bool:
    return beat.state == "ended" and not beat.backlog


class WindowCloser:
    """Follows heartbeats on the steady clock, so that no robot's clock can stall the others."""

    def __init__(
        self, window: int, grace: float, steady: Callable[[], float] = time.monotonic
    ) -> None:
        self._window, self._grace, self._steady = window, grace, steady
        self._guard = threading.Lock()
        self._heard: dict[str, tuple[Heartbeat, float]] = {}
        self._quiet_since: dict[tuple[int, int], float] = {}
        self._open_since: dict[int, float] = {}

    def hear(self, beat: Heartbeat) -> None:
        """Take in a heartbeat."""
        with self._guard:
            self._heard[beat.agent] = (beat, self._steady())

    def closed(self, stale: Mapping[int, int]) -> list[int]:
        """Pick the windows to build now from the result of `Memory.stale_windows`."""
        now = self._steady()
        with self._guard:
            heard = list(self._heard.values())
        live = [beat for beat, at in heard if now - at < LIVE_FOR and not _has_ended(beat)]
        self._quiet_since = {key: self._quiet_since.get(key, now) for key in stale.items()}
        self._open_since = {start: self._open_since.get(start, now) for start in stale}
        if heard and not live and _has_ended(max(heard, key=lambda pair: pair[1])[0]):
            return list(stale)
        passed = min((beat.complete_until for beat in live), default=0)
        occupied = {beat.stamp - beat.stamp % self._window for beat in live}
        # A clock that stands still or loops would hold its window for ever.
        longest = self._window / SECOND + self._grace
        return [
            start
            for (start, _), quiet_since in self._quiet_since.items()
            if start + self._window <= passed
            or (now - quiet_since >= self._grace and start not in occupied)
            or now - self._open_since[start] >= longest
        ]

    def built(self, start: int) -> None:
        """Begin a window's wait anew, in case it has been reopened already."""
        self._open_since.pop(start, None)
