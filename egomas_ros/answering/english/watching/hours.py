"""Reads the hours that come round each day or week: "after 10 pm", "at weekends"."""

import re

from egomas_ros.answering.english.time_forms.clocks import clock_time, write_clocks
from egomas_ros.answering.english.time_forms.patterns import (
    CLOCK,
    PART,
    PARTS,
    TO,
    WEEKDAY,
)
from egomas_ros.answering.english.time_forms.wording import Wording
from egomas_ros.errors import InputError

_DAY = 24 * 60
_MORNING = 6 * 60  # "After 10 pm" and "after midnight" last until then.
_NIGHT = PARTS["night"][0] * 60, PARTS["night"][1] * 60 - _DAY
_ROUGHLY = r"(?:about |around )?"
_DAYS = rf"(?:{WEEKDAY}|weekend|weekday)s?"
_OF_THE_DAY = (
    rf"(?:(?:in|during|over|through) the|at|by|during|every|each) ({PART}|day)(?: ?time)?s?"
)


def _minute(said: str, half: str) -> int:
    if "clock" in said and not half and int(re.findall(r"\d+", said)[0]) <= 12:
        raise InputError(f"say am or pm after “{said.split()[0].removesuffix(':00')}”")
    found = clock_time(said, half)
    return found.seconds // 60 if found else 0


def _days(said: str) -> str:
    said = said.lower()
    for name, days in (("weekend", "saturday,sunday"), ("weekday", "monday-friday")):
        said = re.sub(rf"{name}s?", days, said)
    said = re.sub(r" (?:to|through) ", "-", said)
    parts = re.findall(rf"(?:{WEEKDAY})|-", said)
    return ",".join(part[:3].title() for part in parts).replace(",-,", "-")


class _Reader:
    def __init__(self, text: str) -> None:
        self.wording = Wording(text)
        self.wording.rewrite(r"overnight|after (?:dark|nightfall|sunset)", "at night")
        write_clocks(self.wording)

    def take(self, pattern: str) -> re.Match[str] | None:
        """Take the first such phrase out. A second is left over, and so refused."""
        for found in self.wording.find(pattern)[:1]:
            self.wording.replace(*found.span(), "")
            return found
        return None

    def span(self, part: str) -> tuple[int, int] | None:
        half = "am" if part == "morning" else "pm" if part else ""
        from_to = rf"(outside (?:of )?)?(?:between |from )?({CLOCK}) ?(?:{TO}|-) ?({CLOCK})"
        if found := self.take(from_to):
            end = _minute(found[3], half)
            shared = half or "".join(re.findall(r"([ap])\.?m\b", found[3].lower()))
            start = _minute(found[2], shared)
            if "clock" in found[2] and (end - start) % _DAY > _DAY // 2:  # From 10 to 6 am.
                start = (start + _DAY // 2) % _DAY
            return (end, start) if found[1] else (start, end)
        after = self.take(rf"(?:after|from|past) {_ROUGHLY}({CLOCK})(?: onwards?)?(?: and| or)?")
        before = self.take(rf"(?:before|until|till) {_ROUGHLY}({CLOCK})")
        if not (after or before):
            return None
        start = _minute(after[1], half) if after else 0
        until = _DAY if _MORNING <= start < _DAY // 2 else _MORNING
        return start, _minute(before[1], half) or _DAY if before else until


def read_hours(text: str) -> tuple[str, tuple[str, ...]]:
    """Give the text without them, and the hours as a team file writes them. Raises `InputError`."""
    reader = _Reader(text)
    days = reader.take(
        rf"(?:(?:on|at|over|during|every|from) (?:an? |the )?)?({_DAYS}"
        rf"(?:(?:,| and| or| to| through) {_DAYS}){{0,6}})(?: ({PART})s?)?"
    )
    # In "at the night desk", it is part of a name.
    of_the_day = reader.take(rf"{_OF_THE_DAY}(?! (?:shift|room|desk|centre|center))")
    part = ((of_the_day and of_the_day[1]) or (days and days[2]) or "").lower()
    if not (span := reader.span(part if part != "day" else "")) and part:
        whole = {name: (start * 60, end * 60) for name, (start, end) in PARTS.items()}
        span = (whole | {"night": _NIGHT, "day": _NIGHT[::-1]})[part]
    clock = "-".join(f"{minute // 60:02}:{minute % 60:02}" for minute in span or ())
    hours = f"{_days(days[1]) if days else ''} {clock}".strip()
    return reader.wording.typed().strip(" ,"), (hours,) if hours else ()
