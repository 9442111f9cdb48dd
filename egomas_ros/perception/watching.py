"""The cheap stages of one camera: what each sample shows, and whether it earns an observation."""

import math
from collections import Counter, deque
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from egomas_ros.errors import InputError
from egomas_ros.facts import MOST_CHANGES, PERSON, Box, Facts, Thing, area, inside
from egomas_ros.models.interfaces import Detection, Pixels
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.images import THUMBNAIL_SIDE, shrink
from egomas_ros.perception.stages import Stages
from egomas_ros.perception.things.acts import USED_FOR, crop_of
from egomas_ros.perception.things.detected import things_in
from egomas_ros.perception.things.sighting import Ask, Cue, Sighting
from egomas_ros.perception.tracks.follower import Followed, Follower
from egomas_ros.perception.tracks.tracker import Track, at_side
from egomas_ros.records import Pose, digest
from egomas_ros.times import LATEST, SECOND

_LATELY = 5 * SECOND  # A moving camera does not tell again what it has told within this time.
# Asking about a person costs about as much as a caption, so a camera earns its questions.
_ASK_EVERY, _ASK_EVERY_UNDER_WAY, _MOST_SAVED = 8 * SECOND, 30 * SECOND, 3
_ASK_AGAIN, _ASK_URGENTLY_AGAIN = 10 * SECOND, 2 * SECOND
_SMALLEST = 64  # Pixels, on a box's longer side. The vision model makes up what is smaller.
_STANDING = 0.1  # Metres by which the pose of a robot at rest may wander.
_TALL = 2.2  # Times as high as wide.
_SUPPORTS = ("bed", "sofa")


class Watcher:
    """Takes a camera's keyframes and samples in time order. A fresh one begins anew."""

    def __init__(self, agent: str, stages: Stages) -> None:
        self._agent, self._stages = agent, stages
        self._begin()

    def _begin(self) -> None:
        self._follower: Follower | None = None
        self._found: Sequence[Detection] | None = None
        self._pose: Pose | None = None
        self._last: Sighting | None = None
        self._told: deque[tuple[int, Counter[str]]] = deque(maxlen=16)
        self._tracks: set[str] = set()  # Of the last observation.
        self._moved, self._credit, self._stamp = False, float(_MOST_SAVED), 0

    @property
    def is_blind(self) -> bool:
        """Whether the detector is wanted, and has not seen the present view."""
        return self._found is None and self._stages.is_on("things")

    def watch(
        self, keyframe: Keyframe, pixels: Pixels | None, found: Sequence[Detection] | None
    ) -> Keyframe | None:
        """Give a keyframe its sighting. None: it is a sample that tells nothing new.

        With no `pixels` the view is as it was. `found` is None if the detector did not see it.
        """
        assert keyframe.step
        if not 0 <= keyframe.stamp <= LATEST:  # The memory will refuse it, and say why.
            return None if keyframe.link == "sample" else keyframe
        if keyframe.link == "fresh":
            self._begin()
        if keyframe.step.is_new or found is not None:
            self._found = found
        if self._found is None:
            self._follower = None  # Nobody knows who came or went meanwhile.
        if self._follower:
            self._follower.wait(keyframe.step.unchanged_until)
        if pixels is not None:
            self._last = self._sight(keyframe, pixels)
        if not (sighting := self._last):
            return None
        self._moved |= sighting.facts.moved
        # What changed and what was asked belong to one observation.
        calm = sighting.facts.model_copy(update={"changes": (), "moved": False})
        self._last = replace(sighting, facts=calm, asks=())
        if keyframe.link == "sample" and not self._earns(keyframe.stamp, sighting):
            return None
        facts, self._moved = sighting.facts.model_copy(update={"moved": self._moved}), False
        self._told.append((keyframe.stamp, _counts(facts)))
        self._tracks = {thing.track for thing in facts.things}
        return replace(keyframe, sighting=replace(sighting, facts=facts))

    def _earns(self, stamp: int, sighting: Sighting) -> bool:
        facts = sighting.facts
        if facts.changes or sighting.asks:
            return True
        if not facts.moved and any(thing.track not in self._tracks for thing in facts.things):
            return True
        told: Counter[str] = Counter()
        for number, (at, counts) in enumerate(reversed(self._told)):
            if stamp - at <= _LATELY or not (number or facts.moved):
                told |= counts
        return bool(_counts(facts) - told)

    def _sight(self, keyframe: Keyframe, pixels: Pixels) -> Sighting:
        assert keyframe.step
        small, stages = shrink(pixels, THUMBNAIL_SIDE), self._stages
        if (found := self._found) is None:
            return Sighting(Facts(moved=keyframe.step.is_new), small)
        scores = stages.scores
        absent = frozenset(stages.classes).difference(one.name for one in found)
        if not stages.is_on("tracks"):
            things = tuple(things_in(pixels, found, scores))
            return Sighting(Facts(things=things, moved=keyframe.step.is_new), small, absent)
        if not self._follower:
            self._follower = Follower(digest(self._agent, keyframe.frame.camera), scores)
        settled = keyframe.link != "sample"
        pose, self._pose = self._pose, keyframe.frame.pose
        under_way = bool(pose and self._pose and _has_moved(pose, self._pose))
        followed = self._follower.follow(
            keyframe.stamp,
            pixels,
            found,
            keyframe.step.motion,
            settled=settled,
            under_way=under_way,
        )
        things = tuple(followed.things.values())
        facts = Facts(things=things, changes=followed.changes[:MOST_CHANGES], moved=followed.moved)
        absent -= {thing.name for thing in things}
        if not stages.is_on("acts"):
            return Sighting(facts, small, absent)
        people = [track for track in followed.things if track.name == PERSON]
        asks = self._asks(keyframe, pixels, people, followed, absent)
        cues = {person.id: _cue(person, things) for person in people}
        return Sighting(facts, small, absent, _doubt(found, people, pixels), cues, asks)

    def _asks(
        self,
        keyframe: Keyframe,
        pixels: Pixels,
        people: Sequence[Track],
        followed: Followed,
        absent: frozenset[str],
    ) -> tuple[Ask, ...]:
        stamp, settled = keyframe.stamp, keyframe.link != "sample"
        earned = (stamp - self._stamp) / (_ASK_EVERY_UNDER_WAY if followed.moved else _ASK_EVERY)
        self._credit, self._stamp = min(self._credit + earned, _MOST_SAVED), stamp
        asks: list[Ask] = []
        for person in sorted(people, key=lambda p: (bool(p.body.asked), -area(p.box))):
            body, box = person.body, person.box
            if max(_size(box, pixels)) < _SMALLEST and not body.fell_from:
                continue
            near, waited = _at_hand(box, self._found or ()), stamp - body.asked_at
            is_due = not body.asked or body.has_changed(box)
            unseen = is_due or body.asked_at <= body.fell_at or body.lost != body.asked_lost
            is_calm = settled or person.steady
            width, height = _size(box, pixels)
            # A moving camera cuts people off, which shrinks their boxes as a fall would.
            is_down = body.lost or (body.fell_from and (width >= height or not followed.moved))
            if urgent := bool(is_down and unseen):
                wanted = settled or (person.steady and waited >= _ASK_URGENTLY_AGAIN)
            elif self._credit < 1 or (body.asked and at_side(box)):
                wanted = False
            elif followed.moved:
                wanted = is_due and settled and not asks
            else:
                again = keyframe.link == "changed" and waited >= _ASK_AGAIN
                has_more = not set(near) <= set(body.asked_near)
                is_overdue = not body.asked and person.hits > 2
                wanted = again or is_overdue or (is_calm and (is_due or has_more))
            if wanted:
                clothes, is_tall = not (body.described or urgent), height >= _TALL * width
                crop = crop_of(pixels, box)
                asks.append(
                    Ask(person.id, crop, urgent, clothes, person.colour, near, absent, is_tall)
                )
                body.asked, body.asked_at, body.asked_lost = box, stamp, body.lost
                body.described, body.asked_near = body.described or clothes, near
                self._credit = max(self._credit - 1, 0)
        return tuple(asks)


