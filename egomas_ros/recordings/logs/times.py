"""Reads the times in a log as programs, people and spreadsheets write them."""

import re
import warnings
from collections.abc import Callable, Iterable
from datetime import datetime, timedelta
from decimal import Decimal

from dateutil import parser

from egomas_ros.errors import InputError
from egomas_ros.times import LATEST, SECOND, Calendar

_NUMBER = re.compile(r"\d{1,20}(?:[.,]\d+)?", re.ASCII)
_COMPACT = re.compile(r"(?:19|20)\d{6}(?:\d{4}|\d{6})?")  # 20260310, 20260310140500
_YEAR_LAST = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(?:\d{4}|\d{2})(?!\d)")
_NAMED_OFFSET = re.compile(r"(?i)\b(?:UTC|GMT)\s*(?=[+-]\d)")
_BELOW_MICROSECONDS = re.compile(r":\d\d[.,]\d{6}(\d{1,3})", re.ASCII)
# ISO 8601 reads 14-05 as two o'clock five hours west, and 14:05-14:10 as a time in no real zone.
_DASHED_CLOCK = re.compile(r"(?i)(?<=[T _])(\d\d)-(\d\d)-(\d\d)(?=(?:\.\d+)?Z?$)")
_NO_OFFSET = re.compile(
    r"(?i)[T ]\d\d-\d\d$|:\d\d ?- ?(?:1[3-9]:\d\d|2\d:\d\d|\d?\d:(?!00|30)\d\d)"
)
_UNIX_UNITS = (SECOND, 1_000_000, 1_000, 1)
_EARLIEST_UNIX = 10**8 * SECOND  # Below 1973, a number is more likely an offset or a day count.

_AFTER_A_CLOCK = r"(?: ?[a-z][a-z.]{0,3}){0,2}(?: ?[+-]\d\d?(?::?\d\d)?)?"  # pm, Uhr, Z, +01:00
_DOTTED_CLOCK = re.compile(
    rf"(?i)(?:(?<=\dT)|(?<=[ _]))(\d\d?)\.(\d\d)(?:\.(\d\d(?:[.,]\d+)?))?(?={_AFTER_A_CLOCK}$)"
)
_ANY_CLOCK = re.compile(r"(?i)\d(?:[:h]\d| ?[ap]\.?m\b)")  # After one, 14.03.26 is the date.
_CLOCK_WORDS = re.compile(r"(?i)(?<=:\d\d) ?(?:uhr|hrs?|h)$|\b(?:klo|kl\.?) (?=\d)")
# A spreadsheet's clock is a time on its day zero, and some exports write that day too.
_CLOCK_ALONE = re.compile(
    r"(?i)(?:(?:1899-12-3[01]|1900-01-0[01]|1904-01-01)[T ]|T|klo |kl\.? )?"
    r"((?:\d\d?(?:[:.h]\d\d(?:[:.]\d\d(?:[.,]\d+)?)?|-\d\d-\d\d|(?= ?[ap]\.?m)))"
    rf"{_AFTER_A_CLOCK})"
)
_PLAIN = re.compile(r"20\d\d-\d\d-\d\d[T ](?!00:00|24)\d\d:\d\d")
_MIDNIGHT = re.compile(r"(?i)[T ]00:00(?::00(?:\.0+)?)?(?:Z|[+-]00:?00)$")
_DAY_ZERO = datetime(1899, 12, 30)  # Of serial dates, from March 1900 on.
_DAYS_TO_1904 = 1462
_SERIAL_DAYS = range(36_526, 50_424)  # From 2000, up to the last day that ROS can stamp.


def _undotted(text: str) -> str:
    """Write a clock such as 14.05.00, which follows a date, with colons."""
    found = _DOTTED_CLOCK.search(text) if "." in text else None
    before = text[: found.start()] if found else ""
    if found and re.search(r"\d", before) and not _ANY_CLOCK.search(before):
        text = before + ":".join(filter(None, found.groups())) + text[found.end() :]
    return _CLOCK_WORDS.sub("", text)


def _to_its_precision(days: str) -> timedelta:
    """Round to the minute or second if the digits allow it: 0.58681 stands for 14:05."""
    number = Decimal(days.replace(",", "."))
    seconds = number * 86_400
    slack = max(Decimal(43_200).scaleb(int(number.as_tuple().exponent)), Decimal("0.0005"))
    for unit in (60, 1):
        if abs((whole := round(seconds / unit) * unit) - seconds) <= slack:
            return timedelta(seconds=whole)
    return timedelta(milliseconds=round(seconds * 1000))


def is_small_number(text: str) -> bool:
    """Tell whether it is a number that is neither a Unix time nor like 20260310."""
    return bool(re.fullmatch(r"\d{1,7}(?:[.,]\d+)?", text, re.ASCII))


