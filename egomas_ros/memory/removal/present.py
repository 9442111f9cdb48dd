"""The time that retention counts from. A clock that jumps ahead must not expire everything."""

import time
from collections.abc import Callable

from egomas_ros.memory.reader import CLOCK_SET, Memory
from egomas_ros.memory.schema import CREATED
from egomas_ros.memory.strays import dating
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Scope
from egomas_ros.times import DAY, LATEST, MINUTE, SECOND

BELIEVED = "retention_clock"  # In `meta`: the latest time that retention has taken for true.
_LONGEST_STEP = 7 * DAY
_KEPT_EVERY = 10 * MINUTE


def _has_records(memory: Memory, since: int, until: int) -> bool:
    return any(memory.observations(Scope(max(since, 0), min(until, LATEST)), limit=1))


class Present:
    """Follows the clock, but after a jump goes on from the last time that it believed.

    A base that was off for long looks the same as a wrong clock. So nothing stays for good: the
    believed time runs on, and twice as fast while new records bear the clock out.
    """

    def __init__(
        self, writer: MemoryWriter, keep: int, steady: Callable[[], float] = time.monotonic
    ) -> None:
        """`keep` is how long records are kept."""
        self.doubt = ""
        self._writer, self._keep, self._steady = writer, keep, steady
        self._step = min(keep // 2, _LONGEST_STEP)
        self._believed = self._kept = int(writer.memory.setting(BELIEVED) or 0)
        self._asked_at = steady()

    def _first_guess(self, now: int) -> int:
        """Go by the last record, unless that or the file's making bears the clock out."""
        memory = self._writer.memory
        known = min(dating(memory).last or now, now)  # Strays may be by the same wrong clock.
        apart = min(now - known, abs(now - (memory.setting(CREATED) or 0)))
        return now if apart <= _LONGEST_STEP else known

    def _has_news(self, now: int) -> bool:
        return _has_records(self._writer.memory, now - self._step, now + self._step)

    def at(self, now: int) -> int:
        """Give the present for a clock that says `now`, and set `doubt` if they differ."""
        memory, step, asked_at = self._writer.memory, self._step, self._steady()
        passed, self._asked_at = round((asked_at - self._asked_at) * SECOND), asked_at
        believed = self._believed = self._believed or self._first_guess(now)
        self.doubt = ""
        if CLOCK_SET < now < believed - step and self._has_news(now):
            self._believed = now  # It was the earlier clock that was wrong.
        elif now <= believed + step:
            self._believed = max(believed, now)
        elif not self._has_news(now):
            self._believed += passed
        elif _has_records(memory, believed - self._keep, believed + step):
            self._believed += 2 * passed
        else:
            self._believed = now  # Nothing is left that the jump could take too early.
        if self._believed < now:
            self.doubt = (
                f"the clock is {(now - self._believed) / DAY:.1f} days past the time that was last "
                "known, so records expire late; if the clock is right, `egomas forget --until` "
                "removes them now"
            )
        return min(self._believed, now)

    def keep(self) -> None:
        """Note it for the next run."""
        if abs(self._believed - self._kept) >= min(_KEPT_EVERY, self._step):
            self._writer.remember(BELIEVED, self._believed, freeing=True)
            self._kept = self._believed
