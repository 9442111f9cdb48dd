"""The frame store's format."""

import json
from collections.abc import Sequence
from typing import Any

from egomas_ros import sqlite
from egomas_ros.perception.disk.mending import DamageError
from egomas_ros.perception.disk.rows import read_pose
from egomas_ros.records import Pose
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

COLUMNS = "camera, stamp, scene, place, pose, run_id"


def checked_pose(row: Sequence[Any]) -> Pose | None:
    """Give the pose of a row of `COLUMNS`, or raise `DamageError` if any of the row is damaged."""
    camera, stamp, scene, place, pose, run_id = row
    try:
        if type(stamp) is not int or not 0 <= stamp <= LATEST:
            raise ValueError("it is no time")
        if "\0" in camera + scene + place + run_id:
            raise ValueError("it is no name")
        return read_pose(json.loads(pose)) if pose is not None else None
    except (ValueError, TypeError, ArithmeticError) as error:
        raise DamageError("a row is damaged") from error