def watch_batch(
    batch: Sequence[tuple[Watcher, Keyframe]], stages: Stages
) -> list[tuple[Watcher, Keyframe]]:
    """Run the detector once on all that is new, and give the frames that earn an observation."""
    pixels: dict[int, Pixels] = {}
    new = []
    for at, (watcher, keyframe) in enumerate(batch):
        tries_again = watcher.is_blind and "things" in stages.problems
        is_new = tries_again or (keyframe.step and keyframe.step.is_new)
        if is_new or keyframe.link != "still":
            with suppress(InputError):  # The captioner reports it.
                pixels[at] = keyframe.frame.pixels()
                new += [at] if is_new else []
    found = dict(zip(new, stages.detect([pixels[at] for at in new]), strict=True))
    watched = (
        (watcher, watcher.watch(keyframe, pixels.get(at), found.get(at)))
        for at, (watcher, keyframe) in enumerate(batch)
    )
    return [(watcher, keyframe) for watcher, keyframe in watched if keyframe]


def _has_moved(old: Pose, new: Pose) -> bool:
    return math.dist((old.x, old.y, old.z), (new.x, new.y, new.z)) > _STANDING


def _counts(facts: Facts) -> Counter[str]:
    return Counter(name for thing in facts.things for name in (thing.name, *thing.does))


def _size(box: Box, pixels: Pixels) -> tuple[float, float]:
    rows, columns = pixels.shape[:2]
    return (box[2] - box[0]) * columns, (box[3] - box[1]) * rows


def _at_hand(person: Box, found: Sequence[Detection]) -> tuple[str, ...]:
    used = (one for one in found if one.name in USED_FOR and one.score >= 0.5)
    small = (one for one in used if area(one.box) < area(person) / 2)
    return tuple(dict.fromkeys(one.name for one in small if inside(one.box, person) >= 0.5))


def _cue(person: Track, things: Sequence[Thing]) -> Cue:
    body, box = person.body, person.box
    return Cue(
        lost_at=body.lost_at if body.lost else 0,
        fell_at=body.fell_at if body.fell_from else 0,
        has_changed=body.has_changed(box),
        walking=not person.steady and body.is_walking(box),
        supported=any(t.name in _SUPPORTS and t.box and inside(box, t.box) >= 0.6 for t in things),
    )


def _doubt(found: Sequence[Detection], people: Sequence[Track], pixels: Pixels) -> Box | None:
    """Give the likeliest box of a person lying down that the detector was not sure of."""
    for one in found:
        width, height = _size(one.box, pixels)
        is_wide = width >= max(height, _SMALLEST)
        if one.name == PERSON and is_wide and all(inside(one.box, p.box) < 0.3 for p in people):
            return one.box
    return None
