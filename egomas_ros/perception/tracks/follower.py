"""One camera's tracks: who came and went, and what was put down, taken away or handed over."""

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
from egomas_ros.perception.things.detected import Scores, colour_word, distinct, riding
from egomas_ros.perception.tracks.appearance import Appearance
from egomas_ros.perception.tracks.identity import Identities
from egomas_ros.perception.tracks.motion import Motion, carried
from egomas_ros.perception.tracks.scenery import Scenery, differs, mask_of, view_of
from egomas_ros.perception.tracks.tracker import SELF_MOVING, Track, at_side, is_whole, pair
from egomas_ros.text.things import KINDS
from egomas_ros.times import SECOND

_OUT_OF_SIGHT = 8 * SECOND  # How long a track waits behind someone, or for the camera to turn back.
_PORTABLE = 0.15  # Of the frame.
_FIXTURES = frozenset(
    {"traffic light", "stop sign", "fire hydrant", "parking meter", "sink", "toilet", "oven"}
)
_TOLD_APART = 100  # Pixels of height. Smaller people all look alike.
_SLIVER = 0.04  # Of the frame. So little of a person at its edge tells nothing of them.


@dataclass(frozen=True)
class Followed:
    """A frame's tracks, each with its fact, and what has changed."""

    things: dict[Track, Thing]
    changes: tuple[Change, ...]
    moved: bool


