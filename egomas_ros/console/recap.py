"""A recap of a shift or a day: who recorded, what stood out hour by hour, and what is missing."""

from __future__ import annotations

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cache
from itertools import pairwise

from egomas_ros.console.selection import Selection, among
from egomas_ros.console.shapes import Happening, happening, pictured
from egomas_ros.console.timeline import gaps
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.index.search import rarity, term
from egomas_ros.records import FIRST_HAND, Event, Gap, Scope
from egomas_ros.text import words
from egomas_ros.times import MINUTE

_PART_MINUTES = (10, 30, 60, 120, 180, 360, 1440)
_MOST_PARTS = 12
_TOLD = 3  # In each part, unless there are few parts.
_TOLD_IN_ALL = 12
_WEIGHED = 200  # In each part, those that most robots saw.
_MOST_UNMERGED = 200
_CROWDED = 50
_ALIKE = 0.6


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
    columns = 'agent, place, count(*), min(start), max("end")'
    for agent, place, count, *span in selection.select(columns, "GROUP BY agent, place"):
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
        edges += [stamp] if stamp > edges[-1] else []
        moment += timedelta(minutes=length)
    return [*edges, scope.until]


def _events(selection: Selection, since: int, until: int) -> tuple[int, list[Event]]:
    """Count the events that start in a part, and give those worth weighing."""
    memory, agents = selection.memory, selection.scope.agents
    sql = (
        "SELECT change FROM events WHERE builder = ? AND window_start > ? AND window_start < ? "
        "AND start >= ? AND start < ?"
    )
    values = [selection.source.builder(), since - memory.window, until, since, until]
    if agents:
        sql += f" AND EXISTS (SELECT 1 FROM json_each(agents) AS a WHERE {among('a.value')})"
        values.append(json.dumps(agents))
    order = "ORDER BY json_array_length(agents) DESC, id"
    changes = [change for (change,) in memory.db.execute(f"{sql} {order}", values)]
    return len(changes), list(memory.events_at(changes[:_WEIGHED]).values())


def _unmerged(selection: Selection) -> list[Event]:
    """Merge the latest observations, whose window is still open, so that they are not missed."""
    memory, scope = selection.memory, selection.scope
    sql = "SELECT max(window_start) FROM builds WHERE builder = ?"
    last = memory.db.execute(sql, [selection.source.builder()]).fetchone()[0]
    since = max(scope.since, 0 if last is None else last + memory.window)
    rest = replace(scope, since=since, kinds=FIRST_HAND)
    latest = memory.observations(rest, limit=_MOST_UNMERGED, newest_first=True)
    observations = [seen for seen in latest if seen.start >= since][::-1]
    return list(WordEvents().build(observations, selection.calendar).events)


def _stand_out(
    events: Sequence[Event], most: int, surprise: Callable[[str], float], told: list[set[str]]
) -> list[Event]:
    """Choose by unusual words and by witnesses, but nothing like what `told` already holds."""

    def worth(entry: tuple[Event, set[str]]) -> float:
        event, terms = entry
        return sum(map(surprise, terms)) / (len(terms) + 3) * math.sqrt(len(event.agents))

    # Among many events, those of one minute tend to be one story.
    starts = [event.start for event in events]
    apart = (max(starts) - min(starts)) // (3 * most) if len(events) > _CROWDED else 0
    chosen: list[Event] = []
    for event, terms in sorted(((e, set(words.terms(e.what))) for e in events), key=worth)[::-1]:
        if len(chosen) == most or any(abs(event.start - e.start) < apart for e in chosen):
            continue
        if all(len(terms & other) < _ALIKE * len(terms | other) for other in told):
            chosen.append(event)
            told.append(terms)
    return sorted(chosen, key=lambda event: event.start)


def recap(selection: Selection) -> Recap:
    """Quote events as they are stored, so that a recap cannot invent anything."""
    scope, calendar, search = selection.scope, selection.calendar, selection.source.search()
    size = search.count(None, Scope())
    surprise = cache(lambda value: rarity(search.count(term(value), Scope()), size))
    unmerged, found = _unmerged(selection), []
    for since, until in pairwise(_edges(selection)):
        count, events = _events(selection, since, until)
        late = [event for event in unmerged if since <= event.start < until]
        if events or late:
            found.append((since, until, count + len(late), events + late))
    parts: list[Part] = []
    told: list[set[str]] = []
    for since, until, count, events in found:
        best = _stand_out(events, max(_TOLD, _TOLD_IN_ALL // len(found)), surprise, told)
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
        pictured=pictured(selection.memory, cited),
    )
