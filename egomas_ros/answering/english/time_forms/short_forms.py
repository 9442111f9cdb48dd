"""Spells out the short and everyday names of days, their parts and lengths of time."""

import re

from egomas_ros.answering.english.time_forms.patterns import (
    AMOUNT,
    BOUND,
    CLOCK,
    ENDS,
    PART,
    TO,
    WEEKDAY,
    WEEKDAYS,
    amount_of,
)
from egomas_ros.answering.english.time_forms.wording import Wording

_WORDS = {
    r"tmrw?|tmw|tomoz|tomo?rr?o|2mo?rr?ow?": "tomorrow",
    r"y'?day|yest|ystrdy": "yesterday",
    r"2day|tdy": "today",
    r"tonite|2ni(?:te|ght)|this night": "tonight",
    r"nite": "night",
    r"morn": "morning",
    r"arvo": "afternoon",
    r"wke?nd|w/e|week-end": "weekend",
    r"'?til": "till",
    r"thru": "through",
    r"b4": "before",
}
_UNITS = {
    r"secs?": "second",
    r"mins?|m(?= ago)": "minute",
    r"hrs?|h": "hour",
    r"d(?= ago)": "day",
    r"wks?": "week",
    r"mo?n?ths?|mos": "month",
    r"yrs?": "year",
}
# Eve is also a name, aft a part of a ship, and am a verb.
_PARTS = {r"(?-i:eve)|evng": "evening", r"aft|p\.?m": "afternoon", r"a\.?m(?! i\b)": "morning"}
_OCCASIONS = {
    r"(?-i:dawn)|daybreak|sunrise|first light": "dawntime",
    r"dusk|sunset|sundown|nightfall": "dusktime",
}
_SHORT_DAY = "mon|tues?|weds?|thu|thurs?|fri|sat|sun"
_ANY_DAY = f"{WEEKDAY}|{_SHORT_DAY}"
_ANY_PART = rf"{PART}|eve|aft|[ap]m|lunchtime"
_WEEKDAYS = (
    r"(?P<it>tues?|weds|thurs?|(?-i:thu)|fri)",
    # The others are also words: "who last sat in the sun".
    rf"(?:on|this|next|last(?! (?-i:sat) )|{BOUND}) (?P<it>{_SHORT_DAY}){ENDS}",
    rf"(?<!the )(?P<it>{_SHORT_DAY})(?= (?:{_ANY_PART}|{CLOCK}|\d\d?(?:st|nd|rd|th|/\d\d?))\b)",
    rf"(?P<it>{_SHORT_DAY})(?=(?: (?:{TO}|or) | ?- ?)(?:{_ANY_DAY})\b)",
    rf"(?:{WEEKDAY})(?: (?:{TO}|or) | ?- ?)(?P<it>{_SHORT_DAY}){ENDS}",
    rf"(?P<it>mon|wed|(?-i:Sat)){ENDS}",
)


def _weekday(found: re.Match[str]) -> str:
    return next(day for day in WEEKDAYS if day[:3] == found["it"][:3].lower())


def _and_a_half(found: re.Match[str]) -> str:
    return f"{amount_of(found[1] or '1') + 0.5} hours"


def spell_out(wording: Wording) -> None:
    """Rewrite "sat arvo" as "saturday afternoon", and "5min ago" as "5 minute ago"."""
    for short, plain in _WORDS.items():
        wording.rewrite(short, plain)
    for short, plain in _UNITS.items():
        wording.rewrite(
            rf"(?:this|last|next|past|\d{{1,3}}-\d{{1,3}}|{AMOUNT}) (?P<it>{short})", plain
        )
        wording.rewrite(rf"(\d{{1,3}}(?:\.\d)?)(?:{short}|{plain}s?)", rf"\1 {plain}")
    wording.rewrite(rf"(?:minute|hour|day|week|month|year)s? (?P<it>back){ENDS}", "ago")
    wording.rewrite(rf"(?:({AMOUNT}) )?(?:hours? and a half|and a half hours)", _and_a_half)
    for pattern in _WEEKDAYS:
        wording.rewrite(pattern, _weekday)
    for short, plain in _PARTS.items():
        wording.rewrite(rf"(?:this|yesterday|tomorrow|{WEEKDAY}) (?P<it>{short})", plain)
        wording.rewrite(rf"(?:last|in the) (?!aft|[ap]\.?m)(?P<it>{short}){ENDS}", plain)
    wording.rewrite(
        rf"(?:at|on|over|during|{BOUND}) (?P<it>the weekend)(?! before last){ENDS}", "this weekend"
    )
    _spell_occasions(wording)


def _spell_occasions(wording: Wording) -> None:
    ends = rf"(?:{ENDS}|(?= (?:{TO}) ))"
    for said, plain in _OCCASIONS.items():
        wording.rewrite(rf"(?:at|around|between|from|{TO}|{BOUND}) (?P<it>{said}){ends}", plain)
    wording.rewrite(r"(breakfast|lunch|tea|dinner)[ -]time", r"\1time")
    wording.rewrite(r"supper[ -]?time", "dinnertime")
    # Other meals are left to the records, which may tell when they were.
    wording.rewrite(rf"(?:between|from|{BOUND}) (?P<it>lunch){ends}", "lunchtime")
    wording.rewrite(rf"(?:between|from) \S{{1,12}} (?:{TO}) (?P<it>lunch){ENDS}", "lunchtime")
