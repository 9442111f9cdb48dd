"""`egomas pause`."""

from typing import Annotated

import typer

from egomas_ros.cli._options import TeamFile, option
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say


def command(
    robots: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ROBOT]...", help="Default: all those of the team file."),
    ] = None,
    team_file: TeamFile = None,
    resume: Annotated[bool, option("--resume", "Record again.")] = False,
    minutes: Annotated[float, option("", "Resume after so long. 0: when told to.")] = 0,
) -> None:
    """Stop running robots from recording anything, until they are resumed."""
    from concurrent.futures import ThreadPoolExecutor

    from egomas_ros.nodes.client.team import TeamClient, pause

    team = load_team(team_file)
    if not (names := robots or [robot.name for robot in team.robots]):
        raise InputError("name the robots, or give a team file that lists them with --team")
    if not all(name.strip() for name in names):
        raise InputError("a robot's name is empty")
    if resume and minutes:
        raise InputError("--resume takes no --minutes; to resume later, give --minutes alone")
    if not 0 <= minutes <= 1e6:
        raise InputError("--minutes must be from 0 to 1000000")
    done = "resumed" if resume else "paused"
    with TeamClient(team) as client, ThreadPoolExecutor(min(len(names), 64)) as pool:
        calls = {
            name: pool.submit(pause, client, name, resume=resume, seconds=minutes * 60)
            for name in names
        }
    failures = [f"{name}: {call.exception()}" for name, call in calls.items() if call.exception()]
    for name, call in calls.items():
        if not call.exception():
            say(f"{name} is {done}.")
    if failures:
        raise UnavailableError(f"not {done}: {'; '.join(failures)}")
