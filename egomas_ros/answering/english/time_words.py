"""Reads the time words of a question, as people say them, in the team's time zone."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta

from egomas_ros.answering.english.time_forms.clocks import clock_time, write_clocks
from egomas_ros.answering.english.time_forms.dates import DateWriter
from egomas_ros.answering.english.time_forms.patterns import (
    AMOUNT,
    BOUND,
    CLOCK,
    DATED,
    ENDS,
    MOMENT,
    PART,
    POINT,
    TO,
    UNIT,
    UNITS,
    WEEKDAY,
    amount_of,
)
from egomas_ros.answering.english.time_forms.shifts import spell_shifts
from egomas_ros.answering.english.time_forms.short_forms import spell_out
from egomas_ros.answering.english.time_forms.spans import ONE_DAY, NoOneDayError, Spans, part_in
from egomas_ros.answering.english.time_forms.wording import Wording
from egomas_ros.errors import InputError
from egomas_ros.times import DAY, MINUTE, SECOND, Calendar

__all__ = ["Period", "clock_time", "read_period"]

_Span = tuple[int | None, int | None]

_ROLLING = (
    r"(?:(?:in|over|during|within|for) )?(?:(?:the|these) (?:last|previous)|(?:the |this )?past"
    r"|(?<!\bit )(?<!\bthey )last(?! (?:week|month|year)\b))"
    rf" (?:({AMOUNT}) ?)?({UNIT})(?! (?:of|that|when|we)\b)"
)
_AGO = (
    rf"(?:(?P<bound>{BOUND}|(?:less|more) than|under|over) )?(?:about |around )?"
    rf"(?P<amount>{AMOUNT}) (?P<unit>{UNIT})(?: or so)? ago"
)
_BETWEEN_AGO = rf"(?:between )?({AMOUNT})(?: and | to | or |-)({AMOUNT}) ({UNIT}) ago"
_AROUND = (
    r"(?:(?P<roughly>(?:at )?(?:around|about))|(?:at|during|throughout|earl(?:y|ier)(?: on)?"
    rf"|on(?! (?:today|yesterday|tonight|this (?:{PART}|week)|last (?:night|week)))"  # The oven on.
    r"|late|so far|(?:in|over|for)(?= (?:this|last|next|xxxx-|\d{4}-)))) "
)
_BOUND = rf"(?!(?<=\bday )(?:before yesterday|after tomorrow))({BOUND})"
# In "what was said about tomorrow", that is what was spoken of, and not when.
_FUTURE = rf"tomorrow|next (?:{WEEKDAY}|weekend|week|month|year)"
_SAYS = r"sa(?:ys?|id)|t(?:ell|old)|(?:talk|mention|discuss|decid|agree|plan|announc|ask)\w{0,5}"
_TALK = rf"{_SAYS}|(?:about|for|regarding) (?:{_FUTURE})|(?:{_FUTURE})'s"
_ALL = rf"all (?:(?:through |of )?the )?(day|{PART}|weekend|week|month|year)(?: long)?"


@dataclass(frozen=True)
class Period:
    """What the time words said. `rest` is the question without them."""

    rest: str
    since: int | None = None
    until: int | None = None
    said: tuple[str, ...] = ()  # As they were typed.
    exact: tuple[int, int] | None = None  # The start and length of a named second or minute.
    doubt: str = ""  # What to ask back, if they can be read in two ways. Then there is no span.
    throughout: bool = False  # They said "all day": one sighting does not show that.


def _length(amount: str | None, unit: str) -> int:
    return int(amount_of(amount or "1") * UNITS[unit.lower().removesuffix("s")])


class _Reader:
    """Takes time phrases out of a question; each narrows the span."""

    def __init__(self, wording: Wording, now: int, calendar: Calendar) -> None:
        named = wording.find(DATED)
        self.wording, self.now = wording, now
        self.spans = Spans(now, calendar, named[0][0].lower() if named else "")
        self.found: list[_Span] = []
        self.said: list[str] = []
        self.exact: tuple[int, int] | None = None
        self.doubt, self.throughout = "", False

    def take(self, pattern: str, read: Callable[[re.Match[str]], _Span]) -> None:
        phrases = self.wording.find(pattern)
        for found in phrases:
            self.said.append(typed := self.wording.typed(*found.span()))
            try:
                self.found.append(read(found))
            except NoOneDayError:
                self.doubt = f"Which day do you mean by “{typed}”?"
            except (ValueError, OverflowError) as error:
                raise InputError(f"“{typed}” is not a time that exists") from error
        for found in reversed(phrases):
            self.wording.replace(*found.span(), "")

    def rolling(self, found: re.Match[str]) -> _Span:
        return self.now - _length(found[1], found[2]), None

    def between(self, found: re.Match[str]) -> _Span:
        first, second, spans = found[1].lower(), found[2].lower(), self.spans
        if second == "now":
            return spans.of(first)[0], None
        end = spans.of(second)[1]
        # "Between 2 and 3pm" and "from 7 to 9 in the evening" say it once for both.
        half = "".join(re.findall(r"([ap])\.?m\b", second)[:1])
        shared = "" if part_in(first) or re.search(DATED, first) else part_in(second)
        start = spans.of(f"{first} {shared}", half)[0]
        if (half or shared) and (end - start) % DAY > DAY // 2:  # Not so from 11 to 2pm.
            start = spans.of(first)[0]
        if end > start:
            return start, end
        if re.search(MOMENT, second) and end + DAY > start:
            return start, end + DAY
        # From Monday to Friday, asked on a Tuesday, ends with the Friday to come.
        for days in (7, 31, 366):
            if (end := replace(spans, now=self.now + days * DAY).of(second)[1]) > start:
                return start, end
        return spans.of(second)[0], spans.of(first)[1]

    def bounded(self, found: re.Match[str]) -> _Span:
        word, spans = found[1].lower(), self.spans
        start, end = spans.of(found[2])
        if word == "since":
            return start, None
        if start < end and word == "after":
            return end, None
        if start < end:
            return None, start if word in ("before", "prior to") else end
        # A time of day bounds its own day: "after 6pm on Monday" ends with Monday.
        day, is_night = spans.calendar.local(start).date(), part_in(spans.context) == "night"
        if word == "after":
            return start, None if is_night else spans.at(day, ONE_DAY)
        if not spans.context:  # "Before 3pm" is about today, even when it is not yet 3pm.
            day, end = spans.today, spans.of(f"{found[2]} today")[0]
        if is_night and (dusk := spans.of(spans.context)[0]) < end:
            return dusk, end
        midnight = spans.at(day, timedelta())
        return midnight, end if end > midnight else spans.at(day, ONE_DAY)  # Before midnight.

    def around(self, found: re.Match[str]) -> _Span:
        start, end = self.spans.of(found["point"], is_wide=True)
        if start < end:
            return start, end
        if found["roughly"] or " ish" in found["point"]:
            return start - 30 * MINUTE, end + 30 * MINUTE
        # "At two" and "at half past two" are round figures.
        typed = self.wording.typed(*found.span("point"))
        if clock := re.search(r"\d[:.h]\d\d(:\d\d)?|^\d{4}\b(?!-)", typed):
            self.exact = start, SECOND if clock[1] else MINUTE
        return start - 15 * MINUTE, end + 15 * MINUTE

    def ago(self, found: re.Match[str]) -> _Span:
        length, bound = _length(found["amount"], found["unit"]), (found["bound"] or "").lower()
        if bound in ("since", "after", "less than", "under"):
            return self.now - length, None
        if bound:
            return None, self.now - length
        return self.now - length * 3 // 2, self.now - length // 2

    def between_ago(self, found: re.Match[str]) -> _Span:
        near, far = sorted(_length(amount, found[3]) for amount in (found[1], found[2]))
        slack = _length("half", found[3])  # People round to the unit that they name.
        return self.now - far - slack, self.now - near + slack

    def part_of_day(self, found: re.Match[str]) -> _Span:
        return self.spans.of(found[1])

    def whole(self, found: re.Match[str]) -> _Span:
        self.throughout, what = True, (found[1] or "").lower()
        if re.fullmatch(PART, what):
            return self.spans.of(what)
        if self.spans.context:
            return None, None
        return self.spans.of("today" if what == "day" else f"this {what}")


def _split_mixed(wording: Wording) -> None:
    """Make two bounds of "between the spill and 1pm", which is a happening and a time."""
    mixed = rf"(?=(?:{CLOCK}|now)\b)"
    for found in reversed(
        wording.find(rf"between(?! (?:\d|{POINT}))(?=(.{{1,200}}? )and {mixed})")
    ):
        wording.replace(found.end(1), found.end(1) + len("and"), "before", for_good=True)
        wording.replace(*found.span(), "after", for_good=True)


def read_period(text: str, now: int, calendar: Calendar, *, by_itself: bool = True) -> Period:
    """Find the span that a question's time words name. Its end is exclusive.

    `by_itself` lets "in the morning", "all day" and "tomorrow" name a span. Without it they may
    only describe something.
    Raises `InputError` for a date that does not exist.
    """
    wording = Wording(text)
    dates = DateWriter(wording, calendar.local(now).date())
    spell_out(wording)
    dates.write()
    spell_shifts(wording, calendar.local(now).hour)
    write_clocks(wording)
    _split_mixed(wording)
    if not by_itself or wording.find(_TALK):
        wording.rewrite(_FUTURE, "_")
    if wording.find(rf"{_SAYS}|promis\w+"):
        wording.rewrite(rf"(?:about|for|regarding) (?P<it>{WEEKDAY})", "_")
    reader = _Reader(wording, now, calendar)
    reader.take(_ROLLING, reader.rolling)
    reader.take(_BETWEEN_AGO, reader.between_ago)
    reader.take(rf"(?:between|from) ({POINT}) ?(?:{TO}|-) ?({POINT}|now)", reader.between)
    reader.take(rf"(?:on )?({POINT}) ?(?:to|through|-) ?({POINT})", reader.between)
    reader.take(rf"({CLOCK}) (?:until|till) ({POINT})", reader.between)
    reader.take(rf"(?=(?:less|more) than|under|over){_AGO}", reader.ago)
    reader.take(rf"{_BOUND} (?:about |around )?({POINT})", reader.bounded)
    if reader.spans.context or by_itself:
        reader.take(rf"{_ALL}(?:{ENDS}|(?= (?:{DATED})))|all(?: of)?(?= (?:{DATED}))", reader.whole)
    reader.take(rf"(?:{_AROUND})?(?P<point>{POINT})(?: so far)?", reader.around)
    reader.take(_AGO, reader.ago)
    if reader.spans.context or by_itself:
        reader.take(rf"(?:in the|at) ({PART})(?! (?!or |and )[a-z]{{4}})", reader.part_of_day)
    period = Period(wording.typed(), said=tuple(reader.said))
    if doubt := dates.doubt or reader.doubt:
        return replace(period, doubt=doubt)
    return replace(
        period,
        since=max((since for since, _ in reader.found if since is not None), default=None),
        until=min((until for _, until in reader.found if until is not None), default=None),
        exact=reader.exact,
        throughout=reader.throughout,
    )
