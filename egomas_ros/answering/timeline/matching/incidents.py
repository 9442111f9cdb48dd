"""Groups mentions into incidents, so that what three robots saw happened once."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.acts import read_act
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.text.words import terms
from egomas_ros.times import MINUTE, SECOND

_SAME_INCIDENT = 10 * MINUTE
_SAME_ACT = 2 * MINUTE
_SAME_TERSE_ACT = 30 * SECOND
_SAME_VISIT = 180 * MINUTE
AT_ONCE = 90 * SECOND


def _goes_on(mention: Mention) -> bool:
    act = read_act(read_statement(mention.sentence))
    return bool(act and act.goes_on)


def _continues(group: Sequence[Mention], mention: Mention, undone: Sequence[int]) -> bool:
    seen, last = mention.observation, group[-1]
    pause = seen.start - max(m.observation.end for m in group[-5:])
    if bisect_right(undone, last.time) < bisect_left(undone, mention.time):
        return False  # What was shut in between has been opened twice.
    if mention.is_terse and last.is_terse and not _goes_on(mention):
        return seen.agent == last.observation.agent and pause <= _SAME_TERSE_ACT
    acts = bool(mention.actor and last.actor and seen.place)
    if seen.place and all(m.observation.place not in ("", seen.place) for m in group[-5:]):
        # An alarm or a crash is noticed from several places at once.
        return pause <= AT_ONCE and seen.agent != last.observation.agent and not acts
    return pause <= (_SAME_ACT if acts else _SAME_INCIDENT)


def incidents(mentions: Iterable[Mention], undoings: Iterable[Mention] = ()) -> list[list[Mention]]:
    """Group mentions, given in time order, that are close in time and place."""
    groups: list[list[Mention]] = []
    undone: defaultdict[str, list[int]] = defaultdict(list)
    for undoing in undoings:
        undone[undoing.observation.place].append(undoing.time)
    for mention in mentions:
        times = undone[mention.observation.place]
        if group := next(
            (g for g in reversed(groups[-20:]) if _continues(g, mention, times)), None
        ):
            group.append(mention)
        else:
            groups.append([mention])
    return groups


def visits(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group sightings from an arrival up to a departure, or up to a long silence."""
    groups: list[list[Mention]] = []
    for incident in incidents(mentions):
        last, first = groups[-1][-1] if groups else None, incident[0]
        stayed = last and not last.is_removal
        again = lexicon.ARRIVES_AGAIN.search(first.sentence)
        soon = last and first.observation.start - last.observation.end <= _SAME_VISIT
        if stayed and not again and (soon or first.is_removal):
            groups[-1] += incident
        else:
            groups.append(incident)
    return groups


def incident_meant(clause: Clause, groups: Sequence[list[Mention]]) -> list[Mention]:
    """Choose the last incident, unless the clause says which, or asks about an arrival."""
    if clause.nth > 0:
        return groups[clause.nth - 1] if clause.nth <= len(groups) else []
    if not clause.arrives:
        acts = [group for group in groups if any(mention.as_act for mention in group)]
        # Broken pots are seen long after they break.
        return acts[-1] if acts else groups[-1 if clause.nth else 0]
    arrivals = [
        [m for m in group if lexicon.ARRIVING.intersection(terms(m.sentence))] for group in groups
    ]
    if any(arrivals):
        return next(filter(None, reversed(arrivals)))
    return groups[-1 if clause.nth else 0]
