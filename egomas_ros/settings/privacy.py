"""The `privacy` section, and what counts as having been in a place."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from pydantic import Field, field_validator

from egomas_ros.records import Scope
from egomas_ros.settings.section import Section
from egomas_ros.times import LATEST, MINUTE, SECOND

# Forgetting a place also takes the frames from this long before and after each record made there.
VISIT_MARGIN = MINUTE

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_DAY, _WEEK = 24 * 60, 7 * 24 * 60
_CLOCK = r"(\d\d?)[:.]([0-5]\d)"
_HOURS = re.compile(rf"([a-z, -]*)(?:{_CLOCK} ?- ?{_CLOCK})?", re.ASCII)
_EXAMPLE = "write hours like 22:00-06:00, Mon-Fri 12:00-13:00 or Sat,Sun"


def _weekday(name: str) -> int:
    for number, day in enumerate(_DAYS):
        if len(name) >= 3 and day.startswith(name):
            return number
    raise ValueError(f"{name[:20]!r} is not a day; {_EXAMPLE}")


def _weekdays(text: str) -> set[int]:
    days: set[int] = set()
    for part in re.sub(" ?- ?", "-", text).replace(",", " ").split() or ["mon-sun"]:
        first, dash, last = part.partition("-")
        begin, end = _weekday(first), _weekday(last if dash else first)
        days.update((begin + step) % 7 for step in range((end - begin) % 7 + 1))
    return days


@lru_cache
def _spans(text: str) -> tuple[tuple[int, int], ...]:
    """Read hours as (first minute of the week, minutes). Those past midnight run on."""
    plain = " ".join(text.lower().replace("–", "-").split())
    if not plain.strip(", ") or not (match := _HOURS.fullmatch(plain)):
        raise ValueError(f"{text[:40]!r} cannot be read; {_EXAMPLE}")
    begin, end = 0, _DAY
    if match[2]:
        begin, end = (int(match[at]) * 60 + int(match[at + 1]) for at in (2, 4))
    if begin >= _DAY or end > _DAY or begin == end:
        raise ValueError(f"{text[:40]!r} is not a span of the day; {_EXAMPLE}")
    return tuple((day * _DAY + begin, (end - begin) % _DAY or _DAY) for day in _weekdays(match[1]))


def check_hours(text: str) -> str:
    """Give hours back if they can be read, or raise `ValueError`."""
    _spans(text)
    return text


class PrivacySettings(Section):
    """Where and when nothing is recorded."""

    areas: list[str] = Field(default=[], description="The places in which nothing is recorded.")
    hours: list[str] = Field(
        default=[],
        description="When nothing is recorded, like `22:00-06:00` or `Mon-Fri 12:00-13:00`.",
    )

    @field_validator("areas", "hours", mode="before")
    @classmethod
    def _one_as_a_list(cls, given: object) -> object:
        return [given] if isinstance(given, str) else given

    @field_validator("hours")
    @classmethod
    def _readable(cls, hours: list[str]) -> list[str]:
        return list(map(check_hours, hours))

    def covers_place(self, place: str) -> bool:
        """Tell whether nothing may be recorded there."""
        return any(place.casefold() == area.strip().casefold() for area in self.areas if place)

    def covers_time(self, stamp: int, zone: ZoneInfo) -> bool:
        """Tell whether nothing may be recorded then. Hours follow the wall clock, summer too."""
        if not self.hours:
            return False
        local = datetime.fromtimestamp(stamp // SECOND, zone)
        minute = local.weekday() * _DAY + local.hour * 60 + local.minute
        spans = (span for text in self.hours for span in _spans(text))
        return any((minute - first) % _WEEK < length for first, length in spans)

    def covers_span(self, start: int, end: int, zone: ZoneInfo) -> bool:
        """Tell whether any moment from `start` to just before `end` is private."""
        # Private hours are whole minutes, so no step can pass over them.
        moments = (*range(start, end, MINUTE), max(end - 1, start)) if self.hours else ()
        return any(self.covers_time(moment, zone) for moment in moments)


def visits(records: Iterable[tuple[str, int, int]]) -> Iterator[Scope]:
    """Join (agent, start, end) of the records made in a place into each agent's stays there.

    Frames, looks and summaries may not say where they were made, so they are forgotten by these.
    """
    visit = None
    for agent, start, end in sorted(records):
        since, until = max(start - VISIT_MARGIN, 0), min(end + VISIT_MARGIN, LATEST)
        if visit and visit.agents == (agent,) and since <= visit.until:
            since, until = visit.since, max(visit.until, until)
        elif visit:
            yield visit
        visit = Scope(since, until, (agent,), kinds=("summary", "look"))
    if visit:
        yield visit
