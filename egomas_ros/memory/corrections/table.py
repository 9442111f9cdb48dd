"""Reads the table `corrections`, which a file of an earlier format does not have."""

import heapq
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from egomas_ros import facts
from egomas_ros.extras import Asked, Corrected
from egomas_ros.memory import rows
from egomas_ros.memory.reader import EVERYTHING, Memory
from egomas_ros.memory.schema import WITH_CORRECTIONS
from egomas_ros.records import Correction, Observation, Scope
from egomas_ros.times import DAY, Calendar

WRONG, REWRITTEN, UNDONE = "wrong", "rewritten", "undone"
COLUMNS = f"change, state, changed, new_text, {rows.OBSERVATION_COLUMNS}"
_IN_FORCE = f"state != '{UNDONE}'"
_INSTEAD_OF_TEXT = "(marked wrong)"  # For a reader of an export that knows nothing of corrections.


@dataclass(frozen=True)
class Entry:
    """The latest thing that was done to one record. `change` is in step with the observations'."""

    change: int
    state: str
    changed: int  # When, by the clock of the machine that did it.
    text: str
    original: Observation

    @classmethod
    def read(cls, row: Sequence[Any]) -> "Entry":
        """Read the values of `COLUMNS`."""
        return cls(row[0], row[1], row[2], row[3], rows.read_observation(row[4:]))

    def _withheld(self) -> dict[str, str]:
        """Give the part of `extra` that says what the original text says."""
        seen = self.original
        keys = [facts.KEY] if facts.facts_of(seen) else []
        keys += Asked.KEYS if seen.kind == "look" else ()
        return {key: seen.extra[key] for key in keys if key in seen.extra}

    def _marked(self, text: str, mark: Corrected) -> Observation:
        withheld = self._withheld()
        kept = {key: value for key, value in self.original.extra.items() if key not in withheld}
        return replace(self.original, text=text, extra=kept | mark.extra())

    def standing(self) -> Observation | None:
        """Give what answers rest on in its place."""
        if self.state == REWRITTEN:
            return self._marked(self.text, Corrected(at=self.changed, original=self.original.text))
        return self.original if self.state == UNDONE else None

    def exported(self) -> Observation:
        """Give one observation from which `ingest` makes the original and its correction again."""
        mark = Corrected(
            at=self.changed,
            original=self.original.text,
            wrong=self.state == WRONG,
            withheld=self._withheld(),
        )
        return self._marked(self.text or _INSTEAD_OF_TEXT, mark)

    def shown(self, calendar: Calendar) -> Correction:
        """Give it as people and programs are told of it."""
        seen = self.original
        return Correction(
            id=seen.id,
            state=self.state,
            changed=calendar.iso(self.changed),
            text=seen.text if self.state == UNDONE else self.text,
            original=seen.text,
            agent=seen.agent,
            start=calendar.iso(seen.start),
            end=calendar.iso(seen.end),
            place=seen.place,
            kind=seen.kind,
            speaker=seen.speaker,
        )


def _select(memory: Memory, columns: str, rest: str, values: Sequence[object]) -> list[Any]:
    # Asked each time, since a writer may upgrade the file under a reader.
    if memory.db.execute("PRAGMA user_version").fetchone()[0] < WITH_CORRECTIONS:
        return []
    return memory.db.execute(f"SELECT {columns} FROM corrections {rest}", values).fetchall()


def _entries(memory: Memory, rest: str, values: Sequence[object]) -> list[Entry]:
    shown = memory.spellings().observation
    found = map(Entry.read, _select(memory, COLUMNS, rest, values))
    return [replace(entry, original=shown(entry.original)) for entry in found]


def changed_since(memory: Memory, change: int) -> list[tuple[int, str]]:
    """Give the change number and id of each record corrected, or put back, after a change.

    A rewritten or restored one has that number in `observations` too. A wrong one is not there.
    """
    return _select(memory, "change, id", "WHERE change > ? ORDER BY change", [change])


def of(memory: Memory, ids: Iterable[str]) -> dict[str, Entry]:
    """Give the corrections in force of some records, by id."""
    found = _entries(memory, f"WHERE {_IN_FORCE} AND {rows.among('id')}", [json.dumps(list(ids))])
    return {entry.original.id: entry for entry in found}


def within(memory: Memory, scope: Scope = EVERYTHING) -> list[Entry]:
    """Give the corrections in force of a scope's records, in the order of those."""
    tests, values = rows.scope_tests(memory.spelled_out(scope), DAY)
    return _entries(memory, f"WHERE {_IN_FORCE} AND {tests} ORDER BY start, agent, id", values)


def wrong_in(memory: Memory, scope: Scope = EVERYTHING) -> list[Observation]:
    """Give a scope's records that are marked wrong, and so are not among the observations."""
    return [entry.original for entry in within(memory, scope) if entry.state == WRONG]


def latest(memory: Memory, most: int, offset: int = 0) -> list[Correction]:
    """List the corrections in force, the last one made first."""
    rest = f"WHERE {_IN_FORCE} ORDER BY changed DESC, change DESC LIMIT ? OFFSET ?"
    calendar = memory.calendar
    return [entry.shown(calendar) for entry in _entries(memory, rest, [most, offset])]


def with_those_of(
    standing: Iterable[Observation], corrected: Sequence[Observation]
) -> Iterator[Observation]:
    """Put another form of the corrected records among observations that come by time."""
    ids = {seen.id for seen in corrected}
    others = (seen for seen in standing if seen.id not in ids)
    return heapq.merge(others, corrected, key=lambda seen: seen.start)


def as_received(memory: Memory, scope: Scope) -> Iterator[Observation]:
    """Stream a scope as if nothing had been corrected, for whoever must not store it twice."""
    originals = [entry.original for entry in within(memory, scope)]
    return with_those_of(memory.observations(scope), originals)
