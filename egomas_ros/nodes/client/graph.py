"""Looks at a ROS domain for a few seconds and reports plain data. Importing this needs no ROS."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from egomas_ros.errors import InputError
from egomas_ros.messages import CAMERA_TYPES, read_heartbeat, read_time
from egomas_ros.nodes.client.team import visiting_node
from egomas_ros.nodes.common.camera_types import why_unheard
from egomas_ros.nodes.common.dds import profile_for_frames
from egomas_ros.nodes.common.diagnostics import TOPIC, TYPE, NodeReport, read_reports
from egomas_ros.records import Heartbeat
from egomas_ros.settings.team import Team

NO_KEYFRAME = "no keyframe came"
_MOST_SAMPLED = 32
_FIRST_PORT, _PORTS_A_DOMAIN = 7400, 250  # As DDS lays its ports out.
_EPHEMERAL = 32_768  # From here on, any program may be given a port.


@dataclass(frozen=True)
class Endpoint:
    """A publisher or a subscription."""

    node: str
    typename: str
    reliable: bool
    durable: bool


@dataclass(frozen=True)
class Sample:
    """A topic's latest image. `arrived` is on this machine's clock."""

    encoding: str
    stamp: int
    arrived: int
    problem: str = ""  # Why a captioner could make no picture of it.


@dataclass
class Survey:
    """What was seen. Each heartbeat comes with the time of its arrival."""

    domain: int
    nodes: list[str] = field(default_factory=list)
    publishers: dict[str, list[Endpoint]] = field(default_factory=dict)
    subscribers: dict[str, list[Endpoint]] = field(default_factory=dict)
    samples: dict[str, Sample] = field(default_factory=dict)
    heartbeats: dict[str, tuple[Heartbeat, int]] = field(default_factory=dict)
    diagnostics: dict[str, NodeReport] = field(default_factory=dict)

    def topics(self, *typenames: str) -> list[str]:
        """List the topics on which someone publishes one of these types."""
        found = self.publishers.items()
        return sorted(topic for topic, ends in found if any(e.typename in typenames for e in ends))


def _endpoints(infos: list[Any], own: str) -> list[Endpoint]:
    return [
        Endpoint(
            f"{info.node_namespace.rstrip('/')}/{info.node_name}",
            info.topic_type,
            info.qos_profile.reliability.name == "RELIABLE",
            info.qos_profile.durability.name == "TRANSIENT_LOCAL",
        )
        for info in infos
        if info.node_name != own
    ]


class _Surveyor:
    def __init__(self, node: Any, wanted: Callable[[str], bool]) -> None:
        from egomas_ros.nodes.common import names as ros

        self.found = Survey(node.context.get_domain_id())
        self._node, self._wanted, self._interface = node, wanted, ros.interface
        self._sampled: set[str] = set()
        self._decoders: dict[str, Any] = {}
        for typename, topic, callback in (
            ("egomas_ros/msg/Heartbeat", ros.HEARTBEATS, self._on_heartbeat),
            (TYPE, TOPIC, self._on_diagnostics),
        ):
            node.create_subscription(ros.interface(typename), topic, callback, ros.DEEP)

    def _on_heartbeat(self, message: Any) -> None:
        self.found.heartbeats[message.agent] = read_heartbeat(message), time.time_ns()

    def _on_diagnostics(self, message: Any) -> None:
        self.found.diagnostics |= {report.node: report for report in read_reports(message)}

    def _on_image(self, topic: str, message: Any) -> None:
        from egomas_ros.perception.images import label_of

        at = message.header.stamp if hasattr(message, "header") else message.timestamp
        known, stamp = self.found.samples.get(topic), read_time(at)
        encoding = getattr(message, "encoding", "") or label_of(message) or "video"
        # One good picture is enough, and video gives none before a keyframe.
        problem = self._try(topic, stamp, message) if not known or known.problem else ""
        self.found.samples[topic] = Sample(encoding, stamp, time.time_ns(), problem)

    def _try(self, topic: str, stamp: int, message: Any) -> str:
        from egomas_ros.perception.video.packets import CameraMessages, why_unreadable

        refusal = partial(why_unreadable, topic, chosen=True)
        decoder, problem = (
            self._decoders.setdefault(topic, CameraMessages("", refusal)),
            NO_KEYFRAME,
        )
        for frame in decoder.take(stamp, lambda: message):
            try:
                frame.pixels()
            except InputError as error:
                problem = str(error) if frame.preview else problem
            else:
                return ""
        return problem

    def _sample(self, topic: str) -> None:
        from rclpy.qos import QoSProfile, ReliabilityPolicy

        ends = [e for e in self.found.publishers[topic] if not why_unheard(topic, e.typename)]
        if not ends:
            return
        reliable = all(end.reliable for end in ends)
        policy = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
        self._sampled.add(topic)
        self._node.create_subscription(
            self._interface(ends[0].typename),
            topic,
            partial(self._on_image, topic),
            QoSProfile(depth=10, reliability=policy),
        )

    def look(self) -> None:
        """Read the graph, and subscribe to the wanted image topics that have turned up."""
        node, found, own = self._node, self.found, self._node.get_name()
        named = node.get_node_names_and_namespaces()
        found.nodes = [f"{space.rstrip('/')}/{name}" for name, space in named if name != own]
        for topic, _ in node.get_topic_names_and_types():
            found.publishers[topic] = _endpoints(node.get_publishers_info_by_topic(topic), own)
            found.subscribers[topic] = _endpoints(node.get_subscriptions_info_by_topic(topic), own)
        for topic in filter(self._wanted, found.topics(*CAMERA_TYPES)):
            if topic not in self._sampled and len(self._sampled) < _MOST_SAMPLED:
                self._sample(topic)


def survey(team: Team, seconds: float, wanted: Callable[[str], bool]) -> Survey:
    """Listen, as a captioner would, on the domain of the environment and no other."""
    with profile_for_frames(), visiting_node(team) as (node, executor):
        surveyor = _Surveyor(node, wanted)
        deadline = time.monotonic() + seconds
        while (now := time.monotonic()) < deadline:
            while time.monotonic() < min(now + 0.3, deadline):
                executor.spin_once(timeout_sec=0.05)
            surveyor.look()
        return surveyor.found


def domains_in_use(table: Path = Path("/proc/net/udp")) -> list[int]:
    """List the domains that have a node on this machine, from Linux's table of open ports."""
    ports: set[int] = set()
    with suppress(OSError):
        lines = table.read_text().splitlines()[1:]
        ports = {int(line.split()[1].rpartition(":")[2], 16) for line in lines}
    # Each participant has an even port and the next, from ten above its domain's first.
    pairs = (port for port in ports if _FIRST_PORT <= port < _EPHEMERAL and port + 1 in ports)
    places = (divmod(port - _FIRST_PORT, _PORTS_A_DOMAIN) for port in pairs if port % 2 == 0)
    return sorted({domain for domain, offset in places if offset >= 10})
