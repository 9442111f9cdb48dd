"""Makes one run of time out of timestamps that jump, wrap or start again."""

from dataclasses import dataclass, field

from egomas_ros.times import MINUTE, SECOND

_BACK = SECOND // 2
_REORDERED = 20  # Frames by which one may be stored ahead of its time.
_ODD_GAP = 10 * SECOND
_LONGEST_GAP = 10 * MINUTE


@dataclass(frozen=True)
class Jump:
    """A break in the timestamps, `at` nanoseconds into the file. A `by` below zero is back."""

    at: int
    by: int
    is_closed: bool

    def __str__(self) -> str:
        way = "back" if self.by < 0 else "ahead"
        taken = "what follows is taken to follow at once" if self.is_closed else "the gap is kept"
        jump = f"jump {way} by {abs(self.by) / SECOND:,.1f} s at {self.at / SECOND:,.1f} s"
        return f"its timestamps {jump}; {taken}"


@dataclass
class Timeline:
    """Follows one track's timestamps, in the order in which they are stored.

    In a `loose` container, such as MPEG-TS, they are an encoder's clock, which may be set anew at
    any point. In others they count from the file's start, so a gap is time that passed.
    """

    loose: bool
    jumps: list[Jump] = field(default_factory=list)
    shift: int = 0  # What the latest timestamp needs added.
    _first: int | None = None
    _latest: int = 0
    _unstamped: int = 0  # The length of the frames since the latest timestamp.

    @property
    def span(self) -> int:
        """The time from the first timestamp to the latest frame."""
        return self._latest - (self._first or 0) + self._unstamped

    def pass_over(self, step: int) -> None:
        """Count a frame that has no timestamp. MPEG-PS stamps only some."""
        self._unstamped += step

    def take(self, stamp: int, step: int, *, is_key: bool = True) -> int:
        """Give a timestamp mended. `step` is how long a frame lasts."""
        if self._first is None:
            self._first = self._latest = stamp
        by = stamp + self.shift - self._latest
        is_back = by <= -_BACK - (0 if is_key else _REORDERED * step)
        by -= self._unstamped
        if is_back or by > max(_ODD_GAP if self.loose else _LONGEST_GAP, _REORDERED * step):
            is_closed = is_back or (self.loose and by > _LONGEST_GAP)
            self.jumps.append(Jump(self.span + step, by, is_closed))
            self.shift += step - by if is_closed else 0
        self._latest, self._unstamped = max(self._latest, stamp + self.shift), 0
        return stamp + self.shift