def serial_date(text: str, *, from_1904: bool = False) -> datetime | None:
    """Read a spreadsheet's count of days, such as 46091.5868, if it is one. It has no zone."""
    if not is_small_number(text):
        return None
    since = _to_its_precision(text) + timedelta(days=_DAYS_TO_1904 if from_1904 else 0)
    return _DAY_ZERO + since if since.days in _SERIAL_DAYS else None


def is_plain(text: str) -> bool:
    """Tell whether it begins like 2026-03-10T14:05, with any clock but midnight's."""
    return bool(_PLAIN.match(text))


def clock_alone(text: str) -> str:
    """Give a time of day as it can follow a date, if the text holds nothing else."""
    if found := _CLOCK_ALONE.fullmatch(text):
        return found[1]
    if found := re.fullmatch(r"([01]?\d|2[0-3])([0-5]\d)([0-5]\d)?", text, re.ASCII):
        return ":".join(filter(None, found.groups()))
    if re.fullmatch(r"0(?:[.,]\d+)?", text, re.ASCII):  # A share of the day.
        return str((_DAY_ZERO + _to_its_precision(text)).time())
    return ""


def is_dotted_date(text: str) -> bool:
    """Tell whether it is like 14.03.26, which may as well be a clock."""
    return bool(re.fullmatch(r"\d\d?\.\d\d\.\d\d", text))


def without_midnight(text: str) -> str:
    """Take off the midnight in UTC that some programs add to every date."""
    return _MIDNIGHT.sub("", text)


def date_order(times: Iterable[str]) -> str:
    """Say `dmy` or `mdy` if the dates that can be read only one way all agree, or nothing."""
    orders = set()
    for text in times:
        if found := _YEAR_LAST.search(_undotted(text)) if not text[:4].isdigit() else None:
            first, second = int(found[1]), int(found[3])
            if (first > 12) != (second > 12):
                orders.add("dmy" if first > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else ""


def _unix(text: str) -> int:
    for unit in _UNIX_UNITS:
        if _EARLIEST_UNIX <= (stamp := int(Decimal(text.replace(",", ".")) * unit)) <= LATEST:
            return stamp
    raise InputError(
        f"{text!r} is a number, but neither a Unix time nor among a spreadsheet's dates from "
        "2000 on; write it like 2026-03-10T14:05:00"
    )


def _day_first(text: str, order: Callable[[], str]) -> bool:
    found = None if text[:4].isdigit() else _YEAR_LAST.search(text)
    if not found:
        return False
    if found[2] == "-" and not found[0][-4:].isdigit():
        raise InputError(f"{text!r} could have the year first or last; write all four digits")
    first, second = int(found[1]), int(found[3])
    if first > 12 or second > 12 or first == second:
        return first > 12
    if not (known := order() or ("dmy" if found[2] == "." else "")):
        raise InputError(
            f"{text!r} could have the day or the month first; give --date-order dmy or mdy"
        )
    return known == "dmy"


def _written(text: str, day_first: bool) -> datetime:
    text = _NAMED_OFFSET.sub("", text)  # dateutil would read GMT+2 as two hours west.
    with warnings.catch_warnings():
        warnings.simplefilter("error")  # It only warns of a zone name that it does not know.
        # Two defaults show whether any part of the date was left to the default.
        one, other = (
            parser.parse(text, dayfirst=day_first, default=default)
            for default in (datetime(2000, 1, 1), datetime(2004, 3, 2))
        )
    if one != other:
        raise ValueError("the date is incomplete")
    return one


def read_time(text: str, calendar: Calendar, order: Callable[[], str]) -> int:
    """Read one time. `order` is asked only when the day and month cannot be told apart."""
    return read_undotted(_undotted(" ".join(text.split())[:80]), calendar, order)


def read_undotted(text: str, calendar: Calendar, order: Callable[[], str]) -> int:
    """Read a time that has single spaces, and no dots in its clock."""
    if _NUMBER.fullmatch(text) and not _COMPACT.fullmatch(text):
        return _unix(text)
    if is_iso := re.match(r"\d{4}-\d\d-\d\d", text):
        text = _DASHED_CLOCK.sub(r"\1:\2:\3", text)
    if _NO_OFFSET.search(text):
        raise InputError(f"{text!r} is not one clear time, like 2026-03-10T14:05:00")
    if is_iso:
        try:
            finer = _BELOW_MICROSECONDS.search(text)  # A datetime cannot hold these digits.
            return calendar.parse(text) + (int(finer[1].ljust(3, "0")) if finer else 0)
        except InputError:
            pass
    day_first = _day_first(text, order)
    try:
        return calendar.stamp(_written(text, day_first))
    except (ValueError, ArithmeticError, Warning) as error:
        raise InputError(f"{text!r} is not a date and time, like 2026-03-10T14:05:00") from error
