"""What a question may use, read from the memory and indexed once for each scope."""

import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from typing import Generic, TypeVar

from egomas_ros.answering.paper.ranking import Ranker
from egomas_ros.answering.reader.prompt import moment, observation_line, with_speaker
from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.records import FIRST_HAND, Event, Observation, Scope
from egomas_ros.times import Calendar

Clip = tuple[Observation, ...]  # One agent's records of exactly the same span.
Item = TypeVar("Item")

MOST_DOCUMENTS = 200_000  # rank_bm25 keeps everything in RAM, and reads it all for each word.
_CHUNK_WORDS = 200
_KEPT = 2


@dataclass
class CorpusCache(Generic[Item]):
    """Keeps the latest corpora. Each scope has its own, so later words cannot sway a score."""

    memory: Memory
    read: Callable[[Scope], Iterator[Item]]
    line: Callable[[Item, Calendar], str]
    largest: Ranker  # The ranker whose work the next one reuses.

    def __post_init__(self) -> None:
        self._guard, self._most = threading.Lock(), 0
        self._kept: dict[object, tuple[Sequence[Item], Ranker]] = {}

    def get(self, scope: Scope) -> tuple[Sequence[Item], Ranker]:
        """Give a scope's items as they are now, in time order, and the ranker of their lines."""
        memory, calendar = self.memory, self.memory.calendar
        with self._guard:
            # Removing a record raises no change number, so the counts are part of the key.
            state = (memory.last_change(), memory.last_change("events"), calendar)
            counts = (memory.count_observations(), *memory.count_events().values())
            scope = memory.widened(scope)  # So that a moving clock finds the same corpus.
            key = (scope, state, counts)
            corpus = self._kept.pop(key, None) or self._fill(scope, calendar)
            self._kept[key] = corpus
            if len(self._kept) > _KEPT:
                del self._kept[next(iter(self._kept))]
            return corpus

    def _fill(self, scope: Scope, calendar: Calendar) -> tuple[Sequence[Item], Ranker]:
        items = take_all(self.read(scope))
        ranker = self.largest.over([self.line(item, calendar) for item in items])
        if len(items) >= self._most:
            self.largest, self._most = ranker, len(items)
        return items, ranker


def take_all(documents: Iterator[Item]) -> list[Item]:
    """List the documents, or raise `InputError` past `MOST_DOCUMENTS`."""
    if len(taken := list(islice(documents, MOST_DOCUMENTS + 1))) > MOST_DOCUMENTS:
        raise InputError(
            f"this method takes up to {MOST_DOCUMENTS:,} records; narrow the question with "
            "since, until or agents, or use the method timeline"
        )
    return taken


def _clip_line(clip: Clip, calendar: Calendar) -> str:
    """Write what an agent saw and heard in one span, under one heading."""
    return " ".join([observation_line(clip[0], calendar), *map(with_speaker, clip[1:])])


def event_line(event: Event, calendar: Calendar) -> str:
    """Write when, who, where, what and how."""
    where = f" ({event.where})" if event.where else ""
    who = ", ".join(event.who or event.agents)
    return f"{moment(event.start, calendar)} {who}{where}: {event.what} {event.how}".strip()


def first_hand(memory: Memory, scope: Scope) -> Iterator[Observation]:
    """Stream the captions, speech and notes in a scope."""
    return memory.observations(replace(scope, kinds=FIRST_HAND))


def caption_corpora(memory: Memory, ranker: Ranker) -> CorpusCache[Clip]:
    """One index over everyone's own records. Summaries are not among them.

    The paper's documents tell both what was seen and what was said in a clip, so a caption and
    the speech of the same span are one.
    """

    def read(scope: Scope) -> Iterator[Clip]:
        spans = groupby(first_hand(memory, scope), lambda o: (o.start, o.agent, o.end, o.camera))
        return (tuple(clip) for _, clip in spans)

    return CorpusCache(memory, read, _clip_line, ranker)


def event_corpora(memory: Memory, builder: str, ranker: Ranker) -> CorpusCache[Event]:
    """The index of one builder's events."""

    def read(scope: Scope) -> Iterator[Event]:
        # A summary can be longer than a window, and then tells of what came after it.
        return (e for e in memory.events(builder, scope) if not e.model or e.end <= scope.until)

    return CorpusCache(memory, read, event_line, ranker)


def _chunk(run: Sequence[Observation]) -> Event:
    agents = tuple(sorted({seen.agent for seen in run}))
    text = " ".join(f"{seen.speaker or seen.agent}: {seen.text}" for seen in run)
    ids = tuple(seen.id for seen in run)
    return Event(run[0].start, max(seen.end for seen in run), text, "", agents, "", agents, ids)


def chunk_corpora(memory: Memory, ranker: Ranker) -> CorpusCache[Event]:
    """The index of each window's records, joined as they are into pieces of about equal length."""

    def read(scope: Scope) -> Iterator[Event]:
        for _, window in groupby(first_hand(memory, scope), lambda o: o.start // memory.window):
            run: list[Observation] = []
            for seen in window:
                if sum(len(o.text.split()) for o in run) >= _CHUNK_WORDS:
                    yield _chunk(run)
                    run = []
                run.append(seen)
            yield _chunk(run)

    return CorpusCache(memory, read, event_line, ranker)
