"""Finds the sightings of what a question seeks, reading only observations that may hold it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import TypeVar

from egomas_ros.answering.scene import APPEARED, RETURNED, Sought
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching import bounds
from egomas_ros.answering.timeline.matching.facts import fitting
from egomas_ros.answering.timeline.matching.facts.scenery import Scenery
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting
from egomas_ros.facts import PERSON, Change, Facts, Thing, facts_of
from egomas_ros.memory.fact_search import Key, Row
from egomas_ros.memory.stays import Stay, as_one, described, stays_in, time_of
from egomas_ros.records import Observation, Scope
from egomas_ros.text.words import stem, words
from egomas_ros.times import SECOND

# A change shows the posture that it ends in.
_ENDS_IN = {"fell": "lying", "lay down": "lying", "sat down": "sitting", "stood up": "standing"}
MOST_VIEWS = 200  # Of one track, to describe it.
_NOTICED = 10 * SECOND  # The observation that carries a change may start so much later.
ANYONE = Sought(PERSON, (PERSON,))

Item = TypeVar("Item")


class Finder:
    """Serves one scope of one question."""

    def __init__(self, context: QuestionContext, scope: Scope) -> None:
        self.context, self.scope = context, scope
        self._scenery = Scenery(context)
        self._views: dict[str, list[Thing]] = {}
        self._garments: dict[Sought, Sought] = {}
        self._turns: dict[Sought, set[tuple[str, int]]] = {}

    def holding(
        self, keys: Iterable[Key], scope: Scope | None = None, *, newest_first: bool = False
    ) -> Iterator[Observation]:
        """Stream the observations that have any of some keys, while there is time."""
        facts = self.context.facts
        for seen in facts.holding(keys, scope or self.scope, newest_first=newest_first):
            self.context.inquiry.check()
            yield seen

    def rows(self, keys: Iterable[Key], *, newest_first: bool = False) -> Iterator[Row]:
        """Stream the same unread, where they `are_many`."""
        found = self.context.facts.rows(keys, self.scope, newest_first=newest_first)
        while some := list(islice(found, 256)):
            self.context.inquiry.check()
            self.context.facts.met.extend([row[0] for row in some])
            yield from some

    def are_many(self, sought: Sought) -> bool:
        """Tell whether too many observations may show it to read them all."""
        return self.context.facts.outnumber(self.keys(sought), self.scope, bounds.MANY)

    def _held(self, latest_first: Iterable[Item], start_of: Callable[[Item], int]) -> list[Item]:
        """Give as many as can be held by time, and narrow the scope to those."""
        held = list(islice(latest_first, bounds.MOST_HELD + 1))
        if len(held) > bounds.MOST_HELD:
            self.scope = replace(self.scope, since=start_of(held.pop()) + 1)
            since = self.context.calendar.minute(self.scope.since)
            self.context.cut_short(f"only the records from {since} on were read")
        return held[::-1]

    def every(self, sought: Sought) -> list[Sighting]:
        """Give all the sightings by time, or the latest and say so."""
        if self.is_of_beginnings(sought):
            return self._beginnings(sought)
        found = groupby(self.find(sought, newest_first=True), lambda one: one.observation.id)
        frames = self._held((list(f) for _, f in found), lambda frame: frame[0].observation.start)
        return list(chain.from_iterable(frames))

    def views_of(self, person: Thing) -> list[Thing]:
        """Give the views of a person's track, in whatever the request allows to be used."""
        if not person.track or person.name != PERSON:
            return [person]
        if person.track not in self._views:
            found = self.holding([("track", person.track)], self.context.inquiry.scope)
            stays = stays_in(islice(found, MOST_VIEWS)).items()
            own = [stay for (track, _), stay in stays if track == person.track]
            self._views[person.track] = [
                *(thing for stay in own for _, thing in stay.views),
                *(change.thing for stay in own for _, change in stay.changes),
            ]
        return self._views[person.track]

    def described(self, thing: Thing) -> Thing:
        """Dress a person as their track shows them: the vision model gets to few frames."""
        return described(thing, self.views_of(thing)) if thing.name == PERSON else thing

    def names(self, sought: Sought) -> Iterable[str]:
        """Give the names in the memory that count as it."""
        assert self.context.vocabulary
        return sought.names if sought.called else set(self.context.vocabulary.names) - {PERSON}

    def keys(self, sought: Sought) -> list[Key]:
        """Choose the keys that fewest observations are likely to have."""
        if not (vocabulary := self.context.vocabulary):
            return []
        if sought.written:
            return [("writing", kind) for kind in sought.written.kinds]
        if sought.called and not sought.names:
            return []
        if any(
            at not in ("at", "on") and mark.called and not mark.names
            for at, mark in sought.positions
        ):
            return []  # Only a box shows what is near a thing.
        if sought.nth and sought.names == (PERSON,):
            return [("track", track) for track, _ in self._in_turn(sought)]
        if sought.verbs and not self.is_of_beginnings(sought):
            return [("change", verb) for verb in sought.verbs]
        if not sought.verbs:
            for verb, _ in sought.does:
                if verb != stem("ride"):  # Boxes may show that.
                    return [("act", a) for a in vocabulary.acts if verb in map(stem, words(a))]
            for held in sought.holds:
                return [("item", item) for item in vocabulary.items if fitting.is_item(item, held)]
            if sought.posture in ("lying", "sitting"):
                verbs = [verb for verb, end in _ENDS_IN.items() if end == sought.posture]
                return [("act", sought.posture), *(("change", verb) for verb in verbs)]
        if not sought.called and sought.positions and (landmark := sought.positions[0][1]).names:
            return [("thing", name) for name in landmark.names]
        return [("thing", name) for name in self.names(sought)]

    def _stays(self, keys: Iterable[Key], scope: Scope) -> dict[tuple[str, int], Stay]:
        latest = self.holding(keys, scope, newest_first=True)
        return stays_in(self._held(latest, lambda seen: seen.start))

    def stays(self, things: Iterable[Thing]) -> dict[tuple[str, int], Stay]:
        """Gather the stays of some things' tracks."""
        names = {thing.track: thing.name for thing in things if thing.track}
        keys: set[Key] = {("thing", name) for name in names.values()}
        if keys == {("thing", PERSON)} and len(names) <= bounds.MANY:
            keys = {("track", track) for track in names}
        return {key: stay for key, stay in self._stays(keys, self.scope).items() if key[0] in names}

    def _in_turn(self, sought: Sought) -> set[tuple[str, int]]:
        """Name the stays of the visit that is meant, reading from the nearer end."""
        if sought.captioned:  # Few captions say who is a man, so men cannot be counted off.
            return set()
        if sought not in self._turns:
            keys: list[Key] = [("thing", name) for name in sought.names]
            for scope in self._widening(keys, from_last=sought.nth < 0):
                stays = (
                    s for s in self._stays(keys, scope).values() if s.thing.name in sought.names
                )
                visits = as_one(
                    s for s in stays if self.looking_like(s.thing, sought.among or sought)
                )
                at = sought.nth - (sought.nth > 0)
                meant = visits[at] if -len(visits) <= at < len(visits) else []
                if meant and (sought.nth > 0 or meant[0].span[0] >= scope.since):
                    break
            self._turns[sought] = {(stay.thing.track, stay.thing.since) for stay in meant}
        return self._turns[sought]

    def _widening(self, keys: Sequence[Key], *, from_last: bool) -> Iterable[Scope]:
        if not self.context.facts.outnumber(keys, self.scope, bounds.MANY):
            return [self.scope]
        ends = (next(self.holding(keys, newest_first=last), None) for last in (False, True))
        first, last = (seen.start if seen else 0 for seen in ends)
        return bounds.widening(self.scope, (first, last), from_last=from_last)

    def _fitting(self, thing: Thing, sought: Sought, facts: Facts, *, ever: bool) -> Thing | None:
        """Give a thing as described, if it fits. With `ever`, acts at other times count too."""
        if not (fitting.is_named(thing, sought) and fitting.is_placed(thing, sought, facts)):
            return None
        views = [thing, *self.views_of(thing)] if ever else [thing]
        if not any(fitting.acts_like(view, sought, facts) for view in views):
            return None
        if sought.nth and (thing.track, thing.since) not in self._in_turn(sought):
            return None
        return self.looking_like(thing, sought)

    def looking_like(self, thing: Thing, sought: Sought) -> Thing | None:
        """Give a thing as its track describes it, if it looks as is sought."""
        whole, others = self.described(thing), []
        if sought.wears:  # In "wearing a hat", any view that shows one will do.
            others = [view for view in self.views_of(thing) if view.wears]
            sought = replace(sought, wears=tuple(map(self._strictly, sought.wears)))
        fit = next((v for v in (whole, *others) if fitting.looks_like(v, sought)), None)
        if fit is None or fit is whole:
            return fit
        return whole.model_copy(update={"wears": fit.wears})

    def _strictly(self, garment: Sought) -> Sought:
        """Where someone was seen in a black jacket, "the black jacket" is not any black top."""
        if garment not in self._garments:
            items = self.context.vocabulary.items if self.context.vocabulary else ()
            keys: list[Key] = [("item", item) for item in items if fitting.is_item(item, garment)]
            is_known = any(self.holding(keys, self.context.inquiry.scope))
            self._garments[garment] = replace(garment, definite=False) if is_known else garment
        return self._garments[garment]

    def _party(
        self, person: Thing | None, sought: Sought | None, facts: Facts
    ) -> tuple[bool, Thing | None]:
        """Check who made a change or was handed a thing, and describe them."""
        if person is None:  # Somebody did, though the camera did not see who.
            return sought is None or replace(sought, definite=False) == ANYONE, None
        if sought is None:
            return True, self.described(person)
        fit = self._fitting(person, sought, facts, ever=True)
        return fit is not None, fit

    def _changed(self, seen: Observation, facts: Facts, sought: Sought) -> Iterator[Sighting]:
        for change in facts.changes:
            span = time_of(change, seen), seen.start
            if change.verb not in sought.verbs or not any(map(self._is_within, span)):
                continue
            by_fits, by = self._party(change.by, sought.by, facts)
            to_fits, to = self._party(change.to, sought.to, facts)
            if (
                by_fits
                and to_fits
                and (one := self._fitting(change.thing, sought, facts, ever=True))
            ):
                whole = change.model_copy(update={"thing": one, "by": by, "to": to})
                yield Sighting(seen, one, whole)

    def _is_within(self, time: int) -> bool:
        return self.scope.since <= time <= self.scope.until

    def within(self, seen: Observation, sought: Sought) -> list[Sighting]:
        """Give the sightings in one observation."""
        if not (facts := facts_of(seen)):
            return []
        if sought.written:
            lines = tuple(fitting.writing_on(sought, sought.written, facts))
            return [Sighting(seen, Thing(name="writing"), writing=lines)] if lines else []
        sought = self._scenery.settled(sought, seen)
        if sought.verbs:
            return list(self._changed(seen, facts, sought))
        fits = (self._fitting(thing, sought, facts, ever=False) for thing in facts.things)
        found = [Sighting(seen, thing) for thing in fits if thing]
        if sought.posture and not found:
            verbs = tuple(verb for verb, end in _ENDS_IN.items() if end == sought.posture)
            found = list(self._changed(seen, facts, replace(sought, posture="", verbs=verbs)))
        return found if len(found) >= sought.least else []

    def _beginnings(self, sought: Sought) -> list[Sighting]:
        """Give the start of each stay: only a camera at rest sees an arrival as such."""
        seen = {one.visit: one for one in self.every(replace(sought, verbs=())) if one.thing.track}
        found, known = [], set()
        for key, stay in self.stays(one.thing for one in seen.values()).items():
            if key in seen and (APPEARED in sought.verbs or key[0] in known):
                thing = seen[key].thing.model_copy(update={"box": stay.thing.box})
                came = Change(verb="arrived", thing=thing, at=stay.span[0])
                found.append(Sighting(stay.observation, thing, came, (), not stay.when("arrived")))
            known.add(key[0])
        return sorted(found, key=lambda one: one.span)

    def _some_beginnings(self, sought: Sought, *, newest_first: bool) -> Iterator[Sighting]:
        """Stream them from one end. One who came before a part's start may not have come then."""
        done, keys = set(), self.keys(sought) if APPEARED in sought.verbs and not sought.nth else []
        for scope in self._widening(keys, from_last=newest_first):
            part = self if scope == self.scope else Finder(self.context, scope)
            found = part._beginnings(sought)
            for one in reversed(found) if newest_first else found:
                is_whole = scope.since == self.scope.since or one.span[0] >= scope.since
                if one.visit not in done and (is_whole or part is self):
                    done.add(one.visit)
                    yield one

    @staticmethod
    def is_of_beginnings(sought: Sought) -> bool:
        """Tell whether it takes a whole stay to show it, and not one observation."""
        return not {APPEARED, RETURNED}.isdisjoint(sought.verbs)

    def find(self, sought: Sought, *, newest_first: bool = False) -> Iterator[Sighting]:
        """Stream the sightings by time."""
        if self.is_of_beginnings(sought):
            return self._some_beginnings(sought, newest_first=newest_first)
        scope = self.scope
        if sought.verbs:
            scope = replace(
                scope, until=min(scope.until + _NOTICED, self.context.inquiry.scope.until)
            )
        observations = self.holding(self.keys(sought), scope, newest_first=newest_first)
        return chain.from_iterable(self.within(seen, sought) for seen in observations)
