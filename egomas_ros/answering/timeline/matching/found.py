"""A clause's mentions: all of them, or of very many a table and those that an answer may cite."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.answering.timeline.matching.table import Codes, Table, last_of_each, parted

_FIRST, _LAST, _OF_EACH_SORT = 10, 60, 5


def _sort_of(mention: Mention) -> Hashable:
    seen = mention.observation
    return mention.as_act, mention.is_removal, mention.sure < 1, seen.kind, seen.speaker


def _telling(table: Table) -> list[Mention]:
    """Read both ends, and the latest of each agent, doer, place and sort."""
    if len(table) <= _FIRST + _LAST:
        return table.mentions()
    sorts = Codes()
    rows = [np.arange(_FIRST), np.arange(len(table) - _LAST, len(table))]
    rows += [
        at[-_OF_EACH_SORT:]
        for at in parted(table.each(lambda m: sorts[_sort_of(m)], np.int32)).values()
    ]
    rows += [last_of_each(table.column(key)) for key in ("agent", "place")]
    rows.append(last_of_each(table.actors()))
    return table[np.unique(np.concatenate(rows))].mentions()


class _Some(Sequence[Mention]):
    """Those that could decide an answer that is no number. They are read when first used."""

    def __init__(self, table: Table) -> None:
        self._table = table

    @cached_property
    def _read(self) -> list[Mention]:
        manners = Codes()
        each = parted(self._table.each(lambda mention: manners[mention.manner], np.int32)).values()
        return sorted((m for at in each for m in _telling(self._table[at])), key=lambda m: m.time)

    def __bool__(self) -> bool:
        return bool(self._table)

    def __len__(self) -> int:
        return len(self._read)

    def __getitem__(self, at: Any) -> Any:
        return self._read[at]


@dataclass(frozen=True)
class Found:
    """Mentions in time order. Only `there` ones show that it was so.

    Where a list has a table, it holds only some of them. Whatever counts must use the table.
    """

    there: Sequence[Mention] = ()
    others: Sequence[Mention] = ()  # Denied, opposed, talked about, or done by somebody else.
    all_there: Table | None = None
    all_others: Table | None = None
    is_partial: bool = False  # Reading stopped once it had what was asked for.

    @classmethod
    def among(cls, there: Table, others: Table, *, in_full: bool = False) -> Found:
        """Make one of two tables, and keep those that are too long to read."""
        long = [None if in_full or len(one) <= _FIRST + _LAST else one for one in (there, others)]
        lists = (
            _Some(one) if kept else one.mentions()
            for one, kept in zip((there, others), long, strict=True)
        )
        return cls(next(lists), next(lists), long[0], long[1])

    def of(self, *manners: str) -> list[Mention]:
        """Give the other mentions of some manners."""
        return [mention for mention in self.others if mention.manner in manners]

    def table(self) -> Table:
        """Give all that are `there`."""
        return self.all_there or Table.of(self.there)

    def table_of(self, *manners: str) -> Table:
        """Give all the others of some manners."""
        others = self.all_others or Table.of(self.others)
        return others[others.each(lambda mention: mention.manner in manners)]

    def records(self) -> int:
        """Count the records that show it."""
        if not (table := self.all_there):
            return len({mention.observation.id for mention in self.there})
        is_same = (np.diff(table.column("start")) == 0) & (np.diff(table.column("agent")) == 0)
        return len(table) - int(is_same.sum())

    def latest_of_each(self, name: Callable[[Mention], Hashable]) -> list[Mention]:
        """Read the latest for or against each thing in each place, if the lists may lack them."""
        names, found = Codes(), []
        for table in filter(None, (self.all_there, self.all_others)):
            named = table.each(lambda mention: names[mention.manner, name(mention)], np.int32)
            for at in parted(table.column("place")).values():
                found += table[at[last_of_each(named[at])]].mentions()
        return found
