"""The sentences of a memory, read straight from its observations and found by word."""

import math
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from egomas_ros.evaluation.quiz.grammar import Deed, deed_in, scene_in, without_quotes
from egomas_ros.recordings.report import Advance
from egomas_ros.records import Observation
from egomas_ros.text.words import sentences, terms
from egomas_ros.times import MINUTE, Calendar

TOGETHER = 3 * MINUTE  # Records this close may be of one incident.
APART = 15 * MINUTE  # Records this far apart are not.

_SCENE_SENTENCES = 3  # A longer caption is a narrative, whose sentences lean on each other.
_ALIKE = 0.65


@dataclass(frozen=True, slots=True)
class Sentence:
    """A sentence, with the deed or the scene that it plainly tells."""

    seen: Observation
    day: int
    text: str
    deed: Deed | None = None
    scene: str = ""


def _read(seen: Observation, day: int) -> list[Sentence]:
    parts = sentences(without_quotes(seen.text))
    if seen.kind == "speech":
        return [Sentence(seen, day, text) for text in parts]
    short = len(parts) <= _SCENE_SENTENCES
    return [
        Sentence(seen, day, text, deed_in(text), scene_in(text) if short else "") for text in parts
    ]


class Corpus:
    """It uses neither the search index nor the events, which are what a quiz puts to the test."""

    def __init__(
        self, observations: Sequence[Observation], calendar: Calendar, advance: Advance
    ) -> None:
        self.observations, self.calendar = observations, calendar
        self.agents = sorted({seen.agent for seen in observations})
        self.places = sorted({seen.place for seen in observations} - {""})
        self.days = sorted({calendar.day_number(seen.start) for seen in observations})
        self.sentences: list[Sentence] = []
        holders = defaultdict(list)
        for done, seen in enumerate(observations):
            advance(done, len(observations))
            for sentence in _read(seen, calendar.day_number(seen.start)):
                for term in set(terms(sentence.text)):
                    holders[term].append(len(self.sentences))
                self.sentences.append(sentence)
        self._holders = {term: np.array(at, np.int32) for term, at in holders.items()}
        self._starts = np.array([sentence.seen.start for sentence in self.sentences], np.int64)

    def holding(self, term: str) -> list[Sentence]:
        """List the sentences with a term, in time order."""
        return [self.sentences[at] for at in self._holders.get(term, ())]

    def told_only_at(self, start: int, wanted: Collection[str]) -> bool:
        """Tell whether no sentence from another time has most of these terms, weighed by rarity."""
        shared, whole = np.zeros(len(self.sentences), np.float32), 0.0
        for term in sorted(self._holders.keys() & wanted):
            weight = math.log(1 + len(self.sentences) / len(self._holders[term]))
            shared[self._holders[term]] += weight
            whole += weight
        return bool(np.all(abs(self._starts[shared >= _ALIKE * whole] - start) <= TOGETHER))
