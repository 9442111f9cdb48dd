"""One program of a team, as both launchers see it. It needs only the standard library."""

import json
import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

Parameter = str | bool | float | list[str]

RESTART_ME = 75  # The exit code of a node that wants a new process (EX_TEMPFAIL).
RESTART_DELAY = 2.0
STOP_TIMEOUT = 30.0  # Seconds that a node gets to finish its work once told to stop.


@dataclass(frozen=True)
class Process:
    """One program of a team. `namespace` is relative, so that a launch file can push one above."""

    node: str
    label: str
    namespace: str = ""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    params_file: str = ""

    @property
    def executable(self) -> str:
        """Its name for `ros2 run egomas_ros`."""
        return f"{self.node}_node"

    @property
    def module(self) -> str:
        """The module whose `main` it runs."""
        return "egomas_ros." + ("console.node" if self.node == "console" else f"nodes.{self.node}")

    def command(self) -> list[str]:
        """Give the command line that starts it with this Python."""
        rules = {"__ns": self.namespace and f"/{self.namespace}", **self.remappings}
        words = [sys.executable, "-m", self.module, "--ros-args"]
        for old, new in rules.items():
            words += ["-r", f"{old}:={new}"] if new else []
        for key, value in self.parameters.items():
            # ROS reads the value as YAML. JSON's quotes keep a name like 007 a string.
            words += ["-p", f"{key}:={json.dumps(value, ensure_ascii=False)}"]
        return words + (["--params-file", self.params_file] if self.params_file else [])

    def after_exit(self, code: int) -> Literal["done", "restart", "fail"]:
        """Decide what an exit that nobody asked for means. A negative code is a signal."""
        if code == 0:
            return "done"
        # An error would only repeat, and a second replay would turn the clock back.
        return "restart" if (code < 0 or code == RESTART_ME) and self.node != "replay" else "fail"
