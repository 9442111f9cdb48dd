"""Makes events of who did what from the observations' facts, with no model."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from egomas_ros.facts import PERSON, Change, Thing, facts_of
from egomas_ros.memory.events.building import Built, event_from
from egomas_ros.memory.events.from_sentences import sentence_events
from egomas_ros.memory.fact_search import FactSearch
from egomas_ros.memory.reader import FACTS, Memory
from egomas_ros.memory.stays import LONGEST_VISIT, Stay, as_one, described, stays_in, time_of
from egomas_ros.records import Event, Observation, Scope
from egomas_ros.text.telling import named, tell_change
from egomas_ros.text.things import MOVERS, is_a, with_article
from egomas_ros.text.words import capital, listed
from egomas_ros.times import MINUTE, Calendar

_PART_OF_A_VISIT = ("sat down", "stood up", "lay down")
_MOST_NAMED = 8

Stays = dict[tuple[str, int], Stay]


@dataclass(frozen=True)
class _Changed:
    observation: Observation
    change: Change

    @property
    def thing(self) -> Thing:
        return self.change.thing

    @property
    def span(self) -> tuple[int, int]:
        return (time_of(self.change, self.observation),) * 2


def _fullest(things: Sequence[Thing]) -> Thing:
    """Choose among several cameras' descriptions."""
    return max(things, key=lambda thing: (len(thing.wears), bool(thing.colour)))


def _sources(stays: Sequence[Stay]) -> list[Observation]:
    found = {seen.id: seen for stay in stays for seen, _ in (*stay.views, *stay.changes)}
    return sorted(found.values(), key=lambda seen: (seen.start, seen.agent, seen.id))


def _event(
    sources: Sequence[Observation], span: tuple[int, int], what: str, who: Sequence[str], how: str
) -> Event:
    event = event_from(sources, capital(what), how, who)
    return replace(event, start=span[0], end=span[1], who=tuple(dict.fromkeys(who)))


def _span(stays: Sequence[Stay]) -> tuple[int, int]:
    return min(stay.span[0] for stay in stays), max(stay.span[1] for stay in stays)


def _how(views: Sequence[Thing]) -> str:
    held = dict.fromkeys(with_article(item) for view in views for item in view.holds)
    return f"with {listed(list(held))}" if held else ""


def _visit(stays: Sequence[Stay]) -> Event:
    """Tell one visit, which several cameras may have seen, from arrival to leaving."""
    who, views = named(_fullest([s.thing for s in stays])), [v for s in stays for _, v in s.views]
    changes = sorted((time_of(c, seen), c.verb) for s in stays for seen, c in s.changes)
    verbs = dict.fromkeys(verb for _, verb in changes)
    acts = dict.fromkeys(act for view in views for act in view.does)
    deeds = ["arrived"] if "arrived" in verbs else []
    deeds += [verb for verb in verbs if verb in _PART_OF_A_VISIT]
    deeds += [f"was {listed(list(acts))}"] if acts else []
    if not deeds:
        is_lying = any(view.posture == "lying" for view in views) and "fell" not in verbs
        deeds = ["was lying down" if is_lying else "was there"]
    deeds += ["left"] if "left" in verbs else []
    return _event(_sources(stays), _span(stays), f"{who} {listed(deeds)}.", [who], _how(views))


def _passing(stays: Sequence[Stay]) -> Event:
    """Tell of those whom a moving camera passed. Its tracks break, so they are not counted."""
    who = list(dict.fromkeys(named(stay.thing) for stay in stays))[:_MOST_NAMED]
    acts = dict.fromkeys(act for stay in stays for _, view in stay.views for act in view.does)
    doing = f", {listed(list(acts))}" if acts else ""
    what = f"{listed(who)} {'was' if len(who) == 1 else 'were'} there{doing}."
    return _event(_sources(stays), _span(stays), what, who, "")


def _is_passed(stay: Stay) -> bool:
    facts = facts_of(stay.observation)
    return bool(facts and facts.moved) and stay.when("arrived", "left") is None


def _is_a_visit(stay: Stay) -> bool:
    """A parked car is scenery until it is seen to come or go."""
    name = stay.thing.name
    if name == PERSON or is_a(name, "animal"):
        return True
    return name in MOVERS and stay.when("arrived", "left") is not None


