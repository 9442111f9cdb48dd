"""Keeps a frame store's file in use through a full disk and damage."""

import logging
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from egomas_ros import sqlite
from egomas_ros.errors import InputError, UnavailableError, one_line
from egomas_ros.perception.disk import mending
from egomas_ros.perception.disk.mending import TROUBLE, is_damage, is_refusal
from egomas_ros.perception.disk.pages import Pages
from egomas_ros.perception.frames.salvage import rebuild
from egomas_ros.perception.frames.schema import FORMAT

logger = logging.getLogger(__name__)

_RESERVE = 2**19
_LEAST_ROOM = 2**21  # With less free, mending would keep next to nothing, so it waits.
_PATIENCE = 2.0  # Seconds for which the call that finds damage waits for the mending.

_Found = TypeVar("_Found")
Work = Callable[[sqlite3.Connection], _Found]


class FramesFile:
    """Damage is mended on a thread of its own, since a large store takes minutes to copy."""

    def __init__(self, path: Path, on_loss: Callable[[tuple[int, int]], object] | None) -> None:
        """Only with `on_loss` is it this process's alone, and is it mended."""
        self._path, self._on_loss, self._called = path, on_loss, f"the frame store {path.name}"
        self._form = replace(FORMAT, reserve=_RESERVE) if on_loss else FORMAT
        self._guard = threading.RLock()
        self._file: sqlite.File | None = None
        self._mender: threading.Thread | None = None
        self._is_closed = self._is_damaged = self._must_mend = False
        if not on_loss:
            self._open()
            return
        with suppress(OSError):
            mending.finish_replacing(path)
        with suppress(OSError), closing(Pages(path)) as pages:
            is_bad = mending.has_bad_header(path, pages, FORMAT, is_known=self._has_reserve())
            self._is_damaged = is_bad or bool(pages.log.bad)

    def _has_reserve(self) -> bool:
        return Path(f"{self._path}.reserve").exists()

    @property
    def is_absent(self) -> bool:
        """Whether the disk has not let it be made."""
        return not (self._file or self._is_mending() or os.path.exists(self._path))  # noqa: PTH110

    def close(self) -> None:
        """Close it for good."""
        with self._guard:
            self._is_closed = True
            self._let_go()

    def read(self, work: Work[_Found]) -> _Found:
        """Run queries."""

        def run() -> _Found:
            try:
                file = self._open()
            except UnavailableError as error:
                if not (self._on_loss and sqlite.is_disk_trouble(error)):
                    raise
                with mending.without_room(self._path, writing=False) as db:
                    if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
                        db = sqlite.connect(sqlite.IN_RAM)
                        db.executescript("".join(FORMAT.migrations))
                    return work(db)
            with file.using() as db:
                return work(db)

        return self._run(run)

    def write(self, work: Work[_Found], *, freeing: bool = False) -> _Found:
        """Commit all that `work` does, or nothing."""

        def run() -> _Found:
            with self._open().transaction(freeing=freeing) as db:
                return work(db)

        return self._run(run)

    def free(self, work: Work[_Found]) -> _Found:
        """Commit removals, which may use the reserve."""
        return self.write(work, freeing=True)

    def free_without_room(self, work: Work[_Found]) -> _Found:
        """Commit removals when even the reserve is gone."""

        def run() -> _Found:
            self._let_go()
            with mending.without_room(self._path, writing=True) as db, db:
                db.execute("BEGIN")
                return work(db)

        return self._run(run)

    def clear_log(self, *, must: bool) -> None:
        """Empty SQLite's log, which holds what was removed. Unless it `must`, only if it can."""

        def run() -> None:
            if self._file:
                with self._file.using(freeing=True) as db:
                    if not sqlite.clear_log(db):
                        busy = f"another process is reading {self._path}; forget again"
                        raise UnavailableError(busy)

        try:
            self._run(run)
        except UnavailableError as error:
            if must or not sqlite.is_disk_trouble(error):
                raise

    @contextmanager
    def at_any_cost(self) -> Iterator[None]:
        """Let a removal cost the frames that there is no room to save, if nothing else works."""
        self._must_mend = True
        try:
            yield
        except UnavailableError as error:
            is_full = sqlite.is_disk_trouble(error) and mending.free_bytes(self._path) < _LEAST_ROOM
            if not (self._on_loss and is_full):
                raise
            logger.error("%s is emptied, since nothing less can be removed from it", self._path)
            with self._guard:
                self._let_go()
                self._rebuild(room=0)
        finally:
            self._must_mend = False

    def _open(self) -> sqlite.File:
        if self._file and self._on_loss and not self._file.is_in_place():
            self._let_go()
        if not self._file:
            self._file = sqlite.File(self._path, self._form, called=self._called)
        return self._file

    def _let_go(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(*TROUBLE):
                file.close()

    def _is_mending(self) -> bool:
        return bool(self._mender and self._mender.is_alive())

    def _run(self, run: Callable[[], _Found]) -> _Found:
        with self._guard:
            for _ in range(2):
                if self._is_closed:
                    raise UnavailableError(f"{self._called} is closed")
                if self._is_damaged:
                    self._start_mending()
                try:
                    return run()
                except TROUBLE as error:
                    if not (self._on_loss and is_damage(error)):
                        kind = InputError if is_refusal(error) else UnavailableError
                        raise kind(one_line(error)) from error
                    logger.error("%s is damaged: %s", self._path, one_line(error))
                    self._is_damaged = True
        raise UnavailableError(f"{self._called} is damaged")

    def _start_mending(self) -> None:
        if not self._is_mending():
            self._let_go()
            if mending.free_bytes(self._path) < _LEAST_ROOM and not self._must_mend:
                raise UnavailableError(f"{self._called} is damaged, with no room to mend it")
            self._mender = threading.Thread(target=self._mend, daemon=True)
            self._mender.start()
            self._mender.join(_PATIENCE)
        if self._is_damaged:
            raise UnavailableError(f"{self._called} is damaged, and is being mended")

    def _rebuild(self, room: int) -> None:
        assert self._on_loss
        with suppress(FileNotFoundError), closing(Pages(self._path)) as pages:
            for span in rebuild(self._path, pages, room):
                self._on_loss(span)

    def _mend(self) -> None:
        try:
            self._rebuild(mending.free_bytes(self._path) - _LEAST_ROOM // 2)
        except TROUBLE as error:
            logger.warning("%s cannot be mended yet: %s", self._path, one_line(error))
            time.sleep(30)  # No other try begins meanwhile.
        else:
            logger.warning("%s is mended", self._path)
            self._is_damaged = False
