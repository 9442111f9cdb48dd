"""Reads an outbox without SQLite: what still waits in it, and of which times rows are gone."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path

from egomas_ros.perception.disk.log import PAGE
from egomas_ros.perception.disk.mending import DamageError, roots
from egomas_ros.perception.disk.pages import MOST_NUMBER, Cell, Pages, Place
from egomas_ros.perception.disk.rows import FORMAT, read_record, read_row, write_record
from egomas_ros.records import Observation
from egomas_ros.times import LATEST, MINUTE

_LONGEST = 10 * MINUTE  # A lost row may have lasted until the next began, but seldom longer.
_INDEXES = ("waiting_by_start", "waiting_by_id")


@dataclass(frozen=True)
class Marks:
    """What waits in an outbox, kept outside it: rows after `delivered` up to `last`, and when."""

    delivered: int = 0
    last: int = 0
    earliest: int = 0
    latest: int = 0


def _observation(cell: Cell | None) -> Observation | None:
    if cell and cell.number is not None and len(cell.values) == 6:
        _, key, _, start, record, thumbnail = cell.values
        with suppress(DamageError):
            return read_row(key, start, record, thumbnail)
    return None


def _is_time(value: object) -> bool:
    return isinstance(value, int) and 0 <= value <= LATEST


class Salvage:
    """Holds where each row is, and not the row. `done` are the numbers of rows to leave out."""

    def __init__(self, path: Path, marks: Marks | None, done: Collection[int]) -> None:
        self._pages = Pages(path)
        self.waiting: dict[int, tuple[Place, int]] = {}  # With its start, in order of number.
        self.last_tombstone, self.size, self.last = "", 0, marks.last if marks else 0
        self._count = 0  # SQLite's own note of the highest number.
        self._rejected: list[Place] = []
        self._starts: dict[int, int | None] = {}  # Of every row that anything tells of.
        self._find_rows()
        files = (path, Path(f"{path}-wal"))
        written = max(file.stat().st_mtime_ns for file in files if file.exists())
        self._checkpointed = path.stat().st_mtime_ns
        # A full disk leaves a file that was never set up.
        is_new = not (marks or self._starts or self._pages.roots()) and self._pages.size <= PAGE
        self.lost = [] if is_new else list(self._find_losses(marks, done, written))
        for number in done:
            self.waiting.pop(number, None)

    def close(self) -> None:
        """Close the file."""
        self._pages.close()

    def read(self, number: int) -> Observation | None:
        """Give a waiting row. None if it has been damaged since."""
        return _observation(self._pages.cell(self.waiting[number][0]))

    def copy_to(self, db: sqlite3.Connection) -> None:
        """Put all that is left into a new outbox."""
        for number, (_, start) in self.waiting.items():
            if seen := self.read(number):
                row = [number, seen.id, seen.revision, start, write_record(seen), seen.thumbnail]
                db.execute("INSERT INTO waiting VALUES (?, ?, ?, ?, ?, ?)", row)
            else:
                self.lost.append((start, start))
        for cell in filter(None, map(self._pages.cell, self._rejected)):
            with suppress(DamageError):
                seen = read_record(*cell.values[-2:])
                row = [cell.values[1], write_record(seen), seen.thumbnail]
                db.execute("INSERT INTO rejected VALUES (NULL, ?, ?, ?)", row)
        db.execute("DELETE FROM sqlite_sequence")
        db.execute("INSERT INTO sqlite_sequence VALUES ('waiting', ?)", [self.last])

    def _find_rows(self) -> None:
        found: dict[int, tuple[Place, int]] = {}
        misnumbered = []
        for cell in self._pages.cells():
            number, values = cell.number, cell.values
            if number is None:
                self._take_entry(cell)
            elif seen := _observation(cell):
                self.size += len(values[4]) + len(seen.thumbnail) + 100
                if 0 < number < MOST_NUMBER and number not in found:
                    found[number] = cell.place, seen.start
                else:
                    misnumbered.append((cell.place, seen.start))
            elif len(values) == 6 and 0 < number < MOST_NUMBER:
                self._starts.setdefault(number, values[3] if _is_time(values[3]) else None)
            elif cell.is_like(object, str, str, bytes):
                self._rejected.append(cell.place)
            elif cell.is_like(str, int) and values[0] == "waiting" and values[1] < MOST_NUMBER:
                self._count = values[1]
        self._starts |= {number: start for number, (_, start) in found.items()}
        found |= dict(enumerate(misnumbered, max([self.last, self._count, *found]) + 1))
        self.waiting, self.last = dict(sorted(found.items())), max([self.last, self._count, *found])

    def _take_entry(self, cell: Cell) -> None:
        if cell.is_like(str, str) and cell.values[0] == "last_tombstone":
            self.last_tombstone = cell.values[1]
        elif cell.is_like(object, int) and 0 < cell.values[1] < MOST_NUMBER:
            key, number = cell.values
            if _is_time(key):
                self._starts[number] = key
            elif isinstance(key, str):
                self._starts.setdefault(number, None)

    def _find_holes(self) -> list[tuple[int, int]]:
        """Give the numbers between which there may have been rows that nothing tells of."""
        pages, first = self._pages, roots(self._pages, FORMAT)
        if pages.log.bad > 4:  # Old pages stand in for those, so the trees look whole.
            return [(0, MOST_NUMBER)]
        holes = pages.holes(first["waiting"])
        return holes if holes and all(pages.holes(first[name]) for name in _INDEXES) else []

    def _find_losses(
        self, marks: Marks | None, done: Collection[int], written: int
    ) -> Iterator[tuple[int, int]]:
        """A row whose start is not known lies between those that were put before and after it."""
        log, holes = self._pages.log, self._find_holes()
        counted = self._count or max(self._starts, default=0)
        if marks:
            end = max(marks.last, counted) + 1
            holes.append((counted, end - 1))
        else:
            # If only the log is at fault, what it held was put since it was last emptied.
            earliest = 0 if holes or self._starts else self._checkpointed
            marks = Marks(0, 0, earliest, max([written, *filter(None, self._starts.values())]))
            is_counted = not self._pages.holes(roots(self._pages, FORMAT)["sqlite_sequence"])
            end = counted + 1 if is_counted and not log.is_cut else MOST_NUMBER
            holes += [(counted, end)] if log.is_cut else []
        timed = sorted((n, at) for n, at in self._starts.items() if at is not None and n < end)
        # Where the log is damaged, old pages tell of rows that were delivered since.
        floor = marks.delivered if log.bad or log.is_cut else 0
        for (number, start), (_, following) in pairwise([*timed, (end, marks.latest)]):
            if number > floor and number not in self.waiting and number not in done:
                yield start, min(max(start, following), start + _LONGEST)
        known = [one for one in timed if one[0] > marks.delivered]
        # A caption is put well after a note of the same moment.
        highest = accumulate((start for _, start in known), max)
        slack = max((high - at for high, (_, at) in zip(highest, known, strict=True)), default=0)
        holes += [(n - 1, n) for n, at in self._starts.items() if at is None and n not in done]
        ends = [(marks.delivered, marks.earliest), *known, (end, marks.latest)]
        for (before, one), (after, other) in pairwise(ends):
            if after > before + 1 and any(max(a, before) < min(b, after - 1) for a, b in holes):
                since, until = sorted((one, other))
                yield max(since - slack, marks.earliest), min(until + slack, marks.latest)
