"""Keyword search over a memory. Queries are built from terms, so no text is ever parsed."""

import logging
import math
import threading
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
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
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Event, Observation, Scope
from egomas_ros.times import LATEST

logger = logging.getLogger(__name__)

_MOST_IN_RAM = 200_000  # Observations; indexing more would outlast a question.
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


class Search:
    """The reading side of the index. Where the one on disk is of no use, it keeps one in RAM."""

    def __init__(self, memory: Memory) -> None:
        self.memory = memory
        self._guard = threading.Lock()
        self._generation: Generation | None = None
        self._folder = current_generation(memory)
        self.refresh()

    def refresh(self) -> None:
        """Take in what has been stored since the last call."""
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
        return any(
            generation.highest[table] < self.memory.db.execute(sql + table).fetchone()[0]
            for table in TABLES
        )

    def _searcher(self, table: str = "observations") -> Any:
        assert self._generation
        return self._generation.indexes[table].searcher()

    def _within(self, query: Query, scope: Scope) -> Query:
        """Leave out a bound that excludes nothing: testing it would be most of a search's cost."""
        return _within(query, self.memory.spelled_out(self.memory.widened(scope)))

    def vocabulary(self) -> list[str]:
        """List the observations' words as they were written. The list only grows."""
        with self._guard:
            assert self._generation
            return self._generation.vocabulary()

    def count(self, query: Query | None, scope: Scope) -> int:
        """Count the observations that match, or for no query all of them."""
        searcher, everything = self._searcher(), Query.all_query()
        query = self._within(everything if query is None else query, scope)
        count: int = searcher.num_docs if query is everything else searcher.search(query, 1).count
        return count

    def postings(self, values: Sequence[str], scope: Scope, limit: int) -> Postings:
        """Give the best matches of a term or phrase without reading them."""
        searcher = self._searcher()
        result = searcher.search(self._within(phrase(values), scope), limit)
        hits = result.hits
        addresses = [address for _, address in hits]
        changes, starts, agents = (
            np.array(searcher.fast_field_values(name, addresses), dtype=np.int64)
            for name in ("change", "start", "agent_number")
        )
        for other, shown in self.memory.spellings().others.items():
            agents[agents == agent_number(other)] = agent_number(shown)
        # tantivy's rarity counts the whole index, and so what lies outside the scope.
        frequencies = (searcher.doc_freq("text", value) for value in values)
        scale = _K1_PLUS_1 * sum(rarity(n, max(n, searcher.num_docs)) for n in frequencies)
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
        while hits := searcher.search(query, size, False, "start", done, order).hits:
            changes = searcher.fast_field_values("change", [address for _, address in hits])
            found = self.memory.observations_at(changes)
            yield from (found[change] for change in changes if change in found)
            done, size = done + size, min(size * 4, 16_384)

    def _best(self, table: str, query: Query, top: int) -> dict[int, float]:
        searcher = self._searcher(table)
        hits = searcher.search(query, top, count=False).hits
        changes = searcher.fast_field_values("change", [address for _, address in hits])
        return {change: score for change, (score, _) in zip(changes, hits, strict=True)}

    def observations(self, query: Query, scope: Scope, top: int) -> list[tuple[Observation, float]]:
        """Give the best observations with their BM25 scores."""
        scores = self._best("observations", _within(query, self.memory.spelled_out(scope)), top)
        found = self.memory.observations_at(scores)
        return [(found[change], score) for change, score in scores.items() if change in found]

    def events(
        self, query: Query, scope: Scope, top: int, builder: str
    ) -> list[tuple[Event, float]]:
        """Give one builder's best events with their BM25 scores."""
        span = Scope(scope.since, scope.until, kinds=(builder,))
        scores = self._best("events", _within(query, span), top)
        found = self.memory.events_at(scores)
        return [
            (found[change], score)
            for change, score in scores.items()
            if change in found and self.memory.event_in_scope(found[change], scope)
        ]
