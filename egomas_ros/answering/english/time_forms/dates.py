"""Dates, months and years as people type them, rewritten as `DATE` has them."""

import re
from calendar import monthrange
from datetime import date, timedelta

from egomas_ros.answering.english.time_forms.patterns import (
    BOUND,
    CLOCK,
    DATE,
    ENDS,
    PART,
    TO,
    WEEKDAY,
)
from egomas_ros.answering.english.time_forms.wording import Wording

_MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September",
    "October", "November", "December",
)  # fmt: skip
_ORDINALS = (
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth",
)  # fmt: skip
_DAYS_IN_WORDS = {word: n for n, word in enumerate(_ORDINALS, 1)}
_DAYS_IN_WORDS |= {f"twenty {word}": n for n, word in enumerate(_ORDINALS[:9], 21)}
_DAYS_IN_WORDS |= {"thirtieth": 30, "thirty first": 31}

_MONTH = (
    r"(?:jan|feb)(?:r?uary)?|mar(?:ch)?|apr(?:il)?|june?|july?|aug(?:ust)?|sept?(?:ember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?|may(?! (?:be|have|not|still|also|well|i|we)\b)"
)
_NO_NAME = r"january|february|july|september|october|november|december"
_VERB = r"(?-i:may|mar|march)\b"
_IN_YEAR = r",? (?P<year>(?:19|20)\d\d(?!-\d| ?(?:hrs|hours))|'\d\d|(?:last|this) year)"
_YEAR = rf"(?:{_IN_YEAR})?"
_TH = r"(?:st|nd|rd|th)"
_NTH = rf"\d\d?{_TH}?"
_WORDS = "|".join(word.replace(" ", "[ -]") for word in _DAYS_IN_WORDS)
_ON = rf"on|for|dated|between|from|{BOUND}|(?:{WEEKDAY}),?"
_TO = rf"(?: (?:{TO}) | ?- ?)"
_DATE_ENDS = rf"(?:{ENDS}|(?= (?:{PART}|{CLOCK}|{BOUND}|between|from|around)\b))"
_MEASURED = r" (?:of|an?|full|empty|open|inch|mile|minute|hour|day)s?\b"
_FIGURES = (
    r"(?<![/.])(?P<it>(?P<a>[0-2]?\d|3[01])(?P<by>[/.-])(?P<b>[0-2]?\d|3[01])"
    rf"(?:(?P=by)(?P<year>\d{{4}}|\d\d))?)(?![/.-]\d|{_MEASURED})"
)
_YEARS_BACK = 5  # Further back, 2015 is more likely a quarter past eight.


def _month(said: str) -> int:
    return [name[:3].lower() for name in _MONTHS].index(said[:3].lower()) + 1


def _day(said: str) -> int:
    if said[0].isdigit():
        return int(said.lower().rstrip("stndrh"))
    return _DAYS_IN_WORDS[said.lower().replace("-", " ")]


def _written(year: int | None, month: int | None, day: int | None) -> str:
    return "-".join(
        "x" * width if number is None else f"{number:0{width}}"
        for number, width in ((year, 4), (month, 2), (day, 2))
    )


def _in_words(month: int, day: int) -> str:
    ending = "th" if 10 < day < 14 else {1: "st", 2: "nd", 3: "rd"}.get(day % 10, "th")
    return f"the {day}{ending} of {_MONTHS[month - 1]}"


def days_of(written: str, today: date) -> tuple[date, date]:
    """Give a `DATE`'s first day and the day after its last: the latest that has begun.

    Raises `ValueError` if there is no such date.
    """
    year, month, day = (None if "x" in part else int(part) for part in written.split("-"))
    if year is not None and month is None:
        return date(year, 1, 1), date(year + 1, 1, 1)
    # Back far enough to pass the short months, or to reach a leap year.
    if month is None:
        months = [divmod(today.year * 12 + today.month - 1 - back, 12) for back in range(3)]
        tried = [(y, m + 1) for y, m in months]
    else:
        tried = [(today.year - back, month) for back in range(9)]
    for y, m in tried if year is None else [(year, month or 0)]:
        length = monthrange(y, m)[1]
        if (day or 1) <= length:
            first = date(y, m, 1 if day is None else day)
            if year is not None or first <= today:
                return first, first + timedelta(days=length if day is None else 1)
    raise ValueError(written)


