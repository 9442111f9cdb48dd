"""Removes the oldest windows, by age and by the size of the file."""

import sqlite3
from contextlib import suppress
from functools import partial

from egomas_ros import sqlite
from egomas_ros.errors import UnavailableError
from egomas_ros.memory import tombstones
from egomas_ros.memory.corrections import table as corrections
from egomas_ros.memory.history.withdrawing import expire_questions
from egomas_ros.memory.removal import steps
from egomas_ros.memory.removal.present import BELIEVED, Present
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.times import DAY

_STEP = 2000  # Observations between looks at the size, rounded up to whole windows.
_STILL_INDEXED = "expired_in_index"  # In `meta`: how many have expired since the last rebuild.
# What a corrected record counts for there: somebody cared what it said, and such records are few.
_CORRECTED = 100_000


class Retention:
    """Keeps a memory within `keep_days` and `keep_gb`."""

    def __init__(self, writer: MemoryWriter, settings: MemorySettings) -> None:
        self._writer, self._memory, self._settings = writer, writer.memory, settings
        self._keep = round((settings.keep_days or 0) * DAY)
        self.present = Present(writer, self._keep)

    def _start_of_present(self, now: int) -> int:
        """Give the window that no size takes. A clock that is behind all records names none."""
        first, last = self._memory.span()
        present = now if 0 < first <= now < last else last
        return present - present % self._memory.window

    def _next_horizon(self, too_old: int, now: int) -> int:
        """Give the time before which the next step removes everything, or zero if all may stay."""
        memory, most = self._memory, self._settings.keep_gb
        limit = too_old - too_old % memory.window
        if most and sqlite.used_bytes(memory.db.conn) > most * 1e9:
            limit = max(limit, self._start_of_present(now))
        step = min(_STEP, memory.count_observations() // 20 + 1)
        sql = (
            "SELECT max(start) FROM (SELECT start FROM observations WHERE start < ? ORDER BY start"
        )
        (last,) = memory.db.execute(f"{sql} LIMIT ?)", [limit, step]).fetchone()
        if last is None:  # Records that are marked wrong expire too.
            sql = "SELECT max(start) FROM corrections WHERE start < ?"
            (last,) = memory.db.execute(sql, [limit]).fetchone()
        return 0 if last is None else int(last - last % memory.window + memory.window)

    def _move_horizon(self, expired: Scope, connection: sqlite3.Connection) -> None:
        horizon, memory = expired.until + 1, self._memory
        connection.execute('DELETE FROM gaps WHERE "end" < ?', [horizon])
        tombstones.drop_before(connection, horizon)
        steps.set_tombstones(connection, [expired])
        indexed = (memory.setting(_STILL_INDEXED) or 0) + memory.count_in(expired)
        indexed += _CORRECTED * len(corrections.within(memory, expired))
        values = {tombstones.EXPIRED_BEFORE: horizon, _STILL_INDEXED: indexed}
        connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())

    def run(self, now: int) -> None:
        """Remove what is too old or too much, with the clock at `now`."""
        writer, memory = self._writer, self._memory
        steps.finish(writer)
        too_old = self.present.at(now) - self._keep if self._keep and now else 0
        while horizon := self._next_horizon(too_old, now):
            expired = Scope(0, horizon - 1)
            steps.commit(writer, partial(self._move_horizon, expired))
            steps.remove_scopes(writer, [expired])
        steps.finish(writer)
        if self._keep:
            self.present.keep()
        elif memory.setting(BELIEVED):  # It would be long out of date when it is next wanted.
            writer.remember(BELIEVED, 0, freeing=True)
        # The index hides what has expired at once, but frees its space only when it is rebuilt.
        if (memory.setting(_STILL_INDEXED) or 0) * 10 > memory.count_observations():
            writer.replace_index()
            writer.remember(_STILL_INDEXED, 0, freeing=True)
            with suppress(UnavailableError):  # A long read keeps the scraps until the next time.
                writer.compact(rewrite=True)
        expire_questions(memory, too_old, memory.setting(tombstones.EXPIRED_BEFORE) or 0)


def expire(writer: MemoryWriter, settings: MemorySettings, now: int) -> None:
    """Run retention once."""
    Retention(writer, settings).run(now)
