"""Follows a team's heartbeats, events and memory node, for whoever waits for it to finish."""

from collections.abc import Callable, Iterable
from typing import Any

from rclpy.node import Node

from egomas_ros.messages import read_event, read_heartbeat
from egomas_ros.nodes.common import diagnostics
from egomas_ros.nodes.common import names as ros
from egomas_ros.records import Event, Heartbeat
from egomas_ros.settings.robots import ros_name

_FRESH_REPORTS = 2  # The first may have been on its way before the last batch was stored.


class TeamWatch:
    """Listens through a node that someone else spins."""

    def __init__(self, node: Node, namespace: str) -> None:
        self.memory_problem = ""
        self._node, self._namespace = node, ros.join(namespace)
        self._beats: dict[str, Heartbeat] = {}
        self._merged_reports = 0
        heartbeat = ros.interface("egomas_ros/msg/Heartbeat")
        topic = ros.join(namespace, ros.HEARTBEATS)
        node.create_subscription(heartbeat, topic, self._on_heartbeat, ros.DEEP)
        reports = ros.interface(diagnostics.TYPE)
        node.create_subscription(reports, diagnostics.TOPIC, self._on_diagnostics, 100)

    def on_events(self, callback: Callable[[Event], None]) -> None:
        """Call back with each event, recent ones first."""
        event, topic = ros.interface("egomas_ros/msg/Event"), ros.join(self._namespace, ros.EVENTS)
        self._node.create_subscription(event, topic, lambda m: callback(read_event(m)), ros.LATCHED)

    def _on_heartbeat(self, message: Any) -> None:
        self._beats[ros_name(message.agent)] = read_heartbeat(message)

    def _on_diagnostics(self, message: Any) -> None:
        for report in diagnostics.read_reports(message):
            if (report.role, report.namespace) == ("memory", self._namespace):
                self.memory_problem = report.message if report.level == diagnostics.ERROR else ""
                merged = report.number(diagnostics.OPEN_WINDOWS) == 0
                self._merged_reports = self._merged_reports + 1 if merged else 0

    def heartbeat(self, agent: str) -> Heartbeat | None:
        """Give a robot's last heartbeat."""
        return self._beats.get(ros_name(agent))

    def finished(self, agents: Iterable[str]) -> bool:
        """Tell whether these robots' input has ended, and is all stored and merged into events."""
        beats = [self.heartbeat(agent) for agent in agents]
        if not all(beat and beat.state == "ended" and not beat.backlog for beat in beats):
            self._merged_reports = 0
        return self._merged_reports >= _FRESH_REPORTS
