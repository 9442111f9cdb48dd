"""A rosbag2 file in SQLite."""

from array import array
from collections.abc import Collection, Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np

from egomas_ros import sqlite
from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.storage.base import Channel, Storage, Stored

MAGIC = b"SQLite format 3\0"
_MOST_SKIPPED = 2**31  # Rows.


class Db3Storage(Storage):
    """It goes by the table alone, as the index of times is as likely to be damaged."""

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        try:
            with closing(self._connect()) as db:
                sql = "SELECT id, name, type, serialization_format FROM topics"
                self._channels = {row[0]: Channel(*map(str, row[1:])) for row in db.execute(sql)}
                rows = self._list(db)
        except sqlite.Error as error:
            raise InputError(
                f"it cannot be read as a bag ({error}); "
                "`sqlite3 FILE .recover | sqlite3 NEW.db3` may save some of it"
            ) from error
        self._ids, self._topics, self._times = rows[np.argsort(rows[:, 2], kind="stable")].T
        for number, channel in self._channels.items():
            self.counts[channel] += int((self._topics == number).sum())
        if len(rows):
            self.first, self.last = int(self._times[0]), int(self._times[-1])

    def _connect(self) -> Any:
        db = sqlite.connect(self.path, "immutable=1")
        # Otherwise SQLite refuses a file that is shorter than its header says.
        db.execute("PRAGMA writable_schema = ON")
        return db

    def _list(self, db: Any) -> Any:
        """Give each message's id, topic and time, stepping over the pages that are damaged."""
        rows, after, skipped = array("q"), -1, 0
        sql = "SELECT id, topic_id, timestamp FROM messages WHERE id > ? ORDER BY id"
        while skipped < _MOST_SKIPPED:
            try:
                for row in db.execute(sql, [after + skipped]):
                    if row[0] > after and type(row[1]) is type(row[2]) is int:
                        self.has_holes |= self.is_cut
                        after, skipped, self.is_cut = row[0], 0, False
                        rows.extend(row)
                break
            except sqlite.Error as error:
                if not sqlite.is_damage(error):
                    raise
                self.is_cut, skipped = True, skipped + 1 + skipped // 8
        return np.frombuffer(rows, np.int64).reshape(-1, 3)

    def messages(self, channels: Collection[Channel], start: int) -> Iterator[Stored]:
        """Stream them, one row at a time."""
        numbers = [number for number, channel in self._channels.items() if channel in channels]
        began, broken = int(np.searchsorted(self._times, start)), False
        with closing(self._connect()) as db:
            for at in began + np.flatnonzero(np.isin(self._topics[began:], numbers)):
                try:
                    sql = "SELECT data FROM messages WHERE id = ? AND typeof(data) = 'blob'"
                    row = db.execute(sql, [int(self._ids[at])]).fetchone()
                except sqlite.Error:
                    row = None
                if row:
                    self.has_holes |= broken
                    yield int(self._times[at]), self._channels[int(self._topics[at])], row[0]
                broken |= not row
            self.is_cut |= broken and not self.has_holes
