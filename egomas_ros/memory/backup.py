"""Copies a memory as of one moment, while it is being written."""

import os
import tempfile
import time
import uuid
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from egomas_ros import sqlite
from egomas_ros.errors import InputError
from egomas_ros.memory.gaps import COPIED
from egomas_ros.memory.history.file import log_beside, reading
from egomas_ros.memory.reader import Memory


@contextmanager
def whole_or_not_at_all(target: Path) -> Iterator[Path]:
    """Yield an empty file that becomes `target` if the block ends well. Nothing is overwritten."""
    if target.exists():
        raise InputError(f"{target} exists; name a new file")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Not hidden: no forget reaches what a power cut leaves of it.
    with tempfile.TemporaryDirectory(
        prefix=f"{target.name}.unfinished-", dir=target.parent
    ) as folder:
        (partial := Path(folder, target.name)).touch()
        yield partial
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.rename(target)


def back_up_log(memory: Path, target: Path) -> Path | None:
    """Copy a memory's log of questions beside its backup, and give that file if there is one."""
    with reading(memory) as connection:
        if not connection:
            return None
        copy = log_beside(target)
        copy.unlink(missing_ok=True)  # Left by a script that removes only the last backup itself.
        with whole_or_not_at_all(copy) as partial, sqlite.failing_as(f"{copy} cannot be written"):
            connection.execute("VACUUM INTO ?", [partial.resolve().as_uri()])
        return copy


def back_up(memory: Memory, target: Path) -> None:
    """Write one file that is a memory itself. Its index is made by the first to write to it."""
    if (log := Path(f"{target}-wal")).exists() and not target.exists():
        raise InputError(f"{log} is left from another memory and would damage it; remove that")
    with whole_or_not_at_all(target) as partial, sqlite.failing_as(f"{target} cannot be written"):
        memory.db.conn.set_progress_handler(lambda: 0, 100_000)  # Lets a signal stop it.
        try:
            memory.db.execute("VACUUM INTO ?", [partial.resolve().as_uri()])
        except sqlite.Error as error:
            if sqlite.is_damage(error):
                raise InputError(f"{memory.path} is damaged, and is not copied: {error}") from error
            raise
        finally:
            memory.db.conn.set_progress_handler(None, 0)
        with closing(sqlite.connect(partial)) as copy:
            # With the same id, a restored copy could be taken to fit the other's index.
            copy.execute("UPDATE meta SET value = ? WHERE key = 'id'", [uuid.uuid4().hex])
            copy.execute(
                "INSERT OR IGNORE INTO meta SELECT :key, coalesce(nullif(max(start), 0), :now) "
                "FROM observations WHERE start <= :now",
                {"key": COPIED, "now": time.time_ns()},
            )
