"""Spells out shifts. Nobody asks what happened in one that is yet to come."""

import re
from functools import partial

from egomas_ros.answering.english.patterns import RECAP
from egomas_ros.answering.english.time_forms.patterns import DAY, ENDS
from egomas_ros.answering.english.time_forms.wording import Wording

# Sites differ, so these are wide. A night is as long as any other.
_HOURS = {"day": (6, 19), "morning": (6, 14), "early": (6, 14)}
_HOURS |= dict.fromkeys(("afternoon", "evening", "late", "back", "swing", "twilight"), (14, 23))
_DAWN = 7  # Until then, "last night" is the night under way.
_SHIFT = (
    rf"(?:(?:the |our |my )?(?:(?P<day>{DAY})(?:'s)? |(?P<which>last|previous|past|this) )?"
    rf"(?P<name>tonight|(?:over)?night|graveyard|{'|'.join(_HOURS)})(?:'s)?[ -]?shift"
    rf"(?:,? (?:on |of )?(?P<then>{DAY}|last night|tonight)| (?P<earlier>before last))?"
    r"|(?:(?:the |our |my )?(?:last|previous|past|current)|this) shift)"
)
# It is no time in "who is on the night shift", nor in "the night shift nurse".
_STAFFED = r"(?<!\bis )(?<!\bwas )(?<!\bare )(?<!\bwere )(?<!\bworks )(?<!\bworking )(?<!'s )"
_WITHIN = rf"(?:{_STAFFED}on|during|in|over|for|from|of|through|throughout) "
_ASKED_ABOUT = (
    rf"{RECAP}|sum up|describe|about|how was|how did|since|before|after|until|all|happen(?:ed)?"
)
_HANDOVER = r"hand[ -]?(?:over|off)(?: notes?| report)?|report"


def _plain(found: re.Match[str], hour: int) -> str:
    parts = {key: (value or "").lower() for key, value in found.groupdict().items()}
    name, day, which = parts["name"], parts["day"] or parts["then"], parts["which"]
    if not name:  # Nothing says when this site's shifts change, and few are longer.
        return "the last 12 hours"
    if name in _HOURS:
        start, end = _HOURS[name]
        if parts["earlier"]:
            day = "yesterday" if hour >= end else "2 days ago"
        elif which in ("last", "previous") and start <= hour < end:  # Not the one under way.
            day = "yesterday"
        day = day or ("today" if which == "this" else "")
        return " to ".join(f"{one:02}:00 {day}".strip() for one in (start, end))
    if parts["earlier"] or (which == "previous" and hour < _DAWN):
        return "the night before last"
    if "tonight" in (name, day):
        return "tonight"
    return "last night" if day in ("", "today", "last night") else f"{day} night"


def _as_a_recap(wording: Wording) -> None:
    """Make "recap the night shift" of a request for its handover, or for what it saw."""
    asking = r"(?:(?:give|show|get) (?:me|us) )?(?:an? |the )?"
    for pattern in (
        rf"{asking}(?:{_HANDOVER}) (?:for|from|of|on) (?P<it>{_SHIFT})",
        rf"(?:(?:give|show|get) (?:me|us) )?(?P<it>{_SHIFT})(?:'s)? (?:{_HANDOVER})",
        rf"what did (?P<it>{_SHIFT}) (?:see|find|report|notice|record)",
    ):
        for found in wording.find(rf"^{pattern}(?=(?: please)?[ ?.!]*$)"):
            wording.replace(found.end("it"), found.end(), "", for_good=True)
            wording.replace(0, found.start("it"), "recap ", for_good=True)


def spell_shifts(wording: Wording, hour: int) -> None:
    """Rewrite "on the night shift" as "last night", and "the late shift" as its hours."""
    if "shift" in wording.plain.lower():
        _as_a_recap(wording)
        plain = partial(_plain, hour=hour)
        wording.rewrite(rf"(?:{_ASKED_ABOUT}) (?P<it>{_SHIFT})(?:{ENDS}|(?= (?:go|for)\b))", plain)
        wording.rewrite(rf"{_WITHIN}{_SHIFT}(?:{ENDS}|(?= (?:for|by|with|that)\b))", plain)
        wording.rewrite(rf"^{_SHIFT}(?= ?(?:$|[,:?]|{RECAP}\b))", plain)
    wording.rewrite(
        rf"(?:{RECAP}|sum up|how was)(?: of| for)? (?P<it>the night){ENDS}", "last night"
    )
