"""Keeps a robot's observations on its disk until the memory has committed them.

Delivery needs no write. What the disk will not let go of is noted in RAM, and at worst is sent
again after a restart.
"""

from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from egomas_ros import sqlite
from egomas_ros.errors import UnavailableError
from egomas_ros.perception.disk import rows
from egomas_ros.perception.disk.log import PAGE
from egomas_ros.perception.disk.mending import TROUBLE, DamageError, free_bytes, is_damage
from egomas_ros.perception.disk.outbox_file import DAMAGED, OutboxFile
from egomas_ros.perception.disk.rows import read_record, read_row, write_record
from egomas_ros.perception.disk.salvage import Marks
from egomas_ros.records import MAX_BATCH, Observation, Scope
from egomas_ros.settings.privacy import visits

FORMAT = rows.FORMAT
BATCH_BYTES = 256_000  # One lost packet delays the whole batch, so it stays small.
MOST_REJECTED = 10_000
_SMALL_STEP = 4  # Rows whose removal fits in the reserve.
_WORTH_FREEING = 2**20  # Bytes. On a full disk, a larger file goes once nothing waits in it.
_SHORT_OF_ROOM = 2**28  # Free bytes, below which an outbox gives back the room of a past backlog.

_SUPERSEDED = """SELECT number, thumbnail FROM waiting WHERE id = ? AND start = ? AND revision < ?
                 AND json_extract(record, '$.text') = ?"""

Batch = dict[int, Observation]  # By their numbers in the outbox.
_Found = TypeVar("_Found")


def first_batch(waiting: Iterable[tuple[int, Observation]], limit: int) -> Batch:
    """Take as many as one call carries."""
    found: Batch = {}
    size = 0
    for number, seen in waiting:
        size += 300 + len(seen.text) + len(seen.thumbnail) + sum(map(len, seen.extra.values()))
        if len(found) == limit or (found and size > BATCH_BYTES):
            break
        found[number] = seen
    return found


def _shrink(file: sqlite.File) -> None:
    if file.rows("PRAGMA freelist_count")[0][0] * PAGE > _WORTH_FREEING // 4:
        with file.using(freeing=True) as db:
            db.execute("VACUUM")


