"""Joins the short cues of one wearer's day, from several sources, into observations of 30 s."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from egomas_ros.extras import FROM_CUES
from egomas_ros.recordings.egolife.names import stamp
from egomas_ros.records import Observation
from egomas_ros.times import SECOND, Calendar

SLOT = 30 * SECOND


@dataclass(frozen=True, slots=True)
class Cue:
    """One thing said or done. Either language may be missing."""

    kind: str
    start: int  # Nanoseconds since midnight.
    end: int
    speaker: str
    english: str
    chinese: str

    def holds(self, other: Cue) -> bool:
        """Tell whether another cue of the same second says nothing more."""
        words = {other.english, other.chinese} - {""}
        return other.speaker == self.speaker and words <= {self.english, self.chinese}

    def is_translated_by(self, other: Cue) -> bool:
        """Tell whether another cue of the same second ends with it and has its missing language."""
        fills = (other.english and not self.english) or (other.chinese and not self.chinese)
        same = other.speaker == self.speaker and other.end // SECOND == self.end // SECOND
        return bool(fills) and same

    def line(self) -> str:
        """Write it as `Speaker: English (Chinese)`."""
        both = self.english and self.chinese
        words = f"{self.english} ({self.chinese})" if both else self.english or self.chinese
        return f"{self.speaker}: {words}" if self.speaker else words


def _absorb(known: list[Cue], cues: Iterable[Cue]) -> None:
    """Add one source's cues for a second to those that earlier sources gave for it."""
    earlier = len(known)
    for cue in cues:
        if any(old.holds(cue) for old in known):
            continue
        for at, old in enumerate(known[:earlier]):
            if old.is_translated_by(cue):
                english, chinese = old.english or cue.english, old.chinese or cue.chinese
                known[at] = replace(old, english=english, chinese=chinese)
                break
        else:
            known.append(cue)


def join_sources(sources: Iterable[Iterable[Cue]]) -> list[Cue]:
    """Make one cue of those that several sources give for the same thing, in time order."""
    joined: dict[tuple[str, int], list[Cue]] = defaultdict(list)
    for cues in sources:
        by_second = defaultdict(list)
        for cue in cues:
            by_second[cue.kind, cue.start // SECOND].append(cue)
        for second, inside in by_second.items():
            _absorb(joined[second], inside)
    return sorted((cue for cues in joined.values() for cue in cues), key=lambda cue: cue.start)


def _news(cues: Sequence[Cue], stored: Sequence[str]) -> str:
    """Write a slot's lines, less the words that an earlier ingest stored from another source."""
    whole = "\n".join(cue.line() for cue in cues)
    if not stored or whole in stored:
        return whole
    known = "\n".join(stored)
    left = (
        replace(
            cue,
            english="" if cue.english in known else cue.english,
            chinese="" if cue.chinese in known else cue.chinese,
        )
        for cue in cues
    )
    return "\n".join(cue.line() for cue in left if cue.english or cue.chinese) or stored[0]


def group_cues(
    cues: Iterable[Cue], *, agent: str, day: int, calendar: Calendar, stored: Iterable[Observation]
) -> Iterator[Observation]:
    """Give a caption and a speech observation for each half minute of the clock that has any."""
    known = defaultdict(list)
    for old in stored:
        if old.extra == FROM_CUES:
            known[old.start, old.kind].append(old.text)
    slots = defaultdict(list)
    for cue in cues:
        slots[cue.start - cue.start % SLOT, cue.kind].append(cue)
    for (slot, kind), inside in sorted(slots.items()):
        start = stamp(calendar, day, slot)
        text = _news(inside, known[start, kind])
        yield Observation(agent, start, start + SLOT, text, kind, extra=FROM_CUES)
