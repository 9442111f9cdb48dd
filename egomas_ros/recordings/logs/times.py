"""Reads the times in a log as programs, people and spreadsheets write them."""

import re
import warnings
from collections.abc import Callable, Iterable
from datetime import datetime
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


def date_order(times: Iterable[str]) -> str:
    """Say `dmy` or `mdy` if the dates that can be read only one way all agree, or nothing."""
    orders = set()
    for text in times:
        if found := _YEAR_LAST.search(text) if not text[:4].isdigit() else None:
            first, second = int(found[1]), int(found[3])
            if (first > 12) != (second > 12):
                orders.add("dmy" if first > 12 else "mdy")
    return orders.pop() if len(orders) == 1 else ""


def _unix(text: str) -> int:
    for unit in _UNIX_UNITS:
        if _EARLIEST_UNIX <= (stamp := int(Decimal(text.replace(",", ".")) * unit)) <= LATEST:
            return stamp
    raise InputError(f"{text!r} is a number but not a Unix time; write it like 2026-03-10T14:05:00")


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
    text = " ".join(text.split())[:80]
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
