"""Counts, times and names the people and changes of a crowd, by the rules for a few."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.answering.scene import APPEARED, SceneQuestion, Sought
from egomas_ros.answering.timeline.matching.bounds import uncollected
from egomas_ros.answering.timeline.matching.facts.crowds import (
    Crowd,
    Glimpse,
    is_plain,
    seen_as_one,
)
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.table import Table
from egomas_ros.answering.timeline.operations.facts import details, numbers, tallies, visits
from egomas_ros.answering.timeline.operations.facts.tallies import Tally
from egomas_ros.answering.timeline.operations.outcome import Outcome
from egomas_ros.memory.fact_search import MOVED
from egomas_ros.text.things import MOVERS

_CITED = 20


def applies(finder: Finder, question: SceneQuestion) -> bool:
    """Tell whether there are too many sightings to read, and a way round that."""
    sought, asks = question.sought, question.asks
    if question.moment or not (is_plain(sought) and finder.are_many(sought)):
        return False
    if asks in ("which", "wears"):
        return not (question.order or question.of_doer)
    if sought.verbs and sought.verbs != (APPEARED,):
        return asks in ("count", "times")
    if asks == "duration":
        return not (question.is_timed or sought.verbs)
    return (
        asks in ("count", "times")
        and MOVERS.issuperset(sought.names)
        and are_tracked(finder, sought)
    )


def are_tracked(finder: Finder, sought: Sought) -> bool:
    """Tell whether the cameras follow such things, going by the latest sighting."""
    latest = next(
        finder.find(replace(sought, verbs=(), colours=(), wears=()), newest_first=True), None
    )
    return bool(latest and latest.thing.track)


def _once(crowd: Crowd) -> list[Glimpse]:
    """Keep one view of each change or visit."""
    is_of_changes = bool(crowd.sought.verbs)
    groups = seen_as_one(crowd.changes if is_of_changes else crowd.stays, by_verb=is_of_changes)
    return [next((one for one in g if one.by is not None), g[0]) if g[1:] else g[0] for g in groups]


def _at_once(stays: Sequence[Glimpse]) -> list[Glimpse]:
    """Give the most that one camera had in view together."""
    going: defaultdict[tuple[str, str], list[tuple[int, int]]] = defaultdict(list)
    most: list[Glimpse] = []
    for at, stay in enumerate(stays):
        ends = going[stay.agent, stay.camera]
        while ends and (ends[0][0] <= stay.start > stays[ends[0][1]].start):
            heapq.heappop(ends)
        heapq.heappush(ends, (stay.end, at))
        most = [stays[other] for _, other in ends] if len(ends) > len(most) else most
    return most


def _different(stays: Sequence[Glimpse]) -> list[Glimpse]:
    """Keep the first stay of each track. Those that two cameras saw at once, and alike, are one."""
    known, first = set[str](), []
    for group in seen_as_one(stays, by_verb=False):
        tracks = [stay.track for stay in group]
        first += group[:1] if known.isdisjoint(tracks) else []
        known.update(tracks)
    return first


def _is_revisited(finder: Finder, stays: Sequence[Glimpse]) -> bool:
    """Tell whether a camera moved between its first stay in a place and its last."""
    first = {(stay.agent, stay.camera): stay for stay in reversed(stays)}
    for (agent, camera), last in {(stay.agent, stay.camera): stay for stay in stays}.items():
        since = first[agent, camera].end + 1
        between = replace(finder.scope, since=since, until=last.start, agents=(agent,), places=())
        if any(seen.camera == camera for seen in finder.holding([MOVED], between)):
            return True
    return False


def _count(crowd: Crowd, question: SceneQuestion, stated: Sequence[tuple[int, Mention]]) -> Outcome:
    finder, by_place = crowd.finder, defaultdict(list)
    for stay in crowd.stays:
        by_place[stay.place].append(stay)
    places: dict[object, Tally] = {}
    for place, stays in by_place.items():
        has_moved = _is_revisited(finder, stays)
        counted = _at_once(stays) if place and has_moved else _different(stays)
        frames = tallies.frames_of(crowd.sightings(counted[: 1 + _CITED // len(by_place)]))
        places[place] = Tally(len(counted), frames, moved=has_moved)
    arrived = [stay for stay in crowd.stays if stay.verb and question.sought.verbs]
    if len(came := _different(arrived)) > sum(tally.number for tally in places.values()):
        return numbers.tell_changed(finder, question, len(came), crowd.sightings(came[-_CITED:]))
    return numbers.add_up(finder, question, places, stated, named_places=all(places))


def _count_changes(crowd: Crowd, question: SceneQuestion) -> Outcome:
    once = _once(crowd)
    parties = [one.by if question.of_doer else one.track for one in once]
    number = None if None in parties else len({party or at for at, party in enumerate(parties)})
    return numbers.tell_changed(crowd.finder, question, number, crowd.sightings(once[-_CITED:]))


def _stays_of(crowd: Crowd, each: Sequence[Sequence[Glimpse]]) -> list[Sighting]:
    return crowd.sightings(sorted((s for visit in each for s in visit), key=lambda s: s.start))


def _duration(crowd: Crowd, question: SceneQuestion) -> Outcome:
    finder, scope = crowd.finder, crowd.finder.scope
    each = seen_as_one([stay for stay in crowd.stays if stay.track], by_verb=False)
    lengths = [
        max(min(max(s.span[1] for s in visit), scope.until) - max(visit[0].span[0], scope.since), 0)
        for visit in each
    ]
    if question.length and each:
        at = lengths.index(max(lengths) if question.length > 0 else min(lengths))
        return visits.duration(finder, question, _stays_of(crowd, [each[at]]))
    if question.order and (meant := each[question.order - (question.order > 0) :][:1]):
        return visits.duration(finder, replace(question, order=0), _stays_of(crowd, meant))
    found = _stays_of(crowd, each[:_CITED]) or crowd.sightings(crowd.stays[:1])
    return visits.duration(finder, replace(question, order=0), found, lengths[_CITED:])


def _named(crowd: Crowd, question: SceneQuestion) -> Outcome:
    """Read the first of those that look alike, and the last of all."""
    once = crowd.changes if crowd.sought.verbs else crowd.stays
    firsts = {(one.name, one.looks): one for one in reversed(once)}.values()
    shown = crowd.sightings(sorted({*firsts, *once[-_CITED:]}, key=lambda one: one.start))
    return (details.which if question.asks == "which" else details.of_people)(
        crowd.finder, replace(question, sought=crowd.sought), shown
    )


@uncollected()
def answer(
    finder: Finder, question: SceneQuestion, plain: Table, stated: Sequence[tuple[int, Mention]]
) -> Outcome:
    """`plain` has the records without facts that tell of it, and `stated` their numbers."""
    sought = question.sought
    is_of_people = question.asks in ("which", "wears") and not MOVERS.isdisjoint(sought.names)
    crowd = Crowd(finder, sought, with_looks=is_of_people)
    if not (found := crowd.changes if crowd.sought.verbs else crowd.stays):
        return Outcome()
    what = "change" if crowd.sought.verbs else "stay"
    finder.context.note(f"The facts of {len(found)} {what}(s) matched.")
    if question.asks == "times":
        return visits.tell_times(
            finder, crowd.table(_once(crowd)), crowd.table(found) if plain else plain, plain
        )
    if question.asks == "count":
        return (
            _count_changes(crowd, question)
            if crowd.sought.verbs
            else _count(crowd, question, stated)
        )
    return (_duration if question.asks == "duration" else _named)(crowd, question)
