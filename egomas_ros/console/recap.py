"""A recap of a shift or a day: its alerts, what stood out hour by hour, and what is missing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import pairwise

from egomas_ros.console.highlights import Highlight, Raised, Teller
from egomas_ros.console.selection import Selection
from egomas_ros.console.timeline import gaps
from egomas_ros.memory.events.builders import without_a_model
from egomas_ros.memory.events.building import event_from
from egomas_ros.memory.recap.alerted import alerted
from egomas_ros.memory.recap.highlights import Candidate, Highlights
from egomas_ros.memory.recap.incidents import incidents
from egomas_ros.memory.recap.mishaps import tells_of_trouble
from egomas_ros.memory.recap.remarks import candidate, remarks
from egomas_ros.memory.recap.standouts import proposed, unusual
from egomas_ros.memory.recap.visits import unvisited
from egomas_ros.memory.selection import event_of, most_seen
from egomas_ros.records import FIRST_HAND, Event, Gap, Observation, Scope
from egomas_ros.text.words import sentences
from egomas_ros.times import MINUTE

_PART_MINUTES = (10, 30, 60, 120, 180, 360, 1440)
_MOST_PARTS = 12
_TOLD = 3  # In each part, unless there are few parts.
_TOLD_IN_ALL = 12
_WEIGHED = 200  # In each part, those that most robots saw.
_MOST_UNMERGED = 200
_CROWDED = 50
_READ_WHOLE = 1000  # Records. Among more, the index finds the dangers.
_MOST_ALERTS, _MOST_INCIDENTS, _MOST_REMARKS = 100, 100, 40

_Told = tuple[int, Highlight]  # With its start.


@dataclass(frozen=True)
class Share:
    """One robot's part in the span, with the places where it recorded most."""

    agent: str
    observations: int
    first: str
    last: str
    places: list[str]


@dataclass(frozen=True)
class Part:
    """A stretch of the span: how many events it had, and those that stand out."""

    since: str
    until: str
    events: int
    highlights: list[Highlight]


@dataclass(frozen=True)
class Recap:
    """`pictured` names the highlights' observations that have a thumbnail.

    `untold` counts the incidents and remarks that had no room; `more_alerts` tells of such alerts.
    """

    since: str
    until: str
    observations: int
    events: int
    robots: list[Share]
    parts: list[Part]
    gaps: tuple[Gap, ...]
    pictured: list[str]
    alerts: list[Raised]
    more_alerts: bool
    untold: int
    unvisited: list[str]


def _shares(
    selection: Selection, by_place: Sequence[tuple[str, str, int, int, int]]
) -> list[Share]:
    places: dict[str, Counter[str]] = defaultdict(Counter)
    times: dict[str, list[int]] = defaultdict(list)
    for agent, place, count, *span in by_place:
        places[agent][place] += count
        times[agent] += span
    iso = selection.calendar.iso
    return [
        Share(
            agent,
            counts.total(),
            iso(min(times[agent])),
            iso(max(times[agent])),
            [place for place, _ in counts.most_common() if place][:4],
        )
        for agent, counts in places.items()
    ]


def _edges(selection: Selection) -> list[int]:
    """Cut the span at round times of the team's clock."""
    scope, calendar = selection.scope, selection.calendar
    minutes = (scope.until - scope.since) / MINUTE
    length = next((m for m in _PART_MINUTES if minutes / m <= _MOST_PARTS), _PART_MINUTES[-1])
    moment, edges = datetime.combine(calendar.local(scope.since).date(), time()), [scope.since]
    while (stamp := calendar.stamp(moment)) < scope.until:
        if stamp > edges[-1]:
            edges.append(stamp)
        moment += timedelta(minutes=length)
    return [*edges, scope.until]


def _unmerged(selection: Selection) -> list[Event]:
    """Merge the latest observations, whose window is still open, so that they are not missed."""
    memory, scope = selection.memory, selection.scope
    since = max(scope.since, memory.built_until(selection.source.builder()))
    rest = replace(scope, since=since, kinds=FIRST_HAND)
    latest = memory.observations(rest, limit=_MOST_UNMERGED, newest_first=True)
    observations = [seen for seen in latest if seen.start >= since][::-1]
    return list(without_a_model(memory).build(observations, selection.calendar).events)


def _quoted(selection: Selection, seen: Observation, sentence: str) -> Event:
    stored = event_of(selection.memory, selection.source.builder(), seen, sentence)
    return stored or event_from([seen], sentence, "", [seen.speaker] if seen.speaker else [])


