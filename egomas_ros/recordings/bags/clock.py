"""Judges a bag's two clocks: the stamps in its headers, and the times when it recorded them."""

from __future__ import annotations

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import astuple, dataclass

from egomas_ros.errors import InputError
from egomas_ros.perception.stamps import FIRST_DATE, FreezeWatch, is_date
from egomas_ros.times import HOUR, LATEST, SECOND

_LATENCY = 5 * SECOND  # The most by which a stamp differs from a record time of the same clock.

Sample = tuple[int, int]  # A message's stamp and its record time.


@dataclass(frozen=True)
class Clock:
    """A stamp is believed if it is within `reach` of its record time plus `offset`."""

    offset: int = 0
    reach: int = _LATENCY
    lift: int = 0  # For what was recorded before the recorder's clock was set.
    shift: int = 0  # For everything.

    def recorded(self, recorded: int) -> int:
        """Give the time of a message that has no stamp."""
        return recorded + self.shift + (self.lift if recorded < FIRST_DATE else 0)

    def believes(self, stamp: int, recorded: int) -> bool:
        """Tell whether a stamp stands. Some drivers set none."""
        expected = self.recorded(recorded) - self.shift + self.offset
        return 0 < stamp <= LATEST and abs(stamp - expected) <= self.reach

    def time(self, stamp: int, recorded: int) -> int:
        """Give a message's time."""
        if self.believes(stamp, recorded):
            return stamp + self.shift
        return self.recorded(recorded) + self.offset

    def __str__(self) -> str:
        return "" if self == Clock() else ",".join(map(str, astuple(self)))

    @classmethod
    def parse(cls, text: str) -> Clock:
        """Read what `str` wrote."""
        try:
            return cls(*map(int, text.split(","))) if text else cls()
        except (TypeError, ValueError) as error:
            raise InputError("the record does not say how it was timed") from error


STAMPED = Clock(reach=2**64)
RECORDED = Clock(reach=-1)


class TopicClock:
    """Times one topic's messages in turn, and counts the stamps that it does not believe."""

    def __init__(self, clock: Clock) -> None:
        self.doubted = 0
        self.example: Sample = (0, 0)
        self.clock = clock
        self._watch = FreezeWatch()

    def time(self, stamp: int, recorded: int) -> int:
        """Give the next message's time."""
        is_frozen = self._watch.is_frozen(stamp, recorded) and self.clock.reach != STAMPED.reach
        if is_frozen or not self.clock.believes(stamp, recorded):
            self.example = self.example if self.doubted else (stamp, recorded)
            self.doubted += stamp != 0
            stamp = 0
        return self.clock.time(stamp, recorded)


def judge(topics: Iterable[Sequence[Sample]], length: int, lift: int = 0) -> Clock:
    """Choose a clock by samples of each topic. `length` is the bag's.

    Record times are right, unless no stamp agrees with them and the stamps look better: a bag
    that was played and recorded again has its first stamps, and a later record time.
    """
    usual = Clock(lift=lift)
    running = (own for own in topics if len(own) == 1 or len({stamp for stamp, _ in own}) > 1)
    samples = [(stamp, usual.recorded(at)) for own in running for stamp, at in own]
    samples = [(stamp, at) for stamp, at in samples if 0 < stamp <= LATEST]
    if any(is_date(at) and usual.believes(stamp, at) for stamp, at in samples):
        return usual
    better = [(s, at) for s, at in samples if is_date(s) and (s < at or not is_date(at))]
    if not better and not any(is_date(at) or usual.believes(s, at) for s, at in samples):
        better = samples  # Neither has a date.
    if not better:
        return usual
    offset = statistics.median_low(stamp - at for stamp, at in better)
    # It may have been played at another speed, and each sensor has a clock of its own.
    return Clock(offset, max(10 * length, HOUR), lift)
