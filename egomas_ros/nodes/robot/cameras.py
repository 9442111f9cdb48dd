"""Subscribes to a camera in the way that its publishers need."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.callback_groups import MutuallyExclusiveCallbackGroup
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message

from egomas_ros.errors import InputError
from egomas_ros.messages import CAMERA_TYPES, IMAGE_TYPES, stamp_in
from egomas_ros.nodes.common.camera_types import why_unheard
from egomas_ros.nodes.common.dds import buffer_problem
from egomas_ros.nodes.common.names import CAMERAS, FRAME_DEPTH, interface, join
from egomas_ros.perception.images import Frame
from egomas_ros.perception.video.packets import CameraMessages, why_unreadable
from egomas_ros.records import MAX_NAME
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.topics import as_a_view, view_of, with_transports, without_transport

logger = logging.getLogger(__name__)

RAW, COMPRESSED = IMAGE_TYPES
MOST_CAMERAS = 16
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


def _deserialised(data: bytes, kind: Any) -> Any:
    try:
        return deserialize_message(data, kind)
    except (RuntimeError, ValueError) as error:
        raise InputError("an image message is malformed") from error


class CameraInput:
    """Follows a topic or a compressed twin of it as drivers come and go."""

    def __init__(
        self, node: Node, name: str, topic: str, on_frame: Callable[[Frame], None], *, chosen: bool
    ) -> None:
        """A topic that a person has `chosen` is not taken for depth by its encoding alone."""
        self.topic: str = node.resolve_topic_name(topic)
        self.offer: Offer | None = None
        self.problem = ""
        self._node, self._on_frame = node, on_frame
        self._messages = CameraMessages(name, partial(why_unreadable, self.topic, chosen=chosen))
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
        self._taken += 1
        for frame in self._messages.take(stamp_in(data), partial(_deserialised, data, kind)):
            self._on_frame(frame)

    def _offers(self) -> Iterator[Offer]:
        for topic in with_transports(self.topic):
            publishers = self._node.get_publishers_info_by_topic(topic)
            for typename in sorted({publisher.topic_type for publisher in publishers}):
                offered = [p.qos_profile for p in publishers if p.topic_type == typename]
                # A reliable subscriber hears nothing from a best-effort publisher, and a
                # best-effort one loses large frames.
                reliable = all(qos.reliability == ReliabilityPolicy.RELIABLE for qos in offered)
                yield Offer(topic, typename, reliable)

    def look(self) -> None:
        """Look at the publishers, and subscribe anew if they have changed."""
        offers = list(self._offers())
        usable = [offer for offer in offers if not why_unheard(offer.topic, offer.typename)]
        if not usable:
            self.problem = why_unheard(offers[0].topic, offers[0].typename) if offers else ""
            return
        offer = usable[0]
        if offer.typename == RAW and not offer.reliable:
            offer = next((o for o in usable if o.topic == f"{self.topic}/compressed"), offer)
        if offer == self.offer:
            return
        self._messages.flush()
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
        self._robot = robot
        self._known: set[str] = set()  # The topics under `cameras/` that have been judged.
        self._inputs: dict[str, CameraInput] = {}
        self._names: dict[str, CameraInput] = {}
        self.main = self._add("", robot.camera)
        for name, topic in robot.cameras.items():
            self._add(name, topic)

    @property
    def problem(self) -> str:
        """What keeps frames from arriving, if that is known."""
        return next((i.problem for i in self._inputs.values() if i.problem), "")

    def expected(self) -> list[str]:
        """Name those that the team file gives, or that have had a publisher."""
        robot = self._robot
        has_own = robot.source or "camera" in robot.model_fields_set
        given = {*robot.cameras, *([""] if has_own else [])}
        return [name for name, camera in self._names.items() if name in given or camera.offer]

    def _add(self, name: str, topic: str, *, chosen: bool = True) -> CameraInput:
        turn = self._robot.turn(topic)

        def on_frame(frame: Frame) -> None:
            self._on_frame(frame.turned(turn))

        new = CameraInput(self._node, name, topic, on_frame, chosen=chosen)
        kept = self._inputs.setdefault(without_transport(new.topic), new)
        if kept is new:
            self._names[name] = new
        return kept

    def __str__(self) -> str:
        return "; ".join(str(i.offer) for i in self._inputs.values() if i.offer) or "none"

    def drain(self) -> None:
        """Take each camera's frames."""
        for camera in self._inputs.values():
            camera.drain()

    def _why_not(self, topic: str, prefix: str) -> str:
        found = {view_of(t.removeprefix(prefix)): t for t in self._inputs if t.startswith(prefix)}
        if topic.endswith("/compressedDepth"):
            return "it is a depth image"
        if twin := found.get(view_of(topic.removeprefix(prefix))):
            return f"a copy of {twin}; name it in `cameras` to have it captioned too"
        if len(self._inputs) >= MOST_CAMERAS:
            return f"a robot has at most {MOST_CAMERAS} cameras"
        return ""

    def look(self) -> None:
        """Find new cameras, and follow the publishers of each."""
        prefix = join(self._node.get_namespace(), CAMERAS)
        found = {
            without_transport(name)
            for name, types in self._node.get_topic_names_and_types()
            if name.startswith(f"{prefix}/") and set(CAMERA_TYPES) & set(types)
        }
        for topic in sorted(found - self._inputs.keys() - self._known, key=as_a_view):
            self._known.add(topic)
            if why := self._why_not(topic, prefix):
                logger.warning("Left out %s: %s", topic, why)
            else:
                self._add(topic.removeprefix(prefix)[:MAX_NAME], topic, chosen=False)
        for camera in self._inputs.values():
            camera.look()
