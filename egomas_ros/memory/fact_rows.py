"""Fills the table `facts`, which says which observations hold which thing, act or change.

The facts themselves stay in the observation's `extra`, so that a row is all that is exported.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Literal

from egomas_ros.facts import KEY, PERSON, Facts, facts_of
from egomas_ros.memory import rows
from egomas_ros.records import FIRST_HAND, Observation

# `thing`: its name. `item`: what is worn or held. `act`: a posture or what is done. `track`: a
# person's. `change`: the verb. `writing`: its kind. `view`: "moved" or "still".
Topic = Literal["thing", "item", "act", "track", "change", "writing", "view"]
Key = tuple[Topic, str]

# `instr` spares parsing most rows.
MAY_HAVE_FACTS = f"instr(extra, '{json.dumps(KEY)}')"


def keys_of(seen: Observation) -> set[Key]:
    """Give all that an observation can be found by. A look holds one thing only, and has none."""
    facts = facts_of(seen) if seen.kind in FIRST_HAND else None
    return set(_keys(facts)) if facts else set()


def _keys(facts: Facts) -> Iterator[Key]:
    yield "view", "moved" if facts.moved else "still"
    involved = [one for c in facts.changes for one in (c.thing, c.by, c.to) if one]
    for thing in (*facts.things, *involved):
        yield "thing", thing.name
        yield from (("item", item) for item in (*thing.wears, *thing.holds))
        yield from (("act", act) for act in (thing.posture, *thing.does) if act)
        if thing.track and thing.name == PERSON:
            yield "track", thing.track
    yield from (("change", change.verb) for change in facts.changes)
    yield from (("writing", writing.kind) for writing in facts.writing)


def add(connection: sqlite3.Connection, observations: Iterable[Observation]) -> None:
    """Enter new observations."""
    entries = ((*key, seen.start, seen.id) for seen in observations for key in keys_of(seen))
    connection.executemany("INSERT OR IGNORE INTO facts VALUES (?, ?, ?, ?)", entries)


def add_stored(connection: sqlite3.Connection) -> None:
    """Enter what was stored before there was such a table: an older base keeps any `extra`."""
    sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE {MAY_HAVE_FACTS}"
    add(connection, map(rows.read_observation, connection.execute(sql)))
