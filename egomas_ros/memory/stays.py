"""Joins what cameras followed into stays, and what several cameras saw into one happening."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from egomas_ros.facts import Change, Thing, facts_of
from egomas_ros.records import Observation
from egomas_ros.times import DAY, SECOND

LEAVING = ("left", "taken away")
LONGEST_VISIT = DAY  # The leaving of a longer one is an event of its own.
_SAME_MOMENT = 10 * SECOND  # Cameras notice one happening a little apart.
_NEAR = 20  # Metres.


class Seen(Protocol):
    """One camera's view of a thing over a span."""

    @property
    def observation(self) -> Observation:
        """One that shows it."""

    @property
    def thing(self) -> Thing:
        """The thing or person."""

    @property
    def span(self) -> tuple[int, int]:
        """When it began and ended."""


One = TypeVar("One", bound=Seen)


def camera_of(seen: Observation) -> tuple[str, str]:
    """Name the camera within the team."""
    return seen.agent, seen.camera


def time_of(change: Change, seen: Observation) -> int:
    """Give the time of an observation's change."""
    return change.at or seen.start


def commonest(values: Iterable[str]) -> str:
    """Give the value that most views agree on, passing over empty ones."""
    return next((value for value, _ in Counter(filter(None, values)).most_common(1)), "")


def described(thing: Thing, views: Sequence[Thing]) -> Thing:
    """Give a thing the colour and clothes that most views of its track show."""
    worn = Counter(view.wears for view in views if view.wears).most_common(1)
    colour = commonest(view.colour for view in views) or thing.colour
    return thing.model_copy(update={"colour": colour, "wears": worn[0][0] if worn else thing.wears})


@dataclass(eq=False)
class Stay:
    """One visit of one track: from coming into view to going out of it."""

    views: list[tuple[Observation, Thing]] = field(default_factory=list)
    changes: list[tuple[Observation, Change]] = field(default_factory=list)

    @property
    def _all(self) -> list[tuple[Observation, Thing]]:
        return self.views or [(seen, change.thing) for seen, change in self.changes]

    @property
    def observation(self) -> Observation:
        """The first that shows it."""
        return self._all[0][0]

    @property
    def thing(self) -> Thing:
        """Who or what stayed, as all its views describe it."""
        things = [thing for _, thing in self.views] + [change.thing for _, change in self.changes]
        return described(things[0], things)

    def when(self, *verbs: str) -> int | None:
        """Give the time of its last change with one of some verbs."""
        times = [time_of(change, seen) for seen, change in self.changes if change.verb in verbs]
        return max(times, default=None)

    @property
    def span(self) -> tuple[int, int]:
        """From its arrival to its leaving, or to the last that was seen of it."""
        first, thing = self._all[0]
        start = thing.since or first.start
        return start, max(start, self.when(*LEAVING) or max(seen.end for seen, _ in self._all))


def stays_in(observations: Iterable[Observation]) -> dict[tuple[str, int], Stay]:
    """Gather the stays in some observations, given by time, under their track and `since`."""
    stays: defaultdict[tuple[str, int], Stay] = defaultdict(Stay)
    for seen in observations:
        if not (facts := facts_of(seen)):
            continue
        for thing in facts.things:
            if thing.track:
                stays[thing.track, thing.since].views.append((seen, thing))
        for change in facts.changes:
            if change.thing.track:
                stays[change.thing.track, change.thing.since].changes.append((seen, change))
    return dict(stays)


def _may_be_one(one: Thing, other: Thing) -> bool:
    return one.name == other.name and (
        not (one.colour and other.colour) or one.colour == other.colour
    )


def _must_be_one(one: Seen, other: Seen) -> bool:
    """Where no place is known, only the same colour from the same moment to the same will do."""
    here, there = one.observation.pose, other.observation.pose
    on_one_map = here and there and here.frame_id == there.frame_id
    if here and there and on_one_map and math.dist((here.x, here.y), (there.x, there.y)) > _NEAR:
        return False
    apart = (abs(a - b) for a, b in zip(one.span, other.span, strict=True))
    return bool(one.thing.colour and other.thing.colour) and max(apart) <= _SAME_MOMENT / 2


@dataclass(slots=True)
class _Going(Generic[One]):
    thing: Thing
    views: list[One]
    cameras: tuple[tuple[str, str], ...]
    until: int


def as_one(views: Iterable[One], kind: Callable[[One], str] = lambda _: "") -> list[list[One]]:
    """Group, by time, what different cameras saw at once in one place, if it looks alike.

    Two that one camera saw are two, and so are two of different `kind`.
    """
    groups: list[list[One]] = []
    going: dict[tuple[str, str], list[_Going[One]]] = {}
    keyed = ((view.span, camera_of(view.observation), view.thing, view) for view in views)
    for (since, until), camera, thing, view in sorted(
        keyed, key=lambda v: (v[0], v[1], v[2].track)
    ):
        key = view.observation.place, kind(view)
        going[key] = near = [one for one in going.get(key, ()) if one.until + _SAME_MOMENT >= since]
        for one in near:
            is_like = camera not in one.cameras and _may_be_one(one.thing, thing)
            if is_like and (key[0] or _must_be_one(one.views[0], view)):
                one.views.append(view)
                one.cameras, one.until = (*one.cameras, camera), max(one.until, until)
                break
        else:
            groups.append([view])
            near.append(_Going(thing, groups[-1], (camera,), until))
    return groups
