"""The outbox's format, and an observation as one of its rows."""

import json
import math
import zlib
from dataclasses import fields
from typing import Any

from egomas_ros import sqlite
from egomas_ros.perception.disk.mending import DamageError
from egomas_ros.records import Observation, Pose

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
    reserve=2**18,
)

# SQLite has no checksums, so a record begins with its own and its thumbnail's. They stand under a
# key that comes again, so that a version which knows nothing of them reads past them.
_SEAL = '{"id": "crc32 %08x %08x", '
_SEAL_BEGINS, _SEAL_LENGTH = _SEAL[:14], len(_SEAL % (0, 0))
_TEXTS = [f.name for f in fields(Observation) if f.type == "str"]
_KEYS = {f.name for f in fields(Observation)} - {"thumbnail"}


def write_record(observation: Observation) -> str:
    """Give all of it but the thumbnail, as JSON."""
    values = {f.name: getattr(observation, f.name) for f in fields(observation)}
    pose = observation.pose
    values["pose"] = pose and {f.name: getattr(pose, f.name) for f in fields(pose)}
    values["extra"] = dict(observation.extra)
    del values["thumbnail"]
    body = json.dumps(values)[1:]
    return _SEAL % (zlib.crc32(body.encode()), zlib.crc32(observation.thumbnail)) + body


def read_pose(values: Any) -> Pose | None:
    """Make a pose of what JSON gave, or raise `TypeError` or `ValueError`."""
    if values is None:
        return None
    pose = Pose(**values)
    str.encode(pose.frame_id)
    if len(values) != len(fields(Pose)) or not all(map(math.isfinite, list(values.values())[1:])):
        raise ValueError("it is not a pose")
    return pose


def read_record(record: Any, thumbnail: Any) -> Observation:
    """Undo `write_record`, or raise `DamageError`. A damaged thumbnail costs only itself."""
    thumbnail = thumbnail if isinstance(thumbnail, bytes) else b""
    try:
        if record.startswith(_SEAL_BEGINS):
            own, its_thumbnails = record[len(_SEAL_BEGINS) : _SEAL_LENGTH - 3].split()
            if own != f"{zlib.crc32(record[_SEAL_LENGTH:].encode()):08x}":
                raise ValueError("its checksum is wrong")
            thumbnail = thumbnail if its_thumbnails == f"{zlib.crc32(thumbnail):08x}" else b""
        values = json.loads(record)
        extra, numbers = values["extra"], [values[key] for key in ("start", "end", "revision")]
        "".join([*(values[key] for key in _TEXTS), *extra.keys(), *extra.values()]).encode()
        are_whole = all(type(number) is int and abs(number) < 2**63 for number in numbers)
        if values.keys() != _KEYS or not are_whole or not 0 <= values["revision"] < 2**32:
            raise ValueError("its keys or numbers are wrong")
        return Observation(**values | {"pose": read_pose(values["pose"])}, thumbnail=thumbnail)
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise DamageError("a row is damaged") from error


def read_row(key: Any, start: Any, record: Any, thumbnail: Any) -> Observation:
    """Read a row of `waiting`. One from before there were checksums must agree with itself."""
    seen = read_record(record, thumbnail)
    if not record.startswith(_SEAL_BEGINS) and (seen.id, seen.start) != (key, start):
        raise DamageError("a row is damaged")
    return seen