class DateWriter:
    """Rewrites the dates of one question. `doubt` then holds what must be asked back."""

    def __init__(self, wording: Wording, today: date) -> None:
        self._wording, self._today = wording, today
        self.doubt = ""

    def write(self) -> None:
        """Rewrite them all, the longest forms first."""
        self._wording.rewrite(r"\d{4}-\d\d-\d\d(?P<it>T)\d\d(?::\d\d){1,2}", " ")
        self._wording.rewrite(
            r"((?:19|20)\d\d)([/.-])(\d\d?)\2(\d\d?)",
            lambda found: _written(int(found[1]), int(found[3]), int(found[4])),
        )
        self._write_named()
        self._write_figures()
        self._write_months()
        self._write_days()
        self._wording.rewrite(
            rf"(?:in|during|throughout|{BOUND}) (?P<it>\d{{4}}){ENDS}", self._whole_year
        )

    def _year(self, said: str | None) -> int | None:
        if not said:
            return None
        if said[0].isalpha():
            return self._today.year - said.lower().startswith("last")
        return int(said) if len(said) == 4 else 2000 + int(said[-2:])

    def _is_recent(self, year: int) -> bool:
        return 0 <= self._today.year - year <= _YEARS_BACK

    def _whole_year(self, found: re.Match[str]) -> str | None:
        year = int(found["it"])
        return _written(year, None, None) if self._is_recent(year) else None

    def _named(self, found: re.Match[str]) -> str:
        said = found.groupdict()
        year, month = self._year(said["year"]), _month(said["month"])
        days = [_day(day) for key in ("first", "day") if (day := said.get(key))]
        if not days:
            return _written(year, month, None)
        return " to ".join(_written(year, month, day) for day in days)

    def _write_named(self) -> None:
        month, first = rf"(?P<month>{_MONTH})", rf"(?:the )?(?P<first>{_NTH})"
        day, dash = rf"(?:the )?(?P<day>{_NTH})", r"(?: (?:to|until|till|through) | ?- ?)"
        for pattern in (
            rf"(?:between|from) (?P<it>{first}{_TO}{day} (?:of )?{month}{_YEAR})",
            rf"(?:between|from) (?P<it>{month} {first}{_TO}{day}{_YEAR}){_DATE_ENDS}",
            rf"{first}{dash}{day} (?:of )?{month}{_YEAR}",
            rf"{month} {first}{dash}{day}{_YEAR}{_DATE_ENDS}",
            rf"(?:the )?(?P<day>{_WORDS}) of {month}{_YEAR}",
            rf"{month} (?:the )?(?P<day>\d\d?{_TH}){_YEAR}",
            # "May 20 people come in?" and "did the 20 march past?" name no date.
            rf"(?:{_ON}) (?P<it>{day} {month}{_YEAR})",
            rf"{day}(?!(?<=\d) {_VERB}(?!{_DATE_ENDS}|,? \d))[ -]?(?:of )?{month}{_YEAR}",
            rf"(?:{_ON}) (?P<it>{month} {day}(?! ?[ap]m){_YEAR})",
            rf"(?!(?:may|march|mar) \d\d?\b(?!{_DATE_ENDS}|,? \d)){month} ?{day}(?! ?[ap]m){_YEAR}",
        ):
            self._wording.rewrite(pattern, self._named)

    def _is_date(self, found: re.Match[str]) -> bool:
        """Tell 5/20 from 3/4 of a tank, 24/7, 10.30 and version 1.2.3."""
        a, b, year = int(found["a"]), int(found["b"]), self._year(found["year"])
        if not 0 < min(a, b) <= 12:
            return False
        before = found.string[max(found.start() - 40, 0) : found.start()]
        is_led = bool(re.search(rf"\b(?:{_ON}|(?:{DATE}|\d/\d\d?) (?:{TO})) $", before, re.I))
        if year is not None:
            is_plain = found["by"] == "/" or len(found["year"]) == 4
            return is_led or is_plain or self._is_recent(year)
        if found["by"] != "/" or found["it"] == "24/7":
            return False
        is_fraction = a < b <= 16 and found["a"][0] != "0"
        ends = re.compile(_DATE_ENDS, re.I).match(found.string, found.end())
        return is_led or bool(ends and not is_fraction)

    def _write_figures(self) -> None:
        dates = list(filter(self._is_date, self._wording.find(_FIGURES)))
        # One that can be read in only one way shows how this person writes them.
        day_first = {int(f["a"]) > 12 for f in dates if max(int(f["a"]), int(f["b"])) > 12}

        def write(found: re.Match[str]) -> str | None:
            if not self._is_date(found):
                return None
            a, b = int(found["a"]), int(found["b"])
            is_open = a != b and max(a, b) <= 12
            if is_open and len(day_first) != 1:
                self.doubt = f"Is {found['it']} {_in_words(b, a)} or {_in_words(a, b)}?"
            day, month = (a, b) if a > 12 or (is_open and True in day_first) else (b, a)
            return _written(self._year(found["year"]), month, day)

        self._wording.rewrite(_FIGURES, write)

    def _last_or_this(self, found: re.Match[str]) -> str:
        month = _month(found["month"])
        is_past = found["which"].lower() == "last" and month >= self._today.month
        return _written(self._today.year - is_past, month, None)

    def _write_months(self) -> None:
        """Some months are also names or verbs: "after April left", "who may march"."""
        month = rf"(?P<it>(?:the month of )?(?P<month>{_MONTH}){_YEAR})"
        self._wording.rewrite(
            rf"(?<!the )(?P<which>last|this) (?P<month>{_MONTH}){_DATE_ENDS}", self._last_or_this
        )
        for pattern in (
            rf"(?P<month>{_MONTH}){_IN_YEAR}",
            rf"(?:between|from) {month}(?={_TO}(?:{_MONTH}|{DATE}|now|today)\b)",
            rf"(?:between|from) {DATE}{_TO}{month}",
            rf"(?:in|during|throughout) (?!{_VERB}){month}",
            rf"(?:in|during|throughout|since|after|before|until|till) {month}{_DATE_ENDS}",
            rf"(?=(?:{_NO_NAME})\b){month}{ENDS}",
        ):
            self._wording.rewrite(pattern, self._named)

    def _day_of_month(self, found: re.Match[str]) -> str:
        if not (which := found.groupdict().get("which")):
            return _written(None, None, _day(found["day"]))
        within = self._today.replace(day=1) - timedelta(days=which.lower() == "last")
        return _written(within.year, within.month, _day(found["day"]))

    def _write_days(self) -> None:
        """Tell "on the 3rd" from "on the 3rd floor" and "who was the 3rd?"."""
        day = rf"(?P<it>(?:the )?(?P<day>\d\d?{_TH}))"
        for pattern in (
            rf"(?:the )?(?P<day>\d\d?{_TH}) (?:of )?(?P<which>last|this) month",
            rf"(?:between|from) {day}(?={_TO}(?:(?:the )?\d\d?{_TH}{_DATE_ENDS}|{DATE}))",
            rf"(?:on|{BOUND}|(?:{WEEKDAY}),?|{DATE} (?:{TO})|(?:{PART}) of) {day}{_DATE_ENDS}",
            rf"(?=the (?:1[3-9]|2\d|3[01])){day}{ENDS}",
        ):
            self._wording.rewrite(pattern, self._day_of_month)
