"""One camera's tracks: who came and went, and what was put down, taken away or handed over."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.facts import (
    MOST_THINGS,
    PERSON,
    Box,
    Change,
    Thing,
    area,
    inside,
    overlap,
    shared_area,
)
from egomas_ros.models.interfaces import Detection, Pixels
from egomas_ros.perception.images import shrink
from egomas_ros.perception.things.detected import Scores, colour_word, distinct, riding
from egomas_ros.perception.tracks.appearance import Appearance
from egomas_ros.perception.tracks.motion import Motion, carried
from egomas_ros.perception.tracks.scenery import Scenery, differs, mask_of
from egomas_ros.perception.tracks.tracker import SELF_MOVING, Track, pair
from egomas_ros.records import digest
from egomas_ros.times import SECOND

_SIDE = 320  # Of the views that are compared.
_OUT_OF_SIGHT = 8 * SECOND  # How long a track waits behind someone, or for the camera to turn back.
_REMEMBERED = 64  # Tracks that have gone, and may come back.
_SAME_CLOTHES = 14  # Levels; see `Appearance.distance`.
_SAME_THING = 0.85
_EDGE = 0.02


@dataclass(frozen=True)
class Followed:
    """A frame's tracks, each with its fact, and what has changed."""

    things: dict[Track, Thing]
    changes: tuple[Change, ...]
    moved: bool


def _at_side(box: Box) -> bool:
    return box[0] <= _EDGE or box[2] >= 1 - _EDGE


