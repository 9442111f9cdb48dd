"""Goes through more sightings than could be read one by one, by their facts' bare JSON."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import islice
from sys import intern
from typing import Any, cast

from pydantic_core import from_json

from egomas_ros.answering.scene import APPEARED, RETURNED, Sought
from egomas_ros.answering.timeline.matching.bounds import uncollected
from egomas_ros.answering.timeline.matching.facts.finder import ANYONE, MOST_VIEWS, Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting, as_mentions
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.table import Codes, Form, Rows, Table, reread
from egomas_ros.facts import KEY, PERSON, Thing, tidy_words
from egomas_ros.memory.fact_search import Key, Row
from egomas_ros.memory.stays import LEAVING, Seen, as_one, commonest
from egomas_ros.records import Pose

Look = tuple[str, ...]  # A colour, and then what is worn.
_tidy = lru_cache(4096)(tidy_words)
_GOING = re.compile(r'"(?:left|taken away|handed over)\\"')


@dataclass(slots=True, eq=False)
class Glimpse:
    """A stay or a change, with just what grouping asks of its thing and its first observation."""

    agent: str
    camera: str
    place: str
    start: int
    end: int  # Of its last observation.
    written_pose: str | None  # Only where there is no place.
    name: str
    track: str
    looks: tuple[Look, ...]  # Of each view. Once described, the different ones, the usual first.
    span: tuple[int, int]
    verb: str = ""  # For a stay, "arrived" if that was seen.
    by: str | None = None  # The track of whoever made the change.

    @property
    def colour(self) -> str:
        """That of most views."""
        return _portrait(self.looks)[0][0]

    @property
    def pose(self) -> Pose | None:
        """Where its camera was."""
        return Pose(*from_json(self.written_pose)) if self.written_pose else None

    @property
    def observation(self) -> Glimpse:
        """For `as_one`."""
        return self

    thing = observation


def _bare(extra: str) -> Any:
    """Parse an observation's facts, which were checked when they were stored."""
    try:
        return from_json(from_json(extra, cache_strings=False)[KEY], cache_strings="keys")
    except ValueError:  # Another key holds half of a surrogate pair.
        return from_json(json.loads(extra)[KEY])


@lru_cache(4096)
def _looks(colour: str, *wears: str) -> tuple[Look]:
    return ((tidy_words(colour), *wears),)


def _looks_of(thing: Any) -> tuple[Look]:
    return _looks(thing.get("colour", ""), *thing.get("wears", ()))


@lru_cache(4096)
def _portrait(looks: tuple[Look, ...]) -> tuple[Look, ...]:
    """Give what `described` would make of some views, and then the other looks among them."""
    worn = Counter(look[1:] for look in looks if look[1:]).most_common(1)
    usual = (commonest(look[0] for look in looks), *(worn[0][0] if worn else ()))
    return usual, *sorted(set(looks) - {usual})


def _glimpse(row: Row, thing: Any, span: tuple[int, int], looks: tuple[Look, ...] = ()) -> Glimpse:
    _, agent, camera, place, start, end, pose, _ = row
    name, track, looks = _tidy(thing["name"]), thing.get("track", ""), looks or _looks_of(thing)
    return Glimpse(
        intern(agent), intern(camera), intern(place), start, end, pose, name, track, looks, span
    )


def seen_as_one(glimpses: Sequence[Glimpse], *, by_verb: bool) -> list[list[Glimpse]]:
    """Group what different cameras saw at once."""
    kind: Callable[[Any], str] = lambda one: one.verb if by_verb else ""  # noqa: E731
    return cast(list[list[Glimpse]], as_one(cast(Sequence[Seen], glimpses), kind))


def is_plain(sought: Sought) -> bool:
    """Tell whether a thing's name and looks decide, with no need of the rest of its frame."""
    by = sought.by and replace(sought.by, definite=False)
    kept = ("called", "names", "definite", "colours", "wears", "verbs", "by")
    is_bare = sought == Sought(**{key: getattr(sought, key) for key in kept})
    return is_bare and by in (None, ANYONE) and RETURNED not in sought.verbs


