"""Clears the way for the rows of a log that an earlier release stored at a wrong time.

It read a date in one column, passed over the clock in the next, and so stored midnight. Ids are
derived from the time, so reading the log again would otherwise double each row, and bring back a
row that was forgotten at midnight.
"""

import sqlite3
from collections.abc import Iterable, Sequence
from dataclasses import replace

from egomas_ros.memory import tombstones
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import drop_places, mark_these, remove_marked
from egomas_ros.records import MISREAD_START, Observation, Scope, digest, name_key
from egomas_ros.times import DAY, LATEST, SECOND

# In `meta`: the last change that such a release made. A later record at midnight is meant so.
MISREAD_UNTIL = "misread_until"
# In `meta`: the last tombstone that it set. What those took is not known.
MISREAD_TOMBSTONES = "misread_tombstones"

_GRAIN = 36 * SECOND  # Divides each zone's midnight, and 14.05h read as hours with a fraction.
_NOTE = "INSERT OR IGNORE INTO meta VALUES (?, ?)"
_FIND = """SELECT id FROM observations
           WHERE id IN (?, ?, ?) AND +start = ? AND text = ? AND +change <= ?"""


def _forgotten_key(agent: str, start: int) -> str:
    """Name the note in `meta` that a later forget took such a release's record."""
    return f"misread_forgotten:{digest(name_key(agent), start)}"


def note_upgrade(connection: sqlite3.Connection, memory: Memory) -> int:
    """Give `MISREAD_UNTIL`. Call it before anything is stored or forgotten."""
    if (until := memory.setting(MISREAD_UNTIL)) is None:
        until = memory.last_change()
        last = tombstones.last_number(connection) if memory.last_removal() else 0
        connection.executemany(_NOTE, [(MISREAD_UNTIL, until), (MISREAD_TOMBSTONES, last)])
    return int(until)


def misread_in(memory: Memory, scope: Scope) -> list[tuple[str, int]]:
    """Give the agent and start of what may be misread, if its right time may be outside a scope."""
    if (until := memory.setting(MISREAD_UNTIL)) == 0:
        return []
    tests, values = memory.scope_tests(scope)
    sql = f"""SELECT agent, start FROM observations WHERE {tests}
              AND +change <= ? AND start % ? = 0 AND start NOT BETWEEN ? AND ?"""
    bounds = [until or memory.last_change(), _GRAIN, scope.since + DAY, scope.until - DAY]
    return memory.db.execute(sql, [*values, *bounds]).fetchall()


def note_forgetting(connection: sqlite3.Connection, records: Iterable[tuple[str, int]]) -> None:
    """Note that what `misread_in` gave is forgotten."""
    connection.executemany(_NOTE, [(_forgotten_key(*record), 1) for record in records])


def _ids(new: Observation, old: Observation) -> list[str]:
    """Give a misread row's own id, and those derived before and after it got a place."""
    return [new.id, old.checked().id, replace(old, place="").checked().id]


class Misreadings:
    """Serves one batch, inside its transaction."""

    def __init__(self, connection: sqlite3.Connection, memory: Memory) -> None:
        self._connection, self._memory = connection, memory
        self._until = note_upgrade(connection, memory)

    def _noted(self, key: str) -> int:
        """`Memory.setting` would not see what this transaction has written."""
        row = self._connection.execute("SELECT value FROM meta WHERE key = ?", [key]).fetchone()
        return int(row[0]) if row else 0

    def _as_misread(self, new: Observation) -> Observation | None:
        noted = new.extra.get(MISREAD_START, "") if self._until else ""
        if noted.isdecimal() and len(noted) < 20 and (start := int(noted)) <= LATEST:
            return replace(new, id="", start=start, end=start)
        return None

    def was_forgotten(self, new: Observation) -> bool:
        """Tell whether a row was forgotten at its wrong time. Expiry goes by the right one."""
        if not (old := self._as_misread(new)):
            return False
        if self._noted(_forgotten_key(old.agent, old.start)):
            return True
        connection, last = self._connection, self._noted(MISREAD_TOMBSTONES)
        stones = tombstones.within(connection, old.start, old.end, up_to=last)
        return any(stone.holds(old) for stone in tombstones.without_expiry(connection, stones))

    def was_corrected(self, new: Observation) -> bool:
        """Tell whether a person corrected a row at its wrong time. It is then left as it is."""
        if not (old := self._as_misread(new)):
            return False
        sql = "SELECT 1 FROM corrections WHERE id IN (?, ?, ?) AND start = ? AND text = ?"
        values = [*_ids(new, old), old.start, new.text]
        return bool(self._connection.execute(sql, values).fetchone())

    def remove(self, batch: Sequence[Observation]) -> set[str]:
        """Remove the earlier readings of some rows, and give the ids of the rows that had one."""
        successors: dict[str, str] = {}
        for new in batch:
            if old := self._as_misread(new):
                values = [*_ids(new, old), old.start, new.text, self._until]
                for (found,) in self._connection.execute(_FIND, values):
                    successors.setdefault(found, new.id)
        if successors:
            mark_these(self._connection, self._memory, list(successors))
            places = [name for (name,) in self._connection.execute("SELECT place FROM doomed")]
            remove_marked(self._connection, self._memory)
            drop_places(self._connection, places)
        return set(successors.values())