def _visits(stays: Sequence[Stay]) -> Iterator[Event]:
    passed: defaultdict[tuple[str, str], list[list[Stay]]] = defaultdict(list)
    for group in as_one(stays):
        if not all(map(_is_passed, group)):
            yield _visit(group)
            continue
        first = group[0].observation
        crowds = passed[first.place, "" if first.place else first.agent]
        if crowds and group[0].span[0] - crowds[-1][0].span[0] < MINUTE:
            crowds[-1] += group
        else:
            crowds.append(group)
    for crowds in passed.values():
        yield from map(_passing, crowds)


def _change(views: Sequence[_Changed], stays: Stays) -> Event:
    """Tell one change, which several cameras may have seen."""

    def party(things: Sequence[Thing | None]) -> Thing | None:
        known = [(one, stays.get((one.track, one.since))) for one in things if one]
        whole = [described(one, [stay.thing]) if stay else one for one, stay in known]
        return _fullest(whole) if whole else None

    parties = {key: party([getattr(v.change, key) for v in views]) for key in ("thing", "by", "to")}
    change = views[0].change.model_copy(update=parties)
    is_done_to_it = change.verb in ("put down", "taken away", "handed over")
    actors = (change.by, change.to) if is_done_to_it else (change.thing,)
    span = min(view.span[0] for view in views), max(view.span[1] for view in views)
    sources, who = [view.observation for view in views], [named(one) for one in actors if one]
    how = "" if is_done_to_it else _how([view.thing for view in views])
    return _event(sources, span, tell_change(change), who, how)


class FactEvents:
    """A visit is one event, and so is each other change. Scenery is none."""

    name = FACTS

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    def _add_leavings(self, stays: Sequence[Stay], end: int) -> None:
        """A visit belongs to the window in which it began, however much later it ends."""
        going = {(s.thing.track, s.thing.since): s for s in stays if s.when("left") is None}
        agents = tuple({stay.observation.agent for stay in going.values()})
        later = Scope(end, end + LONGEST_VISIT, agents)
        for seen in FactSearch(self._memory).holding([("change", "left")], later) if going else ():
            for key, stay in stays_in([seen]).items() if seen.start >= end else ():
                left = stay.when("left")
                if key in going and left and left - key[1] <= LONGEST_VISIT:
                    going.pop(key).changes += stay.changes
            if not going:
                return

    def _from_facts(self, observations: Sequence[Observation]) -> Iterator[Event]:
        window = self._memory.window
        start = observations[0].start - observations[0].start % window
        stays = stays_in(observations)
        new = [s for s in stays.values() if s.span[0] >= start or s.when("arrived")]
        if going := [stay for stay in new if stay.thing.name in MOVERS]:
            self._add_leavings(going, observations[-1].start // window * window + window)
        visits = list(filter(_is_a_visit, new))
        yield from _visits(visits)
        told, changes = {(stay.thing.track, stay.thing.since) for stay in visits}, []
        for seen in observations:
            facts = facts_of(seen)
            for change in facts.changes if facts else ():
                thing, verb = change.thing, change.verb
                is_visiting = (thing.track, thing.since) in told
                is_told = is_visiting and verb in ("arrived", "left", *_PART_OF_A_VISIT)
                # Its visit's event, in an earlier window, has the leaving.
                began_earlier = thing.name in MOVERS and 0 < thing.since < start
                is_recent = time_of(change, seen) - thing.since <= LONGEST_VISIT
                if not (is_told or (verb == "left" and began_earlier and is_recent)):
                    changes.append(_Changed(seen, change))
        for views in as_one(changes, lambda view: view.change.verb):
            yield _change(views, stays)

    def build(self, observations: Sequence[Observation], calendar: Calendar) -> Built:
        """Merge a window. Records without facts are merged by their words."""
        with_facts = [seen for seen in observations if seen.kind != "summary" and facts_of(seen)]
        events = list(self._from_facts(with_facts)) if with_facts else []
        events += sentence_events(observations, leaving_out={seen.id for seen in with_facts})
        return Built(sorted(events, key=lambda event: (event.start, event.what)))
