"""`egomas watch`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import AsJson, TeamFile, option
from egomas_ros.recordings.report import counted
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.terminal import remark, say
from egomas_ros.watches import NO_SAFETY_ALARM, Alert, Watch, WatchRequest
from egomas_ros.watching import Watches

verbs = typer.Typer(help="Set standing questions, and see their alerts. It is no safety alarm.")

Text = Annotated[str, typer.Argument(help='Like "Tell me if an exit is blocked".')]
Hours = Annotated[
    list[str] | None, option("--hours SPAN", "Like 22:00-06:00 or Sat,Sun. May be repeated.")
]


def _request(text: str, *limits: list[str] | None) -> WatchRequest:
    given = zip(("places", "agents", "hours"), limits, strict=True)
    return WatchRequest.read({"text": text, **{key: some for key, some in given if some}})


def _make_memory(path: Path, team: Team, request: WatchRequest) -> None:
    """A watch is for what comes after it, so it must be possible to set one before all else."""
    from egomas_ros.answering.standing.planning import plan_watch
    from egomas_ros.memory.writer import MemoryWriter

    plan_watch(request, None, team)  # One that is refused leaves no file.
    MemoryWriter(path, team, holder="egomas watch").close()
    remark(f"Made a new memory at {path}.")


def _about(watch: Watch) -> list[str]:
    things = [f"  Robots look for: {', '.join(watch.look_for)}"] if watch.look_for else []
    return [f"  Understood as: {watch.understood_as}", *things]


def _print(alerts: Sequence[Alert], *, as_json: bool) -> None:
    from egomas_ros.alerts.showing import headline
    from egomas_ros.cli._replies import print_evidence

    for alert in alerts:
        if as_json:
            say(json.dumps(alert.as_dict()))
            continue
        say(f"{alert.id}  {alert.watch}" if alert.raised else "", f"  {headline(alert)}")
        if alert.evidence:
            print_evidence(alert.evidence)
        else:
            say(f"  It said: {alert.text}")


@verbs.command("add")
def add(
    text: Text,
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    places: shared.Places = None,
    agents: shared.Agents = None,
    hours: Hours = None,
    as_json: AsJson = False,
) -> None:
    """Be alerted whenever a new record shows something."""
    team, request = load_team(team_file), _request(text, places, agents, hours)
    if memory and not memory.exists():
        _make_memory(memory, team, request)
    watch = Watches(memory, team).add(request)
    if as_json:
        say(json.dumps(watch.as_dict()))
        remark(NO_SAFETY_ALARM)
    else:
        say(f"Watching, as {watch.id}: {watch.text}", *_about(watch), NO_SAFETY_ALARM)


@verbs.command("list")
def listing(
    memory: shared.TeamsMemory = None, team_file: TeamFile = None, as_json: AsJson = False
) -> None:
    """List the watches, as they were understood."""
    watches = Watches(memory, load_team(team_file)).all()
    for watch in watches:
        lines = [f"{watch.id}  {watch.text}", *_about(watch)]
        say(*([json.dumps(watch.as_dict())] if as_json else lines))
    if not (watches or as_json):
        say("There is no watch.")


@verbs.command("remove")
def remove(
    key: Annotated[str, typer.Argument(metavar="ID", help="The watch, as `list` shows it.")],
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
) -> None:
    """Remove a watch. Its alerts stay."""
    say(f"No longer watching: {Watches(memory, load_team(team_file)).remove(key).text}")


@verbs.command("try")
def try_out(
    text: Text,
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    places: shared.Places = None,
    agents: shared.Agents = None,
    hours: Hours = None,
    since: shared.Since = "",
    until: shared.Until = "",
    as_json: Annotated[bool, option("--json", "Print a JSON line for each alert.")] = False,
) -> None:
    """Show the alerts that the past would have raised. It sets and writes nothing."""
    request = _request(text, places, agents, hours)
    trial = Watches(memory, load_team(team_file)).try_out(request, since, until)
    (remark if as_json else say)(f"Understood as: {trial.understood_as}", *trial.notes)
    _print(trial.alerts, as_json=as_json)
    if not as_json:
        say("", f"The past would have raised {counted(len(trial.alerts), 'alert')}.")


@verbs.command("alerts")
def alerts(
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    unacknowledged: Annotated[bool, option("--unacknowledged", "Only those.")] = False,
    limit: Annotated[int, option("N", "How many.")] = 20,
    offset: Annotated[int, option("N", "Pass over so many.")] = 0,
    as_json: Annotated[bool, option("--json", "Print a JSON line for each alert.")] = False,
) -> None:
    """List alerts with their evidence, the last one raised first."""
    page = Watches(memory, load_team(team_file)).alerts(
        limit, offset, unacknowledged=unacknowledged
    )
    _print(page.alerts, as_json=as_json)
    shown = f"{len(page.alerts):,} of {counted(page.total, 'alert')}"
    (remark if as_json else say)(f"Showed {shown}. Not acknowledged: {page.unacknowledged:,}.")


@verbs.command("acknowledge")
def acknowledge(
    keys: Annotated[list[str], typer.Argument(metavar="ID...", help="As `alerts` shows them.")],
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
) -> None:
    """Note that you have seen some alerts."""
    watches = Watches(memory, load_team(team_file))
    for key in keys:
        alert = watches.acknowledge(key)
        say(f"Acknowledged {alert.id}: {alert.watch}")
