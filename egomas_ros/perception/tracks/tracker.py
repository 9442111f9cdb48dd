"""Pairs a frame's detections with the tracks that they continue.

It follows BoT-SORT: boxes are carried along with the camera, sure detections are paired before
faint ones, and appearance counts beside overlap. It has no Kalman filter, since frames come a
second or more apart. The libraries that have one need NumPy 2, which ROS's builds do not take.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import dist

import numpy as np
from scipy.optimize import linear_sum_assignment

from egomas_ros.facts import PERSON, Box, Thing, centre, inside, overlap
from egomas_ros.models.interfaces import Detection, Pixels
from egomas_ros.perception.tracks.appearance import Appearance
from egomas_ros.perception.tracks.bodies import Body
from egomas_ros.text.things import KINDS
from egomas_ros.times import SECOND

SELF_MOVING = frozenset({PERSON, *KINDS["animal"], *KINDS["vehicle"]})

_REACH = 0.5  # Of the frame in a second, or its own length if that is less.
_ALIKE = 0.7
_EDGE = 0.02


@dataclass(eq=False)
class Track:
    """One thing or person. `view` is the frame in which its `box` was last found."""

    name: str
    box: Box
    score: float
    since: int
    view: Pixels
    appearance: Appearance
    seen: int = 0
    hits: int = 1
    support: float = 0.0  # The sum of its scores,
    chances: int = 1  # and the frames in which the detector could have found it.
    steady: bool = False  # It was in the same place in the frame before.
    present: bool = True  # It is in view, or hidden where it was.
    id: str = ""  # Given once it is sure to be real.
    colour: str = ""
    is_new: bool = False  # It came while the camera was at rest.
    overlooked: bool = False  # It was there before the detector found it.
    resting: tuple[Box, Pixels] | None = None  # Where it stands, and the view of it there.
    holder: "Track | None" = None  # Who was last at it.
    body: Body = field(default_factory=Body)
    gallery: list[Appearance] = field(default_factory=list)

    @property
    def mean(self) -> float:
        """Its mean score, where a miss is nothing."""
        return self.support / self.chances

    def thing(self) -> Thing:
        """Give it as a fact."""
        left, top, right, bottom = (min(max(side, 0.0), 1.0) for side in self.box)
        return Thing(
            name=self.name,
            box=(left, top, right, bottom),
            score=self.score,
            colour=self.colour,
            track=self.id,
            since=self.since,
        )

    def take(self, found: Detection, stamp: int, view: Pixels) -> None:
        """Go on with a detection."""
        self.steady = overlap(self.box, found.box) >= 0.7
        self.box, self.score, self.seen, self.view = found.box, found.score, stamp, view
        self.appearance, self.hits = Appearance.of(view, found.box), self.hits + 1
        self.support += found.score if found.name == self.name else 0
        self.chances += 1


def at_side(box: Box) -> bool:
    """Tell whether a box touches the frame's left or right edge."""
    return box[0] <= _EDGE or box[2] >= 1 - _EDGE


def is_whole(box: Box) -> bool:
    """Tell whether a box keeps off the edges by which people come and go."""
    return not at_side(box) and box[3] < 1 - _EDGE


def _fit(
    track: Track, found: Detection, appearance: Appearance, stamp: int, *, sure: bool
) -> float:
    """Give how well a detection continues a track, or zero if it cannot."""
    shared = overlap(track.box, found.box)
    if found.name != track.name:  # A detector wavers between like classes.
        return shared / 2 if shared >= 0.7 and PERSON not in (found.name, track.name) else 0
    if track.body.lost and inside(found.box, track.box) >= 0.5:
        return 1 + shared
    likeness = track.appearance.likeness(appearance)
    if shared >= 0.3 and (likeness >= _ALIKE / 2 or not sure):
        return shared + likeness
    if (track.resting and track.name not in SELF_MOVING) or not (sure or shared):
        return 0
    length = max(track.box[2] - track.box[0], track.box[3] - track.box[1])
    seconds = min(max((stamp - track.seen) / SECOND, 1), 2)
    reach = min(_REACH, 1.5 * length) * seconds
    away = dist(centre(track.box), centre(found.box)) / max(reach, 1e-6)
    least = _ALIKE
    if track.name == PERSON and not track.body.lost:
        # A body that is half in the frame, or has fallen, shows other colours.
        least = _ALIKE / 2 if shared or not (is_whole(track.box) and is_whole(found.box)) else least
    return shared + likeness * (1 - away / 2) if away <= 1 and likeness >= least else 0


def pair(
    tracks: Sequence[Track], found: Sequence[Detection], view: Pixels, stamp: int, sure: float
) -> dict[Track, Detection]:
    """Give the detection that continues each track, for those that have one."""
    pairs: dict[Track, Detection] = {}
    for is_sure in (True, False):
        waiting = [track for track in tracks if track not in pairs]
        offered = [one for one in found if (one.score >= sure) == is_sure]
        if not (waiting and offered):
            continue
        looks = [(one, Appearance.of(view, one.box)) for one in offered]
        fits = np.array([[_fit(t, *look, stamp, sure=is_sure) for look in looks] for t in waiting])
        for row, column in zip(*linear_sum_assignment(fits, maximize=True), strict=True):
            if fits[row, column] > 0:
                pairs[waiting[row]] = offered[column]
    return pairs
