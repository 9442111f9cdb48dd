"""Follows a robot's pose, on a topic or in TF."""

import logging
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from egomas_ros.messages import ESTIMATE, ODOMETRY, POSE_TYPES, read_pose, stamp_in
from egomas_ros.nodes.common.names import interface
from egomas_ros.nodes.common.node import TeamNode
from egomas_ros.nodes.robot.transforms import TfPoses
from egomas_ros.perception.location import SPACING, Locator, PoseTrack, is_finite
from egomas_ros.settings.robots import tf_frames
from egomas_ros.times import LATEST

logger = logging.getLogger(__name__)


class TopicPoses:
    """Subscribes in the way that the topic's publishers need, as they come and go."""

    def __init__(self, node: TeamNode, topic: str, locator: Locator, track: PoseTrack) -> None:
        self._node, self._locator, self._track = node, locator, track
        self._topic: str = node.resolve_topic_name(topic)
        self._publishers: set[bytes] = set()
        self._offer: tuple[str, QoSProfile] | None = None
        self._subscription: Any = None
        self._stamp = 0

    def look(self) -> None:
        """Look at the publishers."""
        found = self._node.get_publishers_info_by_topic(self._topic)
        found = [publisher for publisher in found if publisher.topic_type in POSE_TYPES]
        self._track.holds = bool(found) and found[0].topic_type == ESTIMATE
        if not found:
            return
        publishers = {bytes(publisher.endpoint_gid) for publisher in found}
        if self._publishers and publishers - self._publishers and self._locator.odometry:
            self._locator.new_run(self._stamp + 1)  # A new driver counts from where it stands.
        self._publishers = publishers
        # AMCL says nothing while the robot stands, and keeps its last word for latecomers.
        latched = all(
            p.qos_profile.durability == DurabilityPolicy.TRANSIENT_LOCAL
            and p.qos_profile.reliability == ReliabilityPolicy.RELIABLE
            for p in found
        )
        qos = QoSProfile(depth=20, reliability=ReliabilityPolicy.BEST_EFFORT)
        if latched:
            qos = QoSProfile(depth=20, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        if (offer := (found[0].topic_type, qos)) != self._offer:
            if self._subscription is not None:
                self._node.destroy_subscription(self._subscription)
            self._offer = offer
            self._subscription = self._node.create_subscription(
                interface(offer[0]), self._topic, self._on_pose, qos, raw=True
            )
            logger.info("Reading poses from %s", self._topic)

    def tick(self) -> None:
        """Do nothing: poses come by themselves."""

    def _on_pose(self, data: bytes) -> None:
        stamp = stamp_in(data)
        stamp = stamp if 0 < stamp <= LATEST else self._node.now()
        if not self._offer:
            return
        pose = read_pose(deserialize_message(data, interface(typename := self._offer[0])))
        if abs(stamp - self._stamp) >= SPACING or self._track.is_lost or not is_finite(pose):
            self._stamp = stamp
            self._locator.add(stamp, pose, from_odometry=typename == ODOMETRY)


def follow_pose(node: TeamNode, source: str, locator: Locator) -> TopicPoses | TfPoses | None:
    """Give `locator` a track that follows a robot's `pose` setting."""
    if not source:
        return None
    if frames := tf_frames(source):
        return TfPoses(node, frames, locator)
    track = locator.track = PoseTrack()
    return TopicPoses(node, source, locator, track)
