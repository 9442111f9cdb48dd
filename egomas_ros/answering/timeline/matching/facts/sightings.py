"""A thing, a change or writing in one observation, and the mention that is made of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, islice

from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.facts import Change, Facts, Thing, Writing
from egomas_ros.memory.stays import time_of
from egomas_ros.records import Mark, Observation
from egomas_ros.text import telling
from egomas_ros.text.words import capital

_UNTRACKED = 0.8


@dataclass(frozen=True)
class Sighting:
    """A thing, a change to it, or writing, in one observation."""

    observation: Observation
    thing: Thing
    change: Change | None = None
    writing: tuple[Writing, ...] = ()
    is_inferred: bool = False  # No arrival was seen: it was there, or the camera came to it.

    @property
    def span(self) -> tuple[int, int]:
        """The moment of its change, or else its observation's span."""
        if self.change:
            return (time_of(self.change, self.observation),) * 2
        return self.observation.start, self.observation.end

    @property
    def visit(self) -> tuple[str, int]:
        """What names its stay."""
        return self.thing.track, self.thing.since

    @property
    def sure(self) -> float:
        """How far it can be trusted. The pixels bear out a change, whatever the thing's score."""
        score = 1.0 if self.change and not self.is_inferred else self.thing.score
        return score * (1.0 if self.thing.track or self.writing else _UNTRACKED)

    def sentence(self) -> str:
        """Put it in words."""
        if self.writing:
            return telling.tell(Facts(writing=self.writing))
        if self.is_inferred:
            return capital(f"{telling.named(self.thing)} came into view.")
        if self.change:
            return telling.tell_change(self.change)
        return telling.tell(Facts(things=(self.thing,)))

    def marks(self) -> list[Mark]:
        """Say where it is in its frame."""
        if self.writing:
            return telling.marks(writing=self.writing)
        if self.change and not self.is_inferred:
            return telling.marks(changes=[self.change])
        return telling.marks([self.thing])


def as_mentions(sightings: Iterable[Sighting]) -> list[Mention]:
    """Make one mention of each observation's sightings, in the order given."""
    mentions = []
    for _, group in groupby(sightings, lambda sighting: sighting.observation.id):
        first, *others = alike = list(group)
        sentence = first.sentence()
        if others and not first.change:
            sentence = telling.tell(Facts(things=tuple(one.thing for one in alike)))
        sure = max(one.sure for one in alike)
        marks = tuple(mark for one in alike for mark in one.marks())
        at = first.span[0] if first.change else None
        mentions.append(Mention(first.observation, sentence, sure=sure, marks=marks, at=at))
    return mentions


def only_first(sightings: Iterable[Sighting], most: int) -> Sequence[Sighting]:
    """Keep the sightings of the first so many observations."""
    groups = islice(groupby(sightings, lambda one: one.observation.id), most)
    return [one for _, group in groups for one in group]
