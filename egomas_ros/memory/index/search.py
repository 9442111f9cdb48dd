"""Keyword search over a memory. Queries are built from terms, so no text is ever parsed."""

import logging
import math
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from tantivy import FieldType, Occur, Order, Query

from egomas_ros.errors import UnavailableError
from egomas_ros.memory.index.generation import (
    SCHEMA,
    TABLES,
    Generation,
    agent_number,
    current_generation,
)
from egomas_ros.memory.index.writer import open_generation
from egomas_ros.memory.lock import is_held
from egomas_ros.memory.reader import MODEL, WITHOUT_A_MODEL, Memory
from egomas_ros.records import KINDS, Event, Observation, Scope
from egomas_ros.times import DAY, LATEST

logger = logging.getLogger(__name__)

_MOST_IN_RAM = 200_000  # Observations; indexing more would outlast a question.
_LARGE = 200_000  # Observations. With fewer, any word's matches are sorted in a moment.
_MANY = 50_000  # Matches. Fewer are counted in less than a millisecond.
_FIRST_READ = 16  # Of a stream of matches, of which often no more are wanted.
_WATCH_EVERY = 1.0
_K1_PLUS_1 = 2.2  # Of tantivy's BM25.


@dataclass(frozen=True)
class Postings:
    """The observations that match, as parallel arrays in the order of their change numbers."""

    changes: NDArray[np.int64]
    starts: NDArray[np.int64]
    agents: NDArray[np.int64]  # See `index.agent_number`.
    weights: NDArray[np.float64]  # BM25 without its rarity factor: between 0 and 1.
    total: int  # This also counts those past the limit.


def rarity(matches: int, among: int) -> float:
    """Give BM25's inverse document frequency."""
    return math.log(1 + (among - matches + 0.5) / (matches + 0.5))


def _rarity_in(searcher: Any, value: str) -> float:
    """Give tantivy's own, which counts the whole index, and so what lies outside a scope."""
    matches = searcher.doc_freq("text", value)
    return rarity(matches, max(matches, searcher.num_docs))


def term(value: str) -> Query:
    """Match one term of `words.terms`."""
    return Query.term_query(SCHEMA, "text", value, "freq")


def phrase(values: Sequence[str], slop: int = 0) -> Query:
    """Match terms that follow each other."""
    if len(values) == 1:
        return term(values[0])
    return Query.phrase_query(SCHEMA, "text", list(values), slop)


def any_of(queries: Sequence[Query]) -> Query:
    """Match at least one, adding their scores."""
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def all_of(queries: Sequence[Query]) -> Query:
    """Match every one."""
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def weighted(weights: Mapping[str, float]) -> Query:
    """Match any of these terms, each counting for its weight."""
    return any_of([Query.boost_query(term(value), weight) for value, weight in weights.items()])


def _within(query: Query, scope: Scope) -> Query:
    filters = []
    if scope.since > 0:
        filters.append(Query.range_query(SCHEMA, "end", FieldType.Integer, scope.since, LATEST))
    if scope.until < LATEST:
        filters.append(Query.range_query(SCHEMA, "start", FieldType.Integer, 0, scope.until))
    for name, allowed in (("agent", scope.agents), ("place", scope.places), ("kind", scope.kinds)):
        if allowed:
            filters.append(any_of([Query.term_query(SCHEMA, name, v, "basic") for v in allowed]))
    if not filters:
        return query
    return all_of([query, *(Query.const_score_query(part, 0) for part in filters)])


def _watch(reference: "weakref.ref[Search]") -> None:
    """While nobody asks, removed files that are mapped would keep their room, and their words."""
    while search := reference():
        search.let_go_if_removed()
        del search
        time.sleep(_WATCH_EVERY)


