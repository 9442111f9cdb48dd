"""Shows the last answer's evidence in RViz and Foxglove."""

from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile

from egomas_ros import sqlite
from egomas_ros.answering.citing import shorten
from egomas_ros.errors import EgomasError
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.steps import FORGETS
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.node import Every
from egomas_ros.records import Evidence, Pose, printable

_MARKER = "visualization_msgs/msg/Marker"
_LABEL = 80  # Characters of a record's text.
_ABOVE, _LINE = 0.5, 0.2  # Metres.
_BEST, _OTHER, _WHITE = (1.0, 0.45, 0.0), (0.15, 0.5, 1.0), (1.0, 1.0, 1.0)


def _marker(pose: Pose, size: Sequence[float], colour: Sequence[float], **fields: Any) -> Any:
    """Its stamp is zero, which means the latest transform."""
    marker = ros.make(_MARKER, **fields)
    # ROS 1 wrote "/map", which tf2 refuses.
    marker.header.frame_id, marker.frame_locked = pose.frame_id.lstrip("/"), True
    for axis, length in zip("xyz", size, strict=True):
        setattr(marker.pose.position, axis, float(getattr(pose, axis)))
        setattr(marker.scale, axis, length)
    for axis in "xyzw":
        setattr(marker.pose.orientation, axis, float(getattr(pose, f"q{axis}")))
    marker.color.r, marker.color.g, marker.color.b, marker.color.a = *colour, 1.0
    return marker


def _markers(evidence: Sequence[Evidence]) -> Iterator[Any]:
    """Give an arrow where the robot stood, and a label with the evidence's number."""
    kind = ros.interface(_MARKER)
    yield kind(action=kind.DELETEALL)
    spots: list[tuple[str, int, int]] = []
    for number, seen in enumerate(evidence, 1):
        if not (pose := seen.pose) or not pose.frame_id:
            continue
        colour = _BEST if number == 1 else _OTHER
        yield _marker(pose, (0.6, 0.1, 0.1), colour, ns="evidence", id=number, type=kind.ARROW)
        text = f"{seen.speaker}: {seen.text}" if seen.speaker else seen.text
        said = f"{number}. {seen.agent} {seen.start[11:16]}: {shorten(text, _LABEL)}"
        fields = {"ns": "labels", "id": number, "type": kind.TEXT_VIEW_FACING}
        label = _marker(pose, (0.0, 0.0, _LINE), _WHITE, text=printable(said), **fields)
        spot = pose.frame_id, round(pose.x), round(pose.y)
        label.pose.position.z += _ABOVE + spots.count(spot) * _LINE * 1.5  # Or they would overlap.
        spots.append(spot)
        yield label


class EvidenceMarkers:
    """The topic keeps its last message, so that is replaced when its records change or go."""

    def __init__(self, node: Any, memory: Path) -> None:
        self._array = ros.interface("visualization_msgs/msg/MarkerArray")
        last = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._publisher = node.create_publisher(self._array, ros.MARKERS, last)
        self._memory, self._due = memory, Every(1.0)
        self._ids: list[str] = []
        self._state: tuple[dict[str, str], object] = {}, None

    def show(self, evidence: Sequence[Evidence]) -> None:
        """Put these in place of the last answer's."""
        self._ids = [seen.id for seen in evidence if seen.pose]
        self._state = stored, _ = self._look()
        # One may have been forgotten while the question was answered. A look need not be stored.
        if any(e.pose and e.kind != "look" and e.id not in stored for e in evidence):
            evidence, self._ids = (), []
        self._publisher.publish(self._array(markers=list(_markers(evidence))))

    def tick(self) -> None:
        """Clear them after a forget, or if one of their records is corrected or has expired."""
        if self._ids and self._due.due() and self._look() != self._state:
            self.show(())

    def _look(self) -> tuple[dict[str, str], object]:
        if self._ids:
            with suppress(EgomasError, sqlite.Error), closing(Memory(self._memory)) as memory:
                texts = {seen.id: seen.text for seen in memory.get(self._ids)}
                return texts, memory.setting(FORGETS)
        return {}, None
