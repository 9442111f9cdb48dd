"""`egomas doctor`."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.text import Text

from egomas_ros.bringup.plan import choose_robots, team_to_inspect
from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.cli._options import AsJson, Listening, TeamFile, option
from egomas_ros.errors import InputError
from egomas_ros.text.terminal import plain, say

_STYLES = {"ok": "green", "warn": "bold yellow", "fail": "bold red"}


def command(
    file: Annotated[
        Path | None, typer.Argument(metavar="[FILE]", help="The team file. Default: no robots.")
    ] = None,
    team_file: TeamFile = None,
    base: Annotated[
        bool, option("--base", "This machine is the base, with only named robots.")
    ] = False,
    robot: Annotated[
        list[str] | None, option("NAME", "This machine is this robot. May be repeated.")
    ] = None,
    wait: Listening = 4,
    as_json: AsJson = False,
) -> None:
    """Find why nothing is happening, and say what to do. Exits with 1 if a check fails."""
    from egomas_ros.cli._doctor import graph, machine, models

    if file and team_file:
        raise InputError("name one team file, with or without --team")
    team = team_to_inspect(file or team_file)
    named = choose_robots(team, robot or ())
    is_base, is_robot = base or not robot, bool(robot) or not base

    def findings() -> Iterator[Finding]:
        yield from machine.check(team, base=is_base)
        here = (named or team.robots) if is_robot else None
        yield from models.check(team, base=is_base, robots=here)
        yield from machine.check_gpus(team, base=is_base, robots=here or ())
        yield from graph.check(team, named or team.robots, wait)

    found = list(findings() if as_json else map(_show, findings()))
    failed, warned = (sum(f.level == level for f in found) for level in ("fail", "warn"))
    if as_json:
        say(json.dumps({"ok": not failed, "findings": [asdict(finding) for finding in found]}))
    else:
        say("", f"{failed} failed, {warned} warned." if failed or warned else "All is well.")
    raise typer.Exit(1 if failed else 0)


def _show(finding: Finding) -> Finding:
    line = Text.assemble(
        (f"{finding.level:<5}", _STYLES[finding.level]),
        (f"{plain(finding.subject)}: ", "bold"),
        plain(finding.message),
        (f"\n     → {plain(finding.remedy)}" if finding.remedy else "", "cyan"),
    )
    Console().print(line, soft_wrap=True)
    return finding
