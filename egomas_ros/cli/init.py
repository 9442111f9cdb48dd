"""`egomas init`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument

from egomas_ros.cli._options import Listening, option, profile_team
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.text.terminal import say

_log = logging.getLogger(__name__)


def command(
    file: Annotated[
        Path, Argument(metavar="[FILE]", help="The team file to write, or - to print it.")
    ] = Path("team.yaml"),
    profile: Annotated[
        str, option("cpu|jetson|server", "The kind of machine that captions.")
    ] = "cpu",
    wait: Listening = 4,
    force: Annotated[bool, option("--force", "Replace the file if it exists.")] = False,
) -> None:
    """Write a team file from the camera topics that are being published."""
    from egomas_ros.cli._doctor.graph import domain_advice
    from egomas_ros.cli._found_team import find_robots, may_be_camera, team_text
    from egomas_ros.nodes.client.graph import survey

    to_screen = str(file) == "-"
    if file.exists() and not (force or to_screen):
        raise InputError(f"{file} exists; name another file, or add --force to replace it")
    team = profile_team(profile)
    _log.info("Looking for cameras for %g s.", wait)
    seen = survey(team, wait, may_be_camera)
    if not (robots := find_robots(seen)):
        raise UnavailableError(
            f"no camera is publishing on ROS domain {seen.domain}. Start the cameras' drivers. "
            + domain_advice(seen.domain)
        )
    if to_screen:
        say(*team_text(robots, profile).splitlines())
        return
    file.write_text(team_text(robots, profile), encoding="utf-8")
    for robot in robots:
        say(f"{robot.name}: {', '.join([robot.camera, *robot.cameras.values()])}")
    say(f"Wrote {file}. Check the names in it, then run: egomas up {file}")