class Follower:
    """Only a camera at rest can tell that something came or went. `source` makes ids unique."""

    def __init__(self, source: str, scores: Scores) -> None:
        self._identities, self._scores = Identities(source), scores
        self._tracks: list[Track] = []
        self._scenery: Scenery | None = None
        self._changes: list[Change] = []
        self._stamp = 0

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
        under_way: bool = False,
    ) -> Followed:
        """Take the next frame. Of a `settled` one, all that is in view must be told at once.

        `under_way`: the robot's pose has changed since the frame before.
        """
        self._scenery = None if under_way else self._scenery
        view = view_of(pixels)
        found = [one for one in distinct(detections) if one.score >= self._scores.sure / 2]
        self._changes, self._stamp = [], stamp
        sure = [one for one in found if one.score >= self._scores.sure]
        moving = [one.box for one in sure if one.name in SELF_MOVING] + self._covering(None)
        moving += [track.box for track in self._tracks if area(track.box) < _PORTABLE]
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
            track.support = one.score
            track.overlooked = bool(scenery and scenery.is_new(view, one.box) is False)
            self._tracks.append(track)
        for track in missing:
            self._miss(track, view, scenery)
        for track in sorted(self._tracks, key=lambda track: track.name != PERSON):
            if track.present:
                self._go_on(track, pixels, view, scenery, at_once=settled)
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
            self._identities.remember(track)

    def _covering(self, track: Track | None) -> list[Box]:
        """Give the boxes of the others that may be in front of the scenery."""
        others = (other for other in self._tracks if other is not track and other.present)
        return [o.box for o in others if o.name == PERSON or (o.id and o.name in SELF_MOVING)]

    def _is_free(self, track: Track) -> bool:
        return not any(inside(track.box, box) >= 0.5 for box in self._covering(track))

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
        if track.name in SELF_MOVING and scenery.is_new(view, track.box, covering) is False:
            changed = changed or track.is_new or at_side(track.box)  # Only the scenery is there.
        track.chances += changed is False
        if changed is False and track.name != PERSON and track.mean < self._scores.sure / 2:
            self._tracks.remove(track)  # It was a mistake.
        elif changed is False:
            track.seen, track.steady = self._stamp, True  # The detector wavers, the pixels do not.
        elif changed is None and track.id and (track.resting or not waited):
            track.holder = self._person_at(track.box) or track.holder
        elif track.name == PERSON and track.id and (remains := self._remains(track, view, scenery)):
            track.body.lost_at = track.body.lost_at if track.body.lost else track.seen
            track.steady, track.body.lost = overlap(remains, track.box) >= 0.7, True
            track.box, track.seen, track.view = remains, self._stamp, view
        else:
            self._lose(track, view)

    def _remains(self, person: Track, view: Pixels, scenery: Scenery) -> Box | None:
        """Find someone who has dropped out of the detector's sight, and not out of the frame."""
        left, top, right, bottom = person.box
        # One at the side has walked out, and what hangs in from the top is an arm.
        is_leaving = at_side(person.box) or (top <= 0.02 and bottom < 0.7)
        if is_leaving and not (person.body.fell_from or person.body.lost):
            return None
        others = (t for t in self._tracks if t is not person and t.id and t.present and t.is_new)
        covering = [*self._covering(person), *(other.box for other in others if not other.resting)]
        down = bottom - top
        across = down * view.shape[0] / view.shape[1]  # As far as they reach when they lie.
        near = left - across, top, right + across, bottom + down / 2
        feet = left - across / 8, top + down / 2, right + across / 8, bottom
        found = scenery.stranger(view, feet, near, covering)
        if not found or area(found) < area(person.box) / 6:
            return None
        is_shadow = at_side(found) and scenery.is_new(view, found) is False
        return None if is_shadow else found

    def _lose(self, track: Track, view: Pixels) -> None:
        self._tracks.remove(track)
        is_clear = track.mean >= self._scores.certain and area(track.box) >= _SLIVER
        if not track.id and track.name == PERSON and track.is_new and is_clear:
            self._identities.name(track)  # Someone who passed in a moment.
            self._changes.append(Change(verb="arrived", thing=track.thing(), at=track.since))
        # The detector takes someone who bends or lies for an animal.
        is_person = track.name in KINDS["animal"] and self._person_at(track.box)
        if not track.id or is_person:
            return
        self._identities.remember(track)
        if track.name in SELF_MOVING:
            self._changes.append(Change(verb="left", thing=track.thing(), at=track.seen))
        elif track.resting:
            self._take_away(track, track.resting[0], view)

    def _take_away(self, track: Track, place: Box, view: Pixels) -> None:
        assert self._scenery
        self._scenery.clear(view, place, self._covering(track))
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
        if track.name == PERSON:
            track.body.take(self._stamp, track.box)
            is_large = (track.box[3] - track.box[1]) * pixels.shape[0] >= _TOLD_APART
            if is_large and is_whole(track.box) and not track.body.lost:
                track.gallery[3:] = [track.appearance]
        if not track.id:
            if scenery and not self._is_real(track, at_once=at_once):
                return
            self._identities.name(track)
            if track.name in SELF_MOVING and track.is_new:
                self._changes.append(Change(verb="arrived", thing=track.thing(), at=track.since))
        if not track.colour and track.seen == self._stamp and track.view is view:
            track.colour = colour_word(pixels, track.name, track.box) if not track.body.lost else ""
        if track.name in SELF_MOVING or track.name in _FIXTURES:
            return
        if scenery:
            self._rest_or_move(track, view, scenery)
        elif self._is_free(track):
            track.resting = track.box, view

    def _is_real(self, track: Track, *, at_once: bool) -> bool:
        """Judge a track before a camera at rest, where there is time for a second look."""
        mean = track.mean
        if track.name != PERSON:
            is_plain = track.is_new and track.hits > 1 and self._is_free(track)
            least = self._scores.sure if is_plain else self._scores.certain
            needed = 3 if track.overlooked else 1 if at_once and self._is_free(track) else 2
            return mean >= least and track.hits >= needed
        if is_whole(track.box):
            return mean >= self._scores.certain or (track.hits > 1 and mean >= self._scores.sure)
        return track.hits > 2 or (at_once and area(track.box) >= _SLIVER)

    def _rest_or_move(self, track: Track, view: Pixels, scenery: Scenery) -> None:
        covering = self._covering(track)
        if track.resting:
            place, before = track.resting
            clear = ~mask_of(view.shape, covering)
            if overlap(place, track.box) < 0.2 and differs(before, view, place, clear):
                self._take_away(track, place, view)
            else:
                track.holder = self._person_at(track.box)
            return
        self._pass_on(track)
        is_new = scenery.is_new(view, track.box, covering)
        if is_new and track.steady:
            self._changes.append(Change(verb="put down", thing=track.thing(), by=_who(track)))
        if is_new is False or (track.steady and (is_new or self._is_free(track))):
            track.resting = track.box, view

    def _pass_on(self, track: Track) -> None:
        """Note who has a thing that is not at rest. While two people touch it, nothing changes."""
        near = [t for t in self._tracks if t.name == PERSON and shared_area(t.box, track.box)]
        if len(near) != 1:
            return
        giver, track.holder = track.holder, near[0]
        both = giver in self._tracks and giver and giver.id and near[0].id
        is_small = area(track.box) < area(near[0].box) / 3
        if both and is_small and giver is not near[0] and inside(track.box, near[0].box) >= 0.5:
            change = Change(verb="handed over", thing=track.thing(), to=near[0].thing())
            self._changes.append(change.model_copy(update={"by": giver and giver.thing()}))


def _who(track: Track) -> Thing | None:
    return track.holder.thing() if track.holder and track.holder.id else None
