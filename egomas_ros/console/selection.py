"""The observations that a view is about: a span, and filters by robot, place and words."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property, reduce
from typing import Any

import numpy as np

from egomas_ros.console.source import Source
from egomas_ros.errors import InputError
from egomas_ros.memory import rows
from egomas_ros.memory.index.search import term
from egomas_ros.records import Observation, Scope
from egomas_ros.text import words
from egomas_ros.times import DAY

LONGEST_SPAN = 32 * DAY
MOST_TERMS = 12


def among(column: str) -> str:
    """Give the SQL test that a column is in a JSON list."""
    return f"{column} IN (SELECT value FROM json_each(?))"


class Selection:
    """A checked filter. An observation matches `text` if it has all of its words, in any form."""

    def __init__(
        self,
        source: Source,
        since: str = "",
        until: str = "",
        agents: Sequence[str] = (),
        places: Sequence[str] = (),
        text: str = "",
    ) -> None:
        """With no times it is the day up to the last observation."""
        self.source, self.memory = source, source.memory
        self.calendar = self.memory.calendar
        end = self._time("until", until) if until else max(self.memory.span()[1], DAY)
        start = self._time("since", since) if since else max(end - DAY, 0)
        if start >= end:
            raise InputError("since must be before until")
        if end - start > LONGEST_SPAN:
            raise InputError(f"a view can span {LONGEST_SPAN // DAY} days at most")
        self.scope = Scope(start, end, tuple(agents), tuple(places))
        self.terms = list(dict.fromkeys(words.terms(text)))
        if len(self.terms) > MOST_TERMS:
            raise InputError(f"words: give {MOST_TERMS} at most")

    def _time(self, key: str, text: str) -> int:
        try:
            return self.calendar.parse(text)
        except InputError as error:
            raise InputError(f"{key}: {error}") from error

    def _changes_with_words(self) -> list[int]:
        search, scope = self.source.search(), self.scope
        each = (
            search.postings([value], scope, search.count(term(value), scope) or 1).changes
            for value in self.terms
        )
        return [int(change) for change in reduce(np.intersect1d, each)]

    @cached_property
    def _where(self) -> tuple[str, list[object]]:
        scope = self.scope
        longest = self.memory.db.execute("SELECT max(longest) FROM agents").fetchone()[0] or 0
        tests = ['start BETWEEN ? AND ? AND "end" >= ?']
        values: list[object] = [scope.since - longest, scope.until, scope.since]
        for column, allowed in (("agent", scope.agents), ("place", scope.places)):
            if allowed:
                tests.append(among(column))
                values.append(json.dumps(allowed))
        if self.terms:
            tests.append(among("change"))
            values.append(json.dumps(self._changes_with_words()))
        return " AND ".join(tests), values

    def select(self, columns: str, rest: str = "") -> list[Any]:
        """Query the matching observations. Both pieces of SQL are ours, never a user's."""
        where, values = self._where
        sql = f"SELECT {columns} FROM observations WHERE {where} {rest}"
        return self.memory.db.execute(sql, values).fetchall()

    @cached_property
    def count(self) -> int:
        """How many match."""
        return int(self.select("count(*)")[0][0])

    def observations(
        self, limit: int, offset: int = 0, *, newest_first: bool = False
    ) -> list[Observation]:
        """Give a page of them, by time."""
        order = "start DESC" if newest_first else "start"
        rest = f"ORDER BY {order}, agent, id LIMIT {limit:d} OFFSET {offset:d}"
        return list(map(rows.read_observation, self.select(rows.OBSERVATION_COLUMNS, rest)))
