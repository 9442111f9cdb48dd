"""Pages through a selection of a memory's records, and sums it up without reading them all."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from egomas_ros.memory import rows
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Event, Observation, Scope, name_key


def _bin(scope: Scope, bins: int, column: str) -> str:
    """Give the SQL for the bin that a time falls in."""
    step = -((scope.since - scope.until) // bins)
    return f"max(0, min({bins - 1:d}, ({column} - {scope.since:d}) / {step:d}))"


def _among(allowed: Mapping[str, Sequence[object] | None]) -> tuple[str, list[str]]:
    """Give further tests that columns are in lists, and their values. None allows anything."""
    lists = {column: json.dumps(names) for column, names in allowed.items() if names is not None}
    return "".join(f" AND {rows.among(column)}" for column in lists), list(lists.values())


def _having(text: str, words: Sequence[str]) -> tuple[str, list[str]]:
    """Give further tests that a text has some ASCII words in lower case, and their values."""
    test = f" AND {text} LIKE ? AND lower(' ' || {text} || ' ') GLOB ?"  # The first is for speed.
    edge = "[^0-9a-zÀ-ɏ]"
    patterns = [pattern for w in words for pattern in (f"%{w}%", f"*{edge}{w}{edge}*")]
    return test * len(words), patterns


class SelectedObservations:
    """The observations in a scope. `changes`, which the index gives, narrows them further.

    So do `stopwords`, which the index leaves out.
    """

    def __init__(
        self,
        memory: Memory,
        scope: Scope,
        changes: Sequence[int] | None = None,
        stopwords: Sequence[str] = (),
    ) -> None:
        self._memory, self._scope = memory, scope
        # Given the agents in plain, SQLite would read all of theirs rather than the few changes.
        tests, values = memory.scope_tests(scope if changes is None else replace(scope, agents=()))
        agents = None if changes is None else memory.spelled_out(scope).agents or None
        more, lists = _among({"agent": agents, "change": changes})
        said, patterns = _having(rows.INDEXED_TEXT, stopwords)
        self._tests, self._values = tests + more + said, [*values, *lists, *patterns]

    def _select(self, columns: str, rest: str, *values: object) -> Iterator[Any]:
        sql = f"SELECT {columns} FROM observations WHERE {self._tests} {rest}"
        return iter(self._memory.db.execute(sql, [*self._values, *values]))

    def _read(self, rest: str, *values: object) -> list[Observation]:
        found = self._select(rows.OBSERVATION_COLUMNS, rest, *values)
        return list(map(self._memory.observation_reader(), found))

    def _by_agent(self, columns: str, groups: str) -> list[Any]:
        """Give each agent's name, and then some columns, for each of its groups."""
        spellings = self._memory.spellings()
        agent = "name_key(agent)" if spellings.others else "agent"  # It costs a call for each row.
        found = self._select(f"agent, {columns}", f"GROUP BY {agent}, {groups}")
        return [(spellings.shown(name), *rest) for name, *rest in found]

    def count(self) -> int:
        """Count them."""
        return self._memory.db.table("observations").count_where(self._tests, self._values)

    def page(
        self,
        limit: int,
        offset: int = 0,
        *,
        newest_first: bool = False,
        after: tuple[int, str] | None = None,
    ) -> list[Observation]:
        """Give some of them, by time. `after` is the start and the id of one to go on from."""
        order, past = ("start DESC", "<") if newest_first else ("start", ">")
        rest = f"ORDER BY {order}, agent, id LIMIT {limit:d} OFFSET {offset:d}"
        if not after:
            return self._read(rest)
        start, key = after
        # If that one has gone, the others of its instant come again rather than not at all.
        later = "coalesce((agent, id) > (SELECT agent, id FROM observations WHERE id = ?), 1)"
        return self._read(
            f"AND start {past}= ? AND (start != ? OR {later}) {rest}", start, start, key
        )

    def positions(
        self, box: Sequence[float] | None = None
    ) -> Iterator[tuple[int, int, str, str, bytes, str, float, float]]:
        """Stream those with a pose: change, start, agent, run, frame, place, x and y.

        `box` is the least x and y, and then the greatest.
        """
        frame = "CAST(json_extract(pose, '$[0]') AS BLOB)"  # JSON can hold a lone surrogate.
        at = "json_extract(pose, '$[1]') AS x, json_extract(pose, '$[2]') AS y"
        columns = f"change, start, agent, run_id, {frame}, place, {at}"
        inside = "AND x BETWEEN ? AND ? AND y BETWEEN ? AND ?" if box else ""
        ends = [*box[::2], *box[1::2]] if box else []
        return self._select(columns, f"AND pose IS NOT NULL {inside}", *ends)

    def by_bin(self, bins: int) -> list[tuple[str, int, int, int]]:
        """Count them in equal parts of the span: agent, bin, last bin reached, and count."""
        first, last = _bin(self._scope, bins, "start"), _bin(self._scope, bins, 'max("end")')
        return self._by_agent(f"{first} AS bin, {last}, count(*)", "bin ORDER BY bin")

    def by_place(self) -> list[tuple[str, str, int, int, int]]:
        """Count them in each place: agent, place, count, first start and last end."""
        found = self._by_agent('place, count(*), min(start), max("end")', "place")
        shown = self._memory.spellings().place
        return [(agent, shown(place), n, first, last) for agent, place, n, first, last in found]


