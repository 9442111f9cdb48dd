"""Scores observations for a piece of text, each together with what was going on around it."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from egomas_ros.answering.english.lexicon import QUESTIONING
from egomas_ros.answering.timeline.retrieval.common import Texts
from egomas_ros.memory.index.generation import agent_number
from egomas_ros.memory.index.search import Postings, Search, rarity
from egomas_ros.records import Scope
from egomas_ros.text import words
from egomas_ros.times import MINUTE

Scores = NDArray[np.float64]
Numbers = NDArray[np.int64]

BLOCK = 5 * MINUTE
_MOST_POSTINGS = 4_000  # For a commoner term, only its best matches count.
_MOST_TERMS = 120
# Observations. A term that is everywhere is not listed in a huge scope, or a large and crowded one.
LARGE, _HUGE, _CROWDED = 30_000, 200_000, 100
_EVERYWHERE = 8  # Times a block, on average.
_CLIPS_A_TERM = 15


@dataclass(frozen=True)
class Weights:
    """How much each sign counts, fitted on the tuning half of the benchmarks. Zero turns it off."""

    own: float = 0.55
    topical: float = 0.35  # Extra for words that come in bursts: they name what was going on.
    pairs: float = 0.18
    window_pairs: float = 0.1
    window: float = 0.2
    topical_window: float = 0.4
    moment: float = 0.08  # What anyone recorded within a minute.
    neighbours: float = 0.15  # The same, within ten minutes.
    crowding: float = 0.4  # A busy window matches more words by chance.
    events: float = 0.25
    recency: float = 0.7
    variety: float = 2.5
    clauses: bool = True


@dataclass(frozen=True)
class Clips:
    """Observations as parallel arrays, in the order of their change numbers."""

    changes: Numbers
    starts: Numbers
    agents: Numbers
    crowd: Scores  # How many observations share each one's block.

    def __len__(self) -> int:
        return len(self.changes)

    def by(self, agents: Collection[str]) -> NDArray[np.bool_]:
        """Mark those that these agents made."""
        return np.isin(self.agents, [agent_number(agent) for agent in agents])


def _look_up(keys: Numbers, values: Scores, wanted: Numbers) -> Scores:
    if not len(keys):
        return np.zeros(len(wanted))
    at = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
    return np.where(keys[at] == wanted, values[at], 0.0)


class Totals:
    """Adds up weights by time."""

    def __init__(self, times: Numbers, weights: Scores) -> None:
        by_time = np.argsort(times)
        self._times = times[by_time]
        self._running = np.concatenate([[0], weights[by_time].cumsum()])

    def around(self, clips: Clips, reach: int) -> Scores:
        """Give the weight that lies within `reach` of each clip."""
        first = np.searchsorted(self._times, clips.starts - reach)
        last = np.searchsorted(self._times, clips.starts + reach, "right")
        return np.asarray(self._running[last] - self._running[first])


class Key:
    """A term or a pair of terms, and where in the scope it occurs."""

    def __init__(self, stats: ScopeStats, terms: tuple[str, ...], found: Postings) -> None:
        self.terms, self.found = terms, found
        self.rarity = rarity(found.total, max(stats.size, found.total)) if found.total else 0.0
        self.share = (len(found.changes) + 1) / (stats.size + 1)
        self._blocks, at = np.unique(found.starts // BLOCK, return_inverse=True)
        self._block_counts = np.bincount(at).astype(float)
        self._block_weights = np.bincount(at, found.weights).astype(float)
        self._totals = Totals(found.starts, found.weights)
        if_scattered = stats.blocks * -math.expm1(-len(found.changes) / stats.blocks)
        self.burst = min(max(math.log((if_scattered + 2) / (len(self._blocks) + 2)), 0), 2)

    def own(self, clips: Clips) -> Scores:
        """Give its weight in each clip."""
        return _look_up(self.found.changes, self.found.weights, clips.changes)

    def in_block(self, clips: Clips) -> Scores:
        """Give its weight in each clip's block, levelling off at 1."""
        total = _look_up(self._blocks, self._block_weights, clips.starts // BLOCK)
        return total / (total + 1)

    def lift(self, clips: Clips) -> Scores:
        """Tell how much commoner it is in each clip's block than in the whole scope."""
        count = _look_up(self._blocks, self._block_counts, clips.starts // BLOCK)
        return np.log(0.5 + 0.5 * count / (clips.crowd + 3) / self.share)

    def around(self, clips: Clips, reach: int) -> Scores:
        """Give its weight in everyone's records near each clip's time, levelling off at 1."""
        total = self._totals.around(clips, reach)
        return total / (total + 0.7)


class CommonKey(Key):
    """One that occurs all over a large scope, so that only a clip's own words tell anything."""

    def __init__(self, stats: ScopeStats, terms: tuple[str, ...], total: int) -> None:
        nowhere = np.zeros(0, np.int64)
        super().__init__(stats, terms, Postings(nowhere, nowhere, nowhere, np.zeros(0), total))
        self._texts = stats.texts

    def own(self, clips: Clips) -> Scores:
        """Give its weight in each clip."""
        return self._texts.weights(self.terms, clips.changes.tolist())

    def lift(self, clips: Clips) -> Scores:
        """It is as common in one block as in another."""
        return np.zeros(len(clips))

    in_block = lift

    def around(self, clips: Clips, reach: int) -> Scores:
        """It is near every clip."""
        return np.zeros(len(clips))


@dataclass(frozen=True)
class Query:
    """A text's terms, and the pairs that stand side by side in it."""

    singles: Sequence[Key]
    pairs: Sequence[Key]

    @property
    def mass(self) -> float:
        """How much there is to match."""
        return sum(key.rarity for key in self.singles)


class ScopeStats:
    """The statistics of one scope, so that nothing outside it affects a score."""

    def __init__(self, search: Search, scope: Scope, weights: Weights) -> None:
        self.search, self.scope, self.weights = search, scope, weights
        self.size = search.count(None, scope)
        memory = search.memory
        self.blocks = max(memory.count_windows(scope) * memory.window / BLOCK, 1)
        self.is_large = self.size > min(max(LARGE, _CROWDED * self.blocks), _HUGE)
        self.texts = Texts(memory)
        self._keys: dict[tuple[str, ...], Key] = {}

    def key(self, *terms: str) -> Key:
        """Look up a term or a pair."""
        if terms not in self._keys:
            self._keys[terms] = self._look_up(terms)
        return self._keys[terms]

    def _look_up(self, terms: tuple[str, ...]) -> Key:
        if self.is_large and terms[1:]:
            one, other = map(self.key, terms)
            if isinstance(one, CommonKey) and isinstance(other, CommonKey):
                by_chance = one.found.total * other.found.total // self.size
                return CommonKey(self, terms, max(by_chance, 1))
        elif self.is_large:
            total = self.search.frequency(terms[0], self.scope)
            if total > min(max(_EVERYWHERE * self.blocks, _MOST_POSTINGS / 4), _MOST_POSTINGS):
                return CommonKey(self, terms, total)
        return Key(self, terms, self.search.postings(terms, self.scope, _MOST_POSTINGS))

    def query(self, text: str, *, without: Collection[str] = ()) -> Query:
        """Look up a text's terms."""
        text = " ".join([text, *self.search.memory.words.others_in(text)])
        terms = [term for term in words.terms(text) if term not in QUESTIONING][:_MOST_TERMS]
        singles = [self.key(term) for term in dict.fromkeys(terms) if term not in without]
        pairs = [self.key(*p) for p in dict.fromkeys(pairwise(terms)) if not set(p) <= set(without)]
        return Query(*([key for key in keys if key.rarity] for keys in (singles, pairs)))

    def _best(self, keys: Sequence[Key], least: int, most: int) -> Numbers:
        """Give the changes, starts and agents of the best matches, as three rows."""
        worths = {key: key.rarity * (1 + key.burst / 2) for key in keys}
        if any(isinstance(key, CommonKey) for key in keys):
            most = min(most, max(least, _CLIPS_A_TERM * len(keys)))  # Each one's text will be read.
            return self.search.best({k.terms[0]: w for k, w in worths.items()}, self.scope, most)
        rows = np.hstack([(k.found.changes, k.found.starts, k.found.agents) for k in keys])
        _, first, at = np.unique(rows[0], return_index=True, return_inverse=True)
        worth = np.concatenate([key.found.weights * worths[key] for key in keys])
        rows = rows[:, first]
        return rows[:, np.lexsort((-rows[1], -np.bincount(at, worth)))[:most]]

    def clips(self, queries: Sequence[Query], each: int = 400, *, least: int = 60) -> Clips:
        """Gather the observations that match each query best by their own words."""
        asked = dict.fromkeys(tuple(query.singles) for query in queries if query.singles)
        best = (self._best(keys, least, each) for keys in asked)
        rows = np.hstack([np.zeros((3, 0), np.int64), *best])
        changes, starts, agents = rows[:, np.unique(rows[0], return_index=True)[1]]
        blocks, at = np.unique(starts // BLOCK * BLOCK, return_inverse=True)
        crowds = self.search.memory.count_spans(blocks.tolist(), BLOCK, self.scope.until)
        return Clips(changes, starts, agents, np.array(crowds, dtype=float)[at])

    def score(self, query: Query, clips: Clips) -> Scores:
        """Give log-odds, up to a constant, that each clip is what the text is about."""
        w, total = self.weights, np.zeros(len(clips))
        for key in query.singles:
            total += key.rarity * (w.own + w.topical * key.burst) * key.own(clips)
            total += (w.window + w.topical_window * key.burst) * key.lift(clips)
            total += w.moment * key.rarity * key.around(clips, MINUTE * 3 // 4)
            total += w.neighbours * key.rarity * key.around(clips, 10 * MINUTE)
        for key in query.pairs:
            total += key.rarity * (w.pairs * key.own(clips) + w.window_pairs * key.in_block(clips))
        return total / math.sqrt((query.mass + 5) / 30)

    def coverage(self, query: Query, clips: Clips) -> Scores:
        """Give the share of a text that each clip holds, which does not grow with its length."""
        held = sum((k.rarity * k.own(clips) for k in query.singles), np.zeros(len(clips)))
        return held / (query.mass + 5)
