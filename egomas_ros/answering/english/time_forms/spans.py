"""When a time in one of the plain forms is, counted from now."""

import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from egomas_ros.answering.english.time_forms.clocks import clock_time
from egomas_ros.answering.english.time_forms.dates import days_of
from egomas_ros.answering.english.time_forms.patterns import (
    DATE,
    DATED,
    DAY,
    DAYS,
    OCCASION,
    OCCASIONS,
    PART,
    PARTS,
    WEEKDAY,
    WEEKDAYS,
    amount_of,
)
from egomas_ros.times import Calendar

ONE_DAY = timedelta(days=1)

_STEPS = {"before last": -2, "last": -1, "this": 0, "next": 1}
_NEAR = {"before yesterday": -2, "after tomorrow": 2, "yesterday": -1, "today": 0, "tomorrow": 1}
_NIGHT_ENDS = PARTS["night"][1] - 24


class NoOneDayError(Exception):
    """A time of day came with several days, as in "at 3pm last week"."""


def part_in(text: str) -> str:
    """Name the part of the day that some words hold."""
    found = re.search(PART, text.lower().replace("midnight", ""))
    return found[0] if found else ""


def _in_part(text: str, part: str, offset: timedelta) -> timedelta:
    """Put a time that does not say am or pm into its part of the day."""
    says_am = re.search(r"\d ?a\.?m|(?<![:.\d-])0", text)
    is_late = part == "night" and not says_am and 6 < offset.seconds // 3600 < 12
    if (part in ("afternoon", "evening") and not says_am) or is_late:
        offset = clock_time(text, "pm") or offset
    elif "clock" in text and (part == "night" or (part and offset >= timedelta(hours=13))):
        offset %= timedelta(hours=12)
    is_after_midnight = part == "night" and offset < timedelta(hours=_NIGHT_ENDS)
    return offset + ONE_DAY if is_after_midnight else offset


@dataclass(frozen=True)
class Spans:
    """`context` is the day that the question names, for a time of day that names none."""

    now: int
    calendar: Calendar
    context: str = ""

    @property
    def today(self) -> date:
        """The team's date."""
        return self.calendar.local(self.now).date()

    def at(self, day: date, offset: timedelta) -> int:
        """Give the moment at which a day's clocks show `offset`."""
        return self.calendar.stamp(datetime.combine(day, time()) + offset)

    def _hours(self, day: date, first: int, last: int) -> tuple[int, int]:
        return self.at(day, timedelta(hours=first)), self.at(day, timedelta(hours=last))

    def _several(self, said: str) -> tuple[date, date]:
        today, step = self.today, next(n for word, n in _STEPS.items() if word in said)
        if "year" in said:
            return days_of(f"{today.year + step}-xx-xx", today)
        if "month" in said:
            year, month = divmod(today.year * 12 + today.month - 1 + step, 12)
            return days_of(f"{year}-{month + 1}-xx", today)
        if "weekend" in said and not step and today.weekday() < 5:
            step = -1  # People ask about the one that has been.
        monday = today + timedelta(days=7 * step - today.weekday())
        return monday + timedelta(days=5 if "weekend" in said else 0), monday + timedelta(days=7)

    def _one(self, said: str) -> date:
        today = self.today
        if said.endswith("ago"):
            return today - timedelta(days=amount_of(said.rsplit(" ", 2)[0]))
        if named := re.search(WEEKDAY, said):
            weekday = WEEKDAYS.index(named[0])
            if "week" in said or "next" in said:
                return self._several(said)[0] + timedelta(days=weekday)
            back = (today.weekday() - weekday) % 7
            return today - timedelta(days=back or (7 if "last" in said else 0))
        for word, step in _NEAR.items():
            if word in said:
                return today + timedelta(days=step)
        return self.calendar.date_of(int(amount_of(said[3:].strip())))

    def _days(self, text: str, part: str) -> tuple[date, date] | None:
        """Give the first day that a phrase names, and the day after its last."""
        if found := re.search(DATE, text):
            return days_of(found[0], self.today)
        if found := re.search(DAY, text):
            day = self._one(found[0])
        elif found := re.search(DAYS, text):
            return self._several(found[0])
        elif not re.search(DATED, text):
            return None
        elif "tonight" in text or "this evening" in text:
            # In the small hours, the evening and the night are those that began yesterday.
            is_early = self.calendar.local(self.now).hour < _NIGHT_ENDS
            day = self.today - ONE_DAY if is_early else self.today
        elif "before last" in text:
            day = self.today - 2 * ONE_DAY
        else:
            day = self.today - ONE_DAY if part == "night" or "last" in text else self.today
        return day, day + ONE_DAY

    def of(self, text: str, half: str = "", *, is_wide: bool = False) -> tuple[int, int]:
        """Give a phrase's span. A time of day has no length, nor has teatime unless `is_wide`."""
        text = text.lower()
        offset, occasion = clock_time(text, half), re.search(OCCASION, text)
        if not re.search(DATED, text):
            text = f"{text} {self.context}"
        part = part_in(text)
        days = self._days(text, part)
        if days and days[1] - days[0] > ONE_DAY:
            if offset is not None or occasion or part:
                raise NoOneDayError
            return self.calendar.midnight(days[0]), self.calendar.midnight(days[1])

        def on(day: date) -> tuple[int, int]:
            if occasion:
                first, usual, last = OCCASIONS[occasion[0]]
                day += ONE_DAY if part == "night" and usual < _NIGHT_ENDS else timedelta()
                return self._hours(day, first, last) if is_wide else self._hours(day, usual, usual)
            if offset is None:
                return self._hours(day, *PARTS.get(part, (0, 24)))
            moment = self.at(day, _in_part(text, part, offset))
            return moment, moment

        if days:
            return on(days[0])
        # With no day named, it is the latest that has begun.
        latest = (on(self.today - back * ONE_DAY) for back in range(3))
        return next(span for span in latest if span[0] <= self.now)
