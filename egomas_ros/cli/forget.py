"""`egomas forget`."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from egomas_ros.changing import change
from egomas_ros.cli import _keeping as shared
from egomas_ros.cli._options import TeamFile, option
from egomas_ros.cli._progress import progress
from egomas_ros.errors import UnavailableError
from egomas_ros.recordings.report import counted
from egomas_ros.settings.team import Team, load_team
from egomas_ros.text.terminal import remark, say

if TYPE_CHECKING:
    from egomas_ros.memory.removal.delete import Removed
    from egomas_ros.memory.removal.forget import Order
    from egomas_ros.memory.writer import MemoryWriter
    from egomas_ros.nodes.client.team import Caller


def command(
    memory: shared.TeamsMemory = None,
    team_file: TeamFile = None,
    agents: shared.Agents = None,
    places: shared.Places = None,
    since: shared.Since = "",
    until: shared.Until = "",
    dry_run: Annotated[bool, option("--dry-run", "Only count it.")] = False,
    yes: Annotated[bool, option("--yes -y", "Do not ask at a terminal.")] = False,
) -> None:
    """Remove an agent's, a span's or a place's records for good, from the robots too."""
    from egomas_ros.memory.removal.forget import Order

    team, order = load_team(team_file), Order(agents or [], places or [], since, until)
    path = memory or team.memory_file
    is_here = bool(memory) or path.exists()
    what = counted(_count(path, team, order), "observation") if is_here or dry_run else "this"
    if inner := _areas_inside(order.places, team):
        hint = "Records in these smaller areas stay; add --place for them too"
        remark(f"{hint}: {', '.join(inner)}")
    if dry_run:
        say(f"Would forget {what}.")
        return
    if sys.stdin.isatty() and not yes:
        typer.confirm(f"Forget {what} for good?", abort=True, err=True)
    ways = partial(_in_the_file, team, order), partial(_through_the_node, order)
    removed, waiting = change(memory, team, "forget", *ways)
    gone = f"{counted(removed.observations, 'observation')} and {counted(removed.events, 'event')}"
    say(f"Forgot {gone}.")
    if waiting:
        names = ", ".join(waiting)
        say(f"These robots remove their share when they next reach the memory node: {names}")


def _areas_inside(places: Sequence[str], team: Team) -> list[str]:
    """Name the areas within these places. A record has only the smallest area as its place."""
    named = {place.strip().casefold() for place in places}
    outer = [area for area in team.areas if area.name.casefold() in named]
    return sorted(
        {area.name for area in team.areas if area not in outer and area.lies_inside(outer)}
    )


def _count(path: Path, team: Team, order: Order) -> int:
    from egomas_ros.memory.reader import Memory
    from egomas_ros.memory.removal.forget import count, left_by_name, scope_of

    with closing(Memory(path)) as memory:
        scope = scope_of(order, memory, team, time.time_ns())
        if left := left_by_name(order, memory, team):
            remark(left)
        return count(memory, scope)


def _build_again(writer: MemoryWriter, builders: set[str]) -> None:
    from egomas_ros.memory.events.builders import without_a_model
    from egomas_ros.memory.reader import BUILDER, WITHOUT_A_MODEL
    from egomas_ros.recordings.ingesting import build_events

    own = writer.memory.builder
    try:
        for name in sorted(builders.intersection(WITHOUT_A_MODEL)):
            with progress("Building events") as advance:
                build_events(writer, without_a_model(writer.memory, name), advance)
    finally:
        writer.remember(BUILDER, own, freeing=True)


def _in_the_file(team: Team, order: Order, writer: MemoryWriter) -> tuple[Removed, Sequence[str]]:
    from egomas_ros.memory.reader import WITHOUT_A_MODEL
    from egomas_ros.memory.removal import forget

    now = time.time_ns()
    scope = forget.scope_of(order, writer.memory, team, now)
    builders = set(writer.memory.count_events())
    removed = forget.remove(writer, scope, now)
    with progress("Clearing the files") as advance:
        forget.scrub(writer, advance)
    try:
        _build_again(writer, builders)
    except UnavailableError as error:  # The forgetting itself is done.
        remark(f"Some events are not built again: {error}. Run `egomas rebuild --missing`.")
    for name in sorted(builders.difference(WITHOUT_A_MODEL)) if removed.events else ():
        hint = f"egomas rebuild --missing --events {name}"
        remark(f"A model's events of those windows are gone; run `{hint}`.")
    return removed, writer.memory.yet_to_forget([robot.name for robot in team.robots])


def _through_the_node(
    order: Order, client: Caller, memory_id: str
) -> tuple[Removed, Sequence[str]]:
    from egomas_ros.nodes.client.team import forget

    return forget(client, order, memory_id)
