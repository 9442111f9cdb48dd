"""Reads from a bag's TF where one frame was within another."""

import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import astuple
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from egomas_ros.errors import InputError
from egomas_ros.messages import read_time, read_transform
from egomas_ros.perception.location import SPACING, PoseTrack, is_finite
from egomas_ros.recordings.bags.clock import STAMPED, Clock
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.bags.types import TF_TYPES
from egomas_ros.records import Pose, is_odometry
from egomas_ros.times import SECOND

SLOW_REACH = 10 * SECOND  # As long as tf2 remembers. A localiser corrects odometry only so often.
_MOSTLY = 0.7  # The cosine of 45 degrees.

Chain = list[tuple[str, PoseTrack]]  # From a frame towards the root: each parent, and the link.


def _transforms(
    bag: Bag, topics: Sequence[Topic], clock: Clock = STAMPED
) -> Iterator[tuple[Topic, str, int, Pose]]:
    """Give each transform's topic, child frame, time, and the child's pose in its parent."""
    with suppress(InputError):  # Past a malformed message there is no pose.
        for topic, recorded, data in bag.messages(topics):
            for one in deserialize(data, topic.type).transforms:
                pose = read_transform(one.header.frame_id, one.transform)
                stamp = clock.time(read_time(one.header.stamp), recorded)
                yield topic, one.child_frame_id.lstrip("/"), stamp, pose


def _ancestry(frame: str, parents: dict[str, str]) -> list[str]:
    line = [frame]
    while (parent := parents.get(line[-1])) and parent not in line:
        line.append(parent)
    return line


def _matrix(chain: Chain, stamp: int) -> NDArray[np.float64] | None:
    whole = np.eye(4)
    for parent, link in chain:
        if not (pose := link.at(stamp)) or pose.frame_id != parent:
            return None
        numbers, step = astuple(pose)[1:], np.eye(4)
        step[:3, :3], step[:3, 3] = Rotation.from_quat(numbers[3:]).as_matrix(), numbers[:3]
        whole = step @ whole
    return whole


class TfTrack(PoseTrack):
    """Joins two frames through their nearest common ancestor."""

    def __init__(self, frame: str, fixed: Chain, moving: Chain) -> None:
        super().__init__()
        self.frame, self._fixed, self._moving = frame, fixed, moving

    @property
    def is_lost(self) -> bool:
        """Whether the last word on any link is not finite."""
        return any(link.is_lost for _, link in (*self._fixed, *self._moving))

    def at(self, stamp: int) -> Pose | None:
        """Give the moving frame's pose, if every link has one then."""
        fixed, moving = _matrix(self._fixed, stamp), _matrix(self._moving, stamp)
        if fixed is None or moving is None:
            return None
        found = np.linalg.inv(fixed) @ moving
        turn = Rotation.from_matrix(found[:3, :3]).as_quat()
        return Pose(self.frame, *map(float, (*found[:3, 3], *turn)))


def _lines(bag: Bag, topics: Sequence[Topic], frames: Sequence[str]) -> list[list[str]]:
    """Give each frame's line up to their common ancestor, or none if they have none."""
    parents: dict[str, str] = {}
    for _, child, _, pose in _transforms(bag, topics):
        if child not in parents:
            parents[child] = pose.frame_id
            fixed, moving = (_ancestry(frame, parents) for frame in frames)
            if common := next((frame for frame in moving if frame in fixed), None):
                return [line[: line.index(common) + 1] for line in (fixed, moving)]
    return []


def _link(child: str, heard: Mapping[Topic, Mapping[int, Pose]]) -> PoseTrack:
    topic = max(heard, key=lambda topic: topic.name.count("/"))  # An outer one is another robot's.
    link, poses = PoseTrack(kept=sys.maxsize), sorted(heard[topic].items())
    if topic.name.endswith("tf_static"):
        link.holds, poses[0] = True, (0, poses[0][1])
    elif is_odometry(child):
        link.reach = SLOW_REACH
    for stamp, pose in poses:
        link.add(stamp, pose)
    return link


def read_tf(
    bag: Bag, topics: Sequence[Topic], fixed: str, moving: str, clock: Clock
) -> TfTrack | None:
    """Give the track of `moving` within `fixed`, or None if nothing joins the two."""
    # Finding the links first spares keeping every joint of the robot.
    if not (lines := _lines(bag, topics, (fixed, moving))):
        return None
    heard: dict[str, dict[Topic, dict[int, Pose]]] = {c: {} for line in lines for c in line[:-1]}
    for topic, child, stamp, pose in _transforms(bag, topics, clock):
        if child in heard:
            poses = heard[child].setdefault(topic, {})
            last = next(reversed(poses), None)
            is_due = last is None or abs(stamp - last) >= SPACING
            if is_due or is_finite(pose) != is_finite(poses[last or 0]):
                poses[stamp] = pose
    chains = ([(up, _link(c, heard[c])) for c, up in pairwise(line)] for line in lines)
    return TfTrack(fixed, *chains)


def hangs_upside_down(bag: Bag, frame: str) -> bool:
    """Tell whether `tf_static` has a camera's frame rolled over, against the robot's body."""
    static = [t for t in bag.topics if t.type in TF_TYPES and t.name.endswith("tf_static")]
    links = {child: pose for _, child, _, pose in _transforms(bag, static)}
    line = _ancestry(frame.lstrip("/"), {child: pose.frame_id for child, pose in links.items()})
    turn = Rotation.identity()
    with suppress(ValueError):  # An orientation that nobody set.
        for child in line[:-1]:
            turn = Rotation.from_quat(astuple(links[child])[4:]) * turn
        _, y_rises, z_rises = turn.as_matrix()[2]
        # In an optical frame y points down the picture, and in any other z points up it.
        return bool((y_rises if "optical" in frame else -z_rises) > _MOSTLY)
    return False
