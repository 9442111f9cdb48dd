"""Spells out shifts. Nobody asks what happened in one that is yet to come."""

import re

from egomas_ros.answering.english.patterns import RECAP
from egomas_ros.answering.english.time_forms.patterns import DAY, ENDS
from egomas_ros.answering.english.time_forms.wording import Wording

# Sites differ, so these are wide. A night is as long as any other.
_HOURS = {"day": (6, 19), "morning": (6, 14), "early": (6, 14)}
_HOURS |= dict.fromkeys(("afternoon", "evening", "late"), (14, 23))
_SHIFT = (
    rf"(?:the )?(?:(?P<day>{DAY})(?:'s)? |(?P<which>last|previous|past|this) )?"
    rf"(?P<name>tonight|(?:over)?night|graveyard|{'|'.join(_HOURS)})(?:'s)?[ -]?shift"
    rf"(?:,? (?:on |of )?(?P<then>{DAY}|last night|tonight))?"
)
# It is no time in "who is on the night shift", nor in "the night shift nurse".
_STAFFED = r"(?<!\bis )(?<!\bwas )(?<!\bare )(?<!\bwere )(?<!\bworks )(?<!\bworking )(?<!'s )"
_WITHIN = rf"(?:{_STAFFED}on|during|in|over|for|from|of|through|throughout) "
_ASKED_ABOUT = rf"{RECAP}|sum up|describe|about|how was|how did|since|before|after|until|all"


def _plain(found: re.Match[str]) -> str:
    name, day = found["name"].lower(), (found["day"] or found["then"] or "").lower()
    if name in _HOURS:
        day = day or ("today" if (found["which"] or "").lower() == "this" else "")
        return " to ".join(f"{hour:02}:00 {day}".strip() for hour in _HOURS[name])
    if "tonight" in (name, day):
        return "tonight"
    return "last night" if day in ("", "today", "last night") else f"{day} night"


def spell_shifts(wording: Wording) -> None:
    """Rewrite "on the night shift" as "last night", and "the late shift" as its hours."""
    if "shift" in wording.plain.lower():
        wording.rewrite(rf"(?:{_ASKED_ABOUT}) (?P<it>{_SHIFT})(?:{ENDS}|(?= (?:go|for)\b))", _plain)
        wording.rewrite(rf"{_WITHIN}{_SHIFT}(?:{ENDS}|(?= (?:for|by|with)\b))", _plain)
        wording.rewrite(rf"^{_SHIFT}(?= ?(?:$|[,:?]|(?:{RECAP}|report|handover)\b))", _plain)
    wording.rewrite(
        rf"(?:{RECAP}|sum up|how was)(?: of| for)? (?P<it>the night){ENDS}", "last night"
    )
