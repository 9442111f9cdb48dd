"""Chooses what stood out in a span, for every recap."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Generic, TypeVar

from egomas_ros.memory.index.search import Search, rarity, term
from egomas_ros.records import Scope
from egomas_ros.text import words

T = TypeVar("T")

_ALIKE = 0.6  # The share of their terms that two texts have in common.
_SAME_AGENTS = 0.95  # What each earlier choice leaves of the worth of its agents' other texts.


@dataclass(frozen=True)
class Candidate(Generic[T]):
    """Something that could be told. Of those with the same `story`, only one is."""

    item: T
    text: str
    start: int
    agents: tuple[str, ...]
    story: Hashable
    weight: float = 1

    @cached_property
    def terms(self) -> set[str]:
        """The search terms of its text."""
        return set(words.terms(self.text))


class Highlights:
    """One recap's choices. A word is as unusual as it is rare in `usual`."""

    def __init__(
        self, search: Search, usual: Scope, check: Callable[[], None] = lambda: None
    ) -> None:
        """`check` is called before each search, and may raise to stop the work."""
        size = search.count(None, usual)

        def surprise(value: str) -> float:
            check()
            return rarity(search.count(term(value), usual), size)

        self._surprise = cache(surprise)
        self._told: list[set[str]] = []

    def _was_told(self, terms: set[str]) -> bool:
        return any(len(terms & old) >= _ALIKE * len(terms | old) for old in self._told)

    def choose(self, candidates: Iterable[Candidate[T]], most: int) -> list[T]:
        """Give by time those that add most unusual words, but none like an earlier call's."""
        left = [one for one in candidates if not self._was_told(one.terms)]
        chosen: list[Candidate[T]] = []
        known: set[str] = set()
        turns: Counter[tuple[str, ...]] = Counter()

        def worth(one: Candidate[T]) -> float:
            news = sum(map(self._surprise, one.terms - known)) / (len(one.terms) + 3)
            return news * one.weight * _SAME_AGENTS ** turns[one.agents]

        while left and len(chosen) < most and worth(best := max(left, key=worth)):
            chosen.append(best)
            known |= best.terms
            turns[best.agents] += 1
            left = [one for one in left if one.story != best.story]
        self._told += [one.terms for one in chosen]
        return [one.item for one in sorted(chosen, key=lambda one: one.start)]
