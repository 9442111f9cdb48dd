"""How EgoLife and MA-EgoQA spell wearers, days and times."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from egomas_ros.errors import InputError
from egomas_ros.recordings.choices import wearer_name
from egomas_ros.times import SECOND, Calendar

FIRST_DAY = date(2024, 1, 1)  # The date given to DAY1 when none is asked for.
FRAMES_A_SECOND = 20

_WEARER = r"A\d{1,2}_(?P<wearer>[A-Z]+)"
_DAY = r"DAY(?P<day>\d{1,3})"
_TIMES = r"(?P<start>\d{8})(?:_(?P<end>\d{8}))?(?!\d)"
_CLIP_NAMES = [
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (f"{_DAY}_{_WEARER}_{_TIMES}", f"{_WEARER}_{_DAY}_{_TIMES}")
]


def day_number(text: str | int) -> int:
    """Turn DAY3, Day 3 or 3 into 3."""
    if not (found := re.fullmatch(r"(?i)(?:DAY[ _]?)?0*([1-9]\d{0,2})", str(text).strip())):
        raise InputError(f"{str(text)[:40]!r} is not a day, like DAY3")
    return int(found[1])


def time_of_day(text: str | int, *, frames: bool = True) -> int:
    """Turn HHMMSSFF, or HHMMSS without `frames`, into nanoseconds since midnight.

    Leading zeros may be missing, and a minute or second of 60 carries over. FF is a frame at
    20 a second; a larger one counts as the second's last.
    """
    width, digits = (8 if frames else 6), str(text).strip()
    if re.fullmatch(rf"[0-9]{{1,{width}}}", digits):
        digits = digits.zfill(width).ljust(8, "0")
        hour, minute, second, frame = (int(digits[at : at + 2]) for at in range(0, 8, 2))
        if hour <= 24 and minute <= 60 and second <= 60:
            fraction = min(frame, FRAMES_A_SECOND - 1) * SECOND // FRAMES_A_SECOND
            return (hour * 3600 + minute * 60 + second) * SECOND + fraction
    raise InputError(f"{str(text)[:40]!r} is not a time like {'HHMMSSFF'[:width]}")


def stamp(calendar: Calendar, day: int, since_midnight: int) -> int:
    """Give the time that the wall clock showed on a numbered day."""
    midnight = datetime.combine(calendar.date_of(day), time())
    return calendar.stamp(midnight + timedelta(microseconds=since_midnight // 1000))


@dataclass(frozen=True)
class ClipName:
    """What a file name or caption key says. Times are nanoseconds since midnight."""

    wearer: str
    day: int
    start: int
    end: int | None


def clip_name(text: str) -> ClipName | None:
    """Read DAY1_A1_JAKE_11094208.mp4, A1_JAKE_DAY1_11000000.srt or a key with two times."""
    for pattern in _CLIP_NAMES:
        if found := pattern.search(text):
            try:
                return ClipName(
                    wearer_name(found["wearer"]),
                    day_number(found["day"]),
                    time_of_day(found["start"]),
                    time_of_day(found["end"]) if found["end"] else None,
                )
            except InputError:
                return None
    return None
