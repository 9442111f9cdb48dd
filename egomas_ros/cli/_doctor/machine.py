"""Checks this machine: its disk, its clock, the room on its GPUs and the memory file."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date
from pathlib import Path

from egomas_ros.bringup.gpus import REMEDY, SERVE_IT, going_without, repeated_models, told_without
from egomas_ros.bringup.plan import live_processes
from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.errors import EgomasError
from egomas_ros.memory.reader import Memory
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.team import Team

FULL, LOW = 100e6, 1e9  # Bytes free.
_FIRST_YEAR = 2025


def disk_is_short(free: int, subject: str, where: str) -> Finding | None:
    """Report a disk that is full or nearly so."""
    if free >= LOW:
        return None
    remedy = "Free some space, move data_dir, or set limits under `memory` and `frames`."
    message = f"only {free / 1e6:,.0f} MB are free {where}"
    return Finding("fail" if free < FULL else "warn", subject, message, remedy)


def _disk(folder: Path) -> Finding:
    existing = next(p for p in (folder, *folder.parents) if os.path.exists(p))  # noqa: PTH110
    if not (existing.is_dir() and os.access(existing, os.W_OK)):
        remedy = "Change its permissions, or set data_dir in the team file."
        return Finding("fail", "disk", f"{existing} is not a folder that you can write", remedy)
    free = shutil.disk_usage(existing).free
    short = disk_is_short(free, "disk", f"for {folder}")
    return short or Finding("ok", "disk", f"{free / 1e9:,.1f} GB are free for {folder}")


def _memory(file: Path) -> Finding:
    if not os.path.exists(file):  # noqa: PTH110 - Path's raises where a folder is closed to us.
        return Finding("ok", "memory file", f"{file} will be made when the base starts")
    try:
        with closing(Memory(file)) as memory:
            count = memory.count_observations()
    except EgomasError as error:
        remedy = "Restore a backup, or name another file as memory.file."
        return Finding("fail", "memory file", str(error), remedy)
    return Finding("ok", "memory file", f"{file} holds {count:,} observations")


def check(team: Team, *, base: bool) -> Iterator[Finding]:
    """Check the folders that this machine writes."""
    folders = [team.data_dir.expanduser()]
    if base:
        folders.append(team.memory_file.parent)
    yield from map(_disk, dict.fromkeys(folder.absolute() for folder in folders))
    if base:
        yield _memory(team.memory_file)
    if (today := date.today()).year < _FIRST_YEAR:
        remedy = "Set the clock, and keep it right with chrony or another NTP client."
        yield Finding("fail", "clock", f"this machine thinks that it is {today}", remedy)


def check_gpus(team: Team, *, base: bool, robots: Sequence[RobotSettings]) -> Iterator[Finding]:
    """Tell of each large model that several of this machine's processes would load."""
    nodes = [process.node for process in live_processes(team, robots)]
    nodes += ["memory", "qa"] if base else []
    if without := going_without(team, nodes):
        yield Finding("warn", "GPU memory", told_without(without), SERVE_IT)
    for copies in repeated_models(team, [node for node in nodes if node not in without]):
        yield Finding("warn" if copies.may_fit else "fail", "GPU memory", str(copies), REMEDY)
