"""Follows each thing through a memory: where it surely was seen or handled, and where it may be."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from egomas_ros.evaluation.quiz.corpus import APART, TOGETHER, Corpus, Sentence
from egomas_ros.evaluation.quiz.grammar import is_doubtful, subject_of
from egomas_ros.records import Observation
from egomas_ros.text.words import COLOURS, FIRST_PERSON, stem, wordlist, words

_MOST_MENTIONS = 40  # Of something commoner, a sighting is too easily missed in the records.
_ROOMS = wordlist("""
    hall hallway corridor passage aisle lobby office kitchen bathroom bedroom warehouse garage
    building garden yard street road path ceiling sky
""")


@dataclass(frozen=True)
class Mention:
    """A sentence with the thing's noun. Unless it is `sure`, any of `agents` may have done it."""

    seen: Observation
    sure: bool
    agents: frozenset[str]


@dataclass(frozen=True)
class Occasion:
    """Mentions with no long pause between them."""

    mentions: Sequence[Mention]

    @property
    def sure(self) -> list[Mention]:
        """The mentions that leave no doubt."""
        return [mention for mention in self.mentions if mention.sure]

    @property
    def is_clear(self) -> bool:
        """Whether it surely happened, and only once."""
        lasted = self.mentions[-1].seen.start - self.mentions[0].seen.start
        return bool(self.sure) and lasted <= TOGETHER


@dataclass(frozen=True)
class Thing:
    """The occasions on which a thing was `seen` or `handled`, on one day or on all (day 0)."""

    name: str
    how: str
    day: int
    occasions: Sequence[Occasion]


def _handlings(name: str, found: Sequence[Sentence], agents: Sequence[str]) -> Iterator[Mention]:
    for sentence in found:
        seen, deed, said = sentence.seen, sentence.deed, words(sentence.text)
        named = {agent for agent in agents if set(words(agent)).issubset(said)}
        sure = bool(deed and f" {deed.handled()}".endswith(f" {name}")) and named <= {seen.agent}
        if not named or FIRST_PERSON.intersection(said):
            named.add(seen.agent)
        yield Mention(seen, sure, frozenset(named))


def _is_another_colour(name: str, sentence: Sentence) -> bool:
    own = COLOURS.intersection(name.split())
    before = re.findall(rf"(\w+) {re.escape(name.split()[-1])}\b", sentence.text.lower())
    return bool(own and before) and set(before) <= COLOURS - own


def _sightings(name: str, found: Sequence[Sentence]) -> Iterator[Mention]:
    phrase = rf"{re.escape(name)}\b"
    for sentence in found:
        seen, text = sentence.seen, sentence.text.lower()
        denied = re.search(rf"\bno (?:{phrase}|{re.escape(name.split()[-1])}\b)", text)
        if denied or _is_another_colour(name, sentence):
            continue
        # As the subject or a deed's object, so that "a kitchen knife" is no sighting of a kitchen.
        told = sentence.deed.handled() if sentence.deed else subject_of(sentence.scene)
        sure = f" {told}".endswith(f" {name}") and not is_doubtful(text)
        yield Mention(seen, sure and seen.end - seen.start <= TOGETHER, frozenset([seen.agent]))


def _occasions(mentions: Sequence[Mention]) -> list[Occasion]:
    runs: list[list[Mention]] = []
    reach = 0
    for mention in mentions:
        if not runs or mention.seen.start - reach >= APART:
            runs.append([])
        runs[-1].append(mention)
        reach = max(reach, mention.seen.end)
    return list(map(Occasion, runs))


def _by_day(name: str, corpus: Corpus) -> dict[int, list[Sentence]]:
    """Find the sentences with a name's last word. Talking of a thing is not meeting it."""
    days = defaultdict(list)
    for sentence in corpus.holding(stem(words(name)[-1])):
        if sentence.seen.kind != "speech":
            for day in (0, sentence.day) if len(corpus.days) > 1 else (0,):
                days[day].append(sentence)
    return {day: found for day, found in days.items() if len(found) <= _MOST_MENTIONS}


def _has_another_name(name: str, names: Counter[str]) -> bool:
    """Tell whether the records may as well call it by its ending: a smartphone is a phone."""
    noun = name.split()[-1]
    return any(names[noun[at:]] > 1 for at in range(3, len(noun) - 2))


def find_things(corpus: Corpus) -> Iterator[Thing]:
    """Give each thing for the whole memory and for each day, where it has two sure mentions."""
    handled = Counter(s.deed.handled() for s in corpus.sentences if s.deed)
    subjects = (subject_of(s.scene) for s in corpus.sentences if s.scene)
    # A place is in view whenever an agent is there, though few captions name it.
    places = _ROOMS.union(*map(words, corpus.places))
    seen = Counter(name for name in subjects if name and name.split()[-1] not in places)
    for how, names in (("handled", handled), ("seen", seen)):
        for name in sorted(name for name, count in names.items() if name and count > 1):
            if _has_another_name(name, names):
                continue
            for day, found in _by_day(name, corpus).items():
                mentions = list(
                    _sightings(name, found)
                    if how == "seen"
                    else _handlings(name, found, corpus.agents)
                )
                if sum(mention.sure for mention in mentions) > 1:
                    yield Thing(name, how, day, _occasions(mentions))
