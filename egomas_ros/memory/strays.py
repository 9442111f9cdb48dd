"""Where a memory's time begins and ends, without the records that a wrong clock put far outside."""

import sqlite3
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from egomas_ros.memory.reader import CLOCK_SET, Agent, Memory
from egomas_ros.memory.skews import TOLERATED, Skew, skews
from egomas_ros.memory.tombstones import EXPIRED_BEFORE
from egomas_ros.records import Scope
from egomas_ros.times import DAY, LATEST, MINUTE

AHEAD = DAY  # A clock that is fast, or set to another zone, stamps no further ahead than this.
_PAUSE = 7 * DAY
_MOST_STRAYS = 20  # After a pause. More are a recording of their own.
ONCE = ("once_first", "once_last")  # In `meta`: the span before the last forget.


@dataclass(frozen=True)
class Dating:
    """`first` to `last` is the span that can be believed, and "today" is counted from `now`.

    Records up to `reach` may be used. Those after it cannot have the right time.
    """

    now: int
    first: int
    last: int
    reach: int
    skews: Mapping[str, Skew]
    wall: int = 0  # The time of asking, where stamps after it must be wrong.
    is_live: bool = False  # `now` is the base's real time.

    def error(self, agent: str, stamp: int) -> int:
        """Give what is known of how far ahead an agent's stamp is."""
        return self.skews[agent].of(stamp) if agent in self.skews else 0


def _latest_start(memory: Memory, since: int, until: int) -> int | None:
    sql = "SELECT max(start) FROM observations WHERE start BETWEEN ? AND ?"
    start: int | None = memory.db.execute(sql, [since, until]).fetchone()[0]
    return start


def _earliest_start(memory: Memory, since: int) -> int | None:
    sql = "SELECT min(start) FROM observations WHERE start >= ?"
    start: int | None = memory.db.execute(sql, [since]).fetchone()[0]
    return start


def _end_by(memory: Memory, limit: int) -> int:
    """Give the end of the records that start up to a time, or zero."""
    if (last := memory.span()[1]) <= limit:
        return last
    if (start := _latest_start(memory, 0, limit)) is None:
        return 0
    sql = 'SELECT max("end") FROM observations WHERE start BETWEEN ? AND ?'
    return int(memory.db.execute(sql, [start - memory.longest(), start]).fetchone()[0] or start)


def _limit(memory: Memory, agents: Sequence[Agent], off: Mapping[str, Skew], wall: int) -> int:
    """Give the latest time at which a file's record can have begun."""
    far = {name: skew.heard for name, skew in off.items() if skew.ahead > AHEAD}
    ends = sorted(agent.last for agent in agents if agent.last and agent.name not in far)
    limit = min(wall, max([*far.values(), *ends]) if far else wall) + AHEAD
    if memory.span()[1] <= limit or _latest_start(memory, 0, limit) is None:
        return LATEST
    # It may be this machine's clock that is wrong, or the recording's dates may be made up.
    beyond = memory.count_in(Scope(limit))
    is_agreed = any(limit < one and other - one < DAY for one, other in pairwise(ends))
    is_many = 2 * beyond > memory.count_observations() or (is_agreed and beyond > _MOST_STRAYS)
    if far or not is_many:
        return limit
    return LATEST


def _has_paused(memory: Memory, before: int) -> bool:
    """Tell whether the year before a record has a pause, so that another is nothing strange."""
    for _ in range(52):
        if (earlier := _earliest_start(memory, before - _PAUSE) or before) == before:
            return _latest_start(memory, CLOCK_SET, before - 1) is not None
        before = earlier
    return False


def _before_strays(memory: Memory, limit: int) -> int:
    """Lower a limit past a few records that stand alone, long after a recording without pauses."""
    sql = "SELECT start, agent FROM observations WHERE start <= ? ORDER BY start DESC LIMIT ?"
    latest = memory.db.execute(sql, [limit, _MOST_STRAYS + 1]).fetchall()
    for count, ((start, agent), (before, other)) in enumerate(pairwise(latest), 1):
        if start - before < _PAUSE:
            if agent != other:  # Two clocks agree.
                break
        elif before < CLOCK_SET or 4 * count > memory.count_observations():
            break
        elif not _has_paused(memory, before):
            return int(before)
    return limit


def _first(memory: Memory, last: int) -> int:
    """A clock that was never set starts in 1970, which counts only if there is no other."""
    first = memory.span()[0]
    return (_earliest_start(memory, CLOCK_SET) or first) if first < CLOCK_SET <= last else first


def note_span(connection: sqlite3.Connection, dated: Dating) -> None:
    """Keep the span before a forget, or a gap at either end of it would lie outside the memory."""
    values = zip(ONCE, (dated.first, dated.last), strict=True)
    connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", values)


def dating(memory: Memory, clock: int = 0) -> Dating:
    """Date a memory by a running team's clock, or for zero by its records, forgotten ones too."""
    dated, (first, last) = _by_records(memory, clock), map(memory.setting, ONCE)
    if first and first > (memory.setting(EXPIRED_BEFORE) or 0):
        dated = replace(dated, first=min(dated.first or first, first))
    if not last or last <= dated.last:
        return dated
    if dated.last and last > dated.last + _PAUSE:  # It may have been forgotten for a wrong stamp.
        last = dated.last + MINUTE
    if clock:
        return replace(dated, last=last)
    return replace(dated, last=last, now=last, reach=max(dated.reach, last))


def _by_records(memory: Memory, clock: int) -> Dating:
    agents, wall = memory.agents(), time.time_ns()
    off = skews(memory, agents)
    if clock:
        is_live = abs(clock - wall) < MINUTE
        last = _end_by(memory, clock + AHEAD if is_live else LATEST) or memory.span()[1]
        # What is stored has happened, whatever its stamp. Simulated time may have been wound back.
        reach = max(clock, _end_by(memory, clock + AHEAD)) if is_live else clock
        wall = clock if is_live else 0
        return Dating(clock, _first(memory, last), last, reach, off, wall, is_live)
    limit = _limit(memory, agents, off, wall)
    reach, last = _end_by(memory, limit), _end_by(memory, _before_strays(memory, limit))
    fast = {name: skew for name, skew in off.items() if 0 < skew.ahead <= AHEAD}
    ends = (a.last - (fast[a.name].ahead if a.name in fast else 0) for a in agents if a.last)
    now, is_past = min(last, max(ends, default=0)), last <= wall + AHEAD
    if is_past and now > wall + TOLERATED:
        now = wall
    return Dating(now, _first(memory, last), last, reach, off, wall if is_past else 0)


def count_strays(memory: Memory, dated: Dating) -> int:
    """Count the records outside the span that can be believed."""
    sql = "SELECT count(*) FROM observations WHERE start < ? OR start > ?"
    return int(memory.db.execute(sql, [dated.first, dated.last]).fetchone()[0])
