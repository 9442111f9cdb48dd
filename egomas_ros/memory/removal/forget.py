"""Forgets an agent, a span or a place, and leaves no trace of it in the memory's files."""

import json
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory import misread, rows, tombstones, traces
from egomas_ros.memory.index.generation import Advance
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import Removed, mark, mark_these, remove_marked, reopen
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Scope, name_key
from egomas_ros.settings.privacy import visits
from egomas_ros.settings.team import Team
from egomas_ros.times import LATEST

FORGETS = "forgets"  # In `meta`: how many orders have been carried out.
_MARKED = 'SELECT agent, start, "end" FROM doomed'
_MOST_NAMES = 1000


@dataclass(frozen=True)
class Order:
    """The records that a person means: names as typed, and ISO times."""

    agents: Sequence[str] = ()
    places: Sequence[str] = ()
    since: str = ""
    until: str = ""


def _resolve(what: str, typed: Sequence[str], known: Iterable[str]) -> tuple[str, ...]:
    """Give every spelling of the names. A slip must not pass for "nothing to forget"."""
    if len(typed) > _MOST_NAMES:
        raise InputError(f"name at most {_MOST_NAMES} {what}s")
    names, found = sorted(set(known)), set()
    for name in typed:
        if not (same := [one for one in names if name_key(one) == name_key(name)]):
            listed = ", ".join(names[:30]) or "none"
            raise InputError(f"there is no {what} {name[:40]!r}; the memory knows: {listed}")
        found.update(same)
    return tuple(sorted(found))


def read_order(order: Order, memory: Memory, team: Team) -> Scope:
    """Give what an order names, or raise `InputError`."""
    earlier = memory.forgotten()
    names = [*(agent.name for agent in memory.agents()), *(robot.name for robot in team.robots)]
    agents = _resolve("agent", order.agents, [*names, *(a for s in earlier for a in s.agents)])
    names = [*memory.places(), *team.privacy.areas, *(area.name for area in team.areas)]
    places = _resolve("place", order.places, [*names, *(p for s in earlier for p in s.places)])
    calendar = memory.calendar
    since = calendar.parse(order.since) if order.since else 0
    until = calendar.parse_end(order.until) if order.until else LATEST
    if since > until:
        raise InputError("since is after until")
    return Scope(since, until, agents, places)


def scope_of(order: Order, memory: Memory, team: Team, now: int) -> Scope:
    """Give what to forget, or raise `InputError`."""
    if not (order.agents or order.places or order.since or order.until):
        raise InputError("say what to forget: an agent, a place, or a span of time")
    scope = read_order(order, memory, team)
    if scope.since > now and not any(memory.observations(scope, limit=1)):
        raise InputError("since is in the future; to record nothing then, set privacy.hours")
    return scope


def count(memory: Memory, scope: Scope) -> int:
    """Count the observations that `remove` would take."""
    later = _telling_of(memory.db.conn, memory.spelled_out(scope))
    if not scope.places:
        return memory.count_in(scope) + len(later)
    there = {o.id: (o.agent, o.start, o.end) for o in memory.observations(scope)}
    beside = {o.id for visit in visits(there.values()) for o in memory.observations(visit)}
    return len(beside.union(there, later))


def _telling_of(connection: sqlite3.Connection, scope: Scope) -> list[str]:
    """Give the later observations that carry a change in the scope: a leaving is noticed late."""
    return [seen.id for seen in traces.after(connection, scope) if traces.tells_of(seen, scope)]


def _cut_stays(connection: sqlite3.Connection, stones: Sequence[Scope]) -> list[str]:
    """Rewrite the later observations whose stays reach back into some scopes, and give them."""
    ids = []
    for stone in stones:
        for seen in traces.after(connection, stone):
            if (cut := traces.cut_short(seen, [stone])) is not seen:
                sql = "UPDATE observations SET extra = ? WHERE id = ?"
                connection.execute(sql, [json.dumps(dict(cut.extra)), seen.id])
                ids.append(seen.id)
    return ids


def _up_to_now(connection: sqlite3.Connection, scope: Scope, now: int) -> Iterator[Scope]:
    """End a scope at the present, so that recording goes on. Each clock has its own present."""
    ahead = connection.execute(f"{_MARKED} WHERE start > ?", [now]).fetchall()
    for stay in visits(ahead):
        since, until = max(stay.since, scope.since), min(stay.until, scope.until)
        yield replace(scope, since=since, until=until, agents=stay.agents)
    if scope.since <= now:
        yield replace(scope, until=min(scope.until, now))


def _retire(connection: sqlite3.Connection, spellings: Sequence[str]) -> None:
    """Take a robot with no records left off the team, until it is heard again."""
    run, names, is_its = connection.execute, [json.dumps(spellings)], rows.among("name")
    if not run(f"SELECT 1 FROM agents WHERE {is_its} AND observations", names).fetchone():
        run(f"UPDATE agents SET heard = NULL WHERE {is_its}", names)
        run(f"DELETE FROM gaps WHERE {rows.among('agent')}", names)


def remove(writer: MemoryWriter, scope: Scope, now: int) -> Removed:
    """Remove a scope in one commit and set its tombstones. `scrub` must follow."""
    with writer.occupied(), writer.transaction() as connection:
        upgraded = misread.note_upgrade(connection, writer.memory)
        spellings = writer.memory.spellings()
        scope = spellings.spelled_out(scope)
        mark(connection, writer.memory, scope)
        misread.note_forgetting(connection, upgraded, scope)
        stones = list(map(spellings.spelled_out, _up_to_now(connection, scope, now)))
        for stone in stones:
            tombstones.add(connection, stone)
        noted = {FORGETS: (writer.memory.setting(FORGETS) or 0) + 1, tombstones.SCRUB_DUE: 1}
        for visit in visits(connection.execute(_MARKED).fetchall() if scope.places else ()):
            mark(connection, writer.memory, visit)
            tombstones.add(connection, visit)
        connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", noted.items())
        mark_these(connection, writer.memory, _telling_of(connection, scope))
        removed = remove_marked(connection, writer.memory)
        events = reopen(connection, writer.memory, _cut_stays(connection, stones))
        for name in scope.agents if not scope.since and not scope.places else ():
            _retire(connection, spellings.of(name))
        return replace(removed, events=removed.events + events)


def scrub_is_due(memory: Memory) -> bool:
    """Tell whether a forget was cut short between `remove` and the end of `scrub`."""
    return bool(memory.setting(tombstones.SCRUB_DUE))


def cache_folder(memory: Memory) -> Path:
    """Give the folder for anything derived from a memory. It may be deleted at any time."""
    return Path(f"{memory.path.resolve()}.cache")


def scrub(writer: MemoryWriter, advance: Advance | None = None) -> None:
    """Write the file and the index anew: both keep scraps of what was deleted from them."""
    with writer.occupied():
        writer.compact(rewrite=True)
    writer.rebuild_index(advance)
    try:
        if (cache := cache_folder(writer.memory)).exists():
            shutil.rmtree(cache)
    except OSError as error:
        raise UnavailableError(f"{cache} cannot be removed: {error}") from error
    writer.remember(tombstones.SCRUB_DUE, 0)
