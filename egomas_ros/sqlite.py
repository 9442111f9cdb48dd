"""Opens and migrates a versioned SQLite file, for every store.

It does without sqlite-utils, which a robot's processes have no other reason to import.
"""

import errno
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from egomas_ros.errors import EgomasError, InputError, UnavailableError
from egomas_ros.reserve import Reserve, clear_log_at_once, log_of, size_of
from egomas_ros.reserve import clear_log as clear_log
from egomas_ros.scraps import MOST_PAGES, Pages, is_without_log, let_go

Error = sqlite3.Error  # What a plain read may raise.
IN_RAM = Path(":memory:")

_BETWEEN_TRIES = 0.5  # Seconds, while a reader keeps the log from being emptied.


@dataclass(frozen=True)
class Format:
    """A kind of file. A released migration never changes; `user_version` counts those applied."""

    name: str  # With its article, for messages.
    application_id: int
    migrations: Sequence[str]
    pragmas: Sequence[str] = ()  # For each connection that writes.
    auto_vacuum: str = "NONE"
    timeout: float = 30  # Seconds to wait for another process.
    reserve: int = 0  # Bytes that are set aside, so that rows can be removed from a full disk.


def is_disk_trouble(error: BaseException | None) -> bool:
    """Tell whether a full or failing disk is behind an error."""
    if isinstance(error, sqlite3.Error):  # Before Python 3.11 it carries no error code.
        return "disk is full" in str(error) or "disk I/O" in str(error)
    if isinstance(error, OSError):
        return error.errno in (errno.ENOSPC, errno.EDQUOT)
    return error is not None and is_disk_trouble(error.__cause__)


def is_damage(error: sqlite3.Error) -> bool:
    """Tell whether a damaged file is behind an error."""
    return type(error) is sqlite3.DatabaseError  # Its subclasses have other causes.


@contextmanager
def failing_as(failure: str, kind: type[EgomasError] = UnavailableError) -> Iterator[None]:
    """Turn SQLite's errors into `kind`. Trouble with the disk may pass, so it is never input."""
    try:
        yield
    except sqlite3.Error as error:
        ours = UnavailableError if is_disk_trouble(error) else kind
        raise ours(f"{failure}: {error}") from error


def connect(path: Path, options: str = "mode=rwc", timeout: float = 30) -> sqlite3.Connection:
    """Give a connection that any thread may use, and that begins no transaction by itself."""
    uri = "file::memory:" if path == IN_RAM else f"{path.resolve().as_uri()}?{options}"
    return sqlite3.connect(
        uri, uri=True, timeout=timeout, isolation_level=None, check_same_thread=False
    )


def used_bytes(connection: sqlite3.Connection) -> int:
    """Give the size of a file without its free pages."""
    sql = """SELECT (page_count - freelist_count) * page_size
             FROM pragma_page_count, pragma_freelist_count, pragma_page_size"""
    used: int = connection.execute(sql).fetchone()[0]
    return used


def refuse_foreign_log(path: Path) -> None:
    """Raise `InputError` for a backup beside another file's log, which SQLite would use."""
    with suppress(OSError):
        if size_of(log := log_of(path)) and is_without_log(path):
            raise InputError(f"{log} is left from another file and would damage it; remove that")


def _open(path: Path, form: Format, options: str) -> tuple[sqlite3.Connection, int]:
    """Give a connection and the file's version. A foreign or later file is refused untouched."""
    sql = """SELECT application_id, user_version, EXISTS (SELECT 1 FROM sqlite_master)
             FROM pragma_application_id, pragma_user_version"""
    with ExitStack() as on_failure:
        connection = on_failure.enter_context(closing(connect(path, options, form.timeout)))
        application_id, version, has_tables = connection.execute(sql).fetchone()
        if has_tables and application_id != form.application_id:
            raise InputError(f"{path} is a SQLite file, but not {form.name}")
        if version > len(form.migrations):
            raise InputError(f"{path} has the newer format {version}; upgrade egomas_ros")
        on_failure.pop_all()
    return connection, version


def open_to_read(path: Path, form: Format) -> tuple[sqlite3.Connection, int]:
    """Open a file so that nothing can change it, and give its version, which may be older."""
    with failing_as(f"{path} cannot be read as {form.name}", InputError):
        try:
            return _open(path, form, "mode=ro")
        except sqlite3.OperationalError:
            # On a read-only or full disk SQLite cannot make its shared-memory file.
            if size_of(log_of(path)):
                raise
            return _open(path, form, "immutable=1")


def _open_to_write(
    path: Path, form: Format, fill: Callable[[sqlite3.Connection], object] | None
) -> sqlite3.Connection:
    with ExitStack() as on_failure:
        connection, version = _open(path, form, "mode=rwc")
        on_failure.callback(connection.close)
        if not version:  # It can only be chosen now.
            connection.execute(f"PRAGMA auto_vacuum = {form.auto_vacuum}")
        for pragma in form.pragmas:
            connection.execute(f"PRAGMA {pragma}")
        if pending := "".join(form.migrations[version:]):
            with connection:
                connection.executescript(f"BEGIN IMMEDIATE; {pending}")
                connection.execute(f"PRAGMA application_id = {form.application_id}")
                connection.execute(f"PRAGMA user_version = {len(form.migrations)}")
                if fill:
                    fill(connection)
        connection.execute("SELECT 1 FROM sqlite_master").fetchall()  # This opens the log.
        on_failure.pop_all()
    return connection


