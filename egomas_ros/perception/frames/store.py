"""Keeps a robot's frames and their embeddings on its disk, within a quota."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from egomas_ros import sqlite
from egomas_ros.errors import UnavailableError
from egomas_ros.looks import frame_id
from egomas_ros.models.interfaces import Pixels, Vectors
from egomas_ros.perception.frames import schema
from egomas_ros.perception.frames.file import FramesFile
from egomas_ros.perception.frames.schema import COLUMNS, checked_pose
from egomas_ros.records import Pose, Scope
from egomas_ros.times import LATEST

FORMAT = schema.FORMAT

_STEPS = (256, 16, 1)  # Frames removed in one commit. A full disk has room for few.
# On a full disk the oldest frames make way, for new ones and for the outbox, but not all of them.
_GIVEN_BACK, _ALWAYS_KEPT = 4_000_000, 16_000_000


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


def _kept(row: Sequence[Any]) -> Kept:
    camera, stamp, scene, place, _, run_id = row
    return Kept(camera, stamp, scene, place, checked_pose(row), run_id)


def _remove(db: sqlite3.Connection, frames: Sequence[tuple[int, str]]) -> None:
    for table in ("frames", "pictures"):
        db.executemany(f"DELETE FROM {table} WHERE number = ?", [frame[:1] for frame in frames])


def _trim(db: sqlite3.Connection, size: int, most: int) -> int:
    """Remove the oldest until the rest fit, and count them."""
    for removed in range(most):
        oldest = db.execute("SELECT number, scene FROM frames ORDER BY number LIMIT 1").fetchall()
        if not oldest or sqlite.used_bytes(db) <= size:
            return removed
        _remove(db, oldest)
        if not db.execute("SELECT 1 FROM frames WHERE scene = ?", oldest[0][1:]).fetchall():
            db.execute("DELETE FROM vectors WHERE scene = ?", oldest[0][1:])
    return most


class FrameStore:
    """One SQLite file, for any number of threads. `quota` is in bytes."""

    def __init__(
        self, path: Path, quota: int, on_loss: Callable[[tuple[int, int]], object] | None = None
    ) -> None:
        """`on_loss` is told each span that damage costs. It makes this a robot's own store.

        That opens on any disk, and later calls raise `UnavailableError` while it cannot be used.
        """
        self.path, self._quota, self._largest = path, quota, 0
        self._file = FramesFile(path, on_loss)
        with suppress(*([UnavailableError] if on_loss else [])):
            self._shrink(quota)  # It may have been lowered.

    def close(self) -> None:
        """Close the file. Later calls raise `UnavailableError`."""
        self._file.close()

    def put(self, frame: Kept, jpeg: bytes) -> bool:
        """Keep a frame, and drop the oldest if they must make room. False if it was there."""
        pose = json.dumps(asdict(frame.pose)) if frame.pose else None
        row = [frame.camera, frame.stamp, frame.scene, frame.place, pose, frame.run_id]

        def insert(db: sqlite3.Connection) -> bool:
            new = db.execute(f"INSERT OR IGNORE INTO frames ({COLUMNS}) VALUES (?,?,?,?,?,?)", row)
            if new.rowcount:
                db.execute("INSERT INTO pictures VALUES (?, ?)", [new.lastrowid, jpeg])
                _trim(db, self._quota, _STEPS[0])
            return bool(new.rowcount)

        try:
            return self._file.write(insert)
        except UnavailableError as error:
            if not (sqlite.is_disk_trouble(error) and self._make_room(len(jpeg))):
                raise
        return self._file.write(insert)

    def _make_room(self, needed: int) -> bool:
        used = self._file.read(sqlite.used_bytes)
        self._largest = max(self._largest, used)
        size = max(used - _GIVEN_BACK, _ALWAYS_KEPT, self._largest // 2)
        return bool(self._shrink(min(size, self._quota - needed)))

    def _shrink(self, size: int) -> int:
        if self._file.read(sqlite.used_bytes) <= size:
            return 0
        return self._in_steps(lambda db, most: _trim(db, size, most))

    def _in_steps(self, remove: Callable[[sqlite3.Connection, int], int]) -> int:
        """Commit removals until there are no more, and count them."""
        removed = 0
        for most in _STEPS:
            step = partial(lambda most, db: remove(db, most), most)
            try:
                while count := self._file.free(step):
                    removed += count
            except UnavailableError as error:
                if not sqlite.is_disk_trouble(error):
                    raise
            else:
                return removed
        return removed + self._file.free_without_room(lambda db: remove(db, 2**31))

    def forget(self, scope: Scope) -> int:
        """Remove the frames in a scope's span and places, leaving no trace in the files."""
        among = f"AND place IN ({', '.join('?' * len(scope.places))})" if scope.places else ""
        sql = f"SELECT number, scene FROM frames WHERE stamp BETWEEN ? AND ? {among} LIMIT ?"

        def doomed(db: sqlite3.Connection, most: int) -> list[tuple[int, str]]:
            return db.execute(sql, [scope.since, scope.until, *scope.places, most]).fetchall()

        def remove(db: sqlite3.Connection, most: int) -> int:
            frames = doomed(db, most)
            db.executemany("DELETE FROM vectors WHERE scene = ?", [frame[1:] for frame in frames])
            _remove(db, frames)
            return len(frames)

        if self._file.is_absent:
            return 0
        with self._file.at_any_cost():
            count = self._in_steps(remove) if self._file.read(lambda db: doomed(db, 1)) else 0
            self._file.clear_log(must=bool(count))
            return count
        return 1

    def _rows(self, sql: str, *values: object, read: Callable[[Any], Any] = tuple) -> list[Any]:
        return self._file.read(lambda db: list(map(read, db.execute(sql, values).fetchall())))

    def frames(self, since: int = 0, until: int = LATEST) -> list[Kept]:
        """List a span's frames by time."""
        sql = f"SELECT {COLUMNS} FROM frames WHERE stamp BETWEEN ? AND ? ORDER BY stamp, camera"
        return self._rows(sql, since, until, read=_kept)

    def count(self) -> int:
        """Count the frames."""
        return int(self._rows("SELECT count(*) FROM frames")[0][0])

    def jpeg(self, frame: Kept) -> bytes:
        """Give a frame's picture, or no bytes if it has gone."""
        sql = """SELECT CAST(jpeg AS BLOB) FROM frames JOIN pictures USING (number)
                 WHERE stamp = ? AND camera = ?"""
        found = self._rows(sql, frame.stamp, frame.camera)
        return (found[0][0] if found else None) or b""

    def pixels(self, frame: Kept) -> Pixels | None:
        """Decode a frame's picture. None if it has gone."""
        if not (jpeg := self.jpeg(frame)):
            return None
        bgr = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
        return None if bgr is None else np.ascontiguousarray(bgr[..., ::-1], np.uint8)

    def unembedded(self, model: str, limit: int) -> list[Kept]:
        """List the newest frames whose scene has no embedding."""
        sql = f"""SELECT {COLUMNS} FROM frames WHERE NOT EXISTS
                  (SELECT 1 FROM vectors WHERE vectors.scene = frames.scene AND model = ?)
                  ORDER BY number DESC LIMIT ?"""
        return self._rows(sql, model, limit, read=_kept)

    def vectors(self, model: str, scenes: Sequence[str]) -> dict[str, Vectors]:
        """Give the embeddings that there are of some scenes, but none that is plainly damaged."""
        sql = """SELECT scene, vector FROM vectors WHERE model = ? AND typeof(vector) = 'blob'
                 AND length(vector) % 2 = 0 AND scene IN (SELECT value FROM json_each(?))"""
        rows = self._rows(sql, model, json.dumps(list(scenes)))
        found = {scene: np.frombuffer(data, "<f2").astype(np.float32) for scene, data in rows}
        usual = [size for size, _ in Counter(map(len, found.values())).most_common(1)]
        return {s: one for s, one in found.items() if len(one) in usual and np.isfinite(one).all()}

    def keep_vectors(
        self, model: str, scenes: Sequence[str], vectors: Vectors, *, framed: bool = True
    ) -> None:
        """Keep embeddings. If `framed`, only those of scenes that were not removed meanwhile."""
        sql = "INSERT OR REPLACE INTO vectors SELECT :scene, :model, :vector"
        if framed:
            sql += " WHERE EXISTS (SELECT 1 FROM frames WHERE scene = :scene)"

        def insert(db: sqlite3.Connection) -> None:
            for scene, vector in zip(scenes, vectors.astype("<f2"), strict=True):
                db.execute(sql, {"scene": scene, "model": model, "vector": vector.tobytes()})
            _trim(db, self._quota, _STEPS[0])

        self._file.write(insert)
