"""Room that is set aside beside a file: to remove anything from SQLite, it must first write."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

_STEP = 2**18
_PLENTY = 2**28  # Free bytes with which no removal needs the reserve.
_MOMENT = 20  # Milliseconds that writers are kept waiting for a reader.


def size_of(path: Path) -> int:
    """Give a file's size, or zero if there is none."""
    with suppress(OSError):
        return path.stat().st_size
    return 0


def log_of(path: Path) -> Path:
    """Give the path of a file's write-ahead log."""
    return Path(f"{path.resolve()}-wal")


def clear_log(connection: sqlite3.Connection) -> bool:
    """Empty the write-ahead log, which holds what was removed lately. False if it is being read."""
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


def clear_log_at_once(connection: sqlite3.Connection) -> bool:
    """Do the same, but hardly wait for a reader."""
    (patience,) = connection.execute("PRAGMA busy_timeout").fetchone()
    connection.execute(f"PRAGMA busy_timeout = {_MOMENT}")
    try:
        return clear_log(connection)
    finally:
        connection.execute(f"PRAGMA busy_timeout = {patience}")


class Reserve:
    """An empty file, `FILE.reserve`, that takes up the room until it is needed. Size 0 is none."""

    def __init__(self, file: Path, size: int) -> None:
        self._file, self._size, self._path = file, size, Path(f"{file.resolve()}.reserve")

    def release(self) -> None:
        """Give the room to the disk."""
        with suppress(OSError):
            os.truncate(self._path, 0)

    def _free_bytes(self) -> int:
        with suppress(OSError):
            return shutil.disk_usage(self._path.parent).free
        return 0

    def _hold(self, connection: sqlite3.Connection) -> bool:
        """Take as much of it as there is, and tell whether that is all."""
        # The file must grow before its log can be emptied, so that room is held too.
        sql = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
        size = self._size + max(connection.execute(sql).fetchone()[0] - size_of(self._file), 0)
        size += -size % _STEP
        try:
            with self._path.open("ab", buffering=0) as file:
                if (held := file.tell()) > size:
                    file.truncate(size)
                for start in range(held - held % _STEP, size, _STEP):
                    os.posix_fallocate(file.fileno(), start, _STEP)
        except OSError:
            return False
        return True

    def tidy(self, connection: sqlite3.Connection) -> bool:
        """Take back the log's room, and tell whether the reserve is then whole."""
        with suppress(sqlite3.Error):
            try:
                clear_log_at_once(connection)
            except sqlite3.Error:  # The file must grow first.
                self.release()
                clear_log_at_once(connection)
        with suppress(sqlite3.Error):
            return not self._size or self._hold(connection)
        return False

    @contextmanager
    def spared(self, connection: sqlite3.Connection) -> Iterator[None]:
        """Let a block write only beside the whole of it."""
        if self._size and self._free_bytes() < size_of(log_of(self._file)):
            self.tidy(connection)  # Before the log takes the last of the room.
        if self._size and not self._hold(connection) and not self.tidy(connection):
            raise sqlite3.OperationalError("the disk is full, but for what removing records needs")
        try:
            yield
        except sqlite3.OperationalError:
            if self._size:
                self.tidy(connection)
            raise

    @contextmanager
    def lent(self, connection: sqlite3.Connection) -> Iterator[None]:
        """Let the disk have it during a block, if it is short of room."""
        if not self._size or self._free_bytes() > _PLENTY:
            yield
            return
        self.release()
        try:
            with suppress(sqlite3.Error):
                clear_log_at_once(connection)
            yield
        finally:
            self.tidy(connection)
