"""A recap of a shift or a day: who recorded, what stood out hour by hour, and what is missing."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import pairwise

from egomas_ros.console.selection import Selection
from egomas_ros.console.shapes import Happening, happening
from egomas_ros.console.timeline import gaps
from egomas_ros.memory.events.builders import without_a_model
from egomas_ros.memory.events.building import event_from
from egomas_ros.memory.index.highlights import Candidate, Highlights
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.index.standouts import danger_in, dangers, grave, unusual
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
    highlights: list[Happening]


@dataclass(frozen=True)
class Recap:
    """`pictured` names the highlights' observations that have a thumbnail."""

    since: str
    until: str
    observations: int
    events: int
    robots: list[Share]
    parts: list[Part]
    gaps: tuple[Gap, ...]
    pictured: list[str]


def _shares(selection: Selection) -> list[Share]:
    places: dict[str, Counter[str]] = defaultdict(Counter)
    times: dict[str, list[int]] = defaultdict(list)
    for agent, place, count, *span in selection.observations.by_place():
        places[agent][place] = count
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


def _proposed(selection: Selection, *, is_long: bool) -> list[Event]:
    """Ask the index for the dangers, and in a long span for what one robot alone may have seen."""
    search, scope = selection.source.search(), replace(selection.scope, kinds=FIRST_HAND)
    told = [
        (seen, s) for seen in grave(search, scope) for s in sentences(seen.text) if danger_in(s)
    ]
    if is_long:
        told += [(seen, s) for seen in unusual(search, scope) for s in sentences(seen.text)[:3]]
    return [_quoted(selection, seen, sentence) for seen, sentence in told]


def _chosen(search: Search, usual: Highlights, events: Sequence[Event], most: int) -> list[Event]:
    """Tell a danger even if an earlier part had its like."""
    candidates = list(_candidates(events, most))
    best = dangers(Highlights(search, Scope()), candidates)
    others = (one for one in candidates if all(one.text != event.what for event in best))
    best += usual.choose(others, most - len(best))
    return sorted(best, key=lambda event: event.start)


def _candidates(events: Sequence[Event], most: int) -> Iterator[Candidate[Event]]:
    """Weigh events by their witnesses. Among many, those close in time tend to be one story."""
    first, last = min(e.start for e in events), max(e.start for e in events)
    stretch = (last - first) // (3 * most) if len(events) > _CROWDED else 0
    for event in events:
        story = (event.start - first) // stretch if stretch else event
        weight = math.sqrt(len(event.agents))
        yield Candidate(event, event.what, event.start, event.agents, story, weight)


def recap(selection: Selection) -> Recap:
    """Quote events as they are stored, so that a recap cannot invent anything."""
    scope, calendar, builder = selection.scope, selection.calendar, selection.source.builder()
    edges, unmerged, search = _edges(selection), _unmerged(selection), selection.source.search()
    stored = [
        most_seen(selection.memory, builder, replace(scope, since=since, until=until - 1), _WEIGHED)
        for since, until in pairwise(edges)
    ]
    is_long = search.count(None, scope) > min(_WEIGHED, _MOST_UNMERGED)
    proposed, found = _proposed(selection, is_long=is_long), []
    for (since, until), (count, events) in zip(pairwise(edges), stored, strict=True):
        late, more = (
            [e for e in some if since <= e.start < until] for some in (unmerged, proposed)
        )
        if events or late or more:
            found.append((since, until, max(count + len(late), 1), events + late + more))
    parts: list[Part] = []
    highlights = Highlights(search, Scope())
    for since, until, count, events in found:
        best = _chosen(search, highlights, events, max(_TOLD, _TOLD_IN_ALL // len(found)))
        shown = [happening(event, calendar) for event in best]
        parts.append(Part(calendar.iso(since), calendar.iso(until), count, shown))
    shares = _shares(selection)
    cited = [key for part in parts for event in part.highlights for key in event.observation_ids]
    return Recap(
        since=calendar.iso(scope.since),
        until=calendar.iso(scope.until),
        observations=sum(share.observations for share in shares),
        events=sum(part.events for part in parts),
        robots=shares,
        parts=parts,
        gaps=gaps(selection),
        pictured=selection.memory.with_thumbnails(cited),
    )
