"""The timeline: a lane for each robot, the events across them, and the gaps."""

from dataclasses import dataclass, field, replace

from egomas_ros.answering.citing import shorten
from egomas_ros.console.selection import Selection
from egomas_ros.console.shapes import Happening, happening
from egomas_ros.memory.events.windows import LIVE_FOR
from egomas_ros.memory.gaps import NO_RECORDS, SHORTEST, find_gaps
from egomas_ros.memory.index.search import all_of, any_of, term
from egomas_ros.memory.selection import most_seen_by_bin
from egomas_ros.records import Gap, Scope
from egomas_ros.times import HOUR, from_seconds

MOST_MARKS = 600  # More than this are given as counts alone.
MOST_GAPS = 1000
_CLOSE = HOUR  # In a view up to this long, an outage of seconds can be seen.
_BINS_AN_EVENT = 5
_MOST_EVENTS_SEARCHED = 2000


@dataclass(frozen=True)
class Mark:
    """One observation on a lane."""

    id: str
    start: str
    end: str
    kind: str
    text: str


@dataclass(frozen=True)
class Lane:
    """`counts` has the observations that start in each bin, or 1 where one only carries on."""

    agent: str
    counts: list[int]
    marks: list[Mark] = field(default_factory=list)


@dataclass(frozen=True)
class Timeline:
    """Where events crowd, only those seen by most robots are given."""

    since: str
    until: str
    total: int
    lanes: list[Lane]
    events: list[Happening]
    gaps: tuple[Gap, ...]


def _lanes(selection: Selection, bins: int) -> tuple[int, list[Lane]]:
    scope, iso = selection.scope, selection.calendar.iso
    names = [agent.name for agent in selection.memory.agents()]
    lanes = {n: Lane(n, [0] * bins) for n in names if not scope.agents or n in scope.agents}
    total = 0
    for agent, at, until, count in selection.observations.by_bin(bins):
        # A robot may have joined since the names were read.
        counts = lanes.setdefault(agent, Lane(agent, [0] * bins)).counts
        counts[at : until + 1] = [count] + [1] * (until - at)
        total += count
    for seen in selection.observations.page(MOST_MARKS) if total <= MOST_MARKS else ():
        mark = Mark(seen.id, iso(seen.start), iso(seen.end), seen.kind, shorten(seen.text, 160))
        lanes.setdefault(seen.agent, Lane(seen.agent, [0] * bins)).marks.append(mark)
    return total, list(lanes.values())


def _events(selection: Selection, slots: int) -> list[Happening]:
    scope, builder, ids = selection.scope, selection.source.builder(), None
    if selection.terms:
        query = any_of([all_of(list(map(term, way))) for way in selection.ways])
        span = Scope(scope.since, scope.until)
        found = selection.source.search().events(query, span, _MOST_EVENTS_SEARCHED, builder)
        ids = [event.id for event, _ in found]
    events = most_seen_by_bin(selection.memory, builder, scope, slots, ids, selection.stopwords)
    return [happening(event, selection.calendar) for event in events]


def gaps(selection: Selection) -> tuple[Gap, ...]:
    """List where records are known to be missing. What is still to come is no gap."""
    memory, calendar, now = selection.memory, selection.calendar, selection.source.now()
    scope = replace(selection.scope, until=min(selection.scope.until, now))
    if scope.since >= scope.until:
        return ()
    is_close = selection.scope.until - scope.since <= _CLOSE
    shortest = from_seconds(LIVE_FOR) if is_close else SHORTEST
    # Cut to the view, a long outage may be too short to count. So it is found first and cut after.
    wider = replace(
        scope, since=max(scope.since - SHORTEST, 0), until=min(scope.until + SHORTEST, now)
    )
    found = [gap for gap in find_gaps(memory, scope, MOST_GAPS) if gap.reason == NO_RECORDS]
    for gap in find_gaps(memory, wider, MOST_GAPS, shortest):
        start, end = calendar.parse(gap.start), calendar.parse(gap.end)
        since, until = max(start, scope.since), min(end, scope.until)
        if gap.reason != NO_RECORDS and (since < until or start == end == since == until):
            found.append(replace(gap, start=calendar.iso(since), end=calendar.iso(until)))
    return tuple(
        sorted(found, key=lambda gap: (*map(calendar.parse, (gap.end, gap.start)), gap.agent))
    )


def timeline(selection: Selection, bins: int) -> Timeline:
    """Divide the span into equal bins."""
    scope, iso = selection.scope, selection.calendar.iso
    total, lanes = _lanes(selection, bins)
    events = _events(selection, max(bins // _BINS_AN_EVENT, 1))
    return Timeline(iso(scope.since), iso(scope.until), total, lanes, events, gaps(selection))
