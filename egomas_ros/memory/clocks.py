"""Notices from heartbeats what is wrong with a team: its clocks, and two robots with one name."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from egomas_ros.memory.events.windows import LIVE_FOR
from egomas_ros.memory.skews import TOLERATED
from egomas_ros.records import Heartbeat, name_key
from egomas_ros.times import SECOND

_SHOWN_FOR = 60.0  # Seconds that a jump stays in the diagnostics.
_JUMP = 2 * SECOND


@dataclass
class _Robot:
    beat: Heartbeat
    at: float
    skew: int = 0
    run_before: str | None = None
    twin_until: float = 0.0
    jumped_until: float = 0.0


def _is_settled(beat: Heartbeat) -> bool:
    """With nothing on its way, `complete_until` is the stamp of the latest frame."""
    return bool(beat.complete_until) and not beat.backlog and not beat.pending


def _ahead_or_behind(skew: int) -> str:
    return f"{abs(skew) // SECOND} s {'ahead' if skew > 0 else 'behind'}"


class ClockMonitor:
    """Used from one thread."""

    def __init__(self, steady: Callable[[], float] = time.monotonic) -> None:
        self._steady = steady
        self._robots: dict[str, _Robot] = {}

    def hear(self, beat: Heartbeat, now: int) -> bool:
        """Take in a heartbeat, heard at the base's `now`. False for that of a second robot."""
        at = self._steady()
        robot = self._robots.setdefault(name_key(beat.agent), _Robot(beat, at))
        before = robot.beat
        if beat.run_id != before.run_id:
            # After a restart the old run is never heard again.
            returned = beat.run_id == robot.run_before or at < robot.twin_until
            if returned and at - robot.at < LIVE_FOR:
                robot.twin_until = at + LIVE_FOR
                return False
            robot.run_before = before.run_id
        else:
            rewound = _is_settled(beat) and beat.complete_until < before.complete_until - TOLERATED
            if rewound or beat.stamp < before.stamp - _JUMP:
                robot.jumped_until = at + _SHOWN_FOR
        robot.beat, robot.at, robot.skew = beat, at, beat.stamp - now if now else 0
        return True

    def _live(self) -> dict[str, _Robot]:
        at = self._steady()
        return {r.beat.agent: r for _, r in sorted(self._robots.items()) if at - r.at < LIVE_FOR}

    def skews(self) -> dict[str, float]:
        """Give the seconds by which each live robot's clock is ahead of the base's."""
        return {name: round(robot.skew / SECOND, 1) for name, robot in self._live().items()}

    def twins(self) -> list[str]:
        """List the names that more than one running robot has."""
        return [name for name, robot in self._live().items() if self._steady() < robot.twin_until]

    def clock_problems(self) -> list[str]:
        """Say whose time is off."""
        found = []
        for name, robot in self._live().items():
            beat = robot.beat
            if abs(robot.skew) > TOLERATED:
                found.append(f"the clock of {name} is {_ahead_or_behind(robot.skew)}")
            elif self._steady() < robot.jumped_until:
                found.append(f"the time of {name} jumped back")
            elif (
                _is_settled(beat) and abs(lead := beat.complete_until - beat.stamp) > 4 * TOLERATED
            ):
                found.append(f"the camera stamps of {name} are {_ahead_or_behind(lead)}")
        return found
