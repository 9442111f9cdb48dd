"""Makes events from the observations' own words, so that nothing can be invented."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from egomas_ros.memory.events.building import Built, event_from
from egomas_ros.memory.events.sharing import Sharing
from egomas_ros.memory.reader import WORDS
from egomas_ros.records import FIRST_HAND, Event, Observation
from egomas_ros.text import words
from egomas_ros.text.words import COLOURS, FIRST_PERSON, NEGATIONS, STOPWORDS
from egomas_ros.times import MINUTE, Calendar

_LONGEST_PAUSE = 3 * MINUTE
_ALIKE = 0.45  # The cosine of two sets of terms.
_ALIKE_SIDE_BY_SIDE = 0.25  # Less is asked of two agents in one place at one moment.
_COMPARED = 6  # A group is compared by its latest members, which bounds the work.
_LONGEST_FIELD = 400


@dataclass(frozen=True)
class _Sighting:
    observation: Observation
    terms: frozenset[str]
    colours: dict[str, str]  # The colour given to each thing.
    denied: frozenset[str]

    @classmethod
    def of(cls, observation: Observation) -> _Sighting:
        said = words.words(observation.text)
        colours, denied = {}, set[str]()
        for at, word in enumerate(said[:-1]):
            if word in COLOURS:
                colours[words.stem(said[at + 1])] = word
            elif word in NEGATIONS:
                denied.update(words.terms(" ".join(said[at + 1 : at + 3])))
        terms = frozenset(map(words.stem, set(said) - STOPWORDS))
        return cls(observation, terms - denied, colours, frozenset(denied))

    def likeness(self, earlier: _Sighting) -> float:
        """Give 0 for another happening, and more the surer it is the same one."""
        mine, theirs = self.observation, earlier.observation
        shared = self.terms & earlier.terms
        if not shared or (mine.place and theirs.place and mine.place != theirs.place):
            return 0
        cosine = len(shared) / math.sqrt(len(self.terms) * len(earlier.terms))
        together = mine.place and mine.agent != theirs.agent and mine.start - theirs.end < MINUTE
        if cosine < (_ALIKE_SIDE_BY_SIDE if together else _ALIKE):
            return 0
        # In a long account one differing detail does not make another happening.
        clashes = len(self.denied & earlier.terms) + len(earlier.denied & self.terms)
        clashes += sum(
            earlier.colours.get(k, colour) != colour for k, colour in self.colours.items()
        )
        return 0 if clashes * 10 > len(shared) else cosine


@dataclass(eq=False)
class _Group:
    members: list[_Sighting]
    latest: list[_Sighting]
    end: int = 0  # Of the latest members.

    def add(self, sighting: _Sighting) -> None:
        self.members.append(sighting)
        self.latest = self.members[-_COMPARED:]
        self.end = max(member.observation.end for member in self.latest)


def _group(observations: Sequence[Observation]) -> list[list[_Sighting]]:
    groups: list[_Group] = []
    # Two places never make one event, so a large team is compared room by room.
    by_place: defaultdict[str, Sharing] = defaultdict(Sharing)
    anywhere = Sharing() if not all(seen.place for seen in observations) else None
    for sighting in map(_Sighting.of, observations):
        place, horizon = sighting.observation.place, sighting.observation.start - _LONGEST_PAUSE
        terms = sorted(sighting.terms)
        among = (by_place[place], by_place[""]) if place else (anywhere,)
        near = sorted({n for some in among if some for n in some.near(terms)})
        recent = (n for n in near if groups[n].end >= horizon)
        scores = {n: max(map(sighting.likeness, groups[n].latest)) for n in recent}
        number = max(scores, key=scores.__getitem__) if any(scores.values()) else len(groups)
        if number == len(groups):
            groups.append(_Group([], []))
        groups[number].add(sighting)
        for some in filter(None, (by_place[place], anywhere)):
            some.add(number, terms)
    return [group.members for group in groups]


def named_in(text: str) -> list[str]:
    """List the words that look like names."""
    return [w for w in words.capitalised_words(text) if len(w) > 2 and w.lower() not in STOPWORDS]


def _who(observations: Sequence[Observation]) -> list[str]:
    """Name those who acted, spoke or were named."""
    people: Counter[str] = Counter()
    for observation in observations:
        if observation.speaker:
            people[observation.speaker] += 1
        elif not FIRST_PERSON.isdisjoint(words.words(observation.text)):
            people[observation.agent] += 1
        people.update(dict.fromkeys(named_in(observation.text), 1))
    return sorted(name for name, _ in people.most_common(8))


def _what_and_how(group: Sequence[_Sighting]) -> tuple[str, str]:
    """Pick the sentence that most members agree with, then the one that adds most to it."""
    agreed = Counter(term for sighting in group for term in sighting.terms)
    candidates = {
        sentence: frozenset(words.terms(sentence))
        for sighting in group
        for sentence in words.sentences(sighting.observation.text)
    }

    def worth(sentence: str, known: frozenset[str] = frozenset()) -> float:
        terms = candidates[sentence]
        return sum(map(agreed.__getitem__, terms - known)) / math.sqrt(len(terms) + 4)

    what = max(candidates, key=worth)
    how = max(candidates, key=lambda sentence: worth(sentence, candidates[what]))
    adds_something = worth(how, candidates[what]) > 0
    return what[:_LONGEST_FIELD], how[:_LONGEST_FIELD] if adds_something else ""


def word_events(
    observations: Sequence[Observation], leaving_out: Collection[str] = ()
) -> Iterator[tuple[Event, list[Observation]]]:
    """Give each event with its sources. Summaries are used only where nothing is first-hand."""
    present = {o.agent for o in observations if o.kind in FIRST_HAND}
    used = [o for o in observations if o.kind in FIRST_HAND or o.agent not in present]
    for group in _group([seen for seen in used if seen.id not in leaving_out]):
        sources = [sighting.observation for sighting in group]
        what, how = _what_and_how(group)
        yield event_from(sources, what, how, _who(sources)), sources


class WordEvents:
    """Groups observations that are close in time, place and words, and quotes them."""

    name = WORDS

    def build(self, observations: Sequence[Observation], calendar: Calendar) -> Built:
        """Merge a window."""
        return Built([event for event, _ in word_events(observations)])