class Follower:
    """Only a camera at rest can tell that something came or went. `source` makes ids unique."""

    def __init__(self, source: str, scores: Scores) -> None:
        self._source, self._scores = source, scores
        self._tracks: list[Track] = []
        self._gone: deque[Track] = deque(maxlen=_REMEMBERED)
        self._scenery: Scenery | None = None
        self._changes: list[Change] = []
        self._named = self._stamp = 0

    def wait(self, stamp: int) -> None:
        """Note that the view has stayed the same until this time."""
        if stamp <= self._stamp:
            return
        for track in self._tracks:
            if track.seen == self._stamp:
                track.seen = stamp
                if track.name == PERSON:
                    track.body.take(stamp, track.box)
        self._stamp = stamp

    def follow(
        self,
        stamp: int,
        pixels: Pixels,
        detections: Sequence[Detection],
        motion: Motion | None,
        *,
        settled: bool,
    ) -> Followed:
        """Take the next frame. Of a `settled` one, all that is in view must be told at once."""
        view, found = shrink(pixels, _SIDE), distinct(detections)
        self._changes, self._stamp = [], stamp
        sure = [one for one in found if one.score >= self._scores.sure]
        moving = [one.box for one in sure if one.name in SELF_MOVING] + self._covering(None)
        scenery = (
            self._scenery if self._scenery and self._scenery.holds(view, motion, moving) else None
        )
        if not scenery:
            self._turn(motion)
        pairs = pair(self._tracks, found, view, stamp, self._scores.sure)
        for track, one in pairs.items():
            track.take(one, stamp, view)
            track.present, track.body.lost = True, False
        missing = [track for track in self._tracks if track not in pairs]
        for one in [one for one in sure if one not in pairs.values()][: MOST_THINGS - len(pairs)]:
            track = Track(one.name, one.box, one.score, stamp, view, Appearance.of(view, one.box))
            track.seen, track.is_new = stamp, bool(scenery and scenery.is_new(view, one.box))
            self._tracks.append(track)
        for track in missing:
            self._miss(track, view, scenery)
        for track in sorted(self._tracks, key=lambda track: track.name != PERSON):
            if track.present:
                self._go_on(track, pixels, view, scenery, at_once=settled or not scenery)
        unrested = [t.box for t in self._tracks if t.name in SELF_MOVING or not t.resting]
        if scenery:
            scenery.learn(view, unrested)
        self._scenery = scenery or Scenery(view, self._covering(None))
        things = {t: self._fact(t, found) for t in self._tracks if t.id and t.present}
        return Followed(things, tuple(self._changes), moved=not scenery)

    def _fact(self, track: Track, found: Sequence[Detection]) -> Thing:
        does = riding(track.box, found, self._scores.sure / 2) if track.name == PERSON else ()
        return track.thing().model_copy(update={"does": does})

    def _turn(self, motion: Motion | None) -> None:
        for track in list(self._tracks):
            if motion is None:
                self._retire(track)
            else:
                track.box, track.resting, track.is_new = carried(track.box, motion), None, False
                track.body.carry(motion)

    def _retire(self, track: Track) -> None:
        self._tracks.remove(track)
        if track.id and track.name == PERSON:
            self._gone.append(track)

    def _covering(self, track: Track | None) -> list[Box]:
        """Give the boxes of the others that may be in front of the scenery."""
        others = (other for other in self._tracks if other is not track and other.present)
        return [other.box for other in others if other.name in SELF_MOVING]

    def _miss(self, track: Track, view: Pixels, scenery: Scenery | None) -> None:
        """Decide about a track that the detector did not find."""
        track.steady, waited = False, self._stamp - track.seen > _OUT_OF_SIGHT
        if not (scenery and track.present):
            track.present = False
            if waited:
                self._retire(track)
            return
        covering = self._covering(track)
        changed = differs(track.view, view, track.box, ~mask_of(view.shape, covering))
        if changed is False and (track.id or track.is_new):
            track.seen, track.steady = self._stamp, True  # The detector wavers, the pixels do not.
        elif changed is None and track.id and (track.resting or not waited):
            track.holder = self._person_at(track.box) or track.holder
        elif track.name == PERSON and track.id and (remains := self._remains(track, view, scenery)):
            track.steady, track.body.lost = overlap(remains, track.box) >= 0.7, True
            track.box, track.seen, track.view = remains, self._stamp, view
        else:
            self._lose(track)

    def _remains(self, person: Track, view: Pixels, scenery: Scenery) -> Box | None:
        """Find someone who has dropped out of the detector's sight, and not out of the frame."""
        left, top, right, bottom = person.box
        lower = left - (right - left) / 2, (top + bottom) / 2, right + (right - left) / 2, bottom
        found = scenery.stranger(view, lower, self._covering(person))
        return found if found and area(found) >= area(person.box) / 6 else None

    def _lose(self, track: Track) -> None:
        self._tracks.remove(track)
        if not track.id and track.name == PERSON and track.is_new and track.score >= 0.95:
            self._name(track)  # Someone who passed in a moment.
            self._changes.append(Change(verb="arrived", thing=track.thing(), at=track.since))
        if not track.id:
            return
        self._gone.append(track)
        if track.name in SELF_MOVING:
            self._changes.append(Change(verb="left", thing=track.thing(), at=track.seen))
        elif track.resting:
            self._take_away(track, track.resting[0])

    def _take_away(self, track: Track, place: Box) -> None:
        track.holder, track.resting = self._person_at(place) or track.holder, None
        thing = replace(track, box=place).thing()
        self._changes.append(Change(verb="taken away", thing=thing, at=track.seen, by=_who(track)))

    def _person_at(self, box: Box) -> Track | None:
        people = [t for t in self._tracks if t.name == PERSON and t.present]
        nearest = max(people, key=lambda person: shared_area(person.box, box), default=None)
        return nearest if nearest and shared_area(nearest.box, box) else None

    def _go_on(
        self, track: Track, pixels: Pixels, view: Pixels, scenery: Scenery | None, *, at_once: bool
    ) -> None:
        """Decide about a track that is in view."""
        is_person, is_whole = track.name == PERSON, not _at_side(track.box) and track.box[3] < 0.98
        if is_person:
            track.body.take(self._stamp, track.box)
            if is_whole and not track.body.lost:
                track.gallery[3:] = [track.appearance]
        if not track.id:
            # A first glimpse is often of a part, or of nothing.
            if not (at_once or track.hits > 1 or (is_person and is_whole and track.score >= 0.95)):
                return
            self._name(track)
            if track.name in SELF_MOVING and track.is_new:
                self._changes.append(Change(verb="arrived", thing=track.thing(), at=track.since))
        if not track.colour and track.seen == self._stamp and track.view is view:
            track.colour = colour_word(pixels, track.name, track.box) if not track.body.lost else ""
        if track.name in SELF_MOVING:
            return
        if scenery:
            self._rest_or_move(track, view, scenery)
        elif not any(inside(track.box, box) >= 0.5 for box in self._covering(track)):
            track.resting = track.box, view

    def _rest_or_move(self, track: Track, view: Pixels, scenery: Scenery) -> None:
        covering = self._covering(track)
        if track.resting:
            place, before = track.resting
            clear = ~mask_of(view.shape, covering)
            if overlap(place, track.box) < 0.2 and differs(before, view, place, clear):
                self._take_away(track, place)
            else:
                track.holder = self._person_at(track.box)
            return
        self._pass_on(track)
        is_new = scenery.is_new(view, track.box, covering)
        if is_new and track.steady:
            self._changes.append(Change(verb="put down", thing=track.thing(), by=_who(track)))
        is_free = not any(inside(track.box, box) >= 0.5 for box in covering)
        if is_new is False or (track.steady and (is_new or is_free)):
            track.resting = track.box, view

    def _pass_on(self, track: Track) -> None:
        """Note who has a thing that is not at rest. While two people touch it, nothing changes."""
        near = [t for t in self._tracks if t.name == PERSON and shared_area(t.box, track.box)]
        if len(near) != 1:
            return
        giver, track.holder = track.holder, near[0]
        both = giver in self._tracks and giver and giver.id and near[0].id
        if both and giver is not near[0] and inside(track.box, near[0].box) >= 0.5:
            change = Change(verb="handed over", thing=track.thing(), to=near[0].thing())
            self._changes.append(change.model_copy(update={"by": giver and giver.thing()}))

    def _name(self, track: Track) -> None:
        """Give a track the id of one that went and looked the same, or else a new one."""
        alike = [old for old in self._gone if old.name == track.name and _is_same(old, track)]
        if alike:
            old = max(alike, key=lambda old: (overlap(old.box, track.box), old.seen))
            self._gone.remove(old)
            track.id, track.colour = old.id, old.colour
        else:
            self._named += 1
            track.id = digest(self._source, track.since, self._named)[:12]


def _who(track: Track) -> Thing | None:
    return track.holder.thing() if track.holder and track.holder.id else None


def _is_same(old: Track, new: Track) -> bool:
    if old.name == PERSON and (old.gallery or new.gallery):
        pairs = ((one, other) for one in old.gallery for other in new.gallery)
        return any(one.distance(other) <= _SAME_CLOTHES for one, other in pairs)
    return old.appearance.likeness(new.appearance) >= _SAME_THING
