"""Removes what tombstones cover, in small commits: storing goes on, and little room is needed.

The tombstones are committed first, so nothing that they cover can arrive meanwhile. All searching
is done outside the commits, and `finish` may be run again after a crash.
"""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from typing import TypeVar

from egomas_ros.errors import UnavailableError
from egomas_ros.memory import paging, rows, tombstones, traces
from egomas_ros.memory.corrections import table as corrections
from egomas_ros.memory.history.withdrawing import withdraw_forgotten
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import (
    Removed,
    drop_places,
    mark_these,
    remove_marked,
    reopen,
)
from egomas_ros.memory.tombstones import FORGETS as FORGETS
from egomas_ros.memory.tombstones import REMOVAL_DUE
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Scope, name_key
from egomas_ros.sqlite import is_disk_trouble

_STEP = 500  # Observations in one commit. Storing waits for it.

_T = TypeVar("_T")


def _make_room(writer: MemoryWriter, error: UnavailableError) -> None:
    """Give up the index, which can be made again, or raise the error."""
    if not is_disk_trouble(error):
        raise error
    if not writer.drop_index():
        raise UnavailableError(f"{error}. To remove records, free 50 MB on that disk") from error


def commit(writer: MemoryWriter, write: Callable[[sqlite3.Connection], _T]) -> _T:
    """Make one commit that may use the reserve, and if that is too little, the index's room."""
    while True:
        try:
            with writer.transaction(freeing=True) as connection:
                return write(connection)
        except UnavailableError as error:
            _make_room(writer, error)


def set_tombstones(connection: sqlite3.Connection, scopes: Iterable[Scope]) -> None:
    """Add some that `finish` is to carry out."""
    following = tombstones.last_number(connection) + 1
    connection.execute("INSERT OR IGNORE INTO meta VALUES (?, ?)", [REMOVAL_DUE, following])
    for scope in scopes:
        tombstones.add(connection, scope)


def _in_steps(
    writer: MemoryWriter,
    ids: Iterable[str],
    step: Callable[[sqlite3.Connection, Sequence[str]], Removed],
) -> Removed:
    total, size, following = Removed(), _STEP, iter(ids)
    waiting: list[str] = []
    while waiting := [*waiting, *islice(following, max(size - len(waiting), 0))]:
        try:
            with writer.transaction(freeing=True) as connection:
                removed = step(connection, waiting[:size])
        except UnavailableError as error:
            if size == 1 or not is_disk_trouble(error):
                _make_room(writer, error)
            size = max(size // 4, 1)
            continue
        writer.compact(rewrite=False)
        total, waiting, size = total + removed, waiting[size:], min(size + size // 4 + 1, _STEP)
    return total


def _remove(writer: MemoryWriter, ids: Iterable[str]) -> Removed:
    def step(connection: sqlite3.Connection, some: Sequence[str]) -> Removed:
        mark_these(connection, writer.memory, some)
        return remove_marked(connection, writer.memory)

    return _in_steps(writer, ids, step)


def remove_scopes(writer: MemoryWriter, scopes: Iterable[Scope]) -> Removed:
    """Remove the observations in some scopes that have their tombstones."""

    def ids(scope: Scope) -> Iterator[str]:
        yield from (key for (key,) in paging.rows_in(writer.memory, scope, "id"))
        yield from (seen.id for seen in corrections.wrong_in(writer.memory, scope))

    return _remove(writer, chain.from_iterable(map(ids, scopes)))


def _remove_traces(writer: MemoryWriter, stones: Sequence[Scope]) -> Removed:
    """Remove the later observations that tell of a change in them, and cut the stays short."""
    memory, telling, staying = writer.memory, {}, {}
    for stone in stones:
        for seen in traces.after(memory, stone):
            if traces.tells_of(seen, stone):
                telling[seen.id] = True
            elif traces.cut_short(seen, [stone]) is not seen:
                staying[seen.id] = True

    def cut(connection: sqlite3.Connection, some: Sequence[str]) -> Removed:
        for table in ("observations", "corrections"):
            sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM {table} WHERE {rows.among('id')}"
            found = connection.execute(sql, [json.dumps(some)]).fetchall()
            for seen in map(rows.read_observation, found):
                extra = json.dumps(dict(traces.cut_short(seen, stones).extra))
                connection.execute(f"UPDATE {table} SET extra = ? WHERE id = ?", [extra, seen.id])
        return Removed(events=reopen(connection, memory, some))

    return _remove(writer, telling) + _in_steps(writer, staying, cut)


def _unused_places(memory: Memory) -> set[str]:
    unused = set(memory.places())
    for (place,) in memory.db.execute("SELECT DISTINCT place FROM observations") if unused else ():
        unused.discard(place)
        if not unused:
            break
    return unused


def _retire(connection: sqlite3.Connection, stone: Scope) -> None:
    """Take the robots with no records left off the team, until they are heard again."""
    run, is_its = connection.execute, rows.among("name")
    for _, spellings in groupby(sorted(stone.agents, key=name_key), name_key):
        names = [json.dumps(list(spellings))]
        if not run(f"SELECT 1 FROM agents WHERE {is_its} AND observations", names).fetchone():
            run(f"UPDATE agents SET heard = NULL WHERE {is_its}", names)
            run(f"DELETE FROM gaps WHERE {rows.among('agent')}", names)


def finish(writer: MemoryWriter) -> Removed:
    """Carry out the tombstones that are due."""
    memory = writer.memory
    if not (first := memory.setting(REMOVAL_DUE)):
        return Removed()
    due = tombstones.starting_at(memory.db.conn, first)
    withdraw_forgotten(memory, forgotten := tombstones.without_expiry(memory.db.conn, due))
    ordered = [stone for stone in forgotten if not stone.kinds]
    removed = remove_scopes(writer, due) + _remove_traces(writer, ordered)
    searched, unused = memory.last_change(), _unused_places(memory)

    def close(connection: sqlite3.Connection) -> None:
        drop_places(connection, unused, after_change=searched)
        for stone in ordered:
            if not stone.since and not stone.places:
                _retire(connection, stone)
        if memory.setting(tombstones.SCRUB_DUE):
            forgets = (memory.setting(FORGETS) or 0) + 1
            connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [FORGETS, forgets])
        connection.execute("DELETE FROM meta WHERE key = ?", [REMOVAL_DUE])

    commit(writer, close)
    return removed