class Crowd:
    """The stays and the changes of what is plainly sought, by their first observations."""

    def __init__(self, finder: Finder, sought: Sought, *, with_looks: bool = False) -> None:
        """`with_looks` describes whoever changed by all their views."""
        self.finder, self._names = finder, set(finder.names(sought))
        self.sought = replace(sought, verbs=()) if APPEARED in sought.verbs else sought
        self.changes: list[Glimpse] = []
        self._stays: dict[object, Glimpse] = {}
        self._is_sought = Codes(lambda name: tidy_words(name) in self._names)
        is_described = bool(sought.colours or sought.wears)
        self._has_looks = with_looks or is_described
        follows = self._has_looks or not self.sought.verbs
        keys: list[Key] = [("thing", name) for name in self._names]
        for row in finder.rows(keys if follows else finder.keys(sought)):
            facts = _bare(row[7])
            if follows and "things" in facts:
                self._take_things(row, facts["things"])
            if "changes" in facts:
                self._take_changes(row, facts["changes"])
        self.stays = list(self._stays.values())
        if self._has_looks:
            self._describe_by_track()
        if is_described:
            self.stays, self.changes = self._fitting(self.stays), self._fitting(self.changes)

    def _take_things(self, row: Row, things: Any) -> None:
        is_sought, stays, end = self._is_sought, self._stays, row[5]
        for thing in things:
            if is_sought[thing["name"]]:
                since, track = int(thing.get("since", 0)), thing.get("track")
                key = (track, since) if track else len(stays)
                if stay := stays.get(key):
                    stay.end, stay.span = end, (stay.span[0], end)
                    if len(stay.looks) < MOST_VIEWS:
                        stay.looks += _looks_of(thing)
                else:
                    stays[key] = _glimpse(row, thing, (since or row[4], end))

    def _take_changes(self, row: Row, changes: Any) -> None:
        for change in changes:
            thing, verb, time = change["thing"], change["verb"], int(change.get("at") or row[4])
            looks: tuple[Look, ...] = ()
            if stay := self._stays.get((thing.get("track"), int(thing.get("since", 0)))):
                if self._has_looks and stay.name == PERSON:
                    stay.looks += (looks := _looks_of(thing))
                if verb == "arrived":
                    stay.verb = verb
                elif verb in LEAVING:
                    stay.span = stay.span[0], max(time, stay.span[0])
            if verb in self.sought.verbs and self._is_sought[thing["name"]]:
                self.changes.append(one := _glimpse(row, thing, (time, time), looks))
                one.verb, one.by = verb, (by := change.get("by")) and by.get("track", "")

    def _describe_by_track(self) -> None:
        tracks: dict[str, tuple[Look, ...]] = {}
        for stay in self.stays:
            if stay.track and stay.name == PERSON:
                known = tracks.get(stay.track, ())
                tracks[stay.track] = known + stay.looks if len(known) < MOST_VIEWS else known
        for one in (*self.stays, *self.changes):
            one.looks = _portrait(tracks.get(one.track, one.looks))

    def _fits(self, one: Glimpse) -> bool:
        """A person is as most views show them. Another thing fits if any view of it does."""
        things = (
            Thing(name=one.name, colour=look[0], wears=look[1:], track=one.track)
            for look in (one.looks[:1] if one.name == PERSON else one.looks)
        )
        return any(self.finder.looking_like(thing, self.sought) for thing in things)

    def _fitting(self, glimpses: Sequence[Glimpse]) -> list[Glimpse]:
        alike = {(one.name, one.looks): one for one in glimpses}
        fits = {key for key, one in alike.items() if self._fits(one)}
        return [one for one in glimpses if (one.name, one.looks) in fits]

    def sightings(self, glimpses: Sequence[Glimpse]) -> list[Sighting]:
        """Read the first observation of each."""
        found = []
        for one in glimpses:
            made = reread(self.finder.context, one.agent, one.start)
            there = [s for seen in made for s in self.finder.within(seen, self.sought)]
            found += sorted(there, key=lambda s: s.thing.track != one.track)[:1]
        return found

    def table(self, glimpses: Sequence[Glimpse]) -> Table:
        """Give a row for each."""
        if self.sought.verbs:
            each = ((one.agent, one.place, one.span[0], one.start) for one in glimpses)
        else:
            each = ((one.agent, one.place, one.start, one.end) for one in glimpses)
        return _table(self.finder, self.sought, each)


def _read(
    finder: Finder, sought: Sought, like: Mention | None, agent: str, start: int, end: int
) -> Mention:
    """A change's row runs from its moment to the start of the observation that tells it."""
    made = reread(finder.context, agent, end if sought.verbs else start)
    found = [one for seen in made for one in finder.within(seen, sought)]
    timed = [one for one in found if one.span[0] == start]
    return next(iter(as_mentions(timed or found)), Mention(made[0], ""))


def _table(finder: Finder, sought: Sought, each: Iterator[tuple[str, str, int, int]]) -> Table:
    rows, read = Rows(), partial(_read, finder, sought)
    while some := list(islice(each, 4096)):
        agents, places, starts, ends = zip(*some, strict=True)
        if not rows.forms:
            rows.add_forms([Form(read(None, agents[0], starts[0], ends[0]), read)])
        agent, place = rows.names.column(agents), rows.names.column(places)
        rows.add(start=starts, end=ends, agent=agent, place=place, form=[0] * len(some))
    return rows.table()


@uncollected()
def table_of(finder: Finder, sought: Sought) -> Table | None:
    """Give a row for each sighting, if that can be done without reading them."""
    if not is_plain(sought) or ((sought.colours or sought.wears) and not sought.verbs):
        return None
    if sought.verbs:
        crowd = Crowd(finder, sought)
        return crowd.table(crowd.changes if crowd.sought.verbs else crowd.stays)
    names = set(finder.names(sought))

    written = [f'"name\\":\\"{name}\\"' for name in names]

    def is_in_view(extra: str) -> bool:
        """Only a change can name a thing that is not."""
        if (changes := extra.find('"changes\\"')) < 0:
            return True
        for name in written:
            if extra.find(name, 0, changes) >= 0:
                return True
        return not _GOING.search(extra) or any(
            _tidy(thing["name"]) in names for thing in _bare(extra).get("things", ())
        )

    each = (
        (agent, place, start, end)
        for _, agent, _, place, start, end, _, extra in finder.rows(finder.keys(sought))
        if is_in_view(extra)
    )
    return _table(finder, sought, each)