class Search:
    """The reading side of the index. Where the one on disk is of no use, it keeps one in RAM."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._guard = threading.Lock()
        self._generation: Generation | None = None
        self._folder = current_generation(memory)
        self.refresh()
        threading.Thread(target=_watch, args=[weakref.ref(self)], daemon=True).start()

    def let_go_if_removed(self) -> None:
        """Close an index that is no longer on the disk. The next search opens its successor."""
        with self._guard:
            if (folder := self._generation and self._generation.folder) and not folder.exists():
                self._generation = None

    def refresh(self) -> None:
        """Take in what has been stored since the last call."""
        self._refreshed()

    def _refreshed(self) -> Generation:
        with self._guard:
            folder = current_generation(self.memory)
            generation = self._generation
            if generation is None or folder != self._folder:
                generation = open_generation(self.memory)
            if generation and generation.folder and self._behind(generation):
                generation = self._caught_up(generation)
            if generation is None:
                generation = self._in_ram()
            if generation.folder is None:
                generation.follow(self.memory)
            self._generation, self._folder = generation, folder
            return generation

    def _caught_up(self, generation: Generation) -> Generation | None:
        """Reload it. Give None where nobody will bring it up to date, and RAM will do."""
        try:
            generation.reload()
        except ValueError:
            return None
        if not self._behind(generation) or is_held(self.memory.path):
            return generation
        if self.memory.count_observations() <= _MOST_IN_RAM:
            return None
        logger.warning("The search index lacks the latest records; `egomas rebuild` adds them.")
        return generation

    def _in_ram(self) -> Generation:
        if self.memory.count_observations() <= _MOST_IN_RAM:
            logger.info("The search index is missing or out of date; indexing in RAM.")
            return Generation(None)
        if is_held(self.memory.path):
            raise UnavailableError("the search index is being rebuilt; ask again in a while")
        raise UnavailableError("the search index is missing or damaged; run `egomas rebuild`")

    def _behind(self, generation: Generation) -> bool:
        sql = "SELECT coalesce(max(change), 0) FROM "
        return bool(generation.outdated(self.memory)) or any(
            generation.highest[table] < self.memory.db.execute(sql + table).fetchone()[0]
            for table in TABLES
        )

    def _searcher(self, table: str = "observations") -> Any:
        return (self._generation or self._refreshed()).indexes[table].searcher()

    def _within(self, query: Query, scope: Scope) -> Query:
        """Leave out a bound that excludes nothing: testing it would be most of a search's cost."""
        return _within(query, self.memory.spelled_out(self.memory.widened(scope)))

    def vocabulary(self) -> list[str]:
        """List the observations' words as they were written. The list only grows."""
        return self.vocabulary_with_its_folder()[1]

    def vocabulary_with_its_folder(self) -> tuple[Path | None, list[str]]:
        """Also name the generation, since a new one has a list of its own. None is one in RAM."""
        generation = self._generation or self._refreshed()
        with self._guard:
            return generation.folder, generation.vocabulary()

    def count(self, query: Query | None, scope: Scope) -> int:
        """Count the observations that match, or for no query all of them."""
        searcher, everything = self._searcher(), Query.all_query()
        query = self._within(everything if query is None else query, scope)
        count: int = searcher.num_docs if query is everything else searcher.search(query, 1).count
        return count

    def has(self, values: Sequence[str], scope: Scope) -> bool:
        """Tell whether a term or phrase occurs, without counting a common one if it can."""
        query, searcher = phrase(values), self._searcher()
        if not (listed := min(searcher.doc_freq("text", value) for value in values)):
            return False
        if not values[1:] and self._within(query, scope) is query:
            ever = sum(searcher.doc_freq("kind", kind) for kind in KINDS)
            if listed > ever - searcher.num_docs:  # They cannot all have been deleted.
                return True
        if listed > _MANY and (end := self._end_of(scope, newest=True)):
            return bool(self.count(all_of([query, end]), scope) or self.count(query, scope))
        return bool(self.count(query, scope))

    def frequency(self, value: str, scope: Scope) -> int:
        """Count a term's observations. In the whole memory, those lately revised count twice."""
        query = term(value)
        if self._within(query, scope) is not query:
            return self.count(query, scope)
        searcher = self._searcher()
        return int(min(searcher.doc_freq("text", value), searcher.num_docs))

    def _columns(self, searcher: Any, hits: Sequence[Any]) -> NDArray[np.int64]:
        addresses, names = [address for _, address in hits], ("change", "start", "agent_number")
        columns = np.array([searcher.fast_field_values(n, addresses) for n in names], np.int64)
        for other, shown in self.memory.spellings().others.items():
            columns[2, columns[2] == agent_number(other)] = agent_number(shown)
        return columns

    def best(self, worths: Mapping[str, float], scope: Scope, top: int) -> NDArray[np.int64]:
        """Give the changes, starts and agents of the best matches of any terms, as three rows.

        Each term counts for its worth, in place of its rarity.
        """
        searcher = self._searcher()
        query = weighted({v: worth / _rarity_in(searcher, v) for v, worth in worths.items()})
        return self._columns(searcher, searcher.search(self._within(query, scope), top, False).hits)

    def postings(self, values: Sequence[str], scope: Scope, limit: int) -> Postings:
        """Give the best matches of a term or phrase without reading them."""
        searcher = self._searcher()
        result = searcher.search(self._within(phrase(values), scope), limit)
        hits = result.hits
        changes, starts, agents = self._columns(searcher, hits)
        scale = _K1_PLUS_1 * sum(_rarity_in(searcher, value) for value in values)
        weights = np.minimum(np.array([score for score, _ in hits]) / (scale or 1), 1)
        order = np.argsort(changes)
        return Postings(changes[order], starts[order], agents[order], weights[order], result.count)

    def matching(
        self, query: Query | None, scope: Scope, *, newest_first: bool
    ) -> Iterator[Observation]:
        """Stream every match by time, or for no query everything, reading a page at once."""
        searcher = self._searcher()
        query = self._within(Query.all_query() if query is None else query, scope)
        order = Order.Desc if newest_first else Order.Asc
        done, size = 0, 64
        # To sort all the matches of a common word takes long, and the first few are at one end.
        end = self._end_of(scope, newest=newest_first) if searcher.num_docs > _LARGE else None
        hits = (
            searcher.search(all_of([query, end]), size, False, "start", 0, order).hits
            if end
            else []
        )
        while hits := hits or searcher.search(query, size, False, "start", done, order).hits:
            changes = searcher.fast_field_values("change", [address for _, address in hits])
            for some in (changes,) if done else (changes[:_FIRST_READ], changes[_FIRST_READ:]):
                found = self.memory.observations_at(some)
                yield from (found[change] for change in some if change in found)
            done, size, hits = done + len(hits), min(size * 4, 16_384), []

    def _end_of(self, scope: Scope, *, newest: bool) -> Query | None:
        """Match the first or the last day of a scope that has many."""
        first, last = self.memory.span()
        first, last = max(first, scope.since), min(last, scope.until)
        low, high = (last - DAY, LATEST) if newest else (0, first + DAY)
        is_long = last - first > 4 * DAY
        return Query.range_query(SCHEMA, "start", FieldType.Integer, low, high) if is_long else None

    def _best(self, table: str, query: Query, top: int) -> dict[int, float]:
        searcher = self._searcher(table)
        hits = searcher.search(query, top, count=False).hits
        changes = searcher.fast_field_values("change", [address for _, address in hits])
        return {change: score for change, (score, _) in zip(changes, hits, strict=True)}

    def observations(self, query: Query, scope: Scope, top: int) -> list[tuple[Observation, float]]:
        """Give the best observations with their BM25 scores."""
        scores = self._best("observations", self._within(query, scope), top)
        found = self.memory.observations_at(scores)
        return [(found[change], score) for change, score in scores.items() if change in found]

    def events(
        self, query: Query, scope: Scope, top: int, builder: str
    ) -> list[tuple[Event, float]]:
        """Give one builder's best events with their BM25 scores."""
        if not self.memory.has_events(builder):
            return []
        others = {MODEL, *WITHOUT_A_MODEL} - {builder}
        # With no filter, tantivy skips what cannot be among the best.
        kinds = (builder,) if any(map(self.memory.has_events, others)) else ()
        span = self.memory.widened(Scope(scope.since, scope.until, kinds=kinds))
        scores = self._best("events", _within(query, span), top)
        found = self.memory.events_at(scores)
        return [
            (found[change], score)
            for change, score in scores.items()
            if change in found and found[change].builder == builder
            if self.memory.event_in_scope(found[change], scope)
        ]
