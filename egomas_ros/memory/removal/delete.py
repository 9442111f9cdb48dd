"""Takes observations out of the tables, with all that was made from them."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from egomas_ros.memory import rows
from egomas_ros.memory.alerts.removing import doubt_matches, remove_matches
from egomas_ros.memory.corrections.table import WRONG
from egomas_ros.memory.reader import FACTS, Memory
from egomas_ros.memory.tombstones import LAST_REMOVAL

_SPARSE = 10  # Rows that stay for each that goes, from which packing them is not worth it.
_DOOMED = """
    CREATE TEMP TABLE IF NOT EXISTS doomed (
        change INTEGER PRIMARY KEY, id, agent, kind, place, start, window_start, is_wrong
    )"""
_TOUCHED = "IN (SELECT start FROM touched)"
# Their own windows, and the earlier ones that have a visit which ends in one of them.
_TOUCH = """
    INSERT INTO touched
    SELECT window_start AS start FROM doomed WHERE kind != 'look'
    UNION SELECT window_start FROM events
    WHERE builder = 'facts' AND window_start < (SELECT max(window_start) FROM doomed)
        AND window_start >= (SELECT min(window_start) FROM doomed) - :reach
        AND EXISTS (SELECT 1 FROM json_each(observation_ids) WHERE value IN (SELECT id FROM doomed))
