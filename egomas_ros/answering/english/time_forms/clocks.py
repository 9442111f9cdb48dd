"""Times of day. One that does not say which half of the day it is in is written "o'clock"."""

import re
from datetime import timedelta

from egomas_ros.answering.english.time_forms.patterns import (
    BOUND,
    CLOCK,
    DATED,
    ENDS,
    NUMBER,
    OCCASION,
    TO,
    amount_of,
)
from egomas_ros.answering.english.time_forms.wording import Wording

_HOUR_WORD = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
_HOUR = rf"1?\d|2[0-3]|0\d|{_HOUR_WORD}"
_HALF = r"[ap]\.?m\b\.?"
_AT = rf"at about|at|around|{BOUND}"
_ISH = r"[ -]?ish\b"
# Each is a time of day only where the words around it say so.
_BARE = (
    rf"(?:[01]\d|2[0-3])[0-5]\d(?: ?(?:hours?|hrs?|h)\b)?|(?:[01]?\d|2[0-3])\.[0-5]\d"
    rf"|(?:{_HOUR_WORD}) (?:fifteen|(?:twenty|thirty|forty|fifty)(?:[ -]five)?)"
    rf"|half (?:{_HOUR})|{_HOUR}|24"
)


def clock_time(text: str, half: str = "") -> timedelta | None:
    """Find a time of day. `half` is am or pm, for a time that does not say."""
    if not (found := re.search(rf"(?<![\w:-])(?:{CLOCK})", text, re.I)):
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


def _written(minutes: int, *, is_sure: bool) -> str:
    hour, minute = divmod(minutes, 60)
    if is_sure or hour > 12:
        return f"{hour:02}:{minute:02}"
    return f"{hour or 12}:{minute:02} o'clock"


def _bare(said: str) -> str:
    """Write what `_BARE` matched."""
    said = said.lower()
    if digits := re.match(r"(\d\d?)(\.?)(\d\d)", said):
        hour, minute = int(digits[1]), int(digits[3])
        return _written(60 * hour + minute, is_sure=not digits[2] or said[0] == "0")
    first, _, second = said.partition(" ")
    if first == "half":
        first, second = second, "30"
    minutes = 60 * amount_of(first) + amount_of(second or "0")
    return _written(int(minutes), is_sure=first[0] == "0")


def _past_or_to(found: re.Match[str]) -> str:
    said, hour = found["minutes"].lower(), found["hour"].lower()
    minutes = 30 if said == "half" else 15 if "quarter" in said else int(amount_of(said))
    if not hour.startswith(("noon", "mid")):
        hour = f"{amount_of(hour):.0f}:00 {found['half'] or ''}"
    start = (clock_time(hour) or timedelta()).seconds // 60
    moment = (start + (minutes if found["way"].lower() == "past" else -minutes)) % (24 * 60)
    is_sure = bool(found["half"]) or not hour[0].isdigit() or start >= 13 * 60
    return _written(moment, is_sure=is_sure)


def write_clocks(wording: Wording) -> None:
    """Rewrite "half past two", "at 1430", "2ish" and "between 12 and 1" as `CLOCK` has them."""
    hour = rf"(?P<hour>{_HOUR}|noon|midday|midnight)(?: ?(?P<half>{_HALF})| o'?clock)?"
    fives = r"twenty[ -]five|five|ten|twenty|5|10|20|25"
    ends = rf"(?:{ENDS}|(?={_ISH}| (?:{TO}) ))"
    for pattern in (
        rf"(?P<minutes>half(?= past)|(?:a )?quarter) (?P<way>past|to) {hour}{ends}",
        rf"(?:{_AT}) (?P<it>(?P<minutes>{fives})(?: minutes?)? (?P<way>past|to) {hour}){ends}",
        rf"(?P<minutes>[1-5]?\d|{NUMBER}) minutes? (?P<way>past|to) {hour}{ends}",
    ):
        wording.rewrite(pattern, _past_or_to)
    wording.rewrite(r"([01]?\d|2[0-3])h([0-5]\d)", r"\1:\2")
    wording.rewrite(rf"(1[0-2]|0?[1-9])([0-5]\d) ?({_HALF})", r"\1:\2 \3")
    wording.rewrite(r"12 (noon|midday|midnight)", r"\1")
    wording.rewrite(
        rf"(?!\d)(?P<it>{_BARE})(?= (?:{_HALF}(?! i\b)|o'?clock))",
        lambda found: _bare(found["it"]).split()[0],
    )
    _write_bare(wording)
    wording.rewrite(rf"({CLOCK})(?:{_ISH}| or so)", r"\1 ish")


def _write_bare(wording: Wording) -> None:
    other = rf"(?:{CLOCK}|{OCCASION}|now)\b"
    to = rf"(?: (?:{TO}) | ?- ?)"
    wording.rewrite(rf"(?:{DATED}) (?P<it>(\d\d?)(?: to |-)(\d\d?)){ENDS}", r"between \2 and \3")
    for pattern in (
        rf"(?:between|from) (?P<it>{_BARE})(?={to}(?:(?:{_BARE}){ENDS}|{other}))",
        rf"(?:between|from) (?:{CLOCK}|{OCCASION}){to}(?P<it>{_BARE}){ENDS}",
        rf"(?P<it>\d\d?(?:\.[0-5]\d)?)(?<!2[5-9])(?<![3-9]\d)(?=(?: ?- ?| to )(?:{CLOCK}))",
        rf"between \D{{1,200}} and (?=\d{{4}}|\d\d?\.\d)(?P<it>{_BARE}){ENDS}",
        # "Did anyone look at one?" and "who walked by 12?" name no time.
        rf"(?!by \d\d?\b(?!\.\d))(?:{_AT}) (?!one{ENDS})(?P<it>{_BARE}){ENDS}",
    ):
        wording.rewrite(pattern, lambda found: _bare(found["it"]))
    for pattern in (rf"(?P<it>({_BARE}){_ISH}){ENDS}", rf"(?:{_AT}) (?P<it>({_BARE}){_ISH})"):
        wording.rewrite(pattern, lambda found: f"{_bare(found[2])} ish")
