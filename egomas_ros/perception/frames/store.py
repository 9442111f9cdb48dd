"""Keeps a robot's frames and their embeddings on its disk, within a quota."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import cv2
import numpy as np

from egomas_ros import sqlite
from egomas_ros.errors import UnavailableError
from egomas_ros.looks import frame_id
from egomas_ros.models.interfaces import Pixels, Vectors
from egomas_ros.records import Pose, Scope
from egomas_ros.times import LATEST

_LOG_BYTES = 1 << 20  # The write-ahead log is kept near this size.

_MIGRATIONS = (
    """
    -- `number` is the order of arrival, which a clock that jumps cannot disturb.
    CREATE TABLE frames (
        number INTEGER PRIMARY KEY AUTOINCREMENT, stamp INTEGER NOT NULL, camera TEXT NOT NULL,
        scene TEXT NOT NULL, place TEXT NOT NULL, pose TEXT, run_id TEXT NOT NULL,
        UNIQUE (stamp, camera)
    );
    CREATE INDEX frames_by_scene ON frames (scene);
    CREATE TABLE pictures (number INTEGER PRIMARY KEY, jpeg BLOB NOT NULL);
    CREATE TABLE vectors (
        scene TEXT NOT NULL, model TEXT NOT NULL, vector BLOB NOT NULL, PRIMARY KEY (scene, model)
    );
    """,
)
FORMAT = sqlite.Format(
    "a frame store",
    0x45474F46,  # "EGOF"
    _MIGRATIONS,
    pragmas=(
        "journal_mode = WAL",
        "synchronous = NORMAL",
        "secure_delete = ON",
        f"journal_size_limit = {_LOG_BYTES}",
        f"wal_autocheckpoint = {_LOG_BYTES // 4096}",
    ),
    auto_vacuum="FULL",
)

_COLUMNS = "camera, stamp, scene, place, pose, run_id"


@dataclass(frozen=True, slots=True)
class Kept:
    """A frame without its pixels. Frames of one `scene` look the same, and share an embedding."""

    camera: str
    stamp: int
    scene: str
    place: str = ""
    pose: Pose | None = None
    run_id: str = ""

    @property
    def id(self) -> str:
        """What observations and services call it."""
        return frame_id(self.camera, self.stamp)


def _kept(row: tuple[str, int, str, str, str | None, str]) -> Kept:
    camera, stamp, scene, place, pose, run_id = row
    return Kept(camera, stamp, scene, place, Pose(**json.loads(pose)) if pose else None, run_id)


class FrameStore:
    """One SQLite file, for any number of threads. `quota` is in bytes."""

    def __init__(self, path: Path, quota: int) -> None:
        self.path, self._quota = path, quota
        self._file = sqlite.File(path, FORMAT, called=f"the frame store {path.name}")
        with self._file.transaction() as db:
            self._trim(db)  # The quota may have been lowered.

    def close(self) -> None:
        """Close the file. Later calls raise `UnavailableError`."""
        self._file.close()

    def put(self, frame: Kept, jpeg: bytes) -> bool:
        """Keep a frame, and drop the oldest if they must make room. False if it was there."""
        pose = json.dumps(asdict(frame.pose)) if frame.pose else None
        row = [frame.camera, frame.stamp, frame.scene, frame.place, pose, frame.run_id]
        with self._file.transaction() as db:
            new = db.execute(f"INSERT OR IGNORE INTO frames ({_COLUMNS}) VALUES (?,?,?,?,?,?)", row)
            if new.rowcount:
                db.execute("INSERT INTO pictures VALUES (?, ?)", [new.lastrowid, jpeg])
                self._trim(db)
            return bool(new.rowcount)

    def _trim(self, db: sqlite3.Connection) -> None:
        while sqlite.used_bytes(db) > self._quota:
            oldest = db.execute("SELECT number, scene FROM frames ORDER BY number LIMIT 1")
            if not (row := oldest.fetchone()):
                return
            db.execute("DELETE FROM frames WHERE number = ?", row[:1])
            db.execute("DELETE FROM pictures WHERE number = ?", row[:1])
            if not db.execute("SELECT 1 FROM frames WHERE scene = ?", row[1:]).fetchone():
                db.execute("DELETE FROM vectors WHERE scene = ?", row[1:])

    def forget(self, scope: Scope) -> int:
        """Remove the frames in a scope's span and places, leaving no trace in the files."""
        among = f"AND place IN ({', '.join('?' * len(scope.places))})" if scope.places else ""
        doomed = f"frames WHERE stamp BETWEEN ? AND ? {among}"
        values = [scope.since, scope.until, *scope.places]
        with self._file.transaction() as db:
            for table, key in (("vectors", "scene"), ("pictures", "number")):
                sql = f"DELETE FROM {table} WHERE {key} IN (SELECT {key} FROM {doomed})"
                db.execute(sql, values)
            count = db.execute(f"DELETE FROM {doomed}", values).rowcount
        with self._file.using() as db:
            if not sqlite.clear_log(db):
                raise UnavailableError(f"another process is reading {self.path}; forget again")
        return count

    def frames(self, since: int = 0, until: int = LATEST) -> list[Kept]:
        """List a span's frames by time."""
        sql = f"SELECT {_COLUMNS} FROM frames WHERE stamp BETWEEN ? AND ? ORDER BY stamp, camera"
        return [_kept(row) for row in self._file.rows(sql, since, until)]

    def count(self) -> int:
        """Count the frames."""
        return int(self._file.rows("SELECT count(*) FROM frames")[0][0])

    def jpeg(self, frame: Kept) -> bytes:
        """Give a frame's picture, or no bytes if it has gone."""
        sql = "SELECT jpeg FROM frames JOIN pictures USING (number) WHERE stamp = ? AND camera = ?"
        found = self._file.rows(sql, frame.stamp, frame.camera)
        return found[0][0] if found else b""

    def pixels(self, frame: Kept) -> Pixels | None:
        """Decode a frame's picture. None if it has gone."""
        if not (jpeg := self.jpeg(frame)):
            return None
        bgr = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        return None if bgr is None else np.ascontiguousarray(bgr[..., ::-1], np.uint8)

    def unembedded(self, model: str, limit: int) -> list[Kept]:
        """List the newest frames whose scene has no embedding."""
        sql = f"""SELECT {_COLUMNS} FROM frames WHERE NOT EXISTS
                  (SELECT 1 FROM vectors WHERE vectors.scene = frames.scene AND model = ?)
                  ORDER BY number DESC LIMIT ?"""
        return [_kept(row) for row in self._file.rows(sql, model, limit)]

    def vectors(self, model: str, scenes: Sequence[str]) -> dict[str, Vectors]:
        """Give the embeddings that there are of some scenes."""
        sql = """SELECT scene, vector FROM vectors
                 WHERE model = ? AND scene IN (SELECT value FROM json_each(?))"""
        rows = self._file.rows(sql, model, json.dumps(list(scenes)))
        return {scene: np.frombuffer(data, "<f2").astype(np.float32) for scene, data in rows}

    def keep_vectors(
        self, model: str, scenes: Sequence[str], vectors: Vectors, *, framed: bool = True
    ) -> None:
        """Keep embeddings. If `framed`, only those of scenes that were not removed meanwhile."""
        sql = "INSERT OR REPLACE INTO vectors SELECT :scene, :model, :vector"
        if framed:
            sql += " WHERE EXISTS (SELECT 1 FROM frames WHERE scene = :scene)"
        with self._file.transaction() as db:
            for scene, vector in zip(scenes, vectors.astype("<f2"), strict=True):
                db.execute(sql, {"scene": scene, "model": model, "vector": vector.tobytes()})
            self._trim(db)
