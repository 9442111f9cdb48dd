"""Groups mentions into incidents, so that what three robots saw happened once."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.matching.literal import Mention
from egomas_ros.text.words import terms, words
from egomas_ros.times import MINUTE, SECOND

_SAME_INCIDENT = 10 * MINUTE
_SAME_ACT = 2 * MINUTE
_ARRIVES = re.compile(r"\b(?:arriv\w+|returns?|again|another|(?:pull|back|come|walk)\w* in)\b")
_SAME_VISIT = 180 * MINUTE
AT_ONCE = 90 * SECOND


def _continues(group: Sequence[Mention], mention: Mention) -> bool:
    seen, last = mention.observation, group[-1]
    pause = seen.start - max(m.observation.end for m in group[-5:])
    acts = bool(mention.actor and last.actor and seen.place)
    if seen.place and all(m.observation.place not in ("", seen.place) for m in group[-5:]):
        # An alarm or a crash is noticed from several places at once.
        return pause <= AT_ONCE and seen.agent != last.observation.agent and not acts
    return pause <= (_SAME_ACT if acts else _SAME_INCIDENT)


def incidents(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group mentions, given in time order, that are close in time and place."""
    groups: list[list[Mention]] = []
    for mention in mentions:
        if group := next((g for g in reversed(groups[-20:]) if _continues(g, mention)), None):
            group.append(mention)
        else:
            groups.append([mention])
    return groups


def visits(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group sightings from an arrival up to a departure, or up to a long silence."""
    groups: list[list[Mention]] = []
    for incident in incidents(mentions):
        last, first = groups[-1][-1] if groups else None, incident[0]
        stayed = last and not lexicon.REMOVAL.search(last.sentence)
        again = _ARRIVES.search(first.sentence)
        soon = last and first.observation.start - last.observation.end <= _SAME_VISIT
        if stayed and not again and (soon or lexicon.REMOVAL.search(first.sentence)):
            groups[-1] += incident
        else:
            groups.append(incident)
    return groups


def incident_meant(
    clause: Clause, groups: Sequence[list[Mention]], *, last: bool = False
) -> list[Mention]:
    """Choose the last incident, unless the clause says "first" or asks about an arrival."""
    said = words(clause.written)
    if nth := next((lexicon.ORDINALS.get(a) for a, b in pairwise(said) if b == "time"), None):
        return groups[nth - 1] if nth <= len(groups) else []
    if "first" in said and "first" not in words(clause.text):
        return groups[0]
    if not lexicon.ARRIVAL.search(clause.written):
        return groups[-1]
    arrivals = [
        [m for m in group if lexicon.ARRIVING.intersection(terms(m.sentence))] for group in groups
    ]
    if any(arrivals):
        return next(filter(None, reversed(arrivals)))
    return groups[-1 if last or "last" in said else 0]
