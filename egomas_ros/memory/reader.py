"""Reads a memory file. Safe beside a writer, and from several threads."""

import json
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from egomas_ros.errors import InputError
from egomas_ros.memory import rows, tombstones
from egomas_ros.memory.schema import open_to_read
from egomas_ros.memory.spellings import Spellings, spellings_among
from egomas_ros.memory.stays import LONGEST_VISIT
from egomas_ros.records import Event, Heartbeat, Observation, Scope
from egomas_ros.text.site_words import NO_WORDS, SiteWords
from egomas_ros.times import DAY, LATEST, SECOND, Calendar, find_zone

EVERYTHING = Scope()
WORDS = "words"  # The builder whose events are in the observations' own words.
FACTS = "facts"  # The builder that tells who did what.
WITHOUT_A_MODEL = (FACTS, WORDS)
MODEL = "model"
BUILDER = "builder"  # In `meta`. A memory from before `facts` has none.
CLOCK_SET = 365 * DAY  # An earlier stamp is from a clock that was never set.
_KNOWN = "observations OR heard"
# An agent is shown as its robot last spelled it, which its ROS names follow, or as first stored.
_SHOWN_FIRST = "ORDER BY heard DESC, rowid"


@dataclass(frozen=True)
class Agent:
    """What the memory knows of an agent. `heard` is when its last heartbeat arrived."""

    name: str
    observations: int
    first: int | None
    last: int | None
    heartbeat: Heartbeat | None
    heard: int | None

    def joined(self, other: "Agent") -> "Agent":
        """Add what is stored under another spelling."""
        times = [at for at in (self.first, self.last, other.first, other.last) if at is not None]
        return replace(
            self,
            observations=self.observations + other.observations,
            first=min(times, default=None),
            last=max(times, default=None),
        )


@dataclass(frozen=True)
class BuildState:
    """How far one builder has come, in windows."""

    built: int
    provisional: int  # Of those built, the ones that stand in for a model's until a retry.
    stale: int  # Never built, or changed since.
    built_by_others: int


