"""Times are whole nanoseconds since 1970 UTC, as in ROS. A calendar turns them into words."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from dateutil.parser import isoparse
from dateutil.relativedelta import relativedelta

from egomas_ros.errors import InputError

SECOND = 1_000_000_000
MINUTE = 60 * SECOND
HOUR = 60 * MINUTE
DAY = 24 * HOUR
LATEST = 2**31 * SECOND - 1  # A ROS stamp holds its seconds in an int32.

_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_WHOLE = (
    (r"\d{4}-?\d\d-?\d\d", relativedelta(days=1)),
    (r"\d{4}-\d\d", relativedelta(months=1)),
    (r"\d{4}", relativedelta(years=1)),
)


def from_seconds(seconds: float) -> int:
    """Convert to nanoseconds, rounded to the microsecond so that float noise is dropped."""
    return round(seconds * 1e6) * 1000


def from_datetime(moment: datetime) -> int:
    """Convert an aware datetime."""
    return (moment - _EPOCH) // timedelta(microseconds=1) * 1000


def find_zone(name: str) -> ZoneInfo:
    """Look up an IANA time zone."""
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(f"{name!r} is not a time zone; use a name like Europe/Paris") from error


def machine_zone() -> str:
    """Name this machine's time zone, or UTC where it has none."""
    import tzlocal

    try:
        return tzlocal.get_localzone_name() or "UTC"
    except (LookupError, ValueError):
        return "UTC"


@dataclass(frozen=True)
class Calendar:
    """A team's time zone, and the date that it calls day 1."""

    zone: ZoneInfo
    first_day: date

    def local(self, stamp: int) -> datetime:
        """Give the team's wall-clock time."""
        return (_EPOCH + timedelta(microseconds=stamp // 1000)).astimezone(self.zone)

    def stamp(self, moment: datetime) -> int:
        """Convert a datetime, which is the team's wall-clock time unless it has a zone."""
        return from_datetime(moment if moment.tzinfo else moment.replace(tzinfo=self.zone))

    def parse(self, text: str) -> int:
        """Read an ISO 8601 time."""
        try:
            stamp = self.stamp(isoparse(text.strip().upper()))
        except (ValueError, OverflowError) as error:
            raise InputError(
                f"{text[:40]!r} is not an ISO 8601 time, like 2026-03-10T14:05:00"
            ) from error
        if not 0 <= stamp <= LATEST:
            raise InputError(f"{text!r} is outside the years that ROS can stamp, 1970 to 2038")
        return stamp

    def parse_end(self, text: str) -> int:
        """Read an ISO 8601 time that ends a span. Up to a day, month or year means all of it."""
        stamp = self.parse(text)
        for form, length in _WHOLE:
            if re.fullmatch(form, text.strip()):
                return min(self.midnight(self.local(stamp).date() + length) - 1, LATEST)
        return stamp

    def iso(self, stamp: int) -> str:
        """Write a time for programs: 2026-03-10T14:05:00+01:00."""
        return self.local(stamp).isoformat()

    def minute(self, stamp: int) -> str:
        """Write a time for people: 2026-03-10 14:05."""
        return self.local(stamp).strftime("%Y-%m-%d %H:%M")

    def second(self, stamp: int) -> str:
        """Write a time for people, to the second: 2026-03-10 14:05:09."""
        return self.local(stamp).strftime("%Y-%m-%d %H:%M:%S")

    def midnight(self, day: date) -> int:
        """Give the start of a date."""
        return self.stamp(datetime.combine(day, time()))

    def day_number(self, stamp: int) -> int:
        """Count the team's days from 1."""
        return (self.local(stamp).date() - self.first_day).days + 1

    def date_of(self, day_number: int) -> date:
        """Give the date of the team's day with this number."""
        return self.first_day + timedelta(days=day_number - 1)
