"""Keeps a robot's observations on its disk until the memory has committed them."""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import fields
from pathlib import Path

from filelock import FileLock, Timeout

from egomas_ros import sqlite
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.records import MAX_BATCH, Observation, Pose, Scope
from egomas_ros.settings.privacy import visits

BATCH_BYTES = 256_000  # One lost packet delays the whole batch, so it stays small.
MOST_REJECTED = 10_000

_MIGRATIONS = (
    """
    CREATE TABLE waiting (
        number INTEGER PRIMARY KEY AUTOINCREMENT, id TEXT NOT NULL, revision INTEGER NOT NULL,
        start INTEGER NOT NULL, record TEXT NOT NULL, thumbnail BLOB NOT NULL
    );
    CREATE INDEX waiting_by_id ON waiting (id);
    CREATE INDEX waiting_by_start ON waiting (start);
    CREATE TABLE rejected (
        number INTEGER PRIMARY KEY, reason TEXT NOT NULL, record TEXT NOT NULL,
        thumbnail BLOB NOT NULL
    );
    CREATE TABLE meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
    """,
)
FORMAT = sqlite.Format(
    "an outbox",
    0x45474F58,  # "EGOX"
    _MIGRATIONS,
    pragmas=("journal_mode = WAL", "synchronous = FULL", "secure_delete = ON"),
    timeout=5,
)

_SUPERSEDED = """SELECT number, thumbnail FROM waiting WHERE id = ? AND start = ? AND revision < ?
                 AND json_extract(record, '$.text') = ?"""

Batch = dict[int, Observation]  # By their numbers in the outbox.


def _record(observation: Observation) -> str:
    values = {f.name: getattr(observation, f.name) for f in fields(observation)}
    pose = observation.pose
    values["pose"] = pose and {f.name: getattr(pose, f.name) for f in fields(pose)}
    values["extra"] = dict(observation.extra)
    del values["thumbnail"]
    return json.dumps(values)


def _read(record: str, thumbnail: bytes) -> Observation:
    values = json.loads(record)
    pose = values.pop("pose")
    return Observation(**values, pose=Pose(**pose) if pose else None, thumbnail=thumbnail)


def _inside(db: sqlite3.Connection, table: str, scopes: Sequence[Scope]) -> Batch:
    rows = db.execute(f"SELECT number, record FROM {table}") if scopes else ()
    kept = ((number, _read(record, b"")) for number, record in rows)
    return {number: one for number, one in kept if any(s.holds(one) for s in scopes)}


class Outbox:
    """A queue that outlasts a power cut. One process holds it, and one thread uses it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.parent.mkdir(parents=True, exist_ok=True)
        with ExitStack() as opened:
            try:
                opened.enter_context(FileLock(f"{path}.lock", timeout=0))
            except Timeout:
                raise InputError(f"{path} is in use: a robot of this name is running") from None
            self._file = opened.enter_context(closing(sqlite.File(path, FORMAT)))
            with self._file.using() as db, sqlite.failing_as(f"{path} cannot be read", InputError):
                self.backlog: int = db.execute("SELECT count(*) FROM waiting").fetchone()[0]
                meta = dict(db.execute("SELECT key, value FROM meta"))
            self.last_tombstone: str = meta.get("last_tombstone", "")
            self._opened = opened.pop_all()

    def close(self) -> None:
        """Let another process open it."""
        self._opened.close()

    def put(self, observations: Iterable[Observation]) -> None:
        """Commit checked observations. A revision takes the place of those before it."""
        added = 0
        with self._file.transaction() as db:
            for new in observations:
                older = db.execute(_SUPERSEDED, [new.id, new.start, new.revision, new.text])
                thumbnail = new.thumbnail
                for number, its_thumbnail in older.fetchall():
                    added -= db.execute("DELETE FROM waiting WHERE number = ?", [number]).rowcount
                    thumbnail = thumbnail or its_thumbnail
                row = [new.id, new.revision, new.start, _record(new), thumbnail]
                db.execute("INSERT INTO waiting VALUES (NULL, ?, ?, ?, ?, ?)", row)
                added += 1
        self.backlog += added

    def batch(self, limit: int = MAX_BATCH) -> Batch:
        """Give the oldest observations, without removing them."""
        sql = "SELECT number, record, thumbnail FROM waiting ORDER BY number LIMIT ?"
        found: Batch = {}
        size = 0
        with self._file.using() as db, closing(db.execute(sql, [limit])) as oldest:
            for number, record, thumbnail in oldest:
                size += len(record) + len(thumbnail)
                if found and size > BATCH_BYTES:
                    break
                found[number] = _read(record, thumbnail)
        return found

    def acknowledge(self, batch: Batch, rejected: Mapping[str, str]) -> None:
        """Remove a committed batch, setting aside those with a rejected id, and the reason."""
        removed = 0
        with self._file.transaction() as db:
            for number, sent in batch.items():
                gone = db.execute("DELETE FROM waiting WHERE number = ?", [number]).rowcount
                removed += gone
                if gone and sent.id in rejected:
                    row = [rejected[sent.id], _record(sent), sent.thumbnail]
                    last = db.execute("INSERT INTO rejected VALUES (NULL, ?, ?, ?)", row).lastrowid
                    db.execute("DELETE FROM rejected WHERE number <= ? - ?", [last, MOST_REJECTED])
        self.backlog -= removed

    def earliest(self) -> int | None:
        """Give the earliest start that is not acknowledged yet."""
        start: int | None = self._file.rows("SELECT min(start) FROM waiting")[0][0]
        return start

    def visits(self, scopes: Sequence[Scope]) -> list[Scope]:
        """Give the spans in which, by what waits here, an agent was in these scopes' places."""
        with self._file.using() as db:
            there = _inside(db, "waiting", [scope for scope in scopes if scope.places])
        return list(visits((o.agent, o.start, o.end) for o in there.values()))

    def forget(self, scopes: Sequence[Scope], last_tombstone: str) -> None:
        """Remove all that lies in any scope, leaving no trace, and note how far we have come."""
        with self._file.transaction() as db:
            waiting, rejected = _inside(db, "waiting", scopes), _inside(db, "rejected", scopes)
            for table, found in (("waiting", waiting), ("rejected", rejected)):
                db.executemany(f"DELETE FROM {table} WHERE number = ?", [[n] for n in found])
        self.backlog -= len(waiting)
        self._file.rows("VACUUM")  # Pages keep scraps of rows that were moved or acknowledged.
        self.clear_log()
        with self._file.transaction() as db:
            db.execute("INSERT OR REPLACE INTO meta VALUES ('last_tombstone', ?)", [last_tombstone])
        self.last_tombstone = last_tombstone

    def clear_log(self) -> None:
        """Empty SQLite's log, which holds what was removed lately."""
        with self._file.using() as db:
            if not sqlite.clear_log(db):
                raise UnavailableError(f"another program is reading {self.path}")
