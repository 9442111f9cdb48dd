"""The one way to change a memory from outside: in its file, or through the node that holds it."""

from __future__ import annotations

import threading
from collections.abc import Callable
from contextlib import closing, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory.lock import holder_of, is_held
from egomas_ros.settings.team import Team

if TYPE_CHECKING:
    from egomas_ros.memory.writer import MemoryWriter
    from egomas_ros.nodes.client.team import Caller

T = TypeVar("T")

_one_at_a_time = threading.Lock()  # A second thread would find the file locked by the first.


def open_existing(path: Path, team: Team, verb: str) -> MemoryWriter:
    """Take a memory's lock, without making a memory, or changing its calendar."""
    from egomas_ros.memory.writer import MemoryWriter

    if not path.is_file():
        raise InputError(f"there is no memory at {path}")
    team = team.changed(time_zone=None, first_day=None, memory={"window": None})
    return MemoryWriter(path, team, holder=f"egomas {verb}", index_now=False)


def change(
    memory: Path | None,
    team: Team,
    verb: str,
    in_the_file: Callable[[MemoryWriter], T],
    through_the_node: Callable[[Caller, str], T],
    client: Caller | None = None,
) -> T:
    """Do one of the two. The second is given the memory's id, or "" if the file is not here.

    Without `memory` it is the team's, which may be on another machine. A `client` saves the
    seconds that a new one takes to find the node; with no `memory`, it asks its team alone.
    """
    if client and not memory:
        return through_the_node(client, "")
    path = memory or team.memory_file
    is_here = bool(memory) or path.exists()
    with _one_at_a_time:
        if is_here and not is_held(path):
            with open_existing(path, team, verb) as writer:
                return in_the_file(writer)
    return _call_node(path if is_here else None, team, through_the_node, client)


def _call_node(
    path: Path | None, team: Team, call: Callable[[Caller, str], T], client: Caller | None
) -> T:
    from egomas_ros.memory.reader import Memory
    from egomas_ros.nodes.client.team import TeamClient

    where, memory_id = f"there is no memory at {team.memory_file}", ""
    if path:
        holder = holder_of(path)
        where = f"{path} is being written by {holder}"
        if holder.namespace is not None:
            team = team.changed(namespace=holder.namespace)
        elif holder.process:  # An unknown writer may be the team's node, so that one is tried.
            raise InputError(f"{where}; try again when that has ended")
        else:
            where += " (give --team if that has a namespace)"
        with closing(Memory(path)) as memory:
            memory_id = memory.setting("id")
    try:
        with nullcontext(client) if client else TeamClient(team) as caller:
            return call(caller, memory_id)
    except UnavailableError as error:
        raise UnavailableError(f"{where}, and {error}") from error
