"""The spans of which a robot has lost records, until the memory has been told."""

import json
import re
from collections import deque
from collections.abc import Iterable, Sequence
from itertools import pairwise, takewhile

from egomas_ros.losses import LATE, Loss
from egomas_ros.perception.disk.notebook import Notebook
from egomas_ros.times import LATEST, SECOND

_MOST = 40  # They must fit in the notebook. Past this, the nearest are joined.
_LONGEST_REASON = 100
_MOST_LATE = 20


def rounded(start: int, end: int) -> tuple[int, int]:
    """Widen a span to whole seconds, so that a moment has a length and neighbours touch."""
    start, end = (min(max(at, 0), LATEST) // SECOND * SECOND for at in sorted((start, end)))
    return start, min(end + SECOND, LATEST)


def _merged(losses: Iterable[Loss]) -> list[Loss]:
    merged: list[Loss] = []
    for loss in sorted(losses, key=lambda loss: (loss.reason, loss.start)):
        if merged and merged[-1].reason == loss.reason and loss.start <= merged[-1].end:
            before = merged.pop()
            loss = Loss(before.start, max(before.end, loss.end), loss.reason)
        merged.append(loss)
    if len(merged) <= _MOST:
        return merged
    merged.sort(key=lambda loss: loss.start)
    apart = sorted((b.start - a.end, at) for at, (a, b) in enumerate(pairwise(merged)))
    for at in sorted((at for _, at in apart[: len(merged) - _MOST]), reverse=True):
        first, second = merged[at], merged.pop(at + 1)
        merged[at] = Loss(first.start, max(first.end, second.end), first.reason)
    return merged


class Losses:
    """Used from one thread, but for `report`."""

    def __init__(self, notebook: Notebook) -> None:
        self._notebook = notebook
        self.untold = [Loss(*noted) for noted in notebook.get("losses", [])]
        self._reported: deque[tuple[str, tuple[int, int]]] = deque()

    def report(self, reason: str, span: tuple[int, int]) -> None:
        """Hand in a loss from any thread, for the next `collect`."""
        self._reported.append((reason, span))

    def collect(self) -> None:
        """Note what was handed in."""
        reported = [self._reported.popleft() for _ in range(len(self._reported))]
        for reason in {reason for reason, _ in reported}:
            self.add((span for its, span in reported if its == reason), reason)

    def add(self, spans: Iterable[tuple[int, int]], reason: str) -> None:
        """Note spans in which records are missing."""
        while len(json.dumps(reason)) > _LONGEST_REASON:
            reason = reason[:-1]
        if new := [Loss(*rounded(*span), reason) for span in spans]:
            self._keep(_merged([*self.untold, *new]))

    def risk(self, starts: Sequence[int], end: int) -> None:
        """Note the span of what is only in RAM, in case the process is killed."""
        self._notebook.set(in_ram=list(rounded(min(starts), max(*starts, end))) if starts else None)

    def recover(self) -> None:
        """Take what the last run had only in RAM for lost."""
        if span := self._notebook.get("in_ram"):
            self.add([(span[0], span[1] - 1)], "it was cut off before it could save them")
            self.risk([], 0)

    def delivered(self, starts: Iterable[int], now: int) -> None:
        """Remember when late records were stored: a restored memory cannot know of them."""
        if late := [start for start in starts if start < now - LATE]:
            self._note_late(min(late), max(late), now)

    def _note_late(self, first: int, last: int, now: int) -> None:
        noted = [*self._notebook.get("late", []), [now // SECOND, first // SECOND, last // SECOND]]
        if len(noted) > _MOST_LATE:
            # Join where the span is short for its age, so that a recent backup costs a short gap.
            shares = [
                abs(b[0] - a[1]) / (abs(now // SECOND - b[0]) + 1) for a, b in pairwise(noted)
            ]
            at = shares.index(min(shares))
            whens, firsts, lasts = zip(noted[at], noted.pop(at + 1), strict=True)
            noted[at] = [max(whens), min(firsts), max(lasts)]
        self._notebook.set(late=noted)

    def hear_of_restore(self, told: str) -> None:
        """Take a reply's `RESTORED`. What was stored after that backup was made is gone."""
        restores = re.findall(r"\b\d{1,19} \d{1,19}\b", told[:1000])
        # It may have been out of reach for several.
        if new := list(takewhile(lambda one: one != self._notebook.get("restored"), restores)):
            noted = self._notebook.get("late", [])
            since = min(int(one.split()[0]) for one in new) // SECOND
            spans = [(first * SECOND, last * SECOND) for at, first, last in noted if at >= since]
            self.add(spans, "the memory was restored from a backup made before they were stored")
            self._notebook.set(restored=new[0], late=[one for one in noted if one[0] < since])

    def told(self, stored: Sequence[Loss], now: int = 0) -> None:
        """Let go of those that the memory has stored. One that has grown since goes again."""
        for loss in stored if now else ():  # A restore would take the gap too.
            self._note_late(loss.start or loss.end, loss.end, now)
        self._keep([loss for loss in self.untold if loss not in stored])

    def _keep(self, losses: list[Loss]) -> None:
        self.untold = losses
        self._notebook.set(losses=[[one.start, one.end, one.reason] for one in losses], sync=True)
