"""Chooses what stood out in a span, for every recap."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from egomas_ros.memory.index.search import Search, rarity, term
from egomas_ros.memory.recap.mishaps import NOT, claims, denies, tells_of_trouble
from egomas_ros.records import Scope
from egomas_ros.text.words import capitalised_words
from egomas_ros.times import MINUTE

T = TypeVar("T")

_ALIKE = 0.6  # The share of their terms that two texts have in common.
_SAME_AGENTS = 0.95  # What each earlier choice leaves of the worth of its agents' other texts.
_TROUBLE = 1.4  # What a mishap counts for, beside anything else that is as unusual.
_AGAIN = 0.75  # What is left of its worth when its like happened elsewhere, or at another time.
_SAME_TIME = 30 * MINUTE
_RARE = 3  # Records. What has a word that is in no more is no routine.
_MANY = 2000


@dataclass(frozen=True)
class Candidate(Generic[T]):
    """Something that could be told. Of those with the same `story`, only one is."""

    item: T
    text: str
    start: int
    agents: tuple[str, ...]
    story: Hashable
    weight: float = 1
    place: str = ""
    speaker: str = ""

    @cached_property
    def terms(self) -> frozenset[str]:
        """What its text says."""
        return claims(self.text)

    @cached_property
    def is_trouble(self) -> bool:
        """Whether it tells of a mishap."""
        return tells_of_trouble(self.text)

    @cached_property
    def _names(self) -> frozenset[str]:
        return frozenset(capitalised_words(self.text)) - {"Mr", "Mrs", "Ms", "Miss", "Dr"}

    def is_like(self, other: "Candidate[Any]") -> bool:
        """Tell whether two say much the same."""
        shared = len(self.terms & other.terms) >= _ALIKE * len(self.terms | other.terms)
        return shared and denies(self.text) == denies(other.text)

    def is_beside(self, other: "Candidate[Any]") -> bool:
        """Tell whether two may be of one incident."""
        are_two = self._names and other._names and self._names.isdisjoint(other._names)
        is_here = (self.place, self.speaker) == (other.place, other.speaker) and not are_two
        return is_here and abs(self.start - other.start) <= _SAME_TIME


class Highlights:
    """One recap's choices. A word is as unusual as it is rare in `usual`."""

    def __init__(
        self, search: Search, usual: Scope, check: Callable[[], None] = lambda: None
    ) -> None:
        """`check` is called before each search, and may raise to stop the work."""
        self._size = search.count(None, usual)
        is_all = search.memory.widened(usual) == Scope()

        def count(value: str) -> int:
            check()
            listed = search.frequency(value, Scope()) if is_all else 0
            # That is quick, but counts what was revised twice, which matters only for a rare word.
            return listed if listed > _MANY else search.count(term(value), usual)

        self._count = cache(count)
        self._told: list[Candidate[Any]] = []
        self._surprise = cache(lambda t: rarity(self._count(t.removeprefix(NOT)), self._size))

    def _news(self, terms: frozenset[str], known: Iterable[str] = ()) -> float:
        return float(sum(map(self._surprise, terms.difference(known))) / (len(terms) + 3))

    def worth_of(self, text: str) -> float:
        """Say how unusual a text is."""
        return self._news(claims(text))

    def are_rare(self, terms: Iterable[str]) -> bool:
        """Tell whether one of some terms is in hardly any record."""
        return any(self._count(value.removeprefix(NOT)) <= _RARE for value in terms)

    def tell(self, told: Iterable[Candidate[Any]]) -> None:
        """Take some as told already."""
        self._told += told

    def choose(
        self, candidates: Iterable[Candidate[T]], most: int, *, each_time: bool = False
    ) -> list[T]:
        """Give those that add most unusual words, the best first. No incident is told twice.

        A mishap counts each time that it happens, and with `each_time` anything does. If a rare
        sight is told, so is its like from another place or time, beyond `most`.
        """
        stories = {one.story for one in self._told} if each_time else set()
        left = [one for one in candidates if one.story not in stories]
        chosen = list[Candidate[T]]()
        shares = {id(one): one.weight * (_TROUBLE if one.is_trouble else 1) for one in left}
        known: defaultdict[int, set[str]] = defaultdict(set)
        turns, echoes = Counter[tuple[str, ...]](), set[int]()

        def after(told: Candidate[Any], *, is_of_now: bool) -> None:
            for one in (one for one in left if not one.terms.isdisjoint(told.terms)):
                is_like, is_beside = one.is_like(told), one.is_beside(told)
                is_again = is_like and not is_beside
                if is_again and self.are_rare(one.terms & told.terms):
                    echoes.add(id(one))
                if is_again and (each_time or one.is_trouble or self.are_rare(one.terms)):
                    shares[id(one)] *= _AGAIN
                elif is_like and (each_time or not is_of_now):
                    shares[id(one)] = 0
                elif is_of_now and not each_time and (is_beside or not one.is_trouble):
                    known[id(one)] |= told.terms

        def worth(one: Candidate[T]) -> float:
            news = shares[id(one)] and self._news(one.terms, known[id(one)])
            return news * shares[id(one)] * _SAME_AGENTS ** turns[one.agents]

        for told in self._told:
            after(told, is_of_now=False)
        while offers := [one for one in left if len(chosen) < most or id(one) in echoes]:
            if not worth(best := max(offers, key=worth)):
                break
            chosen.append(best)
            turns[best.agents] += 1
            after(best, is_of_now=True)
            left = [
                one
                for one in left
                if one.story != best.story or (id(one) in echoes and not one.is_beside(best))
            ]
        self.tell(chosen)
        return [one.item for one in chosen]
