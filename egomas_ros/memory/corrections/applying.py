"""Carries a correction out in the tables, inside the writer's transaction."""

import sqlite3
from collections.abc import Iterable
from dataclasses import replace

from egomas_ros.memory import rows
from egomas_ros.memory.corrections.table import COLUMNS, UNDONE, Entry
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import withdraw
from egomas_ros.memory.storing import put_back
from egomas_ros.records import Observation


def find(connection: sqlite3.Connection, key: str) -> tuple[Observation | None, Entry | None]:
    """Give a record as it was received, and what was last done to it."""
    row = connection.execute(f"SELECT {COLUMNS} FROM corrections WHERE id = ?", [key]).fetchone()
    entry = Entry.read(row) if row else None
    if entry and entry.state != UNDONE:
        return entry.original, entry
    sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE id = ?"
    row = connection.execute(sql, [key]).fetchone()
    return rows.read_observation(row) if row else None, entry


def apply(connection: sqlite3.Connection, memory: Memory, entry: Entry) -> Entry:
    """Put what stands for a record in its place, and reopen the windows whose events told of it."""
    run = connection.execute
    withdraw(connection, memory, entry.original.id)
    if standing := entry.standing():
        put_back(connection, standing, memory.window)
    else:  # It needs a number of its own, also if it was a look, which reopens nothing.
        run("UPDATE sqlite_sequence SET seq = seq + 1 WHERE name = 'observations'")
    (change,) = run("SELECT seq FROM sqlite_sequence WHERE name = 'observations'").fetchone()
    values = (change, entry.state, entry.changed, entry.text, *rows.observation_row(entry.original))
    run(f"REPLACE INTO corrections ({COLUMNS}) VALUES ({', '.join('?' * len(values))})", values)
    return replace(entry, change=change)


def take_over(connection: sqlite3.Connection, memory: Memory, entries: Iterable[Entry]) -> None:
    """Carry out an export's corrections, unless this memory has a later word on the record."""
    for entry in entries:
        original, last = find(connection, entry.original.id)
        if original and not (last and last.changed >= entry.changed):
            apply(connection, memory, replace(entry, original=original))
