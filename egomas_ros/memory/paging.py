"""Reads much of a memory a page at a time: one long read would keep a forget from finishing."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from egomas_ros.memory import rows
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Event, Observation, Scope

_PAGE = 500


def rows_in(memory: Memory, scope: Scope, columns: str) -> Iterator[Any]:
    """Stream some columns of a scope's observations, in the order of `Memory.observations`."""
    scope, start = memory.spelled_out(scope), scope.since - memory.longest()
    until = min(scope.until, memory.span()[1])  # Or a live team could keep it going.
    while start <= until:
        tests, values = rows.scope_tests(replace(scope, until=until), scope.since - start)
        sql = f"SELECT start FROM observations WHERE {tests} ORDER BY start LIMIT 1 OFFSET ?"
        (last,) = memory.db.execute(sql, [*values, _PAGE]).fetchone() or (until,)
        tests, values = rows.scope_tests(replace(scope, until=last), scope.since - start)
        sql = f"SELECT {columns} FROM observations WHERE {tests} ORDER BY start, agent, id"
        yield from memory.db.execute(sql, values).fetchall()
        start = last + 1


def observations(memory: Memory, scope: Scope) -> Iterator[Observation]:
    """Stream what `Memory.observations` would."""
    return map(memory.observation_reader(), rows_in(memory, scope, rows.OBSERVATION_COLUMNS))


def events(memory: Memory, builder: str, scope: Scope) -> Iterator[Event]:
    """Stream what `Memory.events` would."""
    sql = "SELECT window_start FROM builds WHERE builder = ? AND window_start BETWEEN ? AND ?"
    span, shown = [scope.since - memory.reach(builder), scope.until], memory.spellings().event
    for (window,) in sorted(memory.db.execute(sql, [builder, *span])):
        found = memory.db.execute(
            f"SELECT {rows.EVENT_COLUMNS} FROM events WHERE builder = ? AND window_start = ? "
            "ORDER BY start, id",
            [builder, window],
        ).fetchall()
        for event in map(shown, map(rows.read_event, found)):
            if memory.event_in_scope(event, scope):
                yield event
