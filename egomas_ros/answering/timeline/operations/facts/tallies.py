"""Counts different things, visits and changes."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from egomas_ros.answering.scene import Moment
from egomas_ros.answering.timeline.matching.facts.finder import Finder
from egomas_ros.answering.timeline.matching.facts.sightings import Sighting
from egomas_ros.facts import Thing
from egomas_ros.memory.fact_search import ANY_FACTS, MOVED
from egomas_ros.memory.stays import as_one, camera_of
from egomas_ros.records import Observation
from egomas_ros.text.things import MOVERS
from egomas_ros.times import SECOND

Frame = Sequence[Sighting]  # Those of one observation.

_UNBROKEN = 3 * SECOND


@dataclass
class Run:
    """One camera's frames of the same things: it has not moved, or it has followed some."""

    frames: list[Frame] = field(default_factory=list)
    tracks: set[str] = field(default_factory=set)
    moved: bool = False

    @property
    def last(self) -> Observation:
        """The observation of its last frame."""
        return self.frames[-1][0].observation

    @property
    def fullest(self) -> Frame:
        """The frame with most at once; of several, the one that lasted longest."""
        return max(self.frames, key=lambda f: (len(f), f[0].span[1] - f[0].span[0]))


@dataclass(frozen=True)
class Tally:
    """A number, with the frames that show it. `apart` counts the views that were added up."""

    number: int
    frames: Sequence[Frame]
    apart: int = 1
    moved: bool = False


def frames_of(sightings: Sequence[Sighting]) -> list[Frame]:
    """Group sightings by their observation."""
    return [list(group) for _, group in groupby(sightings, lambda one: one.observation.id)]


def later_views(finder: Finder, seen: Observation, *, moved: bool = False) -> Observation | None:
    """Give the camera's next observation with facts, or the next that it made after moving."""
    scope = replace(finder.scope, since=seen.start, agents=(seen.agent,), places=())
    later = finder.holding([MOVED] if moved else ANY_FACTS, scope)
    return next((o for o in later if o.start > seen.start and o.camera == seen.camera), None)


def is_first_view(finder: Finder, seen: Observation) -> bool:
    """Tell whether an observation shows how things began: its camera has none much earlier."""
    scope = replace(finder.scope, agents=(seen.agent,))
    first = next((o for o in finder.holding(ANY_FACTS, scope) if o.camera == seen.camera), seen)
    return seen.start - first.start <= _UNBROKEN


def runs_of(finder: Finder, sightings: Sequence[Sighting]) -> list[Run]:
    """Part each camera's frames where it moved on and kept none of the things in view."""
    runs: list[Run] = []
    going: dict[tuple[str, str], tuple[Run, Observation | None]] = {}
    for frame in frames_of(sightings):
        seen, tracks = frame[0].observation, {one.thing.track for one in frame} - {""}
        run, move = going.get(camera_of(seen), (None, None))
        moved = move is not None and move.start <= seen.start
        if run is None or moved:
            move = later_views(finder, seen, moved=True)
        if run is None or seen.place != run.last.place or (moved and not _goes_on(run, frame)):
            runs.append(run := Run())
        else:
            run.moved |= moved
        run.frames.append(frame)
        run.tracks |= tracks
        going[camera_of(seen)] = run, move
    return runs


def _goes_on(run: Run, frame: Frame) -> bool:
    tracks = {one.thing.track for one in frame} - {""}
    if tracks:
        return not run.tracks.isdisjoint(tracks)
    # Nothing tells untracked things from those of the frame just before.
    return frame[0].observation.start - run.last.end <= _UNBROKEN


def come_and_go(runs: Sequence[Run]) -> bool:
    """Tell whether they are people or the like, so that another track is another one."""
    things = [one.thing for run in runs for frame in run.frames for one in frame]
    return all(thing.track and thing.name in MOVERS for thing in things)


def is_revisited(runs: Sequence[Run]) -> bool:
    """Tell whether a camera came back to a place."""
    return len({(camera_of(run.last), run.last.place) for run in runs}) < len(runs)


def _different(runs: Sequence[Run]) -> Tally:
    """Count the tracks in one place. Those that two cameras saw at once, and alike, are one."""
    sightings = [one for run in runs for frame in run.frames for one in frame]
    first = {one.thing.track: one for one in reversed(sightings)}
    stays = {one.visit: _Stay(one, one.span) for one in reversed(sightings)}
    for one in sightings:
        stays[one.visit].span = stays[one.visit].span[0], one.span[1]
    same = {track: {track} for track in first}
    for group in as_one(stays.values()):
        joined = set().union(*(same[stay.thing.track] for stay in group))
        same |= dict.fromkeys(joined, joined)
    kept = sorted({min(tracks) for tracks in same.values()})
    shown = sorted((first[track] for track in kept), key=lambda one: one.span)
    fullest = max((run.fullest for run in runs), key=len)
    moved = any(run.moved for run in runs) and len(shown) > len(fullest)
    frames = [fullest] if len(fullest) >= len(shown) else frames_of(shown)
    return Tally(max(len(shown), len(fullest)), frames, moved=moved)


@dataclass
class _Stay:
    first: Sighting
    span: tuple[int, int]

    @property
    def observation(self) -> Observation:
        return self.first.observation

    @property
    def thing(self) -> Thing:
        return self.first.thing


def _in_place(runs: Sequence[Run], moment: Moment) -> Tally:
    """Count what the runs in one place show. Going round it again shows the same things."""
    if moment == "start":
        frame = min((run.frames[0] for run in runs), key=lambda f: f[0].span)
    elif moment == "now":
        latest = {camera_of(run.last): run.frames[-1] for run in runs}
        frame = max(latest.values(), key=len)
    else:
        if not runs[0].last.place and len(runs) > 1:
            return replace(_different(runs), apart=len(runs))
        if not moment and come_and_go(runs) and not is_revisited(runs):
            return _different(runs)
        frame = max((run.fullest for run in runs), key=len)
    return Tally(len(frame), [frame], moved=not moment and len(runs) > 1 and come_and_go(runs))


def count_things(runs: Sequence[Run], moment: Moment) -> dict[object, Tally]:
    """Count in each named place, and in each run that has no place."""
    places: defaultdict[object, list[Run]] = defaultdict(list)
    together = not moment and come_and_go(runs)  # Their tracks tell them apart anywhere.
    for number, run in enumerate(runs):
        places[run.last.place or ("" if together else number)].append(run)
    return {place: _in_place(there, moment) for place, there in places.items()}


def total(tallies: Sequence[Tally]) -> Tally:
    """Add up the counts of different places."""
    frames = [frame for tally in tallies for frame in tally.frames]
    number, moved = sum(t.number for t in tallies), any(t.moved for t in tallies)
    return Tally(number, frames, sum(tally.apart for tally in tallies), moved)


def happenings(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Keep one view of each change."""
    groups = as_one(sightings, lambda one: one.change.verb if one.change else "")
    # The view that saw who did it tells most.
    return [next((one for one in g if one.change and one.change.by), g[0]) for g in groups]
