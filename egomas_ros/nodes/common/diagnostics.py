"""Writes and reads the nodes' entries in `/diagnostics`. Importing this needs no ROS."""

import math
import socket
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from egomas_ros.messages import Make, key_values
from egomas_ros.records import encodable

TOPIC, TYPE = "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray"
OK, WARN, ERROR = range(3)

# The values that programs read.
NODE, ROLE, LOADING = "node", "role", "seconds_loading"
OPEN_WINDOWS = "open_windows"  # The memory's.
ANSWERING, WAITING, TIME_LIMIT = "answering", "waiting", "time_limit"  # The QA node's.

_PREFIX = "egomas: "
# The first release names no role, so a value that only one kind of node has stands for it.
_ROLE_BY_VALUE = {OPEN_WINDOWS: "memory", ANSWERING: "qa", "backlog": "captioner"}
_SILENCE = 3.0  # Seconds. A node reports once a second, or later while it imports.


@dataclass(frozen=True)
class Health:
    """What a node says of itself."""

    level: int
    message: str
    values: Mapping[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class NodeReport:
    """A node's health as it was heard. `node` is its full name, and `role` its executable."""

    node: str
    role: str
    level: int = OK
    message: str = ""
    values: Mapping[str, str] = field(default_factory=dict)

    @property
    def namespace(self) -> str:
        """The node's namespace, which is `/` for none."""
        return self.node.rpartition("/")[0] or "/"

    def number(self, key: str) -> float | None:
        """Give a value, if it is there and is a number."""
        try:
            return number if math.isfinite(number := float(self.values[key])) else None
        except (KeyError, ValueError):
            return None


def status_message(make: Make, node: str, role: str, health: Health, loading: float) -> Any:
    """Make a `DiagnosticStatus`. `loading` is the seconds that its process has spent on that."""
    values = {**health.values, NODE: node, ROLE: role, LOADING: round(loading, 2)}
    status = make(
        "diagnostic_msgs/msg/DiagnosticStatus",
        name=f"{_PREFIX}{node}",
        message=encodable(health.message),
        hardware_id=socket.gethostname(),
        values=key_values(make, values),
    )
    status.level = bytes([health.level])  # `make` would take bytes for an array.
    return status


def read_reports(message: Any) -> Iterator[NodeReport]:
    """Read our nodes' entries in a `DiagnosticArray`."""
    for status in message.status:
        if status.name.startswith(_PREFIX):
            values = {pair.key: pair.value for pair in status.values}
            role = next((role for key, role in _ROLE_BY_VALUE.items() if key in values), "")
            node = values.get(NODE) or status.name.removeprefix(_PREFIX)
            yield NodeReport(
                node, values.get(ROLE, role), ord(status.level), status.message, values
            )


@dataclass
class Activity:
    """A node's last report, and when it was last heard, loading and busy, on `time.monotonic`."""

    report: NodeReport | None = None
    heard: float = -math.inf
    resumed: float = -math.inf  # After a silence.
    loading: float = -math.inf
    busy: float = -math.inf  # With questions.

    @property
    def is_loading(self) -> bool:
        """Whether a model is loading in its process."""
        return time.monotonic() - self.loading < _SILENCE

    def hear(self, report: NodeReport) -> None:
        """Take in its next report."""
        now = time.monotonic()
        if self.report and (report.number(LOADING) or 0) > (self.report.number(LOADING) or 0):
            self.loading = now
        if self.report and now - self.heard > _SILENCE:
            self.resumed = now
        if report.number(ANSWERING) or report.number(WAITING):
            self.busy = now
        self.report, self.heard = report, now


class Activities:
    """Follows the nodes that have been asked for, through a node that someone else spins."""

    def __init__(self, node: Any) -> None:
        from egomas_ros.nodes.common.names import interface

        self._followed: dict[tuple[str, str], Activity] = {}
        node.create_subscription(interface(TYPE), TOPIC, self._on_message, 100)

    def of(self, role: str, namespace: str) -> Activity:
        """Give the node of a role in a namespace, which is kept up to date from now on."""
        return self._followed.setdefault((role, namespace), Activity())

    def _on_message(self, message: Any) -> None:
        for report in read_reports(message):
            if activity := self._followed.get((report.role, report.namespace)):
                activity.hear(report)
