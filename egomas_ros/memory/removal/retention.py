"""Removes the oldest windows, by age and by the size of the file."""

from egomas_ros import sqlite
from egomas_ros.memory import tombstones
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.delete import mark, remove_marked
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.times import DAY

_STEP = 2000  # Observations in one commit, rounded up to whole windows. Storing waits for it.
_STILL_INDEXED = "expired_in_index"  # In `meta`: how many have expired since the last rebuild.


def _next_horizon(memory: Memory, settings: MemorySettings, now: int) -> int:
    """Give the time before which the next step removes everything, or zero if all may stay."""
    limit = now - round(settings.keep_days * DAY) if settings.keep_days else 0
    if settings.keep_gb and sqlite.used_bytes(memory.db.conn) > settings.keep_gb * 1e9:
        limit = now
    limit -= limit % memory.window
    step = min(_STEP, memory.count_observations() // 20 + 1)
    sql = "SELECT max(start) FROM (SELECT start FROM observations WHERE start < ? ORDER BY start"
    (last,) = memory.db.execute(f"{sql} LIMIT ?)", [limit, step]).fetchone()
    return 0 if last is None else int(last - last % memory.window + memory.window)


def expire(writer: MemoryWriter, settings: MemorySettings, now: int) -> None:
    """Bring a memory within `keep_days` and `keep_gb`. The window that holds `now` always stays."""
    memory = writer.memory
    while horizon := _next_horizon(memory, settings, now):
        with writer.transaction() as connection:
            mark(connection, memory, Scope(0, horizon - 1))
            removed = remove_marked(connection, memory)
            connection.execute('DELETE FROM gaps WHERE "end" < ?', [horizon])
            # The new tombstone covers all that ended earlier, so their number stays small.
            # A robot's last one stays, or it would be sent them all again.
            connection.execute(
                "DELETE FROM tombstones WHERE until < ? "
                "AND number NOT IN (SELECT forgotten FROM agents)",
                [horizon],
            )
            tombstones.add(connection, Scope(0, horizon - 1))
            indexed = (memory.setting(_STILL_INDEXED) or 0) + removed.observations
            values = {tombstones.EXPIRED_BEFORE: horizon, _STILL_INDEXED: indexed}
            connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values.items())
        writer.compact(rewrite=False)
    # The index hides what has expired at once, but frees its space only when it is rebuilt.
    if (memory.setting(_STILL_INDEXED) or 0) * 10 > memory.count_observations():
        writer.rebuild_index()
        writer.remember(_STILL_INDEXED, 0)
