"""Finds the latest record of a scope, without reading all those of other places."""

from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import chain

from tantivy import Query

from egomas_ros.errors import UnavailableError
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation, Scope

MOST_SCANNED = 200_000  # Records. SQLite has no index of places, and reads these in a moment.


class Latest:
    """Serves any number of threads."""

    def __init__(self, memory: Memory) -> None:
        self._memory = memory

    @cached_property
    def _search(self) -> Search:
        return Search(self._memory)

    def of(self, scope: Scope) -> Observation | None:
        """Give the record in a scope that starts last."""
        if scope.places and self._memory.count_observations() > MOST_SCANNED:
            with suppress(UnavailableError):  # With no index it is slow, but still right.
                return self._by_index(scope)
        return self._by_scan(scope)

    def _by_scan(self, scope: Scope) -> Observation | None:
        # Given several agents at once, SQLite would sort all of their records.
        each = [replace(scope, agents=(agent,)) for agent in scope.agents] or [scope]
        found = (self._memory.observations(own, limit=1, newest_first=True) for own in each)
        return max(chain.from_iterable(found), key=lambda seen: seen.start, default=None)

    def _by_index(self, scope: Scope) -> Observation | None:
        # The index may not have the newest records yet.
        recent = min(scope.until, self._memory.span()[1]) - self._memory.window
        if found := self._by_scan(replace(scope, since=max(scope.since, recent))):
            return found
        self._search.refresh()
        return next(self._search.matching(Query.all_query(), scope, newest_first=True), None)
