"""The team as a whole, and how each robot is doing."""

import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from egomas_ros.console.source import Source
from egomas_ros.memory.corrections.table import changed_since
from egomas_ros.memory.events.windows import LIVE_FOR
from egomas_ros.memory.lock import is_held
from egomas_ros.memory.reader import Agent, Memory
from egomas_ros.memory.removal.steps import FORGETS
from egomas_ros.times import SECOND, Calendar


@dataclass(frozen=True)
class Robot:
    """`state` is its heartbeat's, or `away`, `expected` (never heard) or `recorded` (ingested)."""

    name: str
    state: str
    detail: str = ""
    observations: int = 0
    last_observation: str | None = None
    heard: str | None = None
    heard_ago: float | None = None
    caption_rate: float | None = None
    backlog: int | None = None
    pending: int | None = None
    dropped: int | None = None
    disk_free: int | None = None


@dataclass(frozen=True)
class Overview:
    """`first` and `last` bound the observations, strays aside. `change` rises with every change.

    `revision` differs once records were forgotten, have expired or were corrected, so that a copy
    of them must be read again. `forgets` counts the first. `storing`: a writer holds the memory.
    """

    memory: str
    live: bool
    time_zone: str
    now: str
    first: str | None
    last: str | None
    change: int
    observations: int
    memory_bytes: int
    disk_free: int
    disk_total: int
    places: list[str]
    robots: list[Robot]
    revision: str
    forgets: int
    storing: bool
    signed_in: bool
    keeps_answers: bool


def _robot(agent: Agent, calendar: Calendar) -> Robot:
    last = None if agent.last is None else calendar.iso(agent.last)
    if not (beat := agent.heartbeat) or agent.heard is None:
        return Robot(agent.name, "recorded", "", agent.observations, last)
    ago = max(time.time_ns() - agent.heard, 0) / SECOND
    return Robot(
        name=agent.name,
        state="away" if ago > LIVE_FOR and beat.state != "ended" else beat.state,
        detail=beat.detail,
        observations=agent.observations,
        last_observation=last,
        heard=calendar.iso(agent.heard),
        heard_ago=round(ago, 1),
        caption_rate=round(beat.caption_rate, 2),
        backlog=beat.backlog,
        pending=beat.pending,
        dropped=beat.dropped,
        disk_free=beat.disk_free,
    )


def _size(file: Path) -> int:
    try:
        return file.stat().st_size
    except FileNotFoundError:
        return 0


def _last_revision(memory: Memory) -> int:
    """Putting a wrong record back removes nothing, and is a revision all the same."""
    removal = memory.last_removal()
    return max([removal, *(change for change, _ in changed_since(memory, removal))])


def overview(source: Source, *, signed_in: bool = False) -> Overview:
    """Read the agents' table alone, so that it is quick at any size."""
    memory = source.memory
    calendar, disk = memory.calendar, shutil.disk_usage(source.file.absolute().parent)
    robots = [_robot(agent, calendar) for agent in memory.agents()]
    known = {robot.name for robot in robots}
    robots += [Robot(r.name, "expected") for r in source.team.robots if r.name not in known]
    count = sum(robot.observations for robot in robots)
    dated, forgets = source.dating(), memory.setting(FORGETS) or 0
    first, last = map(calendar.iso, (dated.first, dated.last)) if count else (None, None)
    return Overview(
        memory=source.file.name,
        live=source.live,
        time_zone=calendar.zone.key,
        now=calendar.iso(dated.now),
        first=first,
        last=last,
        change=memory.last_change() + memory.last_change("events"),
        observations=count,
        memory_bytes=_size(source.file) + _size(Path(f"{source.file}-wal")),
        disk_free=disk.free,
        disk_total=disk.total,
        places=memory.places(),
        robots=robots,
        revision=f"{forgets}.{_last_revision(memory)}",
        forgets=forgets,
        storing=is_held(source.file),
        signed_in=signed_in,
        keeps_answers=source.team.answering.log,
    )
