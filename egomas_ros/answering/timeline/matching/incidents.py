"""Groups mentions into incidents, so that what three robots saw happened once.

What three robots did, or saw in three places, happened three times.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from egomas_ros.answering.english import lexicon
from egomas_ros.answering.english.acts import read_act
from egomas_ros.answering.english.sentences import read_statement
from egomas_ros.answering.plan import Clause
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.table import Column, Table, last_of_each, parted
from egomas_ros.records import Scope
from egomas_ros.text.words import terms
from egomas_ros.times import MINUTE, SECOND

_SAME_INCIDENT = 10 * MINUTE
_SAME_ACT = 2 * MINUTE
_SAME_TERSE_ACT = 30 * SECOND
SAME_VISIT = 180 * MINUTE
AT_ONCE = 90 * SECOND


@dataclass(frozen=True)
class Incidents:
    """A table's rows in groups, which are numbered by their beginnings."""

    table: Table
    numbers: Column

    def __len__(self) -> int:
        return int(self.numbers.max(initial=-1)) + 1

    def __getitem__(self, number: int) -> Table:
        return self.table[self.numbers == number % len(self)]

    @property
    def firsts(self) -> Table:
        """The first mention of each."""
        return self.table[(len(self.numbers) - 1 - last_of_each(self.numbers[::-1]))[::-1]]

    @property
    def lasts(self) -> Table:
        """The last mention of each."""
        lasts = last_of_each(self.numbers)
        return self.table[lasts[np.argsort(self.numbers[lasts])]]

    def having(self, marked: Column) -> Column:
        """Give the numbers of those with a marked row."""
        return np.flatnonzero(np.bincount(self.numbers[marked]))


def _is_brief(mention: Mention) -> bool:
    act = mention.is_terse and read_act(read_statement(mention.sentence))
    return mention.is_terse and not (act and act.goes_on)


class _Undoings:
    """What was shut in between has been opened twice."""

    def __init__(self, table: Table | None, names: Sequence[str]) -> None:
        self._times: dict[str, Column] = {}
        self._names = names
        if table:
            times, places = table.column("start"), parted(table.column("place"))
            self._times = {table.names[place]: times[at] for place, at in places.items()}

    def between(self, place: int, earlier: Column | int, later: Column | int) -> Column | bool:
        """Tell whether there is one in a place between two times."""
        if (times := self._times.get(self._names[place])) is None:
            return False
        found: Column = times.searchsorted(earlier, "right") < times.searchsorted(later)
        return found


def _runs(table: Table, undone: _Undoings) -> Iterator[tuple[Column, Column, int]]:
    """Give the rows of each doer, and of each place, with which of them begin anew."""
    doers = table.actors() * table.each(lambda mention: mention.is_deed)
    is_brief, count = table.each(_is_brief), len(table.names)
    for key, at in parted(np.where(doers, doers + count, table.column("place"))).items():
        own = table[at]
        starts, places, brief = own.column("start"), own.column("place"), is_brief[at]
        pauses = starts[1:] - np.maximum.accumulate(own.column("end"))[:-1]
        is_new = pauses > _SAME_INCIDENT
        if key >= count:
            are_brief, are_placed = brief[1:] & brief[:-1], (places[1:] > 0) & (places[:-1] > 0)
            has_moved = (pauses > _SAME_ACT) | (places[1:] != places[:-1])
            is_new |= np.where(are_brief, pauses > _SAME_TERSE_ACT, are_placed & has_moved)
        for place, later in parted(places[1:]).items():
            is_new[later] |= undone.between(place, starts[later], starts[later + 1])
        yield at, np.concatenate([[True], is_new]), max(key - count, 0)


@dataclass(slots=True)
class _Incident:
    number: int
    end: int
    last: int  # The time of its last mention.
    doer: int


