"""Questions on when things happened, made from happenings that the memory tells of only once."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import permutations
from random import Random

from egomas_ros.evaluation.quiz.corpus import APART, TOGETHER, Corpus
from egomas_ros.evaluation.quiz.drafts import WRONG, Draft
from egomas_ros.evaluation.quiz.items import OPTIONS
from egomas_ros.records import Observation
from egomas_ros.text.words import terms
from egomas_ros.times import SECOND

_FEWEST_TERMS = 3
_LONGEST_CLAUSE = 140
_AT_ONCE = 10 * SECOND  # Or sooner than the first record ends.
_DRAWS = 150


@dataclass(frozen=True, eq=False)
class Happening:
    """A clause such as "Ada fills the blue kettle", and the record that it is from."""

    seen: Observation
    clause: str
    terms: frozenset[str]

    @property
    def option(self) -> str:
        """The clause as a sentence."""
        return f"{self.clause[0].upper()}{self.clause[1:]}."


def _happenings(corpus: Corpus) -> Iterator[Happening]:
    names = set(terms(" ".join(corpus.agents)))
    for sentence in corpus.sentences:
        seen = sentence.seen
        clause = sentence.deed.told_of(seen.agent) if sentence.deed else sentence.scene
        if clause and len(clause) <= _LONGEST_CLAUSE and seen.end - seen.start <= TOGETHER:
            wanted = frozenset(terms(clause)) - names
            if len(wanted) >= _FEWEST_TERMS:
                yield Happening(seen, clause, wanted)


def _draft(
    question: str, answer: Happening, wrong: Sequence[Happening], shown: Sequence[Happening]
) -> Draft:
    options = [other.option for other in wrong]
    return Draft(question, answer.option, options, [one.seen for one in shown], answer)


def _repeat(template: Callable[[], Draft | None], times: int) -> Iterator[Draft | None]:
    return (template() for _ in range(times))


class Temporal:
    """Each method is a template: one try at a draft, or None."""

    def __init__(self, corpus: Corpus, random: Random) -> None:
        self._random = random
        self._all = list(_happenings(corpus))
        self._starts = [one.seen.start for one in self._all]
        self._by_agent = defaultdict(list)
        for one in self._all:
            self._by_agent[one.seen.agent].append(one)
        self._is_unique = cache(lambda one: corpus.told_only_at(one.seen.start, one.terms))

    def templates(self, tries: int) -> dict[str, Iterator[Draft | None]]:
        """Give each template's tries by its name; none where nothing plain is told."""
        named = (self.meanwhile, self.earliest, self.latest, self.between, self.order)
        return {one.__name__: _repeat(one, tries) for one in named if self._all}

    def _draw(
        self, count: int, pool: Sequence[Happening], beside: Sequence[Happening] = ()
    ) -> list[Happening]:
        """Draw happenings far apart from each other and from `beside`, in time order, or none."""
        drawn: list[Happening] = []
        for _ in range(_DRAWS):
            one = self._random.choice(pool)
            apart = all(abs(one.seen.start - o.seen.start) >= APART for o in (*beside, *drawn))
            if apart and self._is_unique(one):
                drawn.append(one)
                if len(drawn) == count:
                    return sorted(drawn, key=lambda one: one.seen.start)
        return []

    def _of_several_agents(self, count: int) -> list[Happening]:
        drawn = self._draw(count, self._all)
        several = len({one.seen.agent for one in drawn}) >= min(2, len(self._by_agent))
        return drawn if several else []

    def meanwhile(self) -> Draft | None:
        """Ask what another agent recorded at the same moment."""
        if not (drawn := self._draw(1, self._all)):
            return None
        first = drawn[0]
        until = max(first.seen.end, first.seen.start + _AT_ONCE)
        during = self._all[
            bisect_left(self._starts, first.seen.start) : bisect_left(self._starts, until)
        ]
        others = [
            one
            for one in during
            # Words in common would mean one incident, and give the answer away.
            if one.seen.agent != first.seen.agent and one.terms.isdisjoint(first.terms)
        ]
        if not (others := list(filter(self._is_unique, others))):
            return None
        anchor, answer = self._random.sample([first, self._random.choice(others)], 2)
        wrong = self._draw(WRONG, self._by_agent[answer.seen.agent], [anchor, answer])
        question = f"Which of these happened while {anchor.clause}?"
        return _draft(question, answer, wrong, [anchor, answer])

    def earliest(self) -> Draft | None:
        """Ask which of five came first."""
        if not (five := self._of_several_agents(OPTIONS)):
            return None
        return _draft("Which of these happened first?", five[0], five[1:], five)

    def latest(self) -> Draft | None:
        """Ask which of five came last."""
        if not (five := self._of_several_agents(OPTIONS)):
            return None
        return _draft("Which of these happened last?", five[-1], five[:-1], five)

    def between(self) -> Draft | None:
        """Ask which of five lies between two others."""
        if not (seven := self._of_several_agents(OPTIONS + 2)):
            return None
        at = self._random.randrange(OPTIONS)
        before, answer, after = three = seven[at : at + 3]
        question = f"What happened between when {before.clause} and when {after.clause}?"
        return _draft(question, answer, seven[:at] + seven[at + 3 :], three)

    def order(self) -> Draft | None:
        """Ask for the order of three."""
        if not (three := self._of_several_agents(3)):
            return None
        letters = dict(zip(self._random.sample(three, 3), "ABC", strict=True))
        listed = " ".join(f"{letter}) {one.option}" for one, letter in letters.items())
        answer = "-".join(letters[one] for one in three)
        others = [order for order in map("-".join, permutations("ABC")) if order != answer]
        return Draft(
            f"In what order did these happen? {listed}",
            answer,
            self._random.sample(others, WRONG),
            [one.seen for one in three],
            frozenset(three),
        )
