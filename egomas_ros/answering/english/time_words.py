"""Reads the time words of a question, as people say them, in the team's time zone."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta

from egomas_ros.answering.english.lexicon import NUMERALS
from egomas_ros.errors import InputError
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND, Calendar

_AMOUNTS = {"a": 1, "an": 1, "a couple of": 2, "couple of": 2, "few": 3, "a few": 3}
_AMOUNTS |= NUMERALS
_UNITS = {"sec": SECOND, "min": MINUTE, "hou": HOUR, "hr": HOUR, "hrs": HOUR, "h": HOUR}
_UNITS |= {"day": DAY, "wee": 7 * DAY, "mon": 30 * DAY}
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
# Hours from the day's midnight. A night belongs to the day on which it starts.
_PARTS = {"morning": (0, 12), "afternoon": (12, 18), "evening": (17, 24), "night": (18, 31)}
_PARTS |= {"lunchtime": (11, 15)}

_BEFORE = ("before", "prior to")

_AMOUNT = rf"\d{{1,4}}(?:\.\d)?|half an?|half|{'|'.join(sorted(_AMOUNTS, key=len, reverse=True))}"
_UNIT = r"(?:sec(?:ond)?|min(?:ute)?|hour|hr|day|week|month)s?|h"
_MONTH = (
    r"(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_NTH = r"\d{1,2}(?:st|nd|rd|th)?"
_PART = "|".join(_PARTS)
_DAY = (
    rf"(?:the )?day before yesterday|yesterday|today|(?:last |this )?(?:{'|'.join(_WEEKDAYS)})"
    rf"|day ?(?:\d{{1,4}}|{'|'.join(sorted(NUMERALS, key=len, reverse=True))})"
    rf"|\d{{4}}-\d\d-\d\d"
    rf"|(?:the )?{_NTH} (?:of )?(?:{_MONTH})(?:,? \d{{4}})?"
    rf"|(?:{_MONTH}) (?:the )?{_NTH}(?:,? \d{{4}})?"
    rf"|(?<=on )the \d{{1,2}}(?:st|nd|rd|th)(?! [a-z]{{3}})|(?:{_AMOUNT}) days? ago"
)
_CLOCK = (
    r"(?:[01]?\d|2[0-3])(?:[:.][0-5]\d(?::[0-5]\d)?)? ?(?:[ap]\.?m\b\.?|o'?clock)"
    r"|(?:[01]?\d|2[0-4]):[0-5]\d(?::[0-5]\d)?|noon|midday|midnight"
)
_DATED = (
    rf"(?:the (?:{_PART}) of )?(?:{_DAY})(?:'s)?(?: (?:in the |at )?(?:{_PART}))?"
    rf"|(?:this|last) (?:{_PART})|tonight|overnight|(?:in|during) the night|(?:this|last) week"
)
_POINT = (
    rf"(?:{_CLOCK})(?:,? (?:on )?(?:{_DATED}))?|(?:{_DATED})(?:,? (?:at )?(?:{_CLOCK}))?"
    r"|lunch(?:time)?(?! (?!today|yesterday|on |and )\w)"
)


@dataclass(frozen=True)
class Period:
    """What the time words said. `rest` is the question without them."""

    rest: str
    since: int | None = None
    until: int | None = None
    said: tuple[str, ...] = ()
    exact: tuple[int, int] | None = None  # The start and length of a named second or minute.


def _amount(text: str | None) -> float:
    text = (text or "a").lower()
    return 0.5 if text.startswith("half") else _AMOUNTS.get(text) or float(_AMOUNTS.get(text, text))


def _length(amount: str | None, unit: str) -> int:
    return int(_amount(amount) * _UNITS[unit.lower()[:3]])


def clock_time(text: str, half: str = "") -> timedelta | None:
    """Find a time of day. `half` is am or pm, for a time that does not say."""
    if not (found := re.search(rf"(?<![\w:-])(?:{_CLOCK})", text, re.I)):
        return None
    said = found[0].lower()
    if not said[0].isdigit():
        return timedelta(hours=0 if said == "midnight" else 12)
    hour, minute, second = [*map(int, re.findall(r"\d+", said)), 0, 0][:3]
    meridiem = re.search(r"([ap])\.?m", said)
    if hour <= 12 and (half := meridiem[1] if meridiem else half[:1]):
        hour = hour % 12 + (12 if half == "p" else 0)
    elif "clock" in said and hour < 7:
        hour += 12  # Nobody means the small hours by "three o'clock".
    return timedelta(hours=hour, minutes=minute, seconds=second)


class _Reader:
    """Takes time phrases out of a question one by one; each narrows the span."""

    def __init__(self, text: str, now: int, calendar: Calendar) -> None:
        self.text, self.now, self.calendar = text, now, calendar
        self.today = calendar.local(now).date()
        self.spans: list[tuple[int | None, int | None]] = []
        self.said: list[str] = []
        self.exact: tuple[int, int] | None = None
        named = re.search(rf"\b(?:{_DATED})\b", text, re.I)
        self.context = named[0].lower() if named else ""

    def take(
        self, pattern: str, read: Callable[[re.Match[str]], tuple[int | None, int | None]]
    ) -> None:
        while found := re.search(rf"(?<![\w:-])(?:{pattern})(?![\w:])", self.text, re.I):
            try:
                self.spans.append(read(found))
            except (ValueError, OverflowError) as error:
                raise InputError(f"“{found[0]}” is not a time that exists") from error
            self.said.append(found[0])
            self.text = self.text[: found.start()] + self.text[found.end() :]

    def at(self, day: date, offset: timedelta) -> int:
        return self.calendar.stamp(datetime.combine(day, time()) + offset)

    def day(self, text: str) -> date | None:
        if not (found := re.search(_DAY, f"on {text}")):
            return None
        said, today = found[0], self.today
        if "yesterday" in said or said == "today":
            return today - timedelta(days=("yesterday" in said) + ("before" in said))
        if said.endswith("ago"):
            return today - timedelta(days=_amount(said.rsplit(" ", 2)[0]))
        if said.split()[-1] in _WEEKDAYS:
            back = (today.weekday() - _WEEKDAYS.index(said.split()[-1])) % 7
            return today - timedelta(days=back or 7 * said.startswith("last"))
        if said.startswith("day"):
            return self.calendar.date_of(int(_amount(said[3:].strip())))
        return date.fromisoformat(said) if "-" in said else self._dated(said)

    def _dated(self, said: str) -> date:
        """Read "10 March" or "the 10th" as the latest such date."""
        day, *year = map(int, re.findall(r"\d+", said))
        if named := re.search(_MONTH, said):
            month = _MONTHS.index(named[0][:3]) + 1
            ahead = (month, day) > (self.today.month, self.today.day)
            return date(year[0] if year else self.today.year - ahead, month, day)
        last_month = self.today.replace(day=1) - timedelta(days=1)
        return (self.today if day <= self.today.day else last_month).replace(day=day)

    def span(self, text: str, half: str = "") -> tuple[int, int]:
        """Give the span that a phrase names; a time of day has no length."""
        text = text.lower()
        offset = clock_time(text, half)
        if text == "lunch":
            offset = timedelta(hours=12)
        if (offset is not None or text == "lunchtime") and not re.search(_DATED, text):
            text = f"{text} {self.context}"
        if "week" in text:
            monday = self.today - timedelta(days=self.today.weekday())
            if "last" in text:
                monday -= timedelta(days=7)
            return self.at(monday, timedelta()), self.at(monday, timedelta(days=7))
        day = self.day(text)
        part = next((name for name in _PARTS if name in text.replace("midnight", "")), "")
        if day is None and part == "night":
            tonight = "tonight" in text and self.calendar.local(self.now).hour >= 7
            day = self.today - timedelta(days=not tonight)
        elif day is None and part:
            day = self.today - timedelta(days="last" in text)
        if offset is None:
            first, last = _PARTS.get(part, (0, 24))
            day = day or self.today
            return self.at(day, timedelta(hours=first)), self.at(day, timedelta(hours=last))
        says_am = re.search(r"\dam|\d a\.?m|(?<![:\d])0", text)
        late = part == "night" and not says_am and 6 < offset.seconds // 3600 < 12
        if part in ("afternoon", "evening") or late:
            offset = clock_time(text, "pm") or offset
        elif part == "night" and "clock" in text:
            offset %= timedelta(hours=12)
        if part == "night" and offset < timedelta(hours=7):
            offset += timedelta(days=1)
        moment = self.at(day or self.today, offset)
        if day is None and moment > self.now:
            moment = self.at(self.today - timedelta(days=1), offset)
        return moment, moment

    def between(self, found: re.Match[str]) -> tuple[int, int]:
        first, second = found[1], found[2]
        half = "".join(re.findall(r"([ap])\.?m\b", second.lower())[:1])
        if first.isdigit():
            first += ":00"
        if (clock_time(first, half) or timedelta()) > (clock_time(second) or timedelta.max):
            half = ""  # From 11 to 2pm.
        start, end = self.span(first, half)[0], self.span(second)[1]
        return start, end if end > start else end + DAY

    def bounded(self, found: re.Match[str]) -> tuple[int | None, int | None]:
        word, (start, end) = found[1].lower(), self.span(found[2])
        if word == "since":
            return start, None
        if start < end:
            return (end, None) if word == "after" else (None, start if word in _BEFORE else end)
        # A time of day bounds its own day: "after 6pm on Monday" ends with Monday.
        day = self.calendar.local(start).date()
        if word == "after":
            return start, None if "night" in self.context else self.at(day, timedelta(days=1))
        if not self.context:  # "Before 3pm" is about today, even when it is not yet 3pm.
            day, end = self.today, self.at(self.today, clock_time(found[2]) or timedelta(hours=12))
        return self.at(day, timedelta()), end

    def around(self, found: re.Match[str]) -> tuple[int, int]:
        start, end = self.span(found[1])
        slack = 0 if start < end else 30 * MINUTE if "ou" in found[0][:9] else 15 * MINUTE
        clock = re.search(r"\d[:.]\d\d(:\d\d)?", found[1])
        if clock and slack == 15 * MINUTE:
            self.exact = start, SECOND if clock[1] else MINUTE
        return start - slack, end + slack

    def ago(self, found: re.Match[str]) -> tuple[int, int]:
        length = _length(found[1], found[2])
        return self.now - length * 3 // 2, self.now - length // 2

    def part_of_day(self, found: re.Match[str]) -> tuple[int | None, int | None]:
        start, end = self.span(f"{self.context} {found[1]}")
        # With no day named, it is the latest that has begun.
        if start > self.now and not self.context:
            return self.span(f"yesterday {found[1]}")
        return start, end


def _with_clocks(text: str) -> str:
    """Write out bare hours, as in "between 12 and 1" and "after 10 last night"."""
    hour, ends = r"\b(1?\d|2[0-4])", r"(?=\W*$|,| (?:on|this|last|yesterday|today|tonight|in|at)\b)"
    early = re.search(r"\bmorning\b", text, re.I)
    clock = ":00 am" if early else ":00 o'clock"
    pair = rf"\b(between|from) {hour} (and|to|till|until) {hour}{ends}"
    text = re.sub(pair, rf"\1 \2{clock} \3 \4{clock}", text, flags=re.I)
    single = rf"\b(before|after|since|until|at|around) {hour}{ends}"
    return re.sub(single, rf"\1 \2{clock}", text, flags=re.I)


def read_period(text: str, now: int, calendar: Calendar, *, by_itself: bool = True) -> Period:
    """Find the span that a question's time words name. Its end is exclusive.

    `by_itself` lets "in the morning" name a span, though no day is named.
    """
    # "Between the spill and 1pm" is a happening and a time.
    mixed = rf"\bbetween (?!\d|{_POINT})(.+?) and (?=(?:{_CLOCK}|now)\b)"
    text = _with_clocks(text)
    reader = _Reader(re.sub(mixed, r"after \1 before ", text, flags=re.I), now, calendar)
    reader.take(
        rf"(?:(?:in|over|during|within|for) )?(?:the (?:last|previous)|(?:the )?past|last(?! week))"
        rf" (?:({_AMOUNT}) ?)?({_UNIT})"
        r"(?! (?:of|that|when|we)\b)",
        lambda found: (now - _length(found[1], found[2]), None),
    )
    reader.take(
        rf"(?:between|from) ({_POINT}|\d\d?) ?(?:and|to|until|till|-) ?({_POINT})", reader.between
    )
    reader.take(rf"({_CLOCK}|\d\d?(?= ?-)) ?(?:to|until|till|-) ?({_POINT})", reader.between)
    reader.take(
        rf"(since|after|(?<!the day )before|prior to|until|till|up to|by) ({_POINT})",
        reader.bounded,
    )
    reader.take(
        rf"(?:(?:(?:at )?(?:around|about)|at|on|during|earl(?:y|ier)|late|so far) )?"
        rf"(?!lunch\b)({_POINT})",
        reader.around,
    )
    reader.take(rf"(?:about |around )?({_AMOUNT}) ({_UNIT}) ago", reader.ago)
    if reader.context or by_itself:
        reader.take(rf"(?:in the|at) ({_PART})(?! (?!or |and )[a-z]{{4}})", reader.part_of_day)
    return Period(
        " ".join(reader.text.split()),
        max((since for since, _ in reader.spans if since is not None), default=None),
        min((until for _, until in reader.spans if until is not None), default=None),
        tuple(reader.said),
        reader.exact,
    )
