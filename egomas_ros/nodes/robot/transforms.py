"""Follows a robot's pose in TF, on `/tf` and on the topics of that name in its namespaces."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from egomas_ros.errors import InputError
from egomas_ros.messages import read_time, read_transform
from egomas_ros.nodes.common.names import interface, join
from egomas_ros.nodes.common.node import TeamNode
from egomas_ros.perception.location import SPACING, Locator, PoseTrack, is_finite
from egomas_ros.recordings.bags.transforms import SLOW_REACH, Chain, TfTrack
from egomas_ros.recordings.bags.types import TF_TYPES, typestore
from egomas_ros.records import Pose, is_odometry

_MOST_FRAMES = 10_000
_CHANGING = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)
_STATIC = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


@dataclass
class _Link:
    """Where one frame is within its parent."""

    parent: str
    depth: int  # Of the topic that it comes from.
    is_static: bool
    poses: PoseTrack
    stamp: int = 0


class TfTree(PoseTrack):
    """The track of one frame within another. One thread adds transforms, and any may ask."""

    def __init__(self, fixed: str, moving: str) -> None:
        super().__init__()
        self._frames = fixed, moving
        self._links: dict[str, _Link] = {}  # By the child frame.
        self._needed: set[str] = set()  # Only these keep a history, not every joint of the robot.
        self._joined: TfTrack | None = None

    def at(self, stamp: int) -> Pose | None:
        """Give the pose, if the two frames are joined and every link has one then."""
        joined = self._joined
        return joined.at(stamp) if joined else None

    @property
    def is_lost(self) -> bool:
        """Whether the last word on a link that joins the frames is not finite."""
        return bool(self._joined and self._joined.is_lost)

    def take(self, child: str, stamp: int, pose: Pose, *, depth: int, is_static: bool) -> None:
        """Take a transform. Where topics differ, the outer one is another robot's."""
        link = self._links.get(child)
        if (link and depth < link.depth) or (not link and len(self._links) >= _MOST_FRAMES):
            return
        kind = pose.frame_id, depth, is_static
        if not link or is_static or (link.parent, link.depth, link.is_static) != kind:
            link = self._links[child] = _Link(*kind, PoseTrack(), stamp)
            link.poses.holds = is_static
            if is_odometry(child):
                link.poses.reach = SLOW_REACH
            link.poses.add(0 if is_static else stamp, pose)
            self._join()
        elif child in self._needed and (
            abs(stamp - link.stamp) >= SPACING or link.poses.is_lost or not is_finite(pose)
        ):
            link.stamp = stamp
            link.poses.add(stamp, pose)

    def _upwards(self, frame: str) -> dict[str, Chain]:
        """Give the chain from a frame to each of its ancestors, the nearest first."""
        chains: dict[str, Chain] = {frame: []}
        while (link := self._links.get(frame)) and link.parent not in chains:
            chains[link.parent] = [*chains[frame], (link.parent, link.poses)]
            frame = link.parent
        return chains

    def _join(self) -> None:
        fixed, moving = map(self._upwards, self._frames)
        self._needed = {*fixed, *moving}
        common = next((frame for frame in moving if frame in fixed), None)
        self._joined = TfTrack(self._frames[0], fixed[common], moving[common]) if common else None


def _namespaces(node: TeamNode) -> Iterator[str]:
    """List the robot's namespace, its camera's, which may be another, and those above them."""
    own = PurePosixPath(node.get_namespace())
    cameras = [robot.camera for robot in node.team.robots if robot.namespace == own.name]
    for inner in (own, *((own / camera).parent for camera in cameras)):
        yield from map(str, (inner, *inner.parents))


class TfPoses:
    """Subscribes by itself, since tf2's listener hears only `/tf`."""

    def __init__(self, node: TeamNode, frames: tuple[str, str], locator: Locator) -> None:
        try:
            message = interface(TF_TYPES[0])
        except ImportError as error:
            raise InputError(
                f"pose: tf:{':'.join(frames)} needs tf2_msgs, which comes with an installed ROS "
                "and not with pip's; name a pose or odometry topic instead"
            ) from error
        self._node, self._tree = node, TfTree(*frames)
        locator.track, locator.odometry = self._tree, is_odometry(frames[0])
        for name, qos in (("tf", _CHANGING), ("tf_static", _STATIC)):
            # Remapping may make several of them one.
            topics = {
                node.resolve_topic_name(join(s, name)): join(s, name) for s in _namespaces(node)
            }
            for resolved, topic in topics.items():
                heard = partial(self._on_message, resolved.count("/"), qos is _STATIC)
                node.create_subscription(message, topic, heard, qos, raw=True)

    def look(self) -> None:
        """Do nothing: its subscriptions suit every publisher."""

    def tick(self) -> None:
        """Do nothing: transforms come by themselves."""

    def _on_message(self, depth: int, is_static: bool, data: bytes) -> None:
        message: Any = typestore().deserialize_cdr(data, TF_TYPES[0])
        for one in message.transforms:
            stamp = read_time(one.header.stamp) or self._node.now()
            pose = read_transform(one.header.frame_id, one.transform)
            child = one.child_frame_id.lstrip("/")
            self._tree.take(child, stamp, pose, depth=depth, is_static=is_static)
