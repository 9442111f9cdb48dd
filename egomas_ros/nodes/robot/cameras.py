"""Subscribes to a camera in the way that its publishers need."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from egomas_ros.errors import InputError
from egomas_ros.messages import IMAGE_TYPES, stamp_in
from egomas_ros.models.interfaces import Pixels
from egomas_ros.nodes.common.dds import buffer_problem
from egomas_ros.nodes.common.names import CAMERAS, FRAME_DEPTH, interface, join
from egomas_ros.perception.images import Frame, decode
from egomas_ros.records import MAX_NAME
from egomas_ros.settings.robots import RobotSettings

logger = logging.getLogger(__name__)

RAW, COMPRESSED = IMAGE_TYPES
MOST_CAMERAS = 16
_OTHER_TRANSPORTS = ("/zstd", "/compressedDepth")  # image_transport's copies of a camera.
_DEPTH = 3 * FRAME_DEPTH


@dataclass(frozen=True)
class Offer:
    """A topic on which someone publishes images."""

    topic: str
    typename: str
    reliable: bool

    def __str__(self) -> str:
        reliability = "reliable" if self.reliable else "best effort"
        return f"{self.topic} ({self.typename.rpartition('/')[2]}, {reliability})"


class _WhenRushed(MutuallyExclusiveCallbackGroup):
    """Keeps a subscription from the executor, whose turn costs more than taking a frame does."""

    rushed = False

    def can_execute(self, entity: Any) -> bool:
        return self.rushed and bool(super().can_execute(entity))


class CameraInput:
    """Follows a topic or its `/compressed` twin as drivers come and go."""

    def __init__(
        self, node: Node, name: str, topic: str, on_frame: Callable[[Frame], None]
    ) -> None:
        self.topic: str = node.resolve_topic_name(topic)
        self.offer: Offer | None = None
        self.problem = ""
        self._node, self._name, self._on_frame = node, name, on_frame
        self._subscription: Any = None
        self._group, self._taken = _WhenRushed(), 0

    def drain(self) -> None:
        """Take the frames that have come. A rush of them is left to the executor, to lose none."""
        if (subscription := self._subscription) is None:
            return
        for _ in range(_DEPTH):
            with subscription.handle:
                taken = subscription.handle.take_message(subscription.msg_type, True)
            if taken is None:
                break
            self._take(subscription.msg_type, taken[0])
        self._group.rushed, self._taken = self._taken > _DEPTH // 3, 0

    def _take(self, kind: Any, data: bytes) -> None:
        # Most frames are never looked at, so they stay as they came.
        def pixels(rough: bool = False) -> Pixels:
            try:
                message = deserialize_message(data, kind)
            except (RuntimeError, ValueError) as error:
                raise InputError("an image message is malformed") from error
            return decode(message, rough=rough)

        self._taken += 1
        self._on_frame(Frame(stamp_in(data), pixels, partial(pixels, True), self._name))

    def _find(self, topic: str) -> Offer | None:
        publishers = self._node.get_publishers_info_by_topic(topic)
        for typename in IMAGE_TYPES:
            if offered := [p.qos_profile for p in publishers if p.topic_type == typename]:
                # A reliable subscriber hears nothing from a best-effort publisher, and a
                # best-effort one loses large frames.
                reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offered)
                return Offer(topic, typename, reliable)
        return None

    def look(self) -> None:
        """Look at the publishers, and subscribe anew if they have changed."""
        offer = self._find(self.topic)
        if offer is None or (offer.typename == RAW and not offer.reliable):
            offer = self._find(f"{self.topic}/compressed") or offer
        if offer is None or offer == self.offer:
            return
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
        policy = ReliabilityPolicy.RELIABLE if offer.reliable else ReliabilityPolicy.BEST_EFFORT
        qos = QoSProfile(depth=_DEPTH, reliability=policy)
        kind = interface(offer.typename)
        self._subscription = self._node.create_subscription(
            kind,
            offer.topic,
            lambda data: self._take(kind, data),
            qos,
            raw=True,
            callback_group=self._group,
        )
        self.offer = offer
        self.problem = buffer_problem() if offer.typename == RAW and not offer.reliable else ""
        logger.info("Reading %s", offer)


class Cameras:
    """A robot's own camera, named "", those of its `cameras`, and any under `cameras/`."""

    def __init__(self, node: Node, robot: RobotSettings, on_frame: Callable[[Frame], None]) -> None:
        self._node, self._on_frame = node, on_frame
        self._inputs: dict[str, CameraInput] = {}
        self.main = self._add("", robot.camera)
        for name, topic in robot.cameras.items():
            self._add(name, topic)

    @property
    def problem(self) -> str:
        """What keeps frames from arriving, if that is known."""
        return next((i.problem for i in self._inputs.values() if i.problem), "")

    def _add(self, name: str, topic: str) -> CameraInput:
        new = CameraInput(self._node, name, topic, self._on_frame)
        return self._inputs.setdefault(new.topic.removesuffix("/compressed"), new)

    def __str__(self) -> str:
        return "; ".join(str(i.offer) for i in self._inputs.values() if i.offer) or "none"

    def drain(self) -> None:
        """Take each camera's frames."""
        for camera in self._inputs.values():
            camera.drain()

    def look(self) -> None:
        """Find new cameras, and follow the publishers of each."""
        prefix = join(self._node.get_namespace(), CAMERAS)
        for name, types in self._node.get_topic_names_and_types():
            topic = name.removesuffix("/compressed")
            is_new = topic.startswith(f"{prefix}/") and topic not in self._inputs
            is_new &= not topic.endswith(_OTHER_TRANSPORTS)
            if is_new and set(IMAGE_TYPES) & set(types) and len(self._inputs) < MOST_CAMERAS:
                self._add(topic.removeprefix(prefix)[:MAX_NAME], topic)
        for camera in self._inputs.values():
            camera.look()
