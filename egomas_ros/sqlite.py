"""Opens and migrates a versioned SQLite file, for every store.

It does without sqlite-utils, which a robot's processes have no other reason to import.
"""

import errno
import sqlite3
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from egomas_ros.errors import EgomasError, InputError, UnavailableError

Error = sqlite3.Error  # What a plain read may raise.
IN_RAM = Path(":memory:")


@dataclass(frozen=True)
class Format:
    """A kind of file. A released migration never changes; `user_version` counts those applied."""

    name: str  # With its article, for messages.
    application_id: int
    migrations: Sequence[str]
    pragmas: Sequence[str] = ()  # For each connection that writes.
    auto_vacuum: str = "NONE"
    timeout: float = 30  # Seconds to wait for another process.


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


def clear_log(connection: sqlite3.Connection) -> bool:
    """Empty the write-ahead log, which holds what was removed lately. False if it is being read."""
    return not connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]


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
            # On a read-only disk SQLite cannot make its shared-memory file.
            if Path(f"{path}-wal").exists():
                raise
            return _open(path, form, "immutable=1")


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
        self._called, self._guard = called or str(path), threading.Lock()
        failure = f"{path} cannot be opened as {form.name}"
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            kind = UnavailableError if is_disk_trouble(error) else InputError
            raise kind(f"{failure}: {error}") from error
        with failing_as(failure, InputError), ExitStack() as on_failure:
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
            on_failure.pop_all()
        self._connection = connection

    def close(self) -> None:
        """Close it. Later uses raise `UnavailableError`."""
        with self._guard:
            self._connection.close()

    @contextmanager
    def using(self) -> Iterator[sqlite3.Connection]:
        """Have the connection alone. Each statement commits by itself."""
        with self._guard, failing_as(f"{self._called} cannot be used"):
            yield self._connection

    def rows(self, sql: str, *values: object) -> list[Any]:
        """Run one statement, and give all its rows."""
        with self.using() as connection:
            return connection.execute(sql, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """Commit all that the block does, or nothing."""
        with self._guard, failing_as(f"{self._called} cannot be written"), self._connection:
            self._connection.execute("BEGIN IMMEDIATE")
            yield self._connection
