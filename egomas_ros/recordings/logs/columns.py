"""Tells by their names which of a log's columns say when a row starts and ends."""

import re
from dataclasses import dataclass
from functools import lru_cache

_UNSET = ("", "-", "na", "n/a", "nan", "nat", "none", "null")
_CELL_ERROR = re.compile(r"#[^\s#]+|Err:\d+")  # #N/A and #REF!, in any language.

_START = r"start(?:ed|s)?|begin|began|from"
_END = r"end(?:ed|s)?|stop(?:ped)?|finish(?:ed)?|to|until"
_BOTH = r"date(?:and)?time|(?:time)?stamp"
_DATE = r"date|day|datum"
_CLOCK = r"timeofday|clocktime|clock|time|hour|uhrzeit"
_PART = f"{_BOTH}|{_DATE}|{_CLOCK}"
_NOTE = r"local|utc|gmt|24h|[dmyhs]{4,}"  # As in "Time (UTC)" and "Date (dd/mm/yyyy)".
_NAME = re.compile(
    rf"(?P<lead>local|utc|gmt|event|log|obs(?:ervation)?)?(?P<before>{_PART})?"
    rf"(?:(?P<start>{_START})|(?P<end>{_END}))?(?:at|on)?(?P<after>{_PART})?(?P<note>{_NOTE})?"
)
_CERTAIN = ("start", "start_time", "end", "end_time")
_ALSO_PLACES = ("from", "to", "stop", "until")


def is_unset(value: object) -> bool:
    """Tell whether a cell is empty, or holds what programs write for no value."""
    text = str(value).strip()
    return value == {} or text.lower() in _UNSET or bool(_CELL_ERROR.fullmatch(text))


@dataclass(frozen=True)
class Column:
    """One that may hold a date, a clock or both. What it does hold is told cell by cell."""

    key: str
    is_end: bool  # One that names neither side, such as `date`, is the start's.
    names_side: bool
    names_date: bool
    names_clock: bool
    in_utc: bool
    may_be_a_place: bool

    @property
    def is_certain(self) -> bool:
        """Tell whether it can be nothing but a time."""
        return self.key in _CERTAIN

    @property
    def expects_a_clock(self) -> bool:
        """Tell whether 1405 is a time of day here, and not a room's number."""
        return self.is_certain or self.names_clock


def _column(key: str) -> Column | None:
    found = _NAME.fullmatch(re.sub(r"[\W_]", "", key)) if len(key) < 40 else None
    if not found:
        return None
    part, side = found["before"] or found["after"] or "", found["start"] or found["end"]
    if not (part or side):
        return None
    return Column(
        key,
        is_end=bool(found["end"]),
        names_side=bool(side),
        names_date=bool(re.fullmatch(_DATE, part)),
        names_clock=bool(re.fullmatch(_CLOCK, part)),
        in_utc=bool({found["lead"], found["note"]} & {"utc", "gmt"}),
        may_be_a_place=found[0] in _ALSO_PLACES,
    )


@lru_cache(64)
def time_columns(keys: tuple[str, ...], *, of_end: bool = False) -> list[Column]:
    """Give the columns of a row's start or end, the likeliest first."""
    found = [c for c in map(_column, keys) if c and c.is_end == of_end]
    # Of `start` and `start_time`, the later has always been the one that counts.
    certain = [column for column in reversed(found) if column.is_certain]
    others = (column for column in found if not column.is_certain)
    return certain + sorted(others, key=lambda c: (c.may_be_a_place, not c.names_side))
