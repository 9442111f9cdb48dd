"""What was forgotten, kept as scopes: they turn late arrivals away, and tell robots what to do."""

import json
import sqlite3
import time
import uuid
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from egomas_ros.records import Scope
from egomas_ros.times import HOUR, LATEST

PAGE = 200  # Tombstones in one reply to a robot.
LAST_REMOVAL = "last_removal"  # In `meta`: the change number that the latest removal took.
EXPIRED_BEFORE = "expired_before"  # In `meta`: retention has removed all that starts earlier.
SCRUB_DUE = "scrub_due"  # In `meta`, from a removal until the files are clear of it.
FORGETS = "forgets"  # In `meta`: it rises when an order has been carried out.
REMOVAL_DUE = "removal_due"  # In `meta`: the first tombstone whose records may still be there.
# In `meta`, before a number: that tombstone ends at the present, this by the system's clock.
_OPEN_ENDED = "open_ended:"

_COLUMNS = "since, until, agents, places, kinds"
_CONCERNS = "(agents = '[]' OR name_key({}) IN (SELECT name_key(value) FROM json_each(agents)))"


def _scope(row: Sequence[Any]) -> Scope:
    return Scope(row[0], row[1], *(tuple(json.loads(listed)) for listed in row[2:]))


def add(connection: sqlite3.Connection, scope: Scope) -> None:
    """Set a tombstone."""
    lists = map(json.dumps, (scope.agents, scope.places, scope.kinds))
    connection.execute(
        f"INSERT INTO tombstones (id, {_COLUMNS}) VALUES (?, ?, ?, ?, ?, ?)",
        [uuid.uuid4().hex, scope.since, scope.until, *lists],
    )


def note_open_end(connection: sqlite3.Connection, number: int) -> None:
    """Note that a tombstone means "until now", which for a robot is by its own clock."""
    row = [f"{_OPEN_ENDED}{number}", time.time_ns()]
    connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", row)


def take_back(connection: sqlite3.Connection, now: int) -> None:
    """End at `now` those that meant the present, and lie far past it: that clock was wrong."""
    sql = f"""UPDATE tombstones SET until = max(since, :now) WHERE until > :now + {HOUR}
              AND since < until AND '{_OPEN_ENDED}' || number IN (SELECT key FROM meta)"""
    if connection.execute(sql, {"now": now}).rowcount:
        sql = f"UPDATE meta SET value = min(value, ?) WHERE key GLOB '{_OPEN_ENDED}*'"
        connection.execute(sql, [now])


def by_its_clock(connection: sqlite3.Connection, after: int, lead: int) -> dict[int, Scope]:
    """Give those after a number that end later by a clock which is `lead` ahead of the system's."""
    sql = f"""SELECT number, value, {_COLUMNS} FROM meta JOIN tombstones
              ON number = CAST(substr(key, {len(_OPEN_ENDED) + 1}) AS INTEGER)
              WHERE key GLOB '{_OPEN_ENDED}*' AND number > ? AND value + ? > until"""
    return {
        row[0]: replace(_scope(row[2:]), until=min(row[1] + lead, LATEST))
        for row in connection.execute(sql, [after, lead])
    }


def drop_before(connection: sqlite3.Connection, horizon: int) -> None:
    """Drop those that retention's own covers, so that their number stays small."""
    # A robot's last one stays, or it would be sent them all again.
    connection.execute(
        "DELETE FROM tombstones WHERE until < ? AND number NOT IN (SELECT forgotten FROM agents)",
        [horizon],
    )


def within(
    connection: sqlite3.Connection, since: int, until: int, *, up_to: int = LATEST
) -> list[Scope]:
    """List those that overlap a span, `up_to` a tombstone's number."""
    sql = f"SELECT {_COLUMNS} FROM tombstones WHERE until >= ? AND since <= ? AND +number <= ?"
    return [_scope(row) for row in connection.execute(sql, [since, until, up_to])]


