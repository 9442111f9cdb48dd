"""What every node has: its parameters, its diagnostics, and a turn in the process's loop."""

import time
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from pydantic import ValidationError
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node
from rclpy.parameter import Parameter

from egomas_ros.errors import InputError
from egomas_ros.messages import header_message
from egomas_ros.models.local.base import limit_clock
from egomas_ros.nodes.common.diagnostics import TOPIC, Health, status_message
from egomas_ros.nodes.common.names import join, make
from egomas_ros.records import describe_invalid
from egomas_ros.settings.console import checked_port
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.team import Team, load_team


@dataclass(frozen=True)
class Setup:
    """What a process was told. `namespace` is the remapped one, or else the team file's."""

    name: str
    namespace: str
    team: Team
    parameters: Mapping[str, Any]
    probe: ExitStack = field(default_factory=ExitStack)  # The first real node closes it.
    simulated: bool = False  # Whether it follows `/clock`.

    def strings(self, key: str) -> list[str]:
        """Give a parameter that is a list, or one value standing for a list."""
        value = self.parameters[key]
        values = [value] if isinstance(value, (str, int, float)) else value or []
        return [str(item) for item in values if item != ""]

    def robot(self, name: str) -> RobotSettings:
        """Give a robot's settings; the defaults if the team file lacks it."""
        try:
            unlisted = RobotSettings(name=name)
        except ValidationError as error:
            raise InputError(f"robot {name[:40]!r}: {describe_invalid(error)}") from error
        return next((r for r in self.team.robots if r.namespace == unlisted.namespace), unlisted)

    def place(self, robot: RobotSettings) -> str:
        """Give a robot's namespace, inside the team's."""
        return join(self.namespace, robot.namespace)


def declare(node: Node, defaults: Mapping[str, Any]) -> dict[str, Any]:
    """Declare parameters that are read once. `robot:=7` and `rate:=0` arrive as integers."""
    return {
        key: node.declare_parameter(
            key, default, ParameterDescriptor(read_only=True, dynamic_typing=True)
        ).value
        for key, default in defaults.items()
    }


def read_setup(name: str, **defaults: Any) -> Setup:
    """Read `team`, `data_dir` and the given parameters."""
    # The team file says where the nodes go, so a short-lived node reads the parameters first.
    # It stays until there is another: a process's last node takes the DDS participant with it, and
    # Fast DDS 3.2 can crash if that happens while it is discovering others.
    probe, ending = Node(name, enable_rosout=False, start_parameter_services=False), ExitStack()
    ending.callback(probe.destroy_node)
    values = declare(probe, {"team": "", "data_dir": "", **defaults})
    name, namespace = probe.get_name(), probe.get_namespace()
    team = load_team(Path(str(values["team"])).expanduser() if values["team"] else None)
    if values["data_dir"]:
        team = team.changed(data_dir=Path(str(values["data_dir"])))
    if values.get("memory"):
        team = team.changed(memory={"file": Path(str(values["memory"]))})
    if values.get("generate") is False:  # The planner takes its place, and leaves the GPU alone.
        plan = team.models.plan and team.models.plan.changed(device="cpu")
        team = team.changed(models={"generate": None, "plan": plan})
    if values.get("console_port", "") != "":
        team = team.changed(console={"port": checked_port(values["console_port"])})
    namespace = join(team.namespace) if namespace == "/" else namespace
    simulated = bool(probe.get_parameter("use_sim_time").value)
    return Setup(name, namespace, team, values, ending, simulated)


class Every:
    """Paces work on the steady clock, which goes on when simulated time stands still."""

    def __init__(self, seconds: float) -> None:
        self._seconds, self._next = seconds, 0.0

    def due(self) -> bool:
        """Tell whether it is time, and if so begin the next wait."""
        if (now := time.monotonic()) < self._next:
            return False
        self._next = now + self._seconds
        return True


class TeamNode(Node):
    """A node that `spin.run` drives. Its methods and callbacks all run on one thread."""

    role: str  # The name of its executable.
    pace = 0.1  # Seconds between ticks.
    finished = False  # Set to end the process.

    def __init__(self, setup: Setup, namespace: str = "") -> None:
        place = ["--ros-args", "-r", f"__ns:={namespace or setup.namespace}"]
        given = [Parameter(k, value=v) for k, v in setup.parameters.items() if v not in (None, [])]
        super().__init__(setup.name, cli_args=place, parameter_overrides=given)
        setup.probe.close()
        declare(self, setup.parameters)
        self.team = setup.team
        self._diagnostics = self.create_publisher(DiagnosticArray, TOPIC, 10)
        self._diagnose = Every(1.0)

    def now(self) -> int:
        """Give the node's time, which may be simulated."""
        return int(self.get_clock().now().nanoseconds)

    def tick(self) -> None:
        """Do a little regular work."""

    def health(self) -> Health:
        """Say how the node is doing."""
        raise NotImplementedError

    def in_touch(self) -> bool:
        """Tell whether it is known to reach the rest of the team."""
        return False

    def wind_down(self) -> bool:
        """Take the place of `tick` once the process must end. True when nothing is left to do."""
        return True

    def close(self) -> None:
        """Release what the node holds."""

    def report(self) -> None:
        """Publish the diagnostics, once a second."""
        if not self._diagnose.due():
            return
        name, loading = join(self.get_namespace(), self.get_name()), limit_clock.seconds_stopped()
        status = status_message(make, name, self.role, self.health(), loading)
        header = header_message(make, self.now(), "")
        self._diagnostics.publish(DiagnosticArray(header=header, status=[status]))
