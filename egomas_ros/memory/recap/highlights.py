"""Chooses what stood out in a span, for every recap."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, Generic, TypeVar

from egomas_ros.memory.index.search import Search, rarity, term
from egomas_ros.memory.recap.dangers import is_trouble
from egomas_ros.records import Scope
from egomas_ros.text import words
from egomas_ros.times import MINUTE

T = TypeVar("T")

_ALIKE = 0.6  # The share of their terms that two texts have in common.
_SAME_AGENTS = 0.95  # What each earlier choice leaves of the worth of its agents' other texts.
_TROUBLE = 1.4  # What a mishap counts for, beside anything else that is as unusual.
_AGAIN = 0.75  # What is left of its worth when its like happened elsewhere, or at another time.
_SAME_TIME = 30 * MINUTE
_RARE = 3  # Records. What has a word that is in no more is no routine.
_MANY = 2000
_NOT = "not "


def _claims(text: str) -> frozenset[str]:
    """Give a text's terms. One that it denies is another term, since it says the opposite."""
    said, found = words.words(text), set()
    for at, word in enumerate(said):
        if word not in words.STOPWORDS:
            is_denied = any(w in words.NEGATIONS or w == "t" for w in said[max(at - 3, 0) : at])
            found.add(f"{_NOT if is_denied else ''}{words.stem(word)}")
    return frozenset(found)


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

    @cached_property
    def terms(self) -> frozenset[str]:
        """What its text says."""
        return _claims(self.text)

    def is_like(self, other: "Candidate[Any]") -> bool:
        """Tell whether two say much the same."""
        denied = [{t for t in one.terms if t.startswith(_NOT)} for one in (self, other)]
        shared = len(self.terms & other.terms) >= _ALIKE * len(self.terms | other.terms)
        return shared and bool(denied[0]) == bool(denied[1])

    def is_beside(self, other: "Candidate[Any]") -> bool:
        """Tell whether two may be of one incident."""
        return self.place == other.place and abs(self.start - other.start) <= _SAME_TIME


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
        self._surprise = cache(lambda t: rarity(self._count(t.removeprefix(_NOT)), self._size))

    def _news(self, terms: frozenset[str], known: Iterable[str] = ()) -> float:
        return float(sum(map(self._surprise, terms.difference(known))) / (len(terms) + 3))

    def worth_of(self, text: str) -> float:
        """Say how unusual a text is."""
        return self._news(_claims(text))

    def _is_an_incident(self, one: Candidate[Any]) -> bool:
        """Tell a mishap or a rare sight, which counts each time, from routine, which does not."""
        counts = (self._count(value.removeprefix(_NOT)) for value in one.terms)
        return is_trouble(one.terms) or min(counts, default=0) <= _RARE

    def tell(self, told: Iterable[Candidate[Any]]) -> None:
        """Take some as told already."""
        self._told += told

    def choose(self, candidates: Iterable[Candidate[T]], most: int) -> list[T]:
        """Give those that add most unusual words, the best first. No incident is told twice."""
        left, chosen = list(candidates) if most > 0 else [], list[Candidate[T]]()
        shares = {id(one): one.weight * (_TROUBLE if is_trouble(one.terms) else 1) for one in left}
        known: defaultdict[int, set[str]] = defaultdict(set)
        turns: Counter[tuple[str, ...]] = Counter()

        def after(told: Candidate[Any], *, is_of_now: bool) -> None:
            for one in (one for one in left if not one.terms.isdisjoint(told.terms)):
                is_like = one.is_like(told)
                if is_like and not one.is_beside(told) and self._is_an_incident(one):
                    shares[id(one)] *= _AGAIN
                elif is_like and not is_of_now:
                    shares[id(one)] = 0
                elif is_of_now and (one.is_beside(told) or not is_trouble(one.terms)):
                    known[id(one)] |= told.terms

        def worth(one: Candidate[T]) -> float:
            news = shares[id(one)] and self._news(one.terms, known[id(one)])
            return news * shares[id(one)] * _SAME_AGENTS ** turns[one.agents]

        for told in self._told:
            after(told, is_of_now=False)
        while left and len(chosen) < most and worth(best := max(left, key=worth)):
            chosen.append(best)
            turns[best.agents] += 1
            left = [one for one in left if one.story != best.story]
            after(best, is_of_now=True)
        self.tell(chosen)
        return [one.item for one in chosen]
