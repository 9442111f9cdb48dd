"""Reads watches and alerts, of which a file of an earlier format has none."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

from egomas_ros.memory import rows
from egomas_ros.memory.reader import EVERYTHING, Memory
from egomas_ros.memory.schema import WITH_ALERTS
from egomas_ros.records import Mark, Observation, Scope
from egomas_ros.times import DAY
from egomas_ros.watches import MOST_LOOKED_FOR, Match, Watch

# In `meta`: the last change that was held against the watches, and a number that rises when
# matches are forgotten or expire.
CHECKED, MATCHES_REMOVED = "watched_until", "matches_removed"
TOPIC = "topic"  # The receiver that stands for ROS.
MATCH_COLUMNS = ", ".join(f'"{field.name}"' for field in fields(Match))
MOST_MATCHES = 20  # That an alert is shown with.

_ALERT_COLUMNS = "id, watch, sentence, raised, late, acknowledged"
_STANDS = "EXISTS (SELECT 1 FROM matches WHERE alert = alerts.id AND stands)"
_OPEN = f"acknowledged IS NULL AND {_STANDS}"


@dataclass(frozen=True)
class KeptWatch:
    """A watch with its plan as JSON. It is for what was stored `after` a change."""

    watch: Watch
    plan: str
    after: int = 0


@dataclass(frozen=True)
class KeptAlert:
    """An alert with its first matches by time: those that stand, or if it is withdrawn the rest."""

    id: str
    watch_id: str
    watch: str
    raised: int = 0
    late: bool = False
    acknowledged: int | None = None
    matches: Sequence[Match] = ()
    agents: Sequence[str] = ()  # Of all its matches, as `end` is.
    end: int = 0
    withdrawn: bool = False


def _select(memory: Memory, sql: str, *values: object) -> list[Any]:
    # Asked each time, since a writer may upgrade the file under a reader.
    if memory.db.execute("PRAGMA user_version").fetchone()[0] < WITH_ALERTS:
        return []
    return memory.db.execute(sql, values).fetchall()


def watches(memory: Memory) -> list[KeptWatch]:
    """List the watches, oldest first."""
    sql = "SELECT id, text, understood_as, limits, created, plan, after FROM watches ORDER BY rowid"
    found = _select(memory, sql)
    iso = memory.calendar.iso if found else str
    return [
        KeptWatch(Watch(*row[:3], *map(tuple, json.loads(row[3])), iso(row[4])), *row[5:])  # type: ignore[call-arg]
        for row in found
    ]


def has_watches(memory: Memory) -> bool:
    """Tell whether there is any."""
    return bool(_select(memory, "SELECT 1 FROM watches LIMIT 1"))


def look_for(memory: Memory) -> list[str]:
    """Name the things that the watches ask robots to find."""
    names = dict.fromkeys(name for kept in watches(memory) for name in kept.watch.look_for)
    return list(names)[:MOST_LOOKED_FOR]


def read_match(row: Sequence[Any]) -> Match:
    """Read the values of `MATCH_COLUMNS`."""
    match, marks = Match(*row), json.loads(row[8])
    return replace(match, marks=tuple(Mark(label, tuple(box)) for label, box in marks))


def _with_matches(memory: Memory, row: Sequence[Any]) -> KeptAlert | None:
    alert, its = KeptAlert(*row), "FROM matches WHERE alert = ? AND stands = ?"
    for stands in (True, False):
        sql = f"SELECT {MATCH_COLUMNS} {its} ORDER BY start, observation LIMIT {MOST_MATCHES}"
        if found := _select(memory, sql, alert.id, stands):
            sql = f'SELECT agent, max("end") {its} GROUP BY agent ORDER BY min(start), agent'
            ends = dict(_select(memory, sql, alert.id, stands))
            return replace(
                alert,
                late=bool(alert.late),
                matches=list(map(read_match, found)),
                agents=memory.spellings().all_shown(tuple(ends)),
                end=max(ends.values(), default=0),
                withdrawn=not stands,
            )
    return None  # It has been forgotten this moment.


def _alerts(memory: Memory, rest: str, *values: object) -> list[KeptAlert]:
    found = _select(memory, f"SELECT {_ALERT_COLUMNS} FROM alerts {rest}", *values)
    return list(filter(None, (_with_matches(memory, row) for row in found)))


def latest(memory: Memory, most: int, offset: int = 0, *, only_open: bool) -> list[KeptAlert]:
    """List alerts, the last one raised first. An open one is neither acknowledged nor withdrawn."""
    test = _OPEN if only_open else "1"
    return _alerts(memory, f"WHERE {test} ORDER BY number DESC LIMIT ? OFFSET ?", most, offset)


def count(memory: Memory, *, only_open: bool) -> int:
    """Count the alerts."""
    found = _select(memory, f"SELECT count(*) FROM alerts WHERE {_OPEN if only_open else 1}")
    return found[0][0] if found else 0


def by_id(memory: Memory, ids: Iterable[str]) -> list[KeptAlert]:
    """Give some alerts in the order of their raising, leaving out unknown ones."""
    return _alerts(memory, f"WHERE {rows.among('id')} ORDER BY number", json.dumps(list(ids)))


def within(memory: Memory, scope: Scope = EVERYTHING, most: int = -1) -> list[KeptAlert]:
    """Give by time the alerts that a record in a scope shows. So none is withdrawn."""
    tests, values = rows.scope_tests(replace(memory.spelled_out(scope), kinds=()), DAY)
    sql = f"""SELECT alert FROM matches WHERE stands AND shows AND {tests}
              GROUP BY alert ORDER BY min(start) LIMIT ?"""
    found = by_id(memory, (key for (key,) in _select(memory, sql, *values, most)))
    return sorted(found, key=lambda alert: alert.matches[0].start)


def due(memory: Memory, receiver: str, most: int) -> dict[str, int]:
    """Name the alerts that a receiver is yet to hear of, each with the number of its news."""
    sql = """SELECT alert, due FROM notices CROSS JOIN alerts ON id = alert
             WHERE receiver = ? AND due AND NOT in_doubt ORDER BY number LIMIT ?"""
    return dict(_select(memory, sql, receiver, most))


def any_in_doubt(memory: Memory) -> bool:
    """Tell whether a correction may have withdrawn an alert, and nobody has settled that."""
    return bool(_select(memory, "SELECT 1 FROM alerts WHERE in_doubt LIMIT 1"))


def stored_between(memory: Memory, after: int, until: int, most: int) -> dict[int, Observation]:
    """Give the next observations that were stored, revised or corrected, by change number."""
    sql = f"""SELECT change, {rows.OBSERVATION_COLUMNS} FROM observations
              WHERE change > ? AND change <= ? ORDER BY change LIMIT ?"""
    found, read = memory.db.execute(sql, [after, until, most]), memory.observation_reader()
    return {row[0]: read(row[1:]) for row in found.fetchall()}
