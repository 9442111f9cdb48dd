"""Turns a team file into a list of processes, for `ros2 launch` and `egomas up` alike."""

import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from egomas_ros.bringup.gpus import check_room
from egomas_ros.bringup.process import Parameter, Process
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.settings.console import checked_port
from egomas_ros.settings.paths import default_data_dir
from egomas_ros.settings.robots import RobotSettings, ros_name
from egomas_ros.settings.team import Team, load_team


def sample_team() -> Path:
    """Find the sample team file, in a checkout or in the prefix that we are installed in."""
    here = Path(__file__).absolute()
    for folder in (here.parents[2], *(parent / "share/egomas_ros" for parent in here.parents)):
        if (folder / "package.xml").is_file():
            return folder / "config/team.yaml"
    raise UnavailableError("this install has no sample team; name a team file")


def _sample_data() -> Path:
    return default_data_dir() / "sample"


def team_to_inspect(team_file: Path | None) -> Team:
    """Load a team file. With none, and no memory but the sample team's, read the sample's data."""
    team = load_team(team_file)
    sample = team.changed(data_dir=_sample_data())
    # Path's `exists` raises where a folder is closed to us.
    real, sampled = (os.path.exists(one.memory_file) for one in (team, sample))  # noqa: PTH110
    return sample if team_file is None and sampled and not real else team


def processes(
    team_file: Path | None = None,
    *,
    base: bool = True,
    robots: Sequence[str] | None = None,
    bags: Path | None = None,
    rate: float = 1.0,
    memory: Path | None = None,
    data_dir: Path | None = None,
    params_file: Path | None = None,
    use_sim_time: bool = False,
    console_port: int | None = None,
) -> list[Process]:
    """List what to start: the base, then the named robots (default: all) or those in the bags.

    With neither a team file nor bags this is the sample team, kept apart from any real memory.
    """
    if team_file is None and bags is None:
        team_file, data_dir = sample_team(), data_dir or _sample_data()
    team = load_team(team_file)
    found = _base(team, team_file, memory, console_port) if base else []
    found += (
        _replayed(robots, bags, rate) if bags else live_processes(team, choose_robots(team, robots))
    )
    if not found:
        raise InputError(f"{team_file}: robots: there is no robot to start")
    if params_file and not params_file.is_file():
        raise InputError(f"{params_file}: no such parameter file")
    without = check_room(team, [process.node for process in found])
    found = [
        replace(one, parameters={**one.parameters, "generate": False})
        if one.node in without
        else one
        for one in found
    ]
    shared = _paths(team=team_file, data_dir=data_dir)
    if bags or use_sim_time:
        shared["use_sim_time"] = True
    # One robot's trouble is no reason to stop the base or another robot.
    is_shared = not bags and (base or len(choose_robots(team, robots)) > 1)
    return [
        replace(
            process,
            spares_others=is_shared and process.node in ("captioner", "camera"),
            namespace=f"{team.namespace}/{process.namespace}".strip("/"),
            parameters={**shared, **process.parameters},
            remappings=team.remap,
            params_file=str(params_file.absolute()) if params_file else "",
        )
        for process in found
    ]


def _paths(**given: Path | None) -> dict[str, Parameter]:
    return {key: str(path.expanduser().absolute()) for key, path in given.items() if path}


def _base(
    team: Team, team_file: Path | None, memory: Path | None, console_port: int | None
) -> list[Process]:
    from egomas_ros.answering.methods import check_setting

    check_setting(team.answering.method, f"{team_file}: ")
    shared = _paths(memory=memory)
    found = [Process(node, node, parameters=shared) for node in ("memory", "qa")]
    port = {} if console_port is None else {"console_port": checked_port(console_port)}
    if team.console.enabled:
        found.append(Process("console", "console", parameters=shared | port))
    elif port:
        raise InputError(f"{team_file}: console.enabled is false, so the console takes no port")
    return found


def live_processes(team: Team, robots: Sequence[RobotSettings]) -> list[Process]:
    """List the captioners and cameras of these robots."""
    # A process for each would mean a copy of the server's large model for each.
    all_share = team.profile == "server" and not team.models.caption.url
    sharing = [robot for robot in robots if robot.source or (all_share and len(robots) > 1)]
    found = [_captioner(f"{r.namespace}.captioner", [r.name]) for r in robots if r not in sharing]
    if sharing:
        found.append(_captioner("captioner", [robot.name for robot in sharing]))
    return found + [_camera(robot) for robot in robots if robot.source]


def _replayed(wanted: Sequence[str] | None, bags: Path, rate: float) -> list[Process]:
    from egomas_ros.recordings.replay import bag_agents

    if not (math.isfinite(rate) and rate >= 0):
        raise InputError("rate: give a speed like 1.0, or 0 for as fast as the team can follow")
    if wanted is not None:
        raise InputError("bags are replayed as a whole team, not for one robot or the base alone")
    parameters = _paths(bags=bags) | {"rate": float(rate), "use_sim_time": False}
    replay = Process("replay", "replay", parameters=parameters)
    return [_captioner("captioner", bag_agents(bags.expanduser())), replay]


def _captioner(label: str, names: list[str]) -> Process:
    # It is given the team's namespace, and puts each robot's node in its own below that.
    return Process("captioner", label, parameters={"robots": names})


def _camera(robot: RobotSettings) -> Process:
    return Process("camera", f"{robot.namespace}.camera", robot.namespace, {"robot": robot.name})


def choose_robots(team: Team, wanted: Sequence[str] | None) -> list[RobotSettings]:
    """Give the named robots in the file's order, or all of them."""
    if wanted is None:
        return team.robots
    known = [robot.name for robot in team.robots]
    # A robot goes by its name in any case, or by its ROS name, which is what its topics show.
    by_key = {key: name for name in known for key in (name.casefold(), ros_name(name))}
    chosen = []
    for name in wanted:
        if not (found := by_key.get(name.casefold()) or by_key.get(ros_name(name))):
            listed = ", ".join(known) or "none"
            raise InputError(f"the team has no robot named {name!r}; it has: {listed}")
        chosen.append(found)
    return [robot for robot in team.robots if robot.name in chosen]
