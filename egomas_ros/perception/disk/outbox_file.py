"""Keeps an outbox's file open through a full disk and damage, or reads it without SQLite."""

import logging
from contextlib import ExitStack, closing, suppress
from dataclasses import astuple
from pathlib import Path

from filelock import FileLock, Timeout

from egomas_ros import sqlite
from egomas_ros.errors import InputError, one_line
from egomas_ros.perception.disk import mending
from egomas_ros.perception.disk.mending import TROUBLE, DamageError, is_damage, is_refusal
from egomas_ros.perception.disk.notebook import Notebook
from egomas_ros.perception.disk.pages import MOST_NUMBER, Pages
from egomas_ros.perception.disk.rows import FORMAT
from egomas_ros.perception.disk.salvage import Marks, Salvage
from egomas_ros.perception.lost import Losses

logger = logging.getLogger(__name__)

DAMAGED = "its outbox was damaged"
_STATE = """SELECT (SELECT count(*) FROM waiting), (SELECT min(number) FROM waiting),
            (SELECT seq FROM sqlite_sequence WHERE name = 'waiting'),
            (SELECT min(start) FROM waiting), (SELECT max(start) FROM waiting)"""


class OutboxFile:
    """It has a `_file` that SQLite can use, or a `_salvage` of one that it cannot, or neither."""

    def __init__(self, path: Path) -> None:
        """Raise `InputError` only for a file that is in use, too new or of another kind."""
        self.path, self.backlog, self.last_tombstone = path, 0, ""
        self.problem = ""  # Why it cannot be written, if it cannot.
        self.notebook = Notebook(path.with_suffix(".state"))
        self.losses = Losses(self.notebook)
        self._file: sqlite.File | None = None
        self._salvage: Salvage | None = None
        self._lock: FileLock | None = None
        self._done: set[int] = set()  # Rows that are delivered or forgotten, and not removed yet.
        self._after = 0  # All rows up to this one are among those.
        self._is_inspected = self._is_damaged = False
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._open()
            on_failure.pop_all()

    def close(self) -> None:
        """Let another process open it."""
        self._close_file()
        if self._lock:
            self.notebook.save()
            self._lock.release()

    @property
    def _marks(self) -> Marks | None:
        noted = self.notebook.get("waiting")
        return Marks(*noted) if noted else None

    def _mark(self, marks: Marks) -> None:
        self.notebook.set(waiting=list(astuple(marks)))

    def _close_file(self) -> None:
        if opened := self._file or self._salvage:
            with suppress(*TROUBLE):
                opened.close()
        self._file = self._salvage = None

    def _open(self) -> None:
        """Try for a `_file`, mending it if need be."""
        try:
            self._take_lock()
            mending.finish_replacing(self.path)
            self._inspect()
            if self._is_damaged:
                self._mend()
            self._connect()
        except TROUBLE as error:
            if is_refusal(error):
                raise
            was_damaged = self._is_damaged
            with suppress(OSError):
                self._inspect()
            self._fall_back(error)
            if self._is_damaged and not was_damaged:
                self._open()

    def _take_lock(self) -> None:
        if not self._lock:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            lock = FileLock(f"{self.path}.lock", timeout=0)
            try:
                lock.acquire()
            except Timeout:
                in_use = f"{self.path} is in use: a robot of this name is running"
                raise InputError(in_use) from None
            self._lock = lock

    def _inspect(self) -> None:
        """Look for what SQLite would take for another kind of file, or would silently drop."""
        if not self._is_inspected and self.path.is_file():
            with closing(Pages(self.path)) as pages:
                is_known = bool(self._marks)
                is_bad = mending.has_bad_header(self.path, pages, FORMAT, is_known=is_known)
                self._is_damaged |= is_bad or bool(pages.log.bad)
                self._is_damaged |= pages.log.is_cut and not is_known
        self._is_inspected = True

    def _connect(self) -> None:
        with ExitStack() as on_failure:
            file = on_failure.enter_context(closing(sqlite.File(self.path, FORMAT)))
            (count, *state), marks = file.rows(_STATE)[0], self._marks or Marks()
            first, last, earliest, latest = state = [value or 0 for value in state]
            if not all(type(value) is int for value in state) or not first <= last < MOST_NUMBER:
                raise DamageError("its numbers are damaged")
            if max(marks.delivered, last) < marks.last:
                raise DamageError("it lacks rows that were committed")
            stone = file.rows("SELECT value FROM meta WHERE key = 'last_tombstone'")
            on_failure.pop_all()
        self._close_file()
        self._file, self.problem = file, ""
        if stone and not self.last_tombstone:
            self.last_tombstone = stone[0][0] if str(stone[0][0]).isalnum() else ""
        self.backlog = count - len(self._present(self._done))
        last, latest = max(last, marks.last), max(latest, marks.latest if count else 0)
        self._mark(Marks(first - 1 if count else last, last, earliest, latest))

    def _present(self, numbers: set[int]) -> set[int]:
        """Give those that the file still has."""
        if not self._file:
            return numbers & self._salvage.waiting.keys() if self._salvage else set()
        sql = "SELECT number FROM waiting WHERE number IN (SELECT value FROM json_each(?))"
        return {number for (number,) in self._file.rows(sql, str(list(numbers)))}

    def _fall_back(self, error: BaseException) -> None:
        """Go on without SQLite."""
        if is_damage(error) and not self._is_damaged:
            logger.error("%s is damaged: %s", self.path, one_line(error))
            self._is_damaged = True
        self._note(error)
        if self._file:
            self._close_file()
        self._read_without_sqlite()

    def _read_without_sqlite(self) -> None:
        if self._salvage:
            return
        self.backlog = self._after = 0
        try:
            self._salvage = salvage = Salvage(self.path, self._marks, self._done)
        except OSError as error:
            marks = self._marks
            if isinstance(error, FileNotFoundError) and marks and marks.delivered < marks.last:
                self.losses.add([(marks.earliest, marks.latest)], DAMAGED)
                self._mark(Marks(marks.last, marks.last))
            return
        self.backlog = len(salvage.waiting)
        self._is_damaged |= bool(salvage.lost)
        self.losses.add(salvage.lost, DAMAGED)
        salvage.lost.clear()
        # Old pages may hold what was forgotten, so after damage every tombstone is fetched again.
        self.last_tombstone = "" if self._is_damaged else salvage.last_tombstone

    def _mend(self) -> None:
        self._read_without_sqlite()
        if salvage := self._salvage:
            if self.backlog and mending.free_bytes(self.path) < salvage.size + FORMAT.reserve:
                raise DamageError(f"{self.path} is damaged, and there is no room to mend it")
            if not self.backlog and mending.free_bytes(self.path) < 2 * FORMAT.reserve:
                return self._remove()
            with mending.replacing(self.path, FORMAT) as db:
                salvage.copy_to(db)
            self.losses.add(salvage.lost, DAMAGED)
            logger.warning("%s is mended; %d observations wait in it", self.path, self.backlog)
        self._close_file()
        self._done, self._after, self._is_damaged = set(), 0, False
        return None

    def _remove(self) -> None:
        """Remove a file in which nothing waits any more."""
        last = max((self._marks or Marks()).last, self._salvage.last if self._salvage else 0)
        self._mark(Marks(last, last))
        if self._file:
            self._close_file()
        mending.remove(self.path)
        self._close_file()
        self._done, self._after, self._is_damaged = set(), 0, False

    def _note(self, error: BaseException) -> None:
        problem = one_line(error)
        if not self.problem and not is_damage(error):
            logger.error("%s", problem)
        self.problem = problem
