"""Where a robot was at a given time, and what that place is called."""

import bisect
import math
import threading
import uuid
from dataclasses import astuple, replace

import numpy as np

from egomas_ros.extras import FROM_ODOMETRY
from egomas_ros.records import Observation, Pose, is_odometry
from egomas_ros.settings.site import Site
from egomas_ros.times import SECOND

SPACING = SECOND // 20  # Poses closer together than this add nothing.
_KEPT = 12_000  # Ten minutes at that spacing.
_REACH = SECOND  # How far from a pose's own time it still holds.


def _between(before: Pose, after: Pose, share: float) -> Pose:
    first, second = np.array(astuple(before)[1:]), np.array(astuple(after)[1:])
    if first[3:] @ second[3:] < 0:  # The same turn, the short way round.
        second[3:] *= -1
    values = first + (second - first) * share
    values[3:] /= np.linalg.norm(values[3:])
    return Pose(before.frame_id, *map(float, values))


def is_finite(pose: Pose) -> bool:
    """Tell a pose from a source's way of saying that it has lost track."""
    numbers = pose.x, pose.y, pose.z, pose.qx, pose.qy, pose.qz, pose.qw
    return all(map(math.isfinite, numbers))


class PoseTrack:
    """A robot's recent poses. It may be used from several threads."""

    def __init__(self, kept: int = _KEPT) -> None:
        self.holds = False  # Whether its source is silent while the robot stands, as AMCL is.
        self.reach, self._kept = _REACH, kept
        self._stamps: list[int] = []
        self._poses: list[Pose | None] = []  # None from when its source had lost track.
        self._guard = threading.Lock()

    def add(self, stamp: int, pose: Pose) -> None:
        """Take a pose, unless it has no frame. A jump back starts afresh.

        From one that is not finite until the next, there is no pose.
        """
        if not is_finite(pose):
            return self._lose_track(stamp)
        if not pose.frame_id:
            return None
        numbers = astuple(pose)[1:]
        if not 0.5 < (length := math.hypot(*numbers[3:])) < 2:  # An orientation that nobody set.
            numbers, length = (*numbers[:3], 0.0, 0.0, 0.0, 1.0), 1.0
        pose = Pose(pose.frame_id, *numbers[:3], *(part / length for part in numbers[3:]))
        with self._guard:
            if self._stamps and stamp < self._stamps[-1] - _REACH:
                self._stamps, self._poses = [], []
            if not self._stamps or stamp > self._stamps[-1]:
                self._stamps.append(stamp)
                self._poses.append(pose)
            if len(self._stamps) > self._kept * 1.1:
                del self._stamps[: -self._kept], self._poses[: -self._kept]
        return None

    def _lose_track(self, stamp: int) -> None:
        with self._guard:
            # A stamp that is out of order must not leave the last good pose standing.
            if self._stamps and stamp <= self._stamps[-1]:
                self._poses[-1] = None
            elif not self._poses or self._poses[-1]:
                self._stamps.append(stamp)
                self._poses.append(None)

    @property
    def is_lost(self) -> bool:
        """Whether the last that its source said was that it has lost track."""
        with self._guard:
            return bool(self._poses) and self._poses[-1] is None

    def clear(self) -> None:
        """Forget every pose."""
        with self._guard:
            self._stamps, self._poses = [], []

    def at(self, stamp: int) -> Pose | None:
        """Give the pose at a time, between the two around it. None if none is near enough."""
        with self._guard:
            index = bisect.bisect_right(self._stamps, stamp)
            around = slice(max(index - 1, 0), index + 1)
            both = list(zip(self._stamps[around], self._poses[around], strict=True))
        if both and both[0][1] is None:
            return None
        near = [(at, pose) for at, pose in both if pose]
        if len(near) == 2:
            (began, before), (ended, after) = near
            if ended - began <= 2 * self.reach and before.frame_id == after.frame_id:
                return _between(before, after, (stamp - began) / (ended - began))
        if not near:
            return None
        at, pose = min(near, key=lambda known: abs(known[0] - stamp))
        if abs(at - stamp) <= self.reach:
            return pose
        return near[0][1] if self.holds and index else None


class Locator:
    """Gives what one robot records its pose, place and run. `track` is None if it has no poses."""

    def __init__(self, site: Site, track: PoseTrack | None = None) -> None:
        self.site, self.track = site, track
        self.run_id = uuid.uuid4().hex[:12]
        self.odometry = False  # Whether the poses' frame starts wherever the robot was switched on.
        self._run_began = 0

    @property
    def cannot_keep_out(self) -> bool:
        """Whether there are private areas, and no source of poses to tell them by."""
        return self.track is None and bool(self.site.privacy.areas)

    def add(self, stamp: int, pose: Pose, *, from_odometry: bool = False) -> None:
        """Take a pose. `from_odometry` says that it came in an `Odometry` message."""
        assert self.track
        self.odometry = is_odometry(pose.frame_id, if_unsure=from_odometry)
        self.track.add(stamp, pose)

    def new_run(self, stamp: int) -> None:
        """Note that the odometry has started again, so that earlier poses lead nowhere."""
        self._run_began, self.run_id = stamp, uuid.uuid4().hex[:12]
        if self.track:
            self.track.clear()

    def at(self, stamp: int) -> tuple[Pose | None, str | None]:
        """Give the pose and the place. The place is None if it should be known, and is not."""
        if self.track is None:
            return None, ""
        pose = self.track.at(stamp)
        return pose, self.site.place_of(pose) if pose else None

    def own(self, seen: Observation) -> Observation:
        """Complete what the robot itself made. A pose may have come since the frame did."""
        pose, place = self.at(seen.start)
        if pose is None:
            pose, place = seen.pose, seen.place
        extra = {**seen.extra, **FROM_ODOMETRY} if pose and self.odometry else seen.extra
        run_id = self.run_id if seen.start >= self._run_began else ""
        return replace(seen, pose=pose, place=place or "", run_id=run_id, extra=extra)

    def given(self, seen: Observation) -> Observation:
        """Complete a note or a ready-made observation, keeping what it says itself."""
        if not seen.pose and (found := self.own(seen)).pose:
            seen = replace(found, place=seen.place)
        return self.site.placed(seen)
