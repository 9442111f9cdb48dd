"""Questions on things: first, last, most and how many.

A question is made only if its answer is the same whether or not the doubtful mentions count.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from random import Random

from egomas_ros.evaluation.quiz.corpus import APART, Corpus
from egomas_ros.evaluation.quiz.drafts import WRONG, Draft
from egomas_ros.evaluation.quiz.items import OPTIONS
from egomas_ros.evaluation.quiz.things import Mention, Thing, find_things

_OPENINGS = {
    "who": "Who",
    "agents": "How many of the agents",
    "where": "Where",
    "when": "When",
    "day": "On which day",
    "times": "On how many separate occasions",
}
_DRAWS = 200


def _sure(thing: Thing) -> list[Mention]:
    return [mention for occasion in thing.occasions for mention in occasion.sure]


def _asking(facet: str, thing: Thing, which: str = "") -> str:
    plural, article = re.search("[^su]s$", thing.name), "the"
    if thing.how == "seen" and not plural:  # The records do not tell one visitor from the next.
        article = "an" if thing.name[0] in "aeiou" else "a"
    if facet in ("who", "agents"):
        parts = ["saw" if thing.how == "seen" else thing.how, article, thing.name, which]
    else:
        told = [thing.how, which] if which == "most often" else [which, thing.how]
        parts = ["were" if plural else "was", article, thing.name, *told]
    day = f"on DAY{thing.day}" if thing.day else ""
    return " ".join(filter(None, [_OPENINGS[facet], *parts, day])) + "?"


def _draft(question: str, answer: str, wrong: Sequence[str], shown: Sequence[Mention]) -> Draft:
    evidence = list({mention.seen.id: mention.seen for mention in shown}.values())
    return Draft(question, answer, wrong, evidence, tuple(seen.id for seen in evidence))


class Environmental:
    """Each template makes a draft about one thing, or None."""

    def __init__(self, corpus: Corpus, random: Random) -> None:
        self._corpus, self._random = corpus, random
        self._things = list(find_things(corpus))
        days = [f"DAY{day}" for day in corpus.days]
        self._known = {"who": corpus.agents, "where": corpus.places, "day": days}

    def templates(self) -> dict[str, Iterator[Draft | None]]:
        """Give each template's tries by its name."""
        makers: dict[str, Callable[[Thing], Draft | None]] = {
            f"{which}-{facet}": partial(self._at_one_end, which, facet)
            for which in ("first", "last")
            for facet in ("who", "where", "when")
        }
        makers |= {f"most-{facet}": partial(self._most, facet) for facet in self._known}
        makers |= {"how-many-agents": self._agents, "how-many-times": self._times}
        return {
            name: map(make, self._random.sample(self._things, len(self._things)))
            for name, make in makers.items()
        }

    def _values(self, facet: str, mentions: Iterable[Mention]) -> set[str]:
        if facet == "who":
            return {agent for mention in mentions for agent in mention.agents}
        if facet == "where":
            return {mention.seen.place for mention in mentions}
        return {f"DAY{self._corpus.calendar.day_number(m.seen.start)}" for m in mentions}

    def _others(self, facet: str, thing: Thing, answer: str) -> list[str]:
        """Take first the names that are true of another occasion."""
        others = [name for name in self._known[facet] if name != answer]
        self._random.shuffle(others)
        true = self._values(facet, _sure(thing))
        return sorted(others, key=lambda name: name not in true)[:WRONG]

    def _at_one_end(self, which: str, facet: str, thing: Thing) -> Draft | None:
        occasion = thing.occasions[0 if which == "first" else -1]
        if not occasion.sure or sum(bool(other.sure) for other in thing.occasions) < 2:
            return None
        question = _asking(facet, thing, which)
        if facet == "when":
            if not occasion.is_clear:
                return None
            at = occasion.sure[0 if which == "first" else -1].seen.start
            return _draft(question, self._clock(at), self._other_times(thing, at), occasion.sure)
        answer, *rivals = self._values(facet, occasion.mentions)
        if rivals or not answer or len(self._values(facet, _sure(thing))) < 2:
            return None
        return _draft(question, answer, self._others(facet, thing, answer), occasion.sure)

    def _clock(self, stamp: int) -> str:
        calendar = self._corpus.calendar
        return f"DAY{calendar.day_number(stamp)} {calendar.local(stamp):%H:%M}"

    def _other_times(self, thing: Thing, answer: int) -> list[str]:
        """Take the thing's other times, and other records', from both sides of the answer."""
        corpus, earlier = self._corpus, self._random.randrange(OPTIONS)
        room = {True: earlier, False: WRONG - earlier}
        own = [occasion.sure[0].seen for occasion in thing.occasions if occasion.sure]
        taken = [answer]
        for seen in (*own, *self._random.choices(corpus.observations, k=_DRAWS)):
            at = seen.start
            in_scope = thing.day in (0, corpus.calendar.day_number(at))
            if room[at < answer] and in_scope and all(abs(at - t) >= APART for t in taken):
                room[at < answer] -= 1
                taken.append(at)
        return list(map(self._clock, taken[1:]))

    def _most(self, facet: str, thing: Thing) -> Draft | None:
        """The leader must be ahead in occasions and in mentions, with all doubt against it."""
        every = [mention for occasion in thing.occasions for mention in occasion.mentions]
        ways = (
            ([o.sure for o in thing.occasions], [o.mentions for o in thing.occasions]),
            ([[m] for m in _sure(thing)], [[m] for m in every]),
        )
        leaders = set()
        for way in ways:
            least, most = (
                Counter(value for group in groups for value in sorted(self._values(facet, group)))
                for groups in way
            )
            ((leader, count),) = least.most_common(1)
            if len(most) < 2 or any(n >= count for value, n in most.items() if value != leader):
                return None
            leaders.add(leader)
        if len(leaders) > 1 or "" in most:
            return None
        question = _asking(facet, thing, "most often")
        return _draft(question, leader, self._others(facet, thing, leader), _sure(thing))

    def _numbers(self, answer: int, highest: int) -> list[str]:
        """Give the rest of a run of five numbers."""
        low = self._random.randint(max(1, answer - WRONG), min(answer, highest - WRONG))
        return [str(number) for number in range(low, low + OPTIONS) if number != answer]

    def _agents(self, thing: Thing) -> Draft | None:
        sure, team = self._values("who", _sure(thing)), len(self._corpus.agents)
        if team < 2 or any(not self._values("who", o.mentions) <= sure for o in thing.occasions):
            return None
        question = _asking("agents", thing)
        wrong = self._numbers(len(sure), max(team, OPTIONS))
        return _draft(question, str(len(sure)), wrong, _sure(thing))

    def _times(self, thing: Thing) -> Draft | None:
        if not all(occasion.is_clear for occasion in thing.occasions):
            return None
        count = len(thing.occasions)
        question = _asking("times", thing)
        return _draft(question, str(count), self._numbers(count, count + WRONG), _sure(thing))
