"""Forgets an agent, a span or a place, and leaves no trace of it in the memory's files."""

import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory import leads, misread, tombstones, traces
from egomas_ros.memory.corrections.table import as_received, wrong_in
from egomas_ros.memory.index.generation import Advance
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import steps
from egomas_ros.memory.removal.delete import Removed
from egomas_ros.memory.strays import dating, note_span
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Scope, name_key
from egomas_ros.settings.privacy import visits
from egomas_ros.settings.team import Team
from egomas_ros.text.site_words import SiteWords
from egomas_ros.times import LATEST

_MOST_NAMES = 1000
_ALL, _THE_FILE = 1, 2  # What `tombstones.SCRUB_DUE` says is left to clear.

_Span = tuple[str, int, int]  # An observation's agent, start and end.


@dataclass(frozen=True)
class Order:
    """The records that a person means: names as typed, and ISO times."""

    agents: Sequence[str] = ()
    places: Sequence[str] = ()
    since: str = ""
    until: str = ""


def _resolve(
    what: str, typed: Sequence[str], known: Iterable[str], words: SiteWords, *, by_any_name: bool
) -> tuple[str, ...]:
    """Give every spelling of the names. A slip must not pass for "nothing to forget"."""
    if len(typed) > _MOST_NAMES:
        raise InputError(f"name at most {_MOST_NAMES} {what}s")
    names, found = sorted(set(known)), set()
    for name in typed:
        same = [one for one in names if name_key(one) == name_key(name)]
        if by_any_name:
            same += words.among(name, names)
        elif not same and (stored := words.among(name, names)):
            raise InputError(
                f"the {what} {name!r} is stored as {', '.join(stored)}; forgetting is for good, "
                "so it takes only the names that are stored"
            )
        if not same:
            listed = ", ".join(names[:30]) or "none"
            raise InputError(f"there is no {what} {name[:40]!r}; the memory knows: {listed}")
        found.update(same)
    return tuple(sorted(found))


def read_order(order: Order, memory: Memory, team: Team, *, by_any_name: bool = False) -> Scope:
    """Give what an order names, or raise `InputError`. The vocabulary counts `by_any_name`."""
    resolve = partial(_resolve, words=team.words, by_any_name=by_any_name)
    wrong = [Scope(agents=(seen.agent,), places=(seen.place,)) for seen in wrong_in(memory)]
    earlier = [*memory.forgotten(), *wrong]
    names = [*(agent.name for agent in memory.agents()), *(robot.name for robot in team.robots)]
    agents = resolve("agent", order.agents, [*names, *(a for s in earlier for a in s.agents)])
    names = [*memory.places(), *team.privacy.areas, *(area.name for area in team.areas)]
    places = resolve("place", order.places, [*names, *(p for s in earlier for p in s.places if p)])
    calendar = memory.calendar
    since = calendar.parse(order.since) if order.since else 0
    until = calendar.parse_end(order.until) if order.until else LATEST
    if since > until:
        raise InputError("since is after until")
    return Scope(since, until, agents, places)


def left_by_name(order: Order, memory: Memory, team: Team) -> str:
    """Say which records stay although the vocabulary makes their agent or place one with its."""
    left: list[str] = []
    agents = [agent.name for agent in memory.agents()]
    for typed, stored in ((order.agents, agents), (order.places, memory.places())):
        others = (one for name in typed for one in team.words.among(name, stored))
        left += [one for one in others if name_key(one) not in map(name_key, typed)]
    hint = "Records that are stored under another name of the same stay; name that too"
    return f"{hint}: {', '.join(dict.fromkeys(left))}" if left else ""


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
    # A leaving is noticed late, so a later observation may carry a change in the scope.
    stone = memory.spelled_out(scope)
    later = [seen.id for seen in traces.after(memory, stone) if traces.tells_of(seen, stone)]
    if not scope.places:
        return memory.count_in(scope) + len(wrong_in(memory, scope)) + len(later)
    there = {o.id: (o.agent, o.start, o.end) for o in as_received(memory, scope)}
    beside = {o.id for visit in visits(there.values()) for o in as_received(memory, visit)}
    return len(beside.union(there, later))


def _spans(memory: Memory, scope: Scope, *, after_change: int | None = None) -> list[_Span]:
    tests, values = memory.scope_tests(scope)
    sql = f'SELECT agent, start, "end" FROM observations WHERE {tests}'
    if after_change is not None:
        sql = sql.replace("WHERE", f"NOT INDEXED WHERE change > {after_change} AND", 1)
    wrong = [(seen.agent, seen.start, seen.end) for seen in wrong_in(memory, scope)]
    return memory.db.execute(sql, values).fetchall() + wrong


def _stones(scope: Scope, spans: Sequence[_Span], now: int) -> Iterator[Scope]:
    """End a scope at the present, so that recording goes on. What is stamped later goes too."""
    if scope.since <= now:
        yield replace(scope, until=min(scope.until, now))
    for stay in visits(span for span in spans if span[1] > now or scope.since > now):
        since, until = max(stay.since, scope.since), min(stay.until, scope.until)
        yield replace(scope, since=since, until=until, agents=stay.agents)
    if scope.places:
        yield from visits(spans)


def remove(writer: MemoryWriter, scope: Scope, now: int) -> Removed:
    """Set a scope's tombstones, and remove what they cover. `scrub` must follow."""
    memory = writer.memory
    scope, searched = memory.spelled_out(scope), memory.last_change()
    # Only these records add tombstones. Searching for them must not keep storing waiting.
    sought = scope if scope.places else replace(scope, since=max(scope.since, now + 1))
    spans, misreadings = _spans(memory, sought), misread.misread_in(memory, scope)
    dated = dating(memory)

    def order(connection: sqlite3.Connection) -> None:
        misread.note_upgrade(connection, memory)
        misread.note_forgetting(connection, misreadings)
        note_span(connection, dated)
        leads.note_leads(connection, memory)
        found = spans + _spans(memory, sought, after_change=searched)
        for stone in _stones(scope, found, now):
            steps.set_tombstones(connection, [stone if stone.kinds else memory.spelled_out(stone)])
            if stone.until == now < scope.until and not stone.kinds:
                tombstones.note_open_end(connection, tombstones.last_number(connection))
        connection.execute("REPLACE INTO meta VALUES (?, ?)", [tombstones.SCRUB_DUE, _ALL])

    steps.commit(writer, order)
    return steps.finish(writer)


def scrub_is_due(memory: Memory) -> bool:
    """Tell whether a forget was cut short between `remove` and the end of `scrub`."""
    return bool(memory.setting(tombstones.SCRUB_DUE))


def cache_folder(memory: Memory) -> Path:
    """Give the folder for anything derived from a memory. It may be deleted at any time."""
    return Path(f"{memory.path.resolve()}.cache")


def scrub(writer: MemoryWriter, advance: Advance | None = None) -> None:
    """Clear the index and the file, which both keep scraps of what was deleted from them."""
    steps.finish(writer)
    if writer.memory.setting(tombstones.SCRUB_DUE) != _THE_FILE:
        writer.replace_index(advance)
        try:
            if (cache := cache_folder(writer.memory)).exists():
                shutil.rmtree(cache)
        except OSError as error:
            raise UnavailableError(f"{cache} cannot be removed: {error}") from error
        writer.remember(tombstones.SCRUB_DUE, _THE_FILE, freeing=True)
    writer.compact(rewrite=True)
    writer.remember(tombstones.SCRUB_DUE, 0, freeing=True)