def _joined(runs: Iterable[Sequence[int]], undone: _Undoings) -> Iterator[int]:
    """Give each run its incident's number. Witnesses join a deed, but no other deed does."""
    latest: dict[int, _Incident] = {}  # In each place.
    anywhere = heard = None
    count = 0
    for start, last, end, place, doer, agent, carries in runs:
        near = [latest.get(place), latest.get(0)] if place else [anywhere]
        fitting = [one for one in near if one and start - one.end <= _SAME_INCIDENT]
        if carries and heard and start - heard[0].end <= AT_ONCE and agent != heard[1]:
            fitting.append(heard[0])
        for one in fitting:
            if not (doer and one.doer) and not undone.between(place, one.last, start):
                one.end, one.last, one.doer = (
                    max(one.end, end),
                    max(one.last, last),
                    one.doer or doer,
                )
                break
        else:
            one, count = _Incident(count, end, last, doer), count + 1
        latest[place] = one
        anywhere = one if not anywhere or one.end >= anywhere.end else anywhere
        heard = (one, agent) if carries else heard
        yield one.number


def group(table: Table, undoings: Table | None = None) -> Incidents:
    """Group mentions that are close in time, and have one place or one doer."""
    if not table:
        return Incidents(table, table.rows)
    undone, runs, parts = _Undoings(undoings, table.names), np.empty(len(table), np.int32), []
    carries, count = table.each(lambda mention: mention.carries), 0
    for at, is_new, doer in _runs(table, undone):
        firsts = np.flatnonzero(is_new)
        runs[at], count = np.cumsum(is_new) + (count - 1), count + len(firsts)
        starts, begun = table[at].column("start"), table[at[firsts]]
        lasts, ends = (np.maximum.reduceat(of, firsts) for of in (starts, table[at].column("end")))
        whose = begun.column("place"), np.full(len(firsts), doer), begun.column("agent")
        parts.append(
            np.column_stack([at[firsts], starts[firsts], lasts, ends, *whose, carries[at[firsts]]])
        )
    every = np.concatenate(parts)
    order, numbers = np.argsort(every[:, 0]), np.empty(count, np.int32)
    by_time = (
        run for at in range(0, count, 4096) for run in every[order[at : at + 4096], 1:].tolist()
    )
    numbers[order] = np.fromiter(_joined(by_time, undone), np.int32, count)
    return Incidents(table, numbers[runs])


def visits(table: Table) -> Incidents:
    """Group sightings from an arrival up to a departure, or up to a long silence."""
    found = group(table)
    firsts, lasts = found.firsts[1:], found.lasts[:-1]
    again = firsts.each(lambda mention: bool(lexicon.ARRIVES_AGAIN.search(mention.sentence)))
    soon = firsts.column("start") - lasts.column("end") <= SAME_VISIT
    left, leaves = (some.each(lambda mention: mention.is_removal) for some in (lasts, firsts))
    is_new = left | again | ~(soon | leaves)
    return Incidents(
        table, np.concatenate([[0], np.cumsum(is_new)]).astype(np.int32)[found.numbers]
    )


def incidents(mentions: Iterable[Mention]) -> list[list[Mention]]:
    """Group mentions that are at hand."""
    found = group(Table.of(mentions))
    return [found.table[at].mentions() for at in parted(found.numbers).values()]


def _arrives(mention: Mention) -> bool:
    return not lexicon.ARRIVING.isdisjoint(terms(mention.sentence))


def is_whole(incident: Table, read: Scope, scope: Scope, *, must_arrive: bool) -> bool:
    """Tell whether an incident would be the same, and still be meant, if all a scope were read."""
    first, last = incident.column("start")[0], incident.column("end").max()
    is_inside = (read.since == scope.since or read.since + _SAME_INCIDENT < first) and (
        read.until == scope.until or last + _SAME_INCIDENT < read.until
    )
    return bool(is_inside and (not must_arrive or incident.each(_arrives).any()))


def incident_meant(clause: Clause, found: Incidents, among: Column | None = None) -> Table | None:
    """Choose the last incident, unless the clause says which, or asks about an arrival."""
    numbers, table = np.arange(len(found)) if among is None else among, found.table
    if clause.nth > 0:
        return found[numbers[clause.nth - 1]] if clause.nth <= len(numbers) else None

    # Broken pots are seen long after they break.
    marked = table.each(_arrives if clause.arrives else lambda mention: mention.as_act)
    if not len(acts := np.intersect1d(numbers, found.having(marked))):
        return found[numbers[-1 if clause.nth else 0]]
    return table[(found.numbers == acts[-1]) & (marked | (not clause.arrives))]