class Outbox(OutboxFile):
    """A queue that outlasts a power cut. One process holds it, and one thread uses it."""

    def __init__(self, path: Path) -> None:
        self._rejected: list[tuple[str, Observation]] = []  # To be set aside, with the reasons.
        self._is_scrub_due = False  # Whether the file holds text that must not be kept.
        super().__init__(path)

    def put(self, observations: Iterable[Observation]) -> None:
        """Commit checked observations, or raise `UnavailableError`.

        A revision takes the place of those before it.
        """
        given = list(observations)
        self._write(lambda file: self._put(file, given))
        self.problem = ""

    def batch(self, limit: int = MAX_BATCH) -> Batch:
        """Give the oldest observations, without removing them."""

        def read() -> Batch:
            with closing(self._waiting()) as waiting:
                found = first_batch(waiting, limit)
            is_counted = len(found) <= self.backlog and bool(found) == bool(self.backlog)
            if self._file and not (is_counted and self._present(set(found)) == found.keys()):
                raise DamageError("its table and its indexes disagree")
            return found

        return self._read(read)

    def acknowledge(self, batch: Batch, rejected: Mapping[str, str]) -> None:
        """Remove a committed batch, setting aside those with a rejected id, and the reason."""
        if not batch:
            return
        there = self._drop(set(batch))
        self._after = max(self._after, *batch)
        refused = (batch[number] for number in sorted(there) if batch[number].id in rejected)
        self._rejected += [(rejected[sent.id], sent) for sent in refused]
        del self._rejected[:-MAX_BATCH]
        marks, earliest = self._marks or Marks(), self.earliest()
        if earliest is None:
            self._mark(Marks(marks.last, marks.last))
        elif self._marks:
            self._mark(replace(marks, delivered=max(batch), earliest=earliest))
        if not self.problem:
            with suppress(UnavailableError):
                self._write(self._remove_done)

    def earliest(self) -> int | None:
        """Give the earliest start that is not acknowledged yet."""

        def read() -> int | None:
            if self._salvage:
                return min((start for _, start in self._salvage.waiting.values()), default=None)
            sql = """SELECT start FROM waiting INDEXED BY waiting_by_start WHERE +number > ?
                     ORDER BY start LIMIT 1"""
            found = self._file.rows(sql, self._after) if self._file and self.backlog else []
            if found and type(found[0][0]) is not int:
                raise DamageError("an index is damaged")
            return int(found[0][0]) if found else None

        return self._read(read)

    def visits(self, scopes: Sequence[Scope]) -> list[Scope]:
        """Give the spans in which, by what waits here, an agent was in these scopes' places."""
        there = self._inside([scope for scope in scopes if scope.places])
        return list(visits((o.agent, o.start, o.end) for o in there.values()))

    def withhold(self, scopes: Sequence[Scope]) -> None:
        """Send nothing more of what waits in any scope."""
        self._drop(set(self._inside(scopes)))
        self._rejected = [one for one in self._rejected if not any(s.holds(one[1]) for s in scopes)]
        self._is_scrub_due = True

    def forget(self, scopes: Sequence[Scope], last_tombstone: str) -> None:
        """Remove all that lies in any scope, leaving no trace, and note how far we have come.

        If the disk refuses, the whole file goes once the rest is delivered. Until then this
        raises `UnavailableError`.
        """
        self.withhold(scopes)
        try:
            self._write(lambda file: self._scrub(file, scopes))
        except UnavailableError:
            if self.backlog or not self.problem:
                raise
            self._start_afresh()
        self.last_tombstone, self._is_scrub_due = last_tombstone, False
        with suppress(UnavailableError):  # After a restart, they would be carried out again.
            self._write(self._note_tombstone)

    def clear_log(self) -> None:
        """Empty SQLite's log, which holds what was removed lately. On a full disk, later."""
        self._is_scrub_due |= bool(self.problem)
        if self._file and not self.problem:
            with self._file.using(freeing=True) as db:
                if not sqlite.clear_log(db):
                    raise UnavailableError(f"another program is reading {self.path}")

    def tend(self) -> None:
        """Catch up with what the disk has refused. It is called every few seconds."""
        self.notebook.save()
        if self._file and not self.backlog and not self._file.is_in_place():
            self._close_file()
        if not self._file:
            self._open()
        if self.problem or self._done:
            self._catch_up()
        if not self.backlog and free_bytes(self.path) < _SHORT_OF_ROOM:
            with suppress(UnavailableError):
                self._write(_shrink)

    def _catch_up(self) -> None:
        with suppress(UnavailableError):
            self._write(self._remove_done)
            self._write(self._note_tombstone)
            self.problem = ""
            if self._is_scrub_due:
                self._is_scrub_due = False
                self.clear_log()
        with suppress(UnavailableError, OSError):
            is_wanted = self._is_scrub_due or self.path.stat().st_size > _WORTH_FREEING
            if self.problem and not self.backlog and is_wanted:
                self._start_afresh()

    def _start_afresh(self) -> None:
        try:
            if self.path.is_file():
                if not (self._file or self._salvage):  # Nobody knows what waits in it.
                    raise OSError(self.problem)
                self._take_lock()
                self._remove()
        except OSError as error:
            raise UnavailableError(f"{self.path} cannot be cleared: {error}") from error
        self._is_scrub_due = False
        self._open()

    def _read(self, read: Callable[[], _Found]) -> _Found:
        for _ in range(2):
            try:
                return read()
            except TROUBLE as error:
                self._fall_back(error)
                if self._is_damaged:
                    self._open()
        return read()

    def _write(self, write: Callable[[sqlite.File], object]) -> None:
        for _ in range(2):
            if not self._file:
                break
            try:
                write(self._file)
            except TROUBLE as error:
                if not is_damage(error):
                    if error.__cause__ or isinstance(error, OSError):  # Not a mere reader.
                        self._note(error)
                    raise UnavailableError(str(error)) from error
                self._fall_back(error)
                self._open()
            else:
                return
        raise UnavailableError(self.problem)

    def _waiting(self) -> Generator[tuple[int, Observation], None, None]:
        if salvage := self._salvage:
            for number in list(salvage.waiting):
                if seen := salvage.read(number):
                    yield number, seen
                else:
                    self.losses.add([(salvage.waiting[number][1],) * 2], DAMAGED)
                    self._drop({number})
        elif self._file:
            sql = """SELECT number, id, start, record, thumbnail FROM waiting WHERE number > ?
                     ORDER BY number"""
            with self._file.using() as db, closing(db.execute(sql, [self._after])) as found:
                yield from ((n, read_row(*row)) for n, *row in found if n not in self._done)

    def _inside(self, scopes: Sequence[Scope]) -> Batch:
        def read() -> Batch:
            with closing(self._waiting()) as waiting:
                inside = ((n, seen) for n, seen in waiting if any(s.holds(seen) for s in scopes))
                return {number: replace(seen, thumbnail=b"") for number, seen in inside}

        return self._read(read) if scopes else {}

    def _drop(self, numbers: set[int]) -> set[int]:
        """Stop counting rows as waiting, and give those that were."""
        there = self._read(lambda: self._present(numbers - self._done))
        self._done |= there
        self.backlog -= len(there)
        if self._salvage:
            for number in there:
                del self._salvage.waiting[number]
        return there

    def _put(self, file: sqlite.File, given: Sequence[Observation]) -> None:
        self._remove_done(file)
        marks, added = self._marks or Marks(), 0
        with file.transaction() as db:
            for number, new in enumerate(given, marks.last + 1):
                older = db.execute(_SUPERSEDED, [new.id, new.start, new.revision, new.text])
                thumbnail = new.thumbnail
                for its_number, its_thumbnail in older.fetchall():
                    gone = db.execute("DELETE FROM waiting WHERE number = ?", [its_number])
                    added -= gone.rowcount
                    if not thumbnail and isinstance(its_thumbnail, bytes):
                        thumbnail = its_thumbnail
                record = write_record(replace(new, thumbnail=thumbnail))
                row = [number, new.id, new.revision, new.start, record, thumbnail]
                db.execute("INSERT INTO waiting VALUES (?, ?, ?, ?, ?, ?)", row)
                added += 1
        times = [at for new in given for at in (new.start, new.end)]
        times += [marks.earliest, marks.latest] if self.backlog else []
        span = min(times, default=0), max(times, default=0)
        self._mark(Marks(marks.delivered, marks.last + len(given), *span))
        self.backlog += added

    def _remove_done(self, file: sqlite.File) -> None:
        left, step = sorted(self._done), MAX_BATCH
        while left:
            try:
                with file.transaction(freeing=True) as db:
                    db.executemany("DELETE FROM waiting WHERE number = ?", zip(left[:step]))
            except UnavailableError as error:
                if step <= _SMALL_STEP or not sqlite.is_disk_trouble(error):
                    raise
                step //= 5
            else:
                self._done.difference_update(left[:step])
                del left[:step]
        self._after = 0
        if self._rejected:
            with file.transaction() as db:
                for reason, sent in self._rejected:
                    row = [reason, write_record(sent), sent.thumbnail]
                    last = db.execute("INSERT INTO rejected VALUES (NULL, ?, ?, ?)", row).lastrowid
                    db.execute("DELETE FROM rejected WHERE number <= ? - ?", [last, MOST_REJECTED])
            self._rejected = []

    def _scrub(self, file: sqlite.File, scopes: Sequence[Scope]) -> None:
        self._remove_done(file)
        with file.transaction(freeing=True) as db:
            for number, record in db.execute("SELECT number, record FROM rejected").fetchall():
                if any(scope.holds(read_record(record, b"")) for scope in scopes):
                    db.execute("DELETE FROM rejected WHERE number = ?", [number])
        # A page that no tree leads to any more may hold anything.
        if (found := file.rows("PRAGMA quick_check(1)")[0][0]) != "ok":
            raise DamageError(found)
        file.wipe()

    def _note_tombstone(self, file: sqlite.File) -> None:
        with file.transaction() as db:
            sql = "INSERT OR REPLACE INTO meta VALUES ('last_tombstone', ?)"
            db.execute(sql, [self.last_tombstone])