class File:
    """A file that is open for writing, and up to date. Threads take turns at its one connection."""

    def __init__(
        self,
        path: Path,
        form: Format,
        *,
        fill: Callable[[sqlite3.Connection], object] | None = None,
        called: str = "",
    ) -> None:
        """Open or create it. `fill` adds to a migration's commit; `called` names it in errors."""
        self._path, self._form = path, form
        self._called, self._guard = called or str(path), threading.Lock()
        self._reserve = Reserve(path, 0 if path == IN_RAM else form.reserve)
        failure = f"{path} cannot be opened as {form.name}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            kind = UnavailableError if is_disk_trouble(error) else InputError
            raise kind(f"{failure}: {error}") from error
        with failing_as(failure, InputError):
            try:
                self._connection = _open_to_write(path, form, fill)
            except sqlite3.Error as error:
                if not is_disk_trouble(error):
                    raise
                self._reserve.release()
                self._connection = _open_to_write(path, form, fill)
        self._inodes = self._find_inodes()

    def _find_inodes(self) -> list[int | None]:
        found: list[int | None] = [None, None]
        for at, path in enumerate((self._path, log_of(self._path))):
            with suppress(OSError):
                found[at] = path.stat().st_ino
        return found

    def is_in_place(self) -> bool:
        """Tell whether its path still leads to the file and the log that are open.

        If not, the log is emptied, which would otherwise ruin a file that is put in its place.
        """
        (file, log), (our_file, our_log) = self._find_inodes(), self._inodes
        with suppress(OSError):
            if file == our_file and log == our_log and is_without_log(self._path):
                with self._guard:  # A backup was copied over it.
                    self._inodes = [None, None]
                    os.truncate(log_of(self._path), 0)
        if [file, log] == self._inodes != [None, None]:
            return True
        if log == our_log and file != our_file:
            with self._guard, suppress(sqlite3.Error):
                clear_log_at_once(self._connection)
        return False

    def close(self) -> None:
        """Close it. Later uses raise `UnavailableError`."""
        with self._guard:
            self._connection.close()
        let_go()

    @contextmanager
    def using(self, *, freeing: bool = False) -> Iterator[sqlite3.Connection]:
        """Have the connection alone. Each statement commits by itself."""
        room = self._reserve.lent(self._connection) if freeing else nullcontext()
        with self._guard, failing_as(f"{self._called} cannot be used"), room:
            yield self._connection

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run one statement, and give all its rows."""
        with self.using() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self, *, freeing: bool = False) -> Iterator[sqlite3.Connection]:
        """Commit all that the block does, or nothing. One `freeing` room may use the reserve."""
        room = (self._reserve.lent if freeing else self._reserve.spared)(self._connection)
        with self._guard, failing_as(f"{self._called} cannot be written"), room, self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection

    def wipe(self) -> None:
        """Leave no scrap of a removed row in the file or its log. Other threads write meanwhile."""
        if self._path == IN_RAM:
            return
        if self.rows("PRAGMA page_count")[0][0] >= MOST_PAGES:
            self.rows("PRAGMA temp_store = FILE")
            self.rows("VACUUM")
        with (
            failing_as(f"{self._called} cannot be cleared"),
            closing(connect(self._path, "mode=rw")) as reader,
        ):
            with suppress(sqlite3.Error):  # Most of the log can be copied without anyone waiting.
                reader.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()
            pages, changed = Pages(self._path), set[int]()
            self._with_empty_log(reader, pages, changed, lambda: None)
            if len(pages.every()) < MOST_PAGES:
                pages.clear(pages.every())
                # What was written meanwhile was made from pages that were not clear yet.
                changed.clear()
                self._with_empty_log(reader, pages, changed, lambda: pages.clear(sorted(changed)))
            pages.sync()

    def _with_empty_log(
        self, reader: sqlite3.Connection, pages: Pages, changed: set[int], work: Callable[[], None]
    ) -> None:
        """Do some work once the file has all that was in the log, and note which pages that was."""
        deadline = time.monotonic() + self._form.timeout
        while time.monotonic() < deadline:
            with self.using() as connection:
                changed |= pages.in_log()
                reader.rollback()
                self._reserve.tidy(connection)
                is_empty = clear_log_at_once(self._connection)
                # While this read lasts, nothing later leaves the log for the file.
                reader.executescript("BEGIN; SELECT count(*) FROM sqlite_master")
                if is_empty:
                    work()
                    connection.execute("PRAGMA shrink_memory")  # Its cache has the scraps too.
                    return
            time.sleep(_BETWEEN_TRIES)
        raise UnavailableError(
            f"the records are removed, but a long read of {self._called} keeps traces of "
            "them in its files; try again when that has ended"
        )
