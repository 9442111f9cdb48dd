"""Pieces of regular expressions for the forms of questions, and two ways to apply them."""

import re

AGENT = (
    r"(?:(?:of (?:the|our|your) (?:(?:two|three|four|five|six|\d+) )?)?"
    r"(?:robots?|agents?|units?|bots?|persons?|people|ones?|wearers?)"
    r"|of (?:you|us|them|the team)(?: lot)?)"
)
PLACE = r"(?:room|place|area|location|part|zone|spot)s?"
BE = r"(?:is|are|was|were)"
AUX = r"(?:is|are|was|were|did|do|does|has|have|had|can|could)"
WH = r"(?:where|when|who|whose|which|what|why|how)"
SAY = (
    r"(?:say|says|said|saying|tell|told|mention(?:ed)?|announced?|ask(?:ed)?|warn(?:ed)?"
    r"|talk(?:ed|ing)?|complain(?:ed|ing)?|promised?|request(?:ed)?|shout(?:ed)?|reckon(?:ed)?"
    r"|suggest(?:ed)?|explain(?:ed)?|recommend(?:ed)?|advised?|remark(?:ed)?|comment(?:ed)?)"
)
SEE = (
    r"\b(?:see|saw|seen|spot(?:ted)?|noticed?|observed?|witness(?:ed)?|f[io]u?nd|c[ao]me across"
    r"|detect(?:ed)?|report(?:ed)?|discover(?:ed)?|hear|heard|sightings?|record(?:ed)?|log(?:ged)?"
    r"|watch(?:ed)?|encounter(?:ed)?|r[au]n into|caught sight of|flag(?:ged)?)\b"
)
HAPPEN = (
    r"(?:happen(?:ed|s|ing)?|occurr?(?:ed|s)?|c[oa]mes?|t(?:ook|ake) place|go(?:ing)? on|went on)"
)
LINK = (
    r"\b(?:(?:just|right|immediately|shortly|straight|directly|around) )?"
    r"(before|prior to|after|since|while|whilst|when|during"
    r"|at the (?:same )?(?:time|moment)(?: (?:as|of|that|when))?)\b"
)
RECAP = (
    r"(?:summar\w+|recap|overview|rundown|round-?up|highlights|catch me up|fill me in|update me"
    r"|brief me)"
)


def search(pattern: str, text: str) -> re.Match[str] | None:
    """Search, whatever the case."""
    return re.search(pattern, text, re.I)


def without(pattern: str, text: str) -> str:
    """Take out whatever matches."""
    return " ".join(re.sub(pattern, " ", text, flags=re.I).split())