def _pressing(selection: Selection, teller: Teller) -> tuple[list[_Told], set[str], int]:
    """Give the dangers and remarks, the ids of their records, and how many had no room."""
    seen, _ = proposed(selection.source.search(), selection.scope, _READ_WHOLE)
    dangers = incidents(seen)
    taken = {record.id for one in dangers for record in one.records}
    teller.highlights.tell(candidate(one.first, one.sentence) for one in dangers[:_MOST_INCIDENTS])
    more = remarks(teller.highlights, (one for one in seen if one.id not in taken))
    told = [(one.first.start, teller.incident(one)) for one in dangers[:_MOST_INCIDENTS]]
    told += [(one.start, teller.records([one], said)) for one, said in more[:_MOST_REMARKS]]
    untold = sum(not one.is_denied for one in dangers[_MOST_INCIDENTS:])
    return told, taken | {one.id for one, _ in more}, untold + len(more[_MOST_REMARKS:])


def _unusual(selection: Selection) -> list[Event]:
    """Ask the index what one robot alone may have seen in a long span."""
    found = unusual(selection.source.search(), replace(selection.scope, kinds=FIRST_HAND))
    return [_quoted(selection, seen, s) for seen in found for s in sentences(seen.text)[:3]]


def _candidates(events: Sequence[Event], most: int) -> Iterator[Candidate[Event]]:
    """Weigh events by their witnesses. Among many, those close in time tend to be one story."""
    first, last = min(e.start for e in events), max(e.start for e in events)
    stretch = (last - first) // (3 * most) if len(events) > _CROWDED else 0
    for event in events:
        is_own_story = not stretch or tells_of_trouble(event.what)
        story = (
            event.id or event.observation_ids if is_own_story else (event.start - first) // stretch
        )
        weight = math.sqrt(len(event.agents))
        yield Candidate(event, event.what, event.start, event.agents, story, weight, event.where)


def _parts(
    selection: Selection, teller: Teller, pressing: Sequence[_Told], taken: set[str], count: int
) -> list[Part]:
    scope, iso, builder = selection.scope, selection.calendar.iso, selection.source.builder()
    unmerged, rare = _unmerged(selection), _unusual(selection) if count > _WEIGHED else []
    found = []
    for since, until in pairwise(_edges(selection)):
        span = replace(scope, since=since, until=until - 1)
        stored, events = most_seen(selection.memory, builder, span, _WEIGHED)
        late, more = ([e for e in some if since <= e.start < until] for some in (unmerged, rare))
        own = [
            one
            for one in pressing
            if since <= min(max(one[0], scope.since), scope.until - 1) < until
        ]
        if events or late or more or own:
            others = [e for e in (*events, *late, *more) if taken.isdisjoint(e.observation_ids)]
            found.append((since, until, max(stored + len(late), 1), own, others))
    parts = []
    for since, until, events_in_it, own, others in found:
        most = max(max(_TOLD, _TOLD_IN_ALL // len(found)) - len(own), 1)
        chosen = teller.highlights.choose(_candidates(others, most) if others else (), most)
        told = [*own, *((event.start, teller.event(event)) for event in chosen)]
        told.sort(key=lambda pair: pair[0])
        parts.append(Part(iso(since), iso(until), events_in_it, [one for _, one in told]))
    return parts


def recap(selection: Selection) -> Recap:
    """Quote records and events as they are stored, so that a recap cannot invent anything."""
    scope, memory, calendar = selection.scope, selection.memory, selection.calendar
    by_place = selection.observations.by_place()
    shares, been = _shares(selection, by_place), {place for _, place, *_ in by_place}
    count = sum(share.observations for share in shares)
    teller = Teller(memory, calendar, Highlights(selection.source.search(), Scope()))
    (pressing, taken, untold), kept = _pressing(selection, teller), alerted(memory, scope)
    raised = list(
        map(teller.alert, sorted(kept[:_MOST_ALERTS], key=lambda one: one.records[0].start))
    )
    parts = _parts(selection, teller, pressing, taken, count)
    told = [*raised, *(one for part in parts for one in part.highlights)]
    # Records with no place may be from anywhere, and other robots go where this one does not.
    are_placed = (any(been) or not been) and not (scope.agents or scope.places)
    team = selection.source.team
    return Recap(
        since=calendar.iso(scope.since),
        until=calendar.iso(scope.until),
        observations=count,
        events=sum(part.events for part in parts),
        robots=shares,
        parts=parts,
        gaps=gaps(selection),
        pictured=memory.with_thumbnails(key for one in told for key in one.observation_ids),
        alerts=raised,
        more_alerts=len(kept) > _MOST_ALERTS,
        untold=untold,
        unvisited=unvisited(memory, team, scope, memory.places(), been) if are_placed else [],
    )
