"""What the user says about the recordings: which parts to take, and what the files leave open."""

import re
from dataclasses import dataclass

from egomas_ros.errors import InputError
from egomas_ros.settings.robots import TURNS
from egomas_ros.text.files import check_encoding
from egomas_ros.times import Calendar

SOURCES = ("transcript", "dense", "sync", "30sec", "10min", "log", "video", "photo", "bag")
DATE_ORDERS = ("dmy", "mdy")
BAG_TIMES = ("stamped", "recorded")


def wearer_name(text: str) -> str:
    """Turn A1_JAKE or JAKE into Jake."""
    return re.sub(r"(?i)^A\d+_", "", text.strip()).capitalize()


@dataclass(frozen=True)
class Choices:
    """An empty value chooses everything, or leaves the matter to the files."""

    agent: str = ""  # For videos, photographs, bags, and log lines that name nobody.
    start: str = ""  # When the videos, photographs and bags start, in ISO 8601.
    date_order: str = ""  # How a log's 01/02/2026 is read.
    days: tuple[int, ...] = ()
    hours: tuple[int, ...] = ()
    wearers: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    topics: tuple[str, ...] = ()  # The topics read from bags.
    encoding: str = ""  # Of the text files.
    rotate: int = 0  # Degrees clockwise, for every picture.
    bag_time: str = ""  # Which of a bag's two clocks is right.

    def __post_init__(self) -> None:
        for source in self.sources:
            if source not in SOURCES:
                raise InputError(f"--sources: {source!r} is not one of {', '.join(SOURCES)}")
        if self.encoding:
            check_encoding(self.encoding)
        if self.rotate not in TURNS:
            raise InputError(f"--rotate: {self.rotate} is not 90, 180 or 270")
        if self.bag_time not in ("", *BAG_TIMES):
            raise InputError(f"--bag-time: {self.bag_time!r} is neither stamped nor recorded")
        if self.date_order not in ("", *DATE_ORDERS):
            raise InputError(f"--date-order: {self.date_order!r} is neither dmy nor mdy")

    def takes_source(self, source: str) -> bool:
        """Tell whether files of this kind are wanted."""
        return not self.sources or source in self.sources

    def takes_agent(self, agent: str) -> bool:
        """Tell whether an agent is wanted, however its name was spelled."""
        return not self.wearers or wearer_name(agent) in map(wearer_name, self.wearers)

    def takes_day(self, day: int) -> bool:
        """Tell whether a numbered day is wanted."""
        return not self.days or day in self.days

    def takes_time(self, stamp: int, calendar: Calendar) -> bool:
        """Tell whether something that starts then is wanted."""
        if self.days and calendar.day_number(stamp) not in self.days:
            return False
        return not self.hours or calendar.local(stamp).hour in self.hours


def listed(values: list[str] | None) -> tuple[str, ...]:
    """Flatten an option that may be repeated and may hold commas."""
    return tuple(
        part.strip() for value in values or () for part in value.split(",") if part.strip()
    )


def numbers(values: list[str] | None, *, option: str, allowed: range) -> tuple[int, ...]:
    """Read numbers and ranges, like 1,3-5 or DAY2."""
    chosen: list[int] = []
    for part in listed(values):
        found = re.fullmatch(r"(?i)(?:day)?(\d{1,3})(?:-(?:day)?(\d{1,3}))?", part)
        span = range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0)
        if not span or span[0] not in allowed or span[-1] not in allowed:
            raise InputError(
                f"{option}: {part[:40]!r} is not a number from {allowed[0]} to {allowed[-1]}, "
                "or a range like 2-4"
            )
        chosen.extend(span)
    return tuple(chosen)
