"""Clears the way for the rows of a log that an earlier release stored at a wrong time.

It read a date in one column, passed over the clock in the next, and so stored midnight. Ids are
derived from the time, so reading the log again would otherwise double each row.
"""

import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import mark_these, remove_marked
from egomas_ros.records import MISREAD_START, Observation
from egomas_ros.times import LATEST

# In `meta`: the last change that such a release made. A later record at midnight is meant so.
MISREAD_UNTIL = "misread_until"

_FIND = """SELECT id FROM observations
           WHERE id IN (?, ?, ?) AND +start = ? AND text = ? AND +change <= ?"""


def _ids(new: Observation, start: int) -> list[str]:
    """Give the ids that it may have had: its own, or one derived before or after it got a place."""
    old = replace(new, id="", start=start, end=start)
    return [new.id, old.checked().id, replace(old, place="").checked().id]


def remove_misread(
    connection: sqlite3.Connection, memory: Memory, batch: Sequence[Observation]
) -> set[str]:
    """Remove the earlier readings of a batch, and give the ids of those that stand in for them."""
    if (until := memory.setting(MISREAD_UNTIL)) is None:
        until = memory.last_change()
        connection.execute("INSERT INTO meta VALUES (?, ?)", [MISREAD_UNTIL, until])
    successors: dict[str, str] = {}
    for new in batch if until else ():
        noted = new.extra.get(MISREAD_START, "")
        if noted.isdecimal() and len(noted) < 20 and (start := int(noted)) <= LATEST:
            for (old,) in connection.execute(_FIND, [*_ids(new, start), start, new.text, until]):
                successors.setdefault(old, new.id)
    if successors:
        mark_these(connection, memory, list(successors))
        remove_marked(connection, memory)
    return set(successors.values())
