"""`egomas bag`."""

from pathlib import Path
from typing import Annotated

import typer

from egomas_ros.cli import _recordings as shared
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.recordings.report import counted
from egomas_ros.text.terminal import say


def command(
    context: typer.Context,
    paths: shared.Paths,
    out: Annotated[Path, option("DIR", "The folder that gets the bags.")],
    storage: Annotated[str, option("sqlite3|mcap", "Humble needs a plugin for mcap.")] = "sqlite3",
    fps: Annotated[float, option("", "The most frames a second that are kept.")] = 2,
    size: Annotated[int, option("PIXELS", "Scale frames down to this longer side.")] = 640,
    team_file: TeamFile = None,
    time_zone: shared.TimeZone = "",
    start_date: shared.StartDate = "",
    agent: shared.Agent = "",
    start: shared.Start = "",
    date_order: shared.DateOrder = "",
    encoding: shared.Encoding = "",
    days: shared.Days = None,
    hours: shared.Hours = None,
    wearers: shared.Wearers = None,
    sources: shared.Sources = None,
) -> None:
    """Write videos, photographs, logs, EgoLife or MA-EgoQA as ROS 2 bags, one an agent."""
    from egomas_ros.recordings.convert import BagFormat, make_bags

    team = shared.make_team(team_file, time_zone=time_zone, start_date=start_date)
    choices = shared.make_choices(context.params)
    form = BagFormat(storage, fps, size)
    bags, report = make_bags(paths, out, team, choices=choices, form=form, progress=progress)
    for bag in bags:
        held = f"{counted(bag.frames, 'frame')}, {counted(bag.observations, 'observation')}"
        say(f"{bag.path}: {held}")
    shared.tell_absent(choices, (bag.agent for bag in bags))
    shared.tell_left_out(report, kept=len(bags))
