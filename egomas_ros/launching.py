"""What the launch files do. Only `describe` and its helpers need ROS's `launch` packages."""

import json
import os
import subprocess
import sys
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any, Literal

from egomas_ros.bringup.process import RESTART_DELAY, STOP_TIMEOUT, OutOfMemoryWatch, Process
from egomas_ros.errors import EgomasError, InputError

Share = Literal["team", "robot", "base"]

# Each argument's default, and its description. None: it must be given.
_COMMON = {
    "team": ("", "The team file. Default: the sample team."),
    "data_dir": ("", "Where the outboxes and the memory are kept. Default: as the team file says."),
    "params_file": ("", "A ROS parameter file for every node."),
    "use_sim_time": ("false", "Follow /clock."),
}
_BASE = {
    "memory": ("", "The memory file. Default: as the team file says."),
    "console_port": ("", "The console's port; 0 is any free one. Default: as the team file says."),
}
_BAGS = {
    "bags": ("", "A folder of bags to replay as the robots."),
    "rate": ("1.0", "Replay speed; 0 is as fast as the team follows."),
}
ARGUMENTS: dict[Share, Mapping[str, tuple[str | None, str]]] = {
    "team": {**_COMMON, **_BASE, **_BAGS},
    "base": {**_COMMON, **_BASE},
    "robot": {"robot": (None, "The robot's name in the team file, or several with commas.")}
    | _COMMON,
}


def plan(share: Share, given: Mapping[str, str]) -> list[Process]:
    """List the processes that a launch file starts for these launch arguments."""
    from egomas_ros.bringup.plan import processes
    from egomas_ros.settings.console import checked_port

    values = {key: given.get(key, default or "") for key, (default, _) in ARGUMENTS[share].items()}

    def path(key: str) -> Path | None:
        return Path(values[key]).expanduser() if values.get(key) else None

    named = [name.strip() for name in values["robot"].split(",")] if share == "robot" else []
    return processes(
        path("team"),
        base=share != "robot",
        robots=None if share == "team" else named,
        bags=path("bags"),
        rate=_number("rate", values.get("rate", "1")),
        memory=path("memory"),
        data_dir=path("data_dir"),
        params_file=path("params_file"),
        use_sim_time=_flag("use_sim_time", values["use_sim_time"]),
        console_port=checked_port(port) if (port := values.get("console_port")) else None,
    )


def plan_in_active_python(share: Share, given: Mapping[str, str]) -> list[Process]:
    """Plan with the Python that the nodes will use.

    `ros2` runs on the system's Python even inside a virtual environment, and the packages
    that read a team file may be in the environment alone.
    """
    venv = os.environ.get("VIRTUAL_ENV")
    if not venv or Path(venv).resolve() == Path(sys.prefix).resolve():
        return plan(share, given)
    ours = {key: given[key] for key in ARGUMENTS[share] if key in given}
    command = [f"{venv}/bin/python", "-m", __name__, json.dumps([share, ours])]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        raise InputError(result.stderr.strip().rpartition("\n")[2])
    return [Process(**fields) for fields in json.loads(result.stdout)]


def _number(key: str, text: str) -> float:
    try:
        return float(text)
    except ValueError as error:
        raise InputError(f"{key}: {text!r} is not a number") from error


def _flag(key: str, text: str) -> bool:
    if text.lower() not in ("true", "false", "1", "0"):
        raise InputError(f"{key}: {text!r} is neither true nor false")
    return text.lower() in ("true", "1")


def describe(share: Share) -> Any:
    """Make the launch description of the whole team, or of one machine's share."""
    from launch import LaunchDescription
    from launch.actions import DeclareLaunchArgument, OpaqueFunction

    def start(context: Any) -> list[Any]:
        planned = plan_in_active_python(share, context.launch_configurations)
        scope = dict(context.launch_configurations)
        running = list(planned)
        return [_node(process, scope, OutOfMemoryWatch(), running) for process in planned]

    declared = [
        DeclareLaunchArgument(key, default_value=default, description=description)
        for key, (default, description) in ARGUMENTS[share].items()
    ]
    return LaunchDescription([*declared, OpaqueFunction(function=start)])


def _node(
    process: Process, scope: Mapping[str, Any], watch: OutOfMemoryWatch, running: list[Process]
) -> Any:
    from launch.actions import GroupAction, LogInfo, OpaqueFunction, Shutdown, TimerAction
    from launch_ros.actions import Node

    def start_again(context: Any) -> list[Any]:
        # An including file's group has ended by now, and with it its namespace and remappings.
        context.launch_configurations.update(scope)
        return [_node(process, scope, watch, running)]

    def on_exit(event: Any, context: Any) -> Any:
        outcome = "done" if context.is_shutdown else process.after_exit(event.returncode)
        why = watch.gives_up(event.returncode) if outcome == "restart" else ""
        if outcome == "restart" and not why:
            again = GroupAction([OpaqueFunction(function=start_again)])
            return TimerAction(period=RESTART_DELAY, actions=[again])
        running.remove(process)
        if outcome == "done":
            return None
        failure = f"{process.label} {why or 'failed'}"
        if process.leaves_running(running):
            return LogInfo(msg=f"{failure}; the others go on")
        return [LogInfo(msg=failure), Shutdown(reason=failure)]

    files = [process.params_file] if process.params_file else []
    return Node(
        package="egomas_ros",
        executable=process.executable,
        namespace=process.namespace or None,
        parameters=[dict(process.parameters), *files],
        remappings=list(process.remappings.items()),
        output="screen",
        sigterm_timeout=str(STOP_TIMEOUT),
        on_exit=on_exit,
    )


if __name__ == "__main__":
    try:
        print(json.dumps([asdict(process) for process in plan(*json.loads(sys.argv[1]))]))
    except EgomasError as error:
        sys.exit(str(error))
