"""What a template makes, and the choice of drafts whose options give nothing away."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from random import Random

from egomas_ros.evaluation.quiz.items import OPTIONS, all_differ
from egomas_ros.records import MAX_QUESTION, Observation

WRONG = OPTIONS - 1
_SLACK = 2  # How many more answers one rank may have than the scarcest.


@dataclass(frozen=True)
class Draft:
    """A question before its options are shuffled. Drafts with one `fact` ask the same thing."""

    question: str
    answer: str
    wrong: Sequence[str]
    evidence: Sequence[Observation]
    fact: object

    @property
    def is_whole(self) -> bool:
        """Whether it has five different options, and fits in a request."""
        options = [self.answer, *self.wrong]
        fits = max(map(len, [self.question, *options])) <= MAX_QUESTION
        return len(options) == OPTIONS and all_differ(options) and fits

    @property
    def rank(self) -> int:
        """Count the options that are shorter, or as long and smaller or earlier."""
        return sum((len(other), other) < (len(self.answer), self.answer) for other in self.wrong)


def balanced(drafts: Iterable[Draft], random: Random) -> list[Draft]:
    """Order drafts so that the answer is the longest, smallest or latest option one time in five.

    Drafts that would upset this are left out.
    """
    ranks: list[list[Draft]] = [[] for _ in range(OPTIONS)]
    facts = set()
    for draft in drafts:
        if draft.is_whole and draft.fact not in facts:
            facts.add(draft.fact)
            ranks[draft.rank].append(draft)
    return [
        rank[turn]
        for turn in range(min(map(len, ranks)) + _SLACK)
        for rank in random.sample(ranks, OPTIONS)
        if turn < len(rank)
    ]
