"""The log's file. Every process that answers writes to it, so none keeps it open."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from pydantic import TypeAdapter

from egomas_ros import sqlite
from egomas_ros.records import Reply

_MIGRATIONS = (
    # Two processes may make it at once.
    """
    -- `request` and `reply` are JSON, and NULL once withdrawn. `asked` is by the system's clock.
    -- `oldest` is the start of the earliest evidence.
    CREATE TABLE IF NOT EXISTS questions (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL UNIQUE, asked INTEGER NOT NULL,
        door TEXT NOT NULL, status TEXT NOT NULL, reason TEXT NOT NULL, oldest INTEGER,
        request TEXT, reply TEXT
    );
    CREATE INDEX IF NOT EXISTS questions_by_time ON questions (asked);
    CREATE INDEX IF NOT EXISTS questions_by_evidence ON questions (oldest);
    """,
)
FORMAT = sqlite.Format(
    "a log of questions",
    0x45474F51,  # "EGOQ"
    _MIGRATIONS,
    # With the default journal, no file beside it outlasts a commit.
    pragmas=("secure_delete = ON", "temp_store = MEMORY"),
    auto_vacuum="FULL",
)
REPLY = TypeAdapter(Reply)


def log_beside(memory: Path) -> Path:
    """Give the path of a memory's log."""
    return Path(f"{memory.resolve()}.questions")


@contextmanager
def opened(memory: Path, patience: float = FORMAT.timeout) -> Iterator[sqlite.File]:
    """Open or create a memory's log, waiting so many seconds for another process."""
    with closing(sqlite.File(log_beside(memory), replace(FORMAT, timeout=patience))) as file:
        yield file


@contextmanager
def reading(memory: Path) -> Iterator[sqlite3.Connection | None]:
    """Open it so that nothing can change it. None if nothing was ever logged."""
    if not (path := log_beside(memory)).exists():
        yield None
        return
    connection, version = sqlite.open_to_read(path, FORMAT)
    with closing(connection), sqlite.failing_as(f"{path} cannot be read"):
        yield connection if version else None
