"""All that a robot has yet to deliver: its outbox, and in RAM what the disk has refused."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import count, islice

from egomas_ros.errors import UnavailableError
from egomas_ros.perception.outbox import Batch, Outbox, first_batch
from egomas_ros.records import MAX_BATCH, Observation, Scope
from egomas_ros.settings.privacy import visits

logger = logging.getLogger(__name__)

MOST_UNSAVED = 10_000  # Held in RAM while the disk refuses.
NO_ROOM = "its disk could not be written"


class Backlog:
    """Used from one thread. What is in RAM has negative numbers."""

    def __init__(self, outbox: Outbox) -> None:
        self.outbox, self.dropped = outbox, 0
        self.unsaved: Batch = {}
        self._numbers, self._refusal, self._is_rams_turn = count(-1, -1), "", False

    def __len__(self) -> int:
        return self.outbox.backlog + len(self.unsaved)

    @property
    def problem(self) -> str:
        """Why the disk is not being written, if it is not."""
        return self.outbox.problem or (self._refusal if self.unsaved else "")

    def add(self, observations: Iterable[Observation]) -> None:
        """Take checked observations, for the next `save`."""
        self.unsaved.update(zip(self._numbers, observations, strict=False))

    def save(self) -> None:
        """Commit what is in RAM. If the disk refuses, hold on to the oldest."""
        try:
            while some := dict(islice(self.unsaved.items(), MAX_BATCH)):
                self.outbox.put(some.values())
                self._remove(some)
            self._refusal = ""
        except UnavailableError as error:
            self._refusal = str(error)
            if over := dict(islice(self.unsaved.items(), MOST_UNSAVED, None)):
                if not self.dropped:
                    logger.error("%d observations wait in RAM; more are dropped", MOST_UNSAVED)
                self._lose(over)

    def close(self) -> None:
        """Save, and say what is lost if that fails."""
        with suppress(UnavailableError):
            self.outbox.tend()
        self.save()
        if self.unsaved:
            logger.error("%d observations are lost: %s", len(self.unsaved), self.problem)
            self._lose(dict(self.unsaved))

    def earliest(self) -> int | None:
        """Give the earliest start that is not acknowledged yet."""
        starts = [self.outbox.earliest(), *(seen.start for seen in self.unsaved.values())]
        return min((start for start in starts if start is not None), default=None)

    def batch(self, limit: int) -> Batch:
        """Give the oldest of the disk and of RAM in turn, so that neither waits for the other."""
        self._is_rams_turn = not (self._is_rams_turn and self.outbox.backlog)
        if self.unsaved and self._is_rams_turn:
            return first_batch(self.unsaved.items(), limit)
        return self.outbox.batch(limit)

    def acknowledge(self, batch: Batch, rejected: Mapping[str, str]) -> None:
        """Remove a committed batch."""
        self._remove(batch)
        self.outbox.acknowledge({n: seen for n, seen in batch.items() if n > 0}, rejected)

    def visits(self, scopes: Sequence[Scope]) -> list[Scope]:
        """Give the spans in which, by what waits, an agent was in these scopes' places."""
        there = self._inside([scope for scope in scopes if scope.places]).values()
        return [*self.outbox.visits(scopes), *visits((o.agent, o.start, o.end) for o in there)]

    def forget(self, scope: Scope) -> None:
        """Drop what a scope holds of all that is in RAM."""
        self._remove(self._inside([scope]))

    def _inside(self, scopes: Sequence[Scope]) -> Batch:
        return {n: seen for n, seen in self.unsaved.items() if any(s.holds(seen) for s in scopes)}

    def _remove(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            self.unsaved.pop(number, None)

    def _lose(self, batch: Batch) -> None:
        self.outbox.losses.add(((seen.start, seen.end) for seen in batch.values()), NO_ROOM)
        self.dropped += len(batch)
        self._remove(batch)
