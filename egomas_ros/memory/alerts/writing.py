"""Changes the tables of watches and alerts."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from operator import attrgetter

from egomas_ros.errors import InputError
from egomas_ros.memory.alerts import reading
from egomas_ros.memory.alerts.reading import CHECKED, MATCH_COLUMNS, TOPIC, KeptWatch, read_match
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.times import DAY, HOUR, MINUTE
from egomas_ros.watches import MAX_WATCHES, Match, Watch

LATE = 2 * MINUTE  # From the end of a record to its alert.
NEIGHBOURS = 30  # On each side of a match, to find its incident among.
_NEWS = "UPDATE notices SET due = due + 1 WHERE alert = ?"

_values_of = attrgetter(*(field.name for field in fields(Match)))

# Gives a new match its alert, from the matches of its watch around it.
Join = Callable[[Match, Sequence[Match]], Match]


@dataclass(frozen=True)
class Checked:
    """What was found among the changes up to one. Each match comes with its change number."""

    until: int
    matches: Sequence[tuple[int, Match]] = ()
    problems: Sequence[str] = ()


def add_watch(writer: MemoryWriter, kept: KeptWatch, now: int) -> Watch:
    """Store a watch, for what is stored from now on. Safe to repeat."""
    memory, watch = writer.memory, kept.watch
    with writer.transaction() as connection:
        known, last = [one.watch.id for one in reading.watches(memory)], memory.last_change()
        if watch.id not in known and len(known) >= MAX_WATCHES:
            raise InputError(f"a memory holds at most {MAX_WATCHES} watches; remove one first")
        if not known:
            connection.execute("REPLACE INTO meta VALUES (?, ?)", [CHECKED, last])
        limits = json.dumps([watch.places, watch.agents, watch.hours, watch.look_for])
        connection.execute(
            "INSERT OR IGNORE INTO watches VALUES (?, ?, ?, ?, ?, ?, ?)",
            [watch.id, watch.text, watch.understood_as, limits, now, kept.plan, last],
        )
    return next((one.watch for one in reading.watches(memory) if one.watch.id == watch.id), watch)


def remove_watch(writer: MemoryWriter, key: str) -> Watch:
    """Remove a watch. Its alerts stay."""
    with writer.transaction(freeing=True) as connection:
        for kept in reading.watches(writer.memory):
            if kept.watch.id == key:
                connection.execute("DELETE FROM watches WHERE id = ?", [key])
                connection.execute("DELETE FROM matches WHERE watch = ? AND NOT shows", [key])
                return kept.watch
    raise InputError(f"there is no watch {key[:40]!r}; `egomas watch list` shows the ids")


def acknowledge(writer: MemoryWriter, key: str, now: int) -> None:
    """Note that a person has seen an alert. Safe to repeat."""
    with writer.transaction() as connection:
        if not connection.execute("SELECT 1 FROM alerts WHERE id = ?", [key]).fetchone():
            raise InputError(f"there is no alert {key[:40]!r}; `egomas watch alerts` shows the ids")
        sql = "UPDATE alerts SET acknowledged = ? WHERE id = ? AND acknowledged IS NULL"
        if connection.execute(sql, [now, key]).rowcount:
            connection.execute(f"{_NEWS} AND receiver = ?", [key, TOPIC])


def note_told(writer: MemoryWriter, receiver: str, told: Mapping[str, int]) -> None:
    """Note what a receiver has heard of those that were `due`. Later news stays due."""
    sql = "UPDATE notices SET due = 0 WHERE receiver = ? AND alert = ? AND due = ?"
    # Even on a full disk, or it would be sent again after a restart.
    with writer.transaction(freeing=True) as connection:
        connection.executemany(sql, [(receiver, *one) for one in told.items()])


def _around(
    connection: sqlite3.Connection, match: Match, most: int, *, is_there: bool
) -> list[Match]:
    """Give so many matches before a match and after it: in its place, or else in any."""
    place, reach = ([match.place], DAY) if is_there else ([], match.reach + HOUR)
    sql = f"""SELECT {MATCH_COLUMNS} FROM matches WHERE watch = ? AND start BETWEEN ? AND ?
              AND stands {"AND place = ?" if is_there else ""} ORDER BY start"""
    spans = {"DESC": (match.start - reach, match.start), "": (match.start + 1, match.end + reach)}
    return [
        read_match(row)
        for order, span in spans.items()
        for row in connection.execute(f"{sql} {order} LIMIT {most}", [match.watch, *span, *place])
    ]


def _joined(connection: sqlite3.Connection, match: Match, join: Join) -> Match:
    """Most go on from the last in their place, so the rest are read only if that fails."""
    nearest = _around(connection, match, 1, is_there=True)
    if (joined := join(match, nearest)).alert in (other.alert for other in nearest):
        return joined
    there, anywhere = (_around(connection, match, NEIGHBOURS, is_there=so) for so in (True, False))
    return join(match, [*there, *anywhere])


def _put(connection: sqlite3.Connection, match: Match, join: Join) -> Match:
    sql = "SELECT alert, stands FROM matches WHERE watch = ? AND observation = ? AND shows"
    known = connection.execute(sql, [match.watch, match.observation]).fetchone()
    if known and not match.shows:  # Rewritten to the opposite. Its alert keeps what it said.
        return match
    if known:  # Its scene has gone on, or it was corrected and shows it still.
        match = replace(match, alert=known[0])
        connection.execute("UPDATE alerts SET in_doubt = 1 WHERE id = ? AND NOT ?", known)
    elif match.shows:
        match = _joined(connection, match, join)
    values = list(_values_of(match))
    values[8] = json.dumps([(mark.label, mark.box) for mark in match.marks])
    marks = ", ".join("?" * len(values))
    connection.execute(f"REPLACE INTO matches ({MATCH_COLUMNS}) VALUES ({marks})", values)
    return match


def _settle(connection: sqlite3.Connection, until: int) -> None:
    """Withdraw the alerts that corrections have left with nothing, and bring back the others."""
    sql = """
        SELECT id, withdrawn, NOT EXISTS (SELECT 1 FROM matches WHERE alert = alerts.id AND stands)
        FROM alerts WHERE in_doubt AND NOT EXISTS (
            SELECT 1 FROM matches CROSS JOIN observations AS o ON o.id = observation
            WHERE alert = alerts.id AND NOT stands AND change > ?)
    """
    for key, was_withdrawn, is_withdrawn in connection.execute(sql, [until]).fetchall():
        sql = "UPDATE alerts SET in_doubt = 0, withdrawn = ? WHERE id = ?"
        connection.execute(sql, [is_withdrawn, key])
        if is_withdrawn != was_withdrawn:
            connection.execute(_NEWS, [key])


def record(
    writer: MemoryWriter, checked: Checked, join: Join, now: int, receivers: Iterable[str]
) -> list[str]:
    """Commit the matches together with how far checking has come, and name the new alerts."""
    raised, hearers = [], [TOPIC, *receivers]
    with writer.transaction() as connection:
        run = connection.execute
        sentences = dict(run("SELECT id, text FROM watches"))
        for change, found in sorted(checked.matches, key=lambda one: (one[1].start, one[0])):
            # It may have been forgotten, corrected or revised since. The last two are checked anew.
            is_there = run("SELECT 1 FROM observations WHERE change = ?", [change]).fetchone()
            if not (is_there and found.watch in sentences):
                continue
            if not (match := _put(connection, found, join)).alert:
                continue
            is_new = run(
                "INSERT OR IGNORE INTO alerts (id, watch, sentence, raised, late) "
                "VALUES (?, ?, ?, ?, ?)",
                [match.alert, match.watch, sentences[match.watch], now, now - match.end > LATE],
            ).rowcount
            if is_new:
                raised.append(match.alert)
                notices = [(match.alert, receiver) for receiver in hearers]
                connection.executemany("REPLACE INTO notices VALUES (?, ?, 1)", notices)
        _settle(connection, checked.until)
        run("REPLACE INTO meta VALUES (?, ?)", [CHECKED, checked.until])
    return raised
