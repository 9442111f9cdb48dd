"""Finds observations by their facts."""

import heapq
import json
from array import array
from collections.abc import Iterable, Iterator
from itertools import chain, groupby
from typing import cast

from egomas_ros.memory import rows
from egomas_ros.memory.fact_rows import MAY_HAVE_FACTS, Key, Topic, keys_of
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.schema import WITH_FACTS
from egomas_ros.records import Observation, Scope

__all__ = ["ANY_FACTS", "MOVED", "FactSearch", "Key", "Row"]

# Its change number, agent, camera, place, start and end, and its pose and `extra` as JSON.
Row = tuple[int, str, str, str, int, int, str, str]

MOVED: Key = ("view", "moved")
ANY_FACTS: tuple[Key, ...] = (MOVED, ("view", "still"))

# It steps from one name to the next, where DISTINCT would read every row.
_NAMES = """
    WITH RECURSIVE names (name) AS (
        SELECT min(name) FROM facts WHERE topic = :topic
        UNION ALL
        SELECT (SELECT min(name) FROM facts WHERE topic = :topic AND name > names.name)
        FROM names WHERE name IS NOT NULL
    ) SELECT name FROM names WHERE name IS NOT NULL"""
# CROSS JOIN keeps SQLite from starting with an agent's observations.
_HOLDING = f"""
    SELECT {rows.OBSERVATION_COLUMNS}
    FROM facts CROSS JOIN observations ON id = observation
    WHERE topic = ? AND name = ? AND stamp BETWEEN ? AND ?"""

_KEYED = """FROM json_each(?) CROSS JOIN facts
    ON topic = json_extract(value, '$[0]') AND name = json_extract(value, '$[1]')
    AND stamp BETWEEN ? AND ?"""

_UNREAD = """SELECT change, agent, camera, place, start, "end", iif(place = '', pose, ''), extra"""
_BY_TIME = "observations INDEXED BY observations_by_time"
# Where a team's cameras stamp in step, each fact would be held against all their observations.
_STAMPS_DIFFER = """SELECT count(*) < 2 * count(DISTINCT start)
    FROM (SELECT start FROM observations ORDER BY change DESC LIMIT 500)"""


class FactSearch:
    """Serves one question. A file of the first format has no table of facts, and is scanned."""

    def __init__(self, memory: Memory) -> None:
        self._memory, self._longest = memory, memory.longest()
        self._spellings, self._read = memory.spellings(), memory.observation_reader()
        self.met = array("q")  # The change numbers of the `rows` so far.
        self._scanned: list[tuple[Observation, set[Key]]] | None = None
        # Asked each time, since a writer may upgrade the file under a reader.
        if memory.db.execute("PRAGMA user_version").fetchone()[0] < WITH_FACTS:
            sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE {MAY_HAVE_FACTS}"
            found = map(self._read, memory.db.execute(sql))
            self._scanned = [(seen, keys_of(seen)) for seen in sorted(found, key=_order)]

    def names(self, topic: Topic) -> list[str]:
        """List the things, items, acts, tracks or changes that the memory holds."""
        if self._scanned is not None:
            return sorted({name for _, keys in self._scanned for t, name in keys if t == topic})
        return [name for (name,) in self._memory.db.execute(_NAMES, {"topic": topic})]

    def holding(
        self, keys: Iterable[Key], scope: Scope, *, newest_first: bool = False
    ) -> Iterator[Observation]:
        """Stream the observations in a scope that have any of some keys, by time."""
        streams = [self._holding(key, scope, newest_first=newest_first) for key in set(keys)]
        merged = heapq.merge(*streams, key=lambda seen: seen.start, reverse=newest_first)
        for _, at_once in groupby(merged, lambda seen: seen.start):
            yield from sorted({o.id: o for o in at_once}.values(), key=_order, reverse=newest_first)

    def outnumber(self, keys: Iterable[Key], scope: Scope, most: int) -> bool:
        """Tell whether more than so many observations in a scope's span have some keys."""
        if self._scanned is not None:
            return False
        values = [json.dumps(list(keys)), scope.since, scope.until, most]
        return bool(
            self._memory.db.execute(f"SELECT 1 {_KEYED} LIMIT 1 OFFSET ?", values).fetchone()
        )

    def rows(self, keys: Iterable[Key], scope: Scope, *, newest_first: bool) -> Iterator[Row]:
        """Stream the same as `holding`, unread. Only where some keys `outnumber`."""
        keys = sorted(set(keys))
        tests, values = rows.scope_tests(self._spellings.spelled_out(scope), self._longest)
        db, span = self._memory.db, (scope.since - self._longest, scope.until)
        way = "DESC" if newest_first else "ASC"
        # Ids lie all over their index, so it is several times as fast to go by time.
        if not keys[1:] and db.execute(_STAMPS_DIFFER).fetchone()[0]:
            sql = (
                f"{_UNREAD} FROM facts CROSS JOIN {_BY_TIME} ON start = stamp AND +id = observation"
            )
            sql += f" WHERE topic = ? AND name = ? AND stamp BETWEEN ? AND ? AND +{tests}"
            found = db.execute(f"{sql} ORDER BY stamp {way}", [*chain(*keys), *span, *values])
        else:
            has = " OR ".join(["(topic = ? AND name = ?)"] * len(keys))
            sql = f"""{_UNREAD} FROM {_BY_TIME} WHERE start IN (SELECT stamp {_KEYED}) AND +{tests}
                AND EXISTS (SELECT 1 FROM facts INDEXED BY facts_by_time
                    WHERE stamp = start AND observation = id AND ({has})) ORDER BY start {way}"""
            found = db.execute(sql, [json.dumps(keys), *span, *values, *chain(*keys)])
        if not (shown := self._spellings.others):
            return iter(found)
        return (cast(Row, (row[0], shown.get(row[1], row[1]), *row[2:])) for row in found)

    def whole(self, row: Row) -> list[Observation]:
        """Read one of the `rows`, unless it has been revised or removed since."""
        sql = f"SELECT {rows.OBSERVATION_COLUMNS} FROM observations WHERE change = ?"
        return list(map(self._read, self._memory.db.execute(sql, row[:1])))

    def has_any(self, scope: Scope) -> bool:
        """Tell whether anything up to a scope's end has facts, by any agent."""
        return any(self.holding(ANY_FACTS, Scope(until=scope.until)))

    def _holding(self, key: Key, scope: Scope, *, newest_first: bool) -> Iterator[Observation]:
        if self._scanned is not None:
            found = [seen for seen, keys in self._scanned if key in keys and scope.holds(seen)]
            return reversed(found) if newest_first else iter(found)
        tests, values = rows.scope_tests(self._spellings.spelled_out(scope), self._longest)
        sql = f"{_HOLDING} AND {tests} ORDER BY stamp {'DESC' if newest_first else ''}"
        span = scope.since - self._longest, scope.until
        return map(self._read, self._memory.db.execute(sql, [*key, *span, *values]))


def _order(seen: Observation) -> tuple[int, str, str]:
    return seen.start, seen.agent, seen.id
