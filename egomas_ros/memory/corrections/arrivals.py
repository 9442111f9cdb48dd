"""Recognises, in a batch, the records that have been corrected, and those that an export marks."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.extras import Corrected
from egomas_ros.memory.corrections.table import COLUMNS, REWRITTEN, UNDONE, WRONG, Entry
from egomas_ros.memory.rows import among
from egomas_ros.records import CORRECTION, Observation, name_key


def unpacked(given: Observation) -> tuple[Observation, Entry | None]:
    """Part an export's corrected record into its original and what was done to that."""
    if not (mark := Corrected.read(given.extra)):
        return given, None
    kept = {key: value for key, value in given.extra.items() if key != CORRECTION}
    original = replace(given, text=mark.original, extra=kept | mark.withheld)
    state, text = (WRONG, "") if mark.wrong else (REWRITTEN, given.checked().text)
    return original, Entry(0, state, mark.at, text, original)


def _likeness(seen: Observation) -> tuple[object, ...]:
    """Under another spelling of its agent, a record has another id."""
    return name_key(seen.agent), seen.start, *seen.said


class Arrivals:
    """Serves one batch, inside its transaction. One query does for all of it."""

    def __init__(self, connection: sqlite3.Connection, batch: Sequence[Observation]) -> None:
        self._connection = connection
        sql = f"""SELECT {COLUMNS} FROM corrections
                  WHERE state != '{UNDONE}' AND ({among("start")} OR {among("id")})"""
        values = [json.dumps([o.start for o in batch]), json.dumps([o.id for o in batch])]
        found = [Entry.read(row) for row in connection.execute(sql, values)]
        self._by_id = {entry.original.id: entry for entry in found}
        self._alike = {_likeness(entry.original): entry for entry in found}

    def entry_of(self, new: Observation) -> Entry | None:
        """Give the correction in force of a record that comes again."""
        if not self._by_id:
            return None
        alike = self._alike.get(_likeness(new))
        is_respelled = alike and alike.original.agent != new.agent
        return self._by_id.get(new.id) or (alike if is_respelled else None)

    def revise(self, entry: Entry, new: Observation) -> Observation | None:
        """Let a later revision move the original's end. Give what is then to stand in its place."""
        sql = 'UPDATE corrections SET "end" = ?, revision = ? WHERE id = ? AND revision < ?'
        values = [new.end, new.revision, entry.original.id, new.revision]
        if not self._connection.execute(sql, values).rowcount:
            return None
        longer = replace(entry.original, end=new.end, revision=new.revision)
        return replace(entry, original=longer).standing()
