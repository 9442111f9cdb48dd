"""`egomas ingest`."""

from typing import Annotated

import typer

from egomas_ros.cli import _recordings as shared
from egomas_ros.cli._options import MemoryFile, TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.errors import InputError
from egomas_ros.recordings.report import counted
from egomas_ros.text.terminal import say


def command(
    context: typer.Context,
    paths: shared.Paths,
    memory: MemoryFile,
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
    topics: Annotated[list[str] | None, option("LIST", "Only these topics of the bags.")] = None,
    rotate: Annotated[int, option("DEGREES", "Turn every picture clockwise: 90, 180 or 270.")] = 0,
    bag_time: Annotated[
        str, option("stamped|recorded", "Which of a bag's clocks is right. Default: judged.")
    ] = "",
    period: Annotated[
        float | None, option("SECONDS", "Between keyframes, while the view changes.")
    ] = None,
    events: Annotated[str, option("NAME", "Who writes events, as memory.events.")] = "",
) -> None:
    """Put logs, videos, photographs, bags, and EgoLife or MA-EgoQA folders into a memory."""
    from egomas_ros.recordings.ingesting import ingest, open_destination

    team = shared.make_team(team_file, time_zone=time_zone, start_date=start_date)
    if period is not None:
        if not 0.001 <= period <= 86_400:
            raise InputError("--period must be from 0.001 to 86400 seconds")
        team = team.changed(captioner={"period": period})
    if events:
        team = team.changed(memory={"events": events})
    choices = shared.make_choices(context.params)
    if missing := [path for path in paths if not path.exists()]:
        raise InputError(f"{missing[0]} does not exist")
    is_new = not memory.exists()
    with open_destination(memory, team) as writer:
        report = ingest(paths, writer, team, choices=choices, progress=progress)
    if kept := report.added + report.repeated:
        repeats = f" {report.repeated:,} were there already." if report.repeated else ""
        added = f"{counted(report.added, 'observation')} of {counted(len(report.agents), 'agent')}"
        built = counted(report.events, "event")
        say(f"Added {added} to {memory}, and built {built}.{repeats}")
    if report.alerts:
        say(f"The watches raised {counted(report.alerts, 'alert')}; see `egomas watch alerts`.")
    if report.turned_away:
        turned_away = counted(report.turned_away, "observation")
        say(f"Turned away {turned_away}: forgotten, expired or private.")
    if report.private_frames:
        private = counted(report.private_frames, "private frame")
        say(f"Turned away {private}, which no model saw.")
    if report.turned_away and not is_new:
        say("Any others that were stored before stay, until `egomas forget` removes them.")
    shared.tell_absent(choices, report.agents)
    shared.tell_left_out(report, kept=kept + report.turned_away + report.private_frames)
