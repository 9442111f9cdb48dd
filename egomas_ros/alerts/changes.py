"""Adds a watch and acknowledges an alert, for whoever holds the memory."""

import time
from contextlib import closing

from egomas_ros.alerts import showing
from egomas_ros.errors import InputError
from egomas_ros.memory.alerts import reading, writing
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import printable
from egomas_ros.settings.team import Team
from egomas_ros.watches import Alert, Watch, WatchRequest


def add(writer: MemoryWriter, team: Team, request: WatchRequest) -> Watch:
    """Plan a watch and store it, or raise `InputError`. Safe to repeat."""
    from egomas_ros.answering.standing.planning import plan_watch

    with closing(Memory(writer.memory.path, team.words)) as memory:
        watch, plan = plan_watch(request, memory, team)
    return writing.add_watch(writer, reading.KeptWatch(watch, plan.written()), time.time_ns())


def acknowledge(writer: MemoryWriter, team: Team, key: str) -> Alert:
    """Note that a person has seen an alert, or raise `InputError`. Safe to repeat."""
    writing.acknowledge(writer, key := printable(key), time.time_ns())
    with closing(Memory(writer.memory.path, team.words)) as memory:
        if not (found := showing.by_id(memory, [key])):
            raise InputError(f"there is no alert {key[:40]!r}; `egomas watch alerts` shows the ids")
    return found[0]


def follow_up(writer: MemoryWriter, team: Team) -> list[str]:
    """Do what a memory node would after a change to the file. Say what could not be sent."""
    from egomas_ros.alerts.checking import catch_up
    from egomas_ros.alerts.notifying import notify_now

    if not (reading.has_watches(writer.memory) or reading.any_in_doubt(writer.memory)):
        return []
    catch_up(writer, team)
    return notify_now(writer, team)
