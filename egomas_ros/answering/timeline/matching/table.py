"""Mentions as columns of numbers, so that a million can be counted without being held."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.mention import Mention
from egomas_ros.errors import UnavailableError
from egomas_ros.memory.selection import made_at
from egomas_ros.records import Observation

Column = NDArray[Any]
TELLER = "\0"  # As a form's actor: whoever made the record.
_TYPES = {
    "start": np.int64,
    "end": np.int64,
    "agent": np.int32,
    "place": np.int32,
    "form": np.int32,
}


class Codes(dict[Any, int]):
    """Numbers each new key: in turn, unless it is told how."""

    def __init__(self, code: Callable[[Any], int] | None = None) -> None:
        self._code = code

    def __missing__(self, key: Hashable) -> int:
        self[key] = self._code(key) if self._code else len(self)
        return self[key]

    def column(self, keys: Sequence[Hashable]) -> Column:
        """Give the number of each."""
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


@dataclass(frozen=True, slots=True)
class Form:
    """A mention that stands for all that are worded like it.

    `read` gives the one of a row's agent, start and end. Without it, the mention is the only one.
    """

    mention: Mention
    read: Callable[[Mention, str, int, int], Mention] | None = None


@dataclass
class Rows:
    """Gathers a table's rows, in any order."""

    forms: list[Form] = field(default_factory=list)
    names: Codes = field(default_factory=Codes)  # Of agents and places.
    _bytes: defaultdict[str, bytearray] = field(default_factory=lambda: defaultdict(bytearray))

    def __post_init__(self) -> None:
        self.names[""] = 0

    def __len__(self) -> int:
        return len(self._bytes["start"]) // 8

    def add(self, **columns: Any) -> None:
        """Take some of each column. Agents and places are numbers of `names`."""
        for key, kind in _TYPES.items():
            self._bytes[key] += np.asarray(columns[key], kind).tobytes()

    def add_forms(self, forms: Iterable[Form]) -> None:
        """Take forms, which are numbered in turn."""
        for form in forms:
            self.forms.append(form)
            if form.mention.actor != TELLER:
                self.names.setdefault(form.mention.actor, len(self.names))

    def add_mentions(self, mentions: Sequence[Mention], ends: Sequence[int] = ()) -> None:
        """Take mentions that were read one by one. They end as their records do, unless given."""
        self.add(
            start=[m.time for m in mentions],
            end=ends or [m.observation.end for m in mentions],
            agent=[self.names[m.observation.agent] for m in mentions],
            place=[self.names[m.observation.place] for m in mentions],
            form=range(len(self.forms), len(self.forms) + len(mentions)),
        )
        self.add_forms(map(Form, mentions))

    def add_table(self, table: Table) -> None:
        """Take the rows of another table."""
        names = self.names.column(table.names)
        self.add(
            start=table.column("start"),
            end=table.column("end"),
            agent=names[table.column("agent")],
            place=names[table.column("place")],
            form=table.column("form") + len(self.forms),
        )
        self.add_forms(table.forms)

    def table(self) -> Table:
        """Put them in time order, letting go of one column after the other."""
        columns: dict[str, Column] = {}
        for key, kind in _TYPES.items():
            column = np.frombuffer(self._bytes.pop(key, b""), kind)
            if not columns:
                order = np.argsort(column, kind="stable").astype(np.int32)
            columns[key] = column[order]
        names = list(map(str, self.names))
        return Table(self.forms, names, columns, np.arange(len(order), dtype=np.int32))


@dataclass(frozen=True, eq=False)
class Table:
    """Some mentions, by time. Indexing it gives a view of some of them."""

    forms: Sequence[Form]
    names: Sequence[str]
    _columns: dict[str, Column]
    rows: Column

    @classmethod
    def of(cls, mentions: Iterable[Mention]) -> Table:
        """Make one of mentions that are at hand."""
        rows = Rows()
        rows.add_mentions(list(mentions))
        return rows.table()

    @classmethod
    def joined(cls, *tables: Table) -> Table:
        """Make one of several."""
        if len(filled := list(filter(None, tables))) < 2:
            return (filled or tables)[0]
        rows = Rows()
        for table in filled:
            rows.add_table(table)
        return rows.table()

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, which: Column | slice | list[int]) -> Table:
        return replace(self, rows=self.rows[which])

    def column(self, key: str) -> Column:
        """Give `start`, `end`, `form`, or `agent` or `place` as numbers of `names`."""
        column: Column = self._columns[key][self.rows]
        return column

    def each(self, trait: Callable[[Mention], Any], kind: Any = bool) -> Column:
        """Give a trait of each row's wording, working it out once for each form."""
        forms = self.column("form")
        used = np.zeros(len(self.forms), bool)
        used[forms] = True
        values = np.zeros(len(self.forms), kind)
        values[used] = [trait(self.forms[at].mention) for at in np.flatnonzero(used).tolist()]
        each: Column = values[forms]
        return each

    def is_named(self, column: Column, names: Iterable[str]) -> Column:
        """Tell which of some agents or places have one of some names."""
        wanted = set(names)
        found: Column = np.array([name in wanted for name in self.names])[column]
        return found

    def actors(self) -> Column:
        """Give who did it, as numbers of `names`; zero for nobody."""
        codes = {name: at for at, name in enumerate(self.names)} | {TELLER: -1}
        actors = self.each(lambda mention: codes.get(mention.actor, 0), np.int32)
        return np.where(actors < 0, self.column("agent"), actors)

    def changed(self, change: Callable[[Mention], Mention]) -> Table:
        """Give the same rows with each mention changed."""
        return replace(self, forms=[replace(f, mention=change(f.mention)) for f in self.forms])

    def keeping(self, mentions: Mapping[int, Mention]) -> Table:
        """Keep the rows of the forms with some numbers, which have these mentions now."""
        forms = [replace(f, mention=mentions.get(at, f.mention)) for at, f in enumerate(self.forms)]
        is_kept = np.array([at in mentions for at in range(len(forms))], bool)
        return replace(self[is_kept[self.column("form")]], forms=forms)

    def mentions(self) -> list[Mention]:
        """Read them, which takes a while for each."""
        rows = (self.column(key).tolist() for key in ("form", "agent", "start", "end"))
        return [
            form.read(form.mention, self.names[agent], start, end) if form.read else form.mention
            for at, agent, start, end in zip(*rows, strict=True)
            if (form := self.forms[at])
        ]

    def latest(self, most: int) -> list[Mention]:
        """Read the last ones, latest first."""
        return self[: -most - 1 : -1].mentions()


def reread(context: QuestionContext, agent: str, start: int) -> list[Observation]:
    """Give what a row may stand for. A record that has grown longer has a new change number."""
    context.inquiry.check()
    if not (made := made_at(context.memory, agent, start)):
        raise UnavailableError("records were removed while they were being counted; ask again")
    return made


def parted(keys: Column) -> dict[int, Column]:
    """Give the positions of each key, in order. The keys are small numbers."""
    counts = np.bincount(keys)
    # Keys of two bytes are sorted by counting, which is several times as fast.
    order = np.argsort(keys.astype(np.min_scalar_type(len(counts))), kind="stable").astype(np.int32)
    used = np.flatnonzero(counts)
    return dict(zip(used.tolist(), np.split(order, np.cumsum(counts[used])[:-1]), strict=False))


def last_of_each(keys: Column) -> Column:
    """Give the last position of each key, in order. The keys are small numbers."""
    last = np.full(keys.max(initial=0) + 1, -1, np.int32)
    np.maximum.at(last, keys, np.arange(len(keys), dtype=np.int32))
    return np.sort(last[last >= 0])