"""
_OF_ANY_BUILDER = "builder IN (SELECT DISTINCT builder FROM builds)"  # So that the index is used.
_RECOUNT = """
    UPDATE agents SET
        observations = observations - :gone,
        first = (SELECT min(start) FROM observations WHERE agent = :name),
        last = (SELECT max("end") FROM observations WHERE agent = :name AND start >= (
                    SELECT max(start) FROM observations WHERE agent = :name) - agents.longest)
    WHERE name = :name"""


@dataclass(frozen=True)
class Removed:
    """How much was removed."""

    observations: int = 0
    events: int = 0

    def __add__(self, other: "Removed") -> "Removed":
        return Removed(self.observations + other.observations, self.events + other.events)


def mark_these(connection: sqlite3.Connection, memory: Memory, ids: Sequence[str]) -> None:
    """Add some records to the temporary table `doomed`, also those that are marked wrong."""
    connection.execute(_DOOMED)
    mark = "INSERT OR IGNORE INTO doomed SELECT change, id, agent, kind, place, start, "
    for source in ("0 FROM observations WHERE", f"1 FROM corrections WHERE state = '{WRONG}' AND"):
        sql = f"{mark} start - start % ?, {source} {rows.among('id')}"
        connection.execute(sql, [memory.window, json.dumps(ids)])


def _delete(connection: sqlite3.Connection, table: str, test: str) -> int:
    """Delete some rows, and pack those between them anew: half-empty pages give no room back."""
    run = connection.execute
    first, last = run(f"SELECT min(rowid), max(rowid) FROM {table} WHERE {test}").fetchone()
    gone = run(f"DELETE FROM {table} WHERE {test}").rowcount
    between, most = f"FROM {table} WHERE rowid BETWEEN ? AND ?", _SPARSE * gone
    (left,) = run(
        f"SELECT count(*) FROM (SELECT 1 {between} LIMIT ?)", [first, last, most]
    ).fetchone()
    if 0 < left < most:
        found = run(f"SELECT rowid, * {between}", [first, last])
        columns = ", ".join(["rowid", *(f'"{column[0]}"' for column in found.description[1:])])
        kept = found.fetchall()
        run(f"DELETE {between}", [first, last])
        marks = ", ".join("?" * len(kept[0]))
        connection.executemany(f"INSERT INTO {table} ({columns}) VALUES ({marks})", kept)
    return gone


def remove_marked(connection: sqlite3.Connection, memory: Memory) -> Removed:
    """Remove what is marked, and reopen its windows. Call it in the transaction that marked."""
    run = connection.execute
    if not run("SELECT 1 FROM doomed").fetchone():
        return Removed()
    keep_first_day(connection, memory)
    _delete(connection, "thumbnails", "id IN (SELECT id FROM doomed)")
    run("DELETE FROM corrections WHERE id IN (SELECT id FROM doomed)")
    remove_matches(connection)
    return _take_out(connection, memory)


def keep_first_day(connection: sqlite3.Connection, memory: Memory) -> None:
    """Day 1 must not move with the first observation."""
    first_day = str(memory.calendar.first_day)
    connection.execute("INSERT OR IGNORE INTO meta VALUES ('first_day', ?)", [first_day])


def withdraw(connection: sqlite3.Connection, memory: Memory, key: str) -> None:
    """Take a record out for a correction, with its facts and events. Its thumbnail stays."""
    mark_these(connection, memory, [key])
    doubt_matches(connection)
    _take_out(connection, memory)


def _take_out(connection: sqlite3.Connection, memory: Memory) -> Removed:
    run = connection.execute
    run(
        "DELETE FROM facts INDEXED BY facts_by_time WHERE stamp IN (SELECT start FROM doomed) "
        "AND +observation IN (SELECT id FROM doomed)"
    )
    _delete(connection, "observations", "change IN (SELECT change FROM doomed)")
    (gone,) = run("SELECT count(*) FROM doomed").fetchone()
    events = _remove_events(connection, memory)
    _recount(connection)
    run("DELETE FROM doomed")
    return Removed(gone, events)


def reopen(connection: sqlite3.Connection, memory: Memory, ids: Sequence[str]) -> int:
    """Remove and count the events made from observations that stay. Nothing may be marked."""
    if not ids:
        return 0
    mark_these(connection, memory, ids)
    events = _remove_events(connection, memory)
    connection.execute("DELETE FROM doomed")
    return events


def _remove_events(connection: sqlite3.Connection, memory: Memory) -> int:
    connection.execute("CREATE TEMP TABLE IF NOT EXISTS touched (start INTEGER PRIMARY KEY)")
    connection.execute(_TOUCH, {"reach": memory.reach(FACTS)})
    events = _reopen_windows(connection, memory.window)
    connection.execute("DELETE FROM touched")
    return events


def _reopen_windows(connection: sqlite3.Connection, window: int) -> int:
    run = connection.execute
    # Readers that keep a copy go by these numbers.
    run("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name IN ('observations', 'events')")
    (change,) = run("SELECT seq FROM sqlite_sequence WHERE name = 'observations'").fetchone()
    run("INSERT OR REPLACE INTO meta VALUES (?, ?)", [LAST_REMOVAL, change])
    # Every event of the window goes: a model has read it all, whatever it cites.
    events = run(f"DELETE FROM events WHERE {_OF_ANY_BUILDER} AND window_start {_TOUCHED}").rowcount
    run(f"UPDATE builds SET events = 0 WHERE window_start {_TOUCHED}")
    run(f"UPDATE windows SET change = ? WHERE start {_TOUCHED}", [change])
    run(
        f"DELETE FROM windows AS w WHERE start {_TOUCHED} AND NOT EXISTS (SELECT 1 FROM "
        "observations WHERE start BETWEEN w.start AND w.start + ? AND kind != 'look')",
        [window - 1],
    )
    run("DELETE FROM builds WHERE window_start NOT IN (SELECT start FROM windows)")
    return events


def _recount(connection: sqlite3.Connection) -> None:
    run = connection.execute
    run("DELETE FROM doomed WHERE is_wrong")  # They have left the counts already.
    for name, gone in run("SELECT agent, count(*) FROM doomed GROUP BY agent").fetchall():
        run(_RECOUNT, {"name": name, "gone": gone})
    run("DELETE FROM agents WHERE observations = 0 AND heartbeat IS NULL")
    for name, gone in run("SELECT kind, count(*) FROM doomed GROUP BY kind").fetchall():
        run("UPDATE kinds SET observations = observations - ? WHERE name = ?", [gone, name])


def drop_places(
    connection: sqlite3.Connection, names: Iterable[str], *, after_change: int = 0
) -> None:
    """Unlist those of some places that no observation names. It may scan all after that change."""
    connection.execute(
        f"DELETE FROM places WHERE {rows.among('name')} "
        "AND NOT EXISTS (SELECT 1 FROM observations WHERE change > ? AND place = places.name)",
        [json.dumps(list(names)), after_change],
    )
