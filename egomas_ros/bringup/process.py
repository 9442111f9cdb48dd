"""One program of a team, as both launchers see it. It needs only the standard library."""

import json
import re
import sys
import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

Parameter = str | bool | int | float | list[str]

RESTART_ME = 75  # The exit code of a node that wants a new process (EX_TEMPFAIL).
RESTART_DELAY = 2.0
STOP_TIMEOUT = 30.0  # Seconds that a node gets to finish its work once told to stop.

_KILLED = -9
_MOST_KILLS = 3
_SHORT_LIFE = 600.0  # Seconds. Long enough for a small board to load a model.
_COUNTERS = Path("/proc/vmstat")


@dataclass(frozen=True)
class Process:
    """One program of a team. `namespace` is relative, so that a launch file can push one above."""

    node: str
    label: str
    namespace: str = ""
    parameters: Mapping[str, Parameter] = field(default_factory=dict)
    remappings: Mapping[str, str] = field(default_factory=dict)
    params_file: str = ""
    spares_others: bool = field(default=False, compare=False)  # If it fails, they go on.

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

    def leaves_running(self, others: Iterable["Process"]) -> bool:
        """Tell whether the others go on when it has failed. Cameras alone record nothing."""
        return self.spares_others and any(other.node != "camera" for other in others)


def _kills_for_memory() -> int:
    try:
        found = re.search(r"^oom_kill (\d+)", _COUNTERS.read_text(), re.MULTILINE)
    except OSError:  # Not Linux.
        return 0
    return int(found[1]) if found else 0


class OutOfMemoryWatch:
    """Follows one process through its restarts, since a model that does not fit never will."""

    def __init__(self) -> None:
        self._kills, self._began, self._in_a_row = _kills_for_memory(), time.monotonic(), 0

    def gives_up(self, code: int) -> str:
        """Note an exit. Say why the process should not be started again, if it should not."""
        kills, now = _kills_for_memory(), time.monotonic()
        starved = code == _KILLED and kills > self._kills and now - self._began < _SHORT_LIFE
        self._kills, self._began, self._in_a_row = kills, now, self._in_a_row + 1 if starved else 0
        if self._in_a_row < _MOST_KILLS:
            return ""
        return (
            f"was killed {_MOST_KILLS} times in a row for lack of memory, and is not started "
            "again; choose smaller models or smaller `weights`, or serve them elsewhere"
        )