class Memory:
    """A read-only view of a memory file."""

    def __init__(self, path: Path, words: SiteWords = NO_WORDS) -> None:
        """The agents and the places that `words` makes one are read as one."""
        self.path, self.words = path, words
        self._local = threading.local()
        self.window: int = self.setting("window") * SECOND
        self._identity = path.stat().st_ino, self.setting("id")

    def check_id(self, wanted: str) -> None:
        """Raise `InputError` if a node's caller means another memory. With no id it means any."""
        if wanted not in ("", self.setting("id")):
            raise InputError(f"the memory node in reach holds another memory, {self.path}")

    def is_replaced(self) -> bool:
        """Tell whether its file is gone, or another has taken its place, as in a restore."""
        try:
            return (self.path.stat().st_ino, self.setting("id")) != self._identity
        except FileNotFoundError:
            return True

    @property
    def db(self) -> Database:
        """This thread's connection. For this package's own modules."""
        if not hasattr(self._local, "db"):
            self._local.db = open_to_read(self.path)
        db: Database = self._local.db
        return db

    def close(self) -> None:
        """Close this thread's connection. The others close with their threads."""
        if hasattr(self._local, "db"):
            self._local.__dict__.pop("db").close()

    def _value(self, sql: str, *values: object) -> Any:
        row = self.db.execute(sql, values).fetchone()
        return row[0] if row else None

    def setting(self, key: str) -> Any:
        """Give a value kept by `MemoryWriter.remember`, or None."""
        return self._value("SELECT value FROM meta WHERE key = ?", key)

    @property
    def calendar(self) -> Calendar:
        """The team's zone and first day, which unless set is that of the first observation."""
        zone = find_zone(self.setting("time_zone"))
        if first_day := self.setting("first_day"):
            return Calendar(zone, date.fromisoformat(first_day))
        # A clock that was never set starts in 1970, which is day 1 only if there is no other.
        first = self._value("SELECT min(start) FROM observations WHERE start >= ?", CLOCK_SET)
        return Calendar(zone, Calendar(zone, date.min).local(first or self.span()[0]).date())

    @property
    def builder(self) -> str:
        """The builder that is used without a model: the last that was, or at first `facts`."""
        return self.setting(BUILDER) or WORDS

    def shown_builder(self) -> str:
        """Name the events to show: a model's if it has written any, else the memory's own."""
        return MODEL if self.has_events(MODEL) else self.builder

    def widened(self, scope: Scope) -> Scope:
        """Drop a scope's end if it leaves nothing out."""
        return replace(scope, until=LATEST) if LATEST > scope.until >= self.span()[1] else scope

    def span(self) -> tuple[int, int]:
        """Give the first observation's start and the last one's end; zeros if there are none."""
        first, last = self.db.execute("SELECT min(first), max(last) FROM agents").fetchone()
        return first or 0, last or 0

    def longest(self) -> int:
        """Give a duration that no observation exceeds."""
        return self._value("SELECT max(longest) FROM agents") or 0

    def last_change(self, table: str = "observations") -> int:
        """Give a number that rises whenever `observations` or `events` change."""
        return self._value("SELECT seq FROM sqlite_sequence WHERE name = ?", table) or 0

    def spellings(self) -> Spellings:
        """Give the ways in which the agents are spelled now."""
        sql = f"SELECT name, heard, last FROM agents WHERE {_KNOWN} {_SHOWN_FIRST}"
        agents, places, words = self.db.execute(sql).fetchall(), [], self.words
        if words:  # Of robots that replaced one another, the one that was last at work is shown.
            agents.sort(key=lambda a: (-(a[1] or 0), -(a[2] or 0) if words.names_of(a[0]) else 0))
            places = self.db.execute("SELECT name FROM places").fetchall()
        return spellings_among(tuple(a[0] for a in agents), tuple(p[0] for p in places), words)

    def scope_tests(self, scope: Scope) -> tuple[str, list[object]]:
        """Give a scope as SQL and its values. For this package's own modules."""
        return rows.scope_tests(self.spelled_out(scope), self.longest())

    def spelled_out(self, scope: Scope) -> Scope:
        """Give a scope with every stored spelling of its agents and places."""
        is_named = scope.agents or (scope.places and self.words)
        return self.spellings().spelled_out(scope) if is_named else scope

    def observation_reader(self) -> Callable[[Sequence[Any]], Observation]:
        """Give what turns rows into observations. For this package's own modules."""
        spellings = self.spellings()
        return lambda row: spellings.observation(rows.read_observation(row))

    def agents(self) -> list[Agent]:
        """List everyone who has sent an observation or a heartbeat, and is not forgotten."""
        sql = f"""SELECT name, observations, first, last, heartbeat, heard FROM agents
                  WHERE {_KNOWN} {_SHOWN_FIRST}"""
        found: dict[str, Agent] = {}
        spellings = self.spellings()
        for name, count, first, last, beat, heard in self.db.execute(sql):
            heartbeat = rows.read_heartbeat(beat) if beat else None
            key = spellings.shown(name)
            agent = Agent(key, count, first, last, heartbeat, heard)
            found[key] = found[key].joined(agent) if key in found else agent
        return sorted(found.values(), key=lambda agent: agent.name)

    def places(self) -> list[str]:
        """List the places that observations name."""
        stored = [place["name"] for place in self.db.table("places").rows]
        return list(dict.fromkeys(map(self.spellings().place, stored))) if self.words else stored

    def count_observations(self) -> int:
        """Count the observations of every kind."""
        return self._value("SELECT sum(observations) FROM agents") or 0

    def count_in(self, scope: Scope) -> int:
        """Count the observations in a scope."""
        return self.db.table("observations").count_where(*self.scope_tests(scope))

    def count_events(self) -> dict[str, int]:
        """Count the events of each builder."""
        sql = "SELECT builder, sum(events) FROM builds WHERE events GROUP BY builder"
        return dict(self.db.execute(sql))

    def count_kinds(self) -> dict[str, int]:
        """Count the observations of each kind."""
        kinds = self.db.table("kinds").rows_where("observations > 0")
        return {kind["name"]: kind["observations"] for kind in kinds}

    def count_spans(self, starts: Sequence[int], length: int, until: int) -> list[int]:
        """Count the observations that start in each of some spans, up to `until`."""
        sql = """SELECT (SELECT count(*) FROM observations
                         WHERE start BETWEEN value AND min(value + ?, ?)) FROM json_each(?)"""
        return [n for (n,) in self.db.execute(sql, [length - 1, until, json.dumps(list(starts))])]

    def count_windows(self, scope: Scope) -> int:
        """Count the windows in a scope's span that hold anything."""
        span = [scope.since - self.window, scope.until]
        return self.db.table("windows").count_where("start > ? AND start <= ?", span)

    def observations(
        self, scope: Scope = EVERYTHING, *, limit: int = -1, newest_first: bool = False
    ) -> Iterator[Observation]:
        """Stream the observations in a scope by time, in an order that arrival does not affect."""
        tests, values = self.scope_tests(scope)
        order = "start DESC, agent, id" if newest_first else "start, agent, id"
        sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE {tests}"
        cursor = self.db.execute(f"{sql} ORDER BY {order} LIMIT ?", [*values, limit])
        return map(self.observation_reader(), cursor)

    def _by(self, table: str, columns: str, key: str, wanted: Iterable[object]) -> Iterator[Any]:
        sql = f"SELECT {key}, {columns} FROM {table} WHERE {rows.among(key)}"
        return iter(self.db.execute(sql, [json.dumps(list(wanted))]))

    def get(self, ids: Sequence[str]) -> list[Observation]:
        """Give the observations with these ids, in that order, leaving out unknown ones."""
        found = {r[0]: r[1:] for r in self._by("observations", rows.OBSERVATION_COLUMNS, "id", ids)}
        read = self.observation_reader()
        return [read(found[key]) for key in ids if key in found]

    def observations_at(self, changes: Iterable[int]) -> dict[int, Observation]:
        """Look up index hits. One that was revised or removed since is left out."""
        found = self._by("observations", rows.OBSERVATION_COLUMNS, "change", changes)
        read = self.observation_reader()
        return {row[0]: read(row[1:]) for row in found}

    def texts_at(self, changes: Iterable[int]) -> Iterator[tuple[int, str]]:
        """Give what the index has read of some of its hits, which is quicker."""
        return self._by("observations", rows.INDEXED_TEXT, "change", changes)

    def observations_with(self, key: str, *, after_change: int = 0) -> list[Observation]:
        """Give the observations stored or revised since a change whose `extra` has a key."""
        # `instr` spares parsing most rows, but also finds the key's text in a value.
        sql = f"""SELECT {rows.OBSERVATION_COLUMNS} FROM observations
                  WHERE change > ? AND instr(extra, ?)"""
        found = self.db.execute(sql, [after_change, json.dumps(key)])
        return [seen for seen in map(self.observation_reader(), found) if key in seen.extra]

    def observation_of_frame(self, agent: str, frame: str) -> Observation | None:
        """Give an observation that was made from this frame of an agent."""
        tests, values = self.scope_tests(Scope(agents=(agent,)))
        sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE {tests} AND frame = ?"
        row = self.db.execute(f"{sql} LIMIT 1", [*values, frame]).fetchone()
        return self.observation_reader()(row) if row else None

    def thumbnail(self, observation_id: str) -> bytes:
        """Give an observation's JPEG thumbnail, or no bytes."""
        return self._value("SELECT jpeg FROM thumbnails WHERE id = ?", observation_id) or b""

    def with_thumbnails(self, ids: Iterable[str]) -> list[str]:
        """Name those of these observations that have a thumbnail."""
        return [row[0] for row in self._by("thumbnails", "id", "id", ids)]

    def events_at(self, changes: Iterable[int]) -> dict[int, Event]:
        """Look up index hits. One whose window was rebuilt since is left out."""
        found = self._by("events", rows.EVENT_COLUMNS, "change", changes)
        shown = self.spellings().event
        return {row[0]: shown(rows.read_event(row[1:])) for row in found}

    def has_events(self, builder: str) -> bool:
        """Tell whether a builder has made any event."""
        return bool(self._value("SELECT 1 FROM events WHERE builder = ? LIMIT 1", builder))

    def events(self, builder: str = "", scope: Scope = EVERYTHING) -> Iterator[Event]:
        """Stream a builder's events by time, or those of the memory's own, if they are in scope."""
        builder = builder or self.builder
        cursor = self.db.execute(
            f"SELECT {rows.EVENT_COLUMNS} FROM events WHERE builder = ? "
            'AND window_start BETWEEN ? AND ? AND "end" >= ? ORDER BY window_start, start, id',
            [builder, scope.since - self.reach(builder), scope.until, scope.since],
        )
        found = map(self.spellings().event, map(rows.read_event, cursor))
        return (event for event in found if self.event_in_scope(event, scope))

    def reach(self, builder: str) -> int:
        """Give a time that no event outlasts the start of its window by."""
        return self.window + self.longest() + (LONGEST_VISIT if builder == FACTS else 0)

    def event_in_scope(self, event: Event, scope: Scope) -> bool:
        """Tell whether an event may be used: its words must not come from later or other agents."""
        if event.end < scope.since or event.start > scope.until:
            return False
        if not all(map(scope.has_agent, event.agents)):
            return False
        if event.builder == FACTS and event.end > max(
            scope.until, event.window_start + self.window
        ):
            return all(source.start <= scope.until for source in self.get(event.observation_ids))
        if scope.until >= event.window_start + self.window:
            return True
        # A model has read the whole window, whichever observations it cites.
        return not event.model and all(
            source.start <= scope.until for source in self.get(event.observation_ids)
        )

    def stale_windows(self, builder: str, *, retry: bool = False) -> dict[int, int]:
        """Map each window whose events are missing or out of date to its last change, by time."""
        sql = """
            SELECT w.start, w.change FROM windows AS w
            LEFT JOIN builds AS b ON b.builder = ? AND b.window_start = w.start
            WHERE b.change IS NULL OR b.change < w.change OR (? AND b.provisional) ORDER BY w.start
        """
        return dict(self.db.execute(sql, [builder, retry]))

    def build_state(self, builder: str) -> BuildState:
        """Count the windows that a builder has done, and has yet to do."""
        sql = """SELECT count(*), count(*) FILTER (WHERE builder = :builder),
                        count(*) FILTER (WHERE builder = :builder AND provisional) FROM builds"""
        total, built, provisional = self.db.execute(sql, {"builder": builder}).fetchone()
        return BuildState(built, provisional, len(self.stale_windows(builder)), total - built)

    def built_until(self, builder: str) -> int:
        """Give the end of the last window that a builder has done, or zero."""
        last = self._value("SELECT max(window_start) FROM builds WHERE builder = ?", builder)
        return 0 if last is None else int(last) + self.window

    def forgotten(self, since: int = 0, until: int = LATEST) -> list[Scope]:
        """List the forgotten scopes that overlap a span."""
        shown, stones = self.spellings().all_shown, tombstones.within(self.db.conn, since, until)
        return [replace(stone, agents=shown(stone.agents)) for stone in stones]

    def last_removal(self) -> int:
        """Give a number that rises whenever records are forgotten or expire. It starts at zero."""
        return self.setting(tombstones.LAST_REMOVAL) or 0

    def yet_to_forget(self, listed: Sequence[str] = ()) -> list[str]:
        """Name the robots, heard or only `listed`, that have not confirmed all their tombstones."""
        return tombstones.waiting_for(self.db.conn, listed)