def latest(connection: sqlite3.Connection, scope: Scope, most: int) -> list[Scope]:
    """List the last few that overlap a scope's span, and concern one of its agents."""
    sql = f"""SELECT {_COLUMNS} FROM tombstones WHERE until >= :since AND since <= :until AND (
                  '[]' IN (agents, :agents) OR EXISTS (
                      SELECT 1 FROM json_each(agents)
                      WHERE name_key(value) IN (SELECT name_key(value) FROM json_each(:agents))))
              ORDER BY until DESC LIMIT :most"""
    values = {"since": scope.since, "until": scope.until, "agents": json.dumps(scope.agents)}
    return [_scope(row) for row in connection.execute(sql, values | {"most": most})]


def starting_at(connection: sqlite3.Connection, number: int) -> list[Scope]:
    """List one and all that were set after it."""
    sql = f"SELECT {_COLUMNS} FROM tombstones WHERE number >= ? ORDER BY number"
    return [_scope(row) for row in connection.execute(sql, [number])]


def last_number(connection: sqlite3.Connection) -> int:
    """Give the newest one's number, or zero."""
    return connection.execute("SELECT max(number) FROM tombstones").fetchone()[0] or 0


def without_expiry(connection: sqlite3.Connection, scopes: Sequence[Scope]) -> list[Scope]:
    """Leave out what retention has passed. Its edge moves on, and would keep parting a stay."""
    sql = "SELECT coalesce(max(value), 0) FROM meta WHERE key = ?"
    expired = connection.execute(sql, [EXPIRED_BEFORE]).fetchone()[0] if scopes else 0
    return [scope for scope in scopes if scope.until > expired]


def number_of(connection: sqlite3.Connection, tombstone_id: str) -> int:
    """Give a tombstone's number; zero for one of another memory, so that all are sent again."""
    sql = "SELECT coalesce(max(number), 0) FROM tombstones WHERE id = ?"
    number: int = connection.execute(sql, [tombstone_id]).fetchone()[0]
    return number


def _for(agent: str, scope: Scope) -> Scope:
    """A robot looks for its name as it spells it."""
    is_spelled_otherwise = scope.agents and agent not in scope.agents and scope.has_agent(agent)
    return replace(scope, agents=(*scope.agents, agent)) if is_spelled_otherwise else scope


def after(connection: sqlite3.Connection, number: int, agent: str, lead: int) -> dict[str, Scope]:
    """Give the next page of those that concern a robot, by id, oldest first, and by its clock."""
    # A robot may pass on observations in another's name, so only visits are for it alone.
    sql = f"""SELECT number, id, {_COLUMNS} FROM tombstones
              WHERE number > ? AND (kinds = '[]' OR {_CONCERNS.format("?")})
              ORDER BY number LIMIT {PAGE}"""
    later = by_its_clock(connection, number, lead)
    return {
        row[1]: _for(agent, later.get(row[0]) or _scope(row[2:]))
        for row in connection.execute(sql, [number, agent])
    }


def waiting_for(connection: sqlite3.Connection, listed: Sequence[str] = ()) -> list[str]:
    """Name the robots, heard or only `listed`, that have not confirmed all that concerns them."""
    # Beside max(), SQLite takes a plain column from the row that has the maximum.
    sql = f"""WITH robots AS (
                  SELECT name, max(forgotten) AS forgotten FROM agents
                  WHERE heartbeat IS NOT NULL GROUP BY name_key(name))
              SELECT name FROM (
                  SELECT * FROM robots UNION SELECT value, 0 FROM json_each(?)
                  WHERE name_key(value) NOT IN (SELECT name_key(name) FROM robots)
              ) AS robot WHERE EXISTS (
                  SELECT 1 FROM tombstones AS stone WHERE number > robot.forgotten
                  AND {_CONCERNS.format("robot.name")}) ORDER BY name"""
    return [name for (name,) in connection.execute(sql, [json.dumps(list(listed))])]


def overtook(connection: sqlite3.Connection, window: int, change: int) -> bool:
    """Tell whether events made from a window as of `change` may quote what is now forgotten."""
    sql = """SELECT 1 FROM meta WHERE key = ? AND value > ?
             AND NOT EXISTS (SELECT 1 FROM windows WHERE start = ? AND change = ?)"""
    return bool(connection.execute(sql, [LAST_REMOVAL, change, window, change]).fetchone())