def made_at(memory: Memory, agent: str, start: int) -> list[Observation]:
    """Give an agent's observations that start at a time."""
    sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE start = ? AND "
    spellings = json.dumps(memory.spellings().of(agent))
    found = memory.db.execute(sql + rows.among("agent"), [start, spellings])
    return list(map(memory.observation_reader(), found))


def _event_filters(scope: Scope, ids: Sequence[str] | None = None) -> tuple[str, list[str]]:
    """Give SQL for a scope's agents and places. Any one of an event's agents will do."""
    tests, values = _among({'"where"': scope.places or None, "id": ids})
    if scope.agents:
        is_named = rows.among("name_key(a.value)")
        tests += f" AND EXISTS (SELECT 1 FROM json_each(agents) AS a WHERE {is_named})"
        values.append(json.dumps(list(map(name_key, scope.agents))))
    return tests, values


def most_seen_by_bin(
    memory: Memory,
    builder: str,
    scope: Scope,
    bins: int,
    ids: Sequence[str] | None = None,
    stopwords: Sequence[str] = (),
) -> list[Event]:
    """Give the event that most agents saw in each equal part of a span, if only among `ids`."""
    filters, values = _event_filters(memory.spelled_out(scope), ids)
    said, patterns = _having("what || ' ' || how || ' ' || \"where\"", stopwords)
    filters, values = filters + said, values + patterns
    # An event ends with its last observation, so older windows need not be read.
    oldest = scope.since - memory.reach(builder)
    # Beside max(), SQLite takes a plain column from the row that has the maximum.
    best = memory.db.execute(
        "SELECT change, max(json_array_length(agents) * 1000 + json_array_length(observation_ids)) "
        "FROM events WHERE builder = ? AND window_start BETWEEN ? AND ? "
        f'AND start <= ? AND "end" >= ? {filters} GROUP BY {_bin(scope, bins, "start")}',
        [builder, oldest, scope.until, scope.until, scope.since, *values],
    )
    return sorted(memory.events_at(change for change, _ in best).values(), key=lambda e: e.start)


def event_of(memory: Memory, builder: str, seen: Observation, what: str) -> Event | None:
    """Give the event that tells an observation in some words, if there is one."""
    found = memory.db.execute(
        "SELECT change FROM events WHERE builder = ? AND window_start = ? AND what = ? "
        "AND instr(observation_ids, ?)",
        [builder, seen.start - seen.start % memory.window, what, json.dumps(seen.id)],
    )
    return next(iter(memory.events_at(change for (change,) in found).values()), None)


def most_seen(memory: Memory, builder: str, scope: Scope, most: int) -> tuple[int, list[Event]]:
    """Count the events that start in a scope, and give those that most agents saw."""
    filters, values = _event_filters(memory.spelled_out(scope))
    latest = scope.until + memory.window  # A change may be noticed just after its window ends.
    found = memory.db.execute(
        "SELECT change FROM events WHERE builder = ? AND window_start > ? AND window_start <= ? "
        f"AND start BETWEEN ? AND ? {filters} ORDER BY json_array_length(agents) DESC, id",
        [builder, scope.since - memory.window, latest, scope.since, scope.until, *values],
    )
    changes = [change for (change,) in found]
    return len(changes), list(memory.events_at(changes[:most]).values())
