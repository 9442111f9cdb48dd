"""Works out from heartbeats and tombstones whose records are missing, and why."""

import sqlite3
from collections.abc import Iterator

from egomas_ros.memory import tombstones
from egomas_ros.memory.reader import Agent, Memory
from egomas_ros.records import FIRST_HAND, Gap, Heartbeat, Scope
from egomas_ros.times import MINUTE

SHORTEST = MINUTE  # A robot is always a little behind; that is no gap.
MOST = 20
NO_RECORDS = "it has no records in this span"

_REASONS = {
    "silent": "its camera sent nothing",
    "paused": "it was paused",
    "failing": "it could not record",
}

_Found = tuple[str, int, int, str]  # Agent, start, end, reason.


def note_gap(connection: sqlite3.Connection, before: Heartbeat, beat: Heartbeat) -> None:
    """Keep the span between two heartbeats if the robot did not record in it."""
    reason = "it was not running" if beat.run_id != before.run_id else _REASONS.get(before.state)
    if not reason or not 0 < before.stamp < beat.stamp:
        return
    extended = connection.execute(
        'UPDATE gaps SET "end" = :end WHERE agent = :agent AND "end" = :start AND reason = :reason '
        "AND start = (SELECT max(start) FROM gaps WHERE agent = :agent AND start < :start)",
        {"agent": beat.agent, "start": before.stamp, "end": beat.stamp, "reason": reason},
    )
    if not extended.rowcount:
        row = [beat.agent, before.stamp, beat.stamp, reason]
        connection.execute("INSERT OR REPLACE INTO gaps VALUES (?, ?, ?, ?)", row)


def _noted_gaps(memory: Memory, scope: Scope, most: int) -> Iterator[_Found]:
    spellings = memory.spellings()
    names = spellings.spelled_out(scope).agents
    mine = f"AND agent IN ({', '.join('?' * len(names))})" if names else ""
    noted = memory.db.execute(
        f'SELECT agent, start, "end", reason FROM gaps WHERE "end" > ? AND start < ? {mine} '
        'AND "end" - start >= ? ORDER BY "end" DESC LIMIT ?',
        [scope.since, scope.until, *names, SHORTEST, 2 * most],
    ).fetchall()
    for name, start, end, reason in noted:
        agent = spellings.shown(name)
        # Out of reach, a robot may have recorded after all, and delivered that since.
        inside = Scope(start + 1, end - 1, agents=(agent,), kinds=FIRST_HAND)
        if first := next(memory.observations(inside, limit=1), None):
            last = next(memory.observations(inside, limit=1, newest_first=True), first)
            yield agent, start, first.start, reason
            yield agent, last.end, end, reason
        else:
            yield agent, start, end, reason


def _removed(memory: Memory, scope: Scope) -> Iterator[_Found]:
    expired_before = memory.setting(tombstones.EXPIRED_BEFORE) or 0
    if 0 < scope.since < expired_before:
        yield "everyone", scope.since, expired_before, "the records have expired"
    since = max(scope.since or memory.span()[0], expired_before)
    for stone in memory.forgotten(since, scope.until):
        if not stone.kinds:
            which = "some" if stone.places else "the"
            for agent in stone.agents or ("everyone",):
                yield agent, max(stone.since, since), stone.until, f"{which} records were forgotten"


def _open_gap(memory: Memory, agent: Agent, scope: Scope) -> tuple[int, str] | None:
    beat = agent.heartbeat
    if beat is None:
        own = Scope(scope.since, scope.until, agents=(agent.name,))
        joined = agent.first is not None and agent.first <= scope.until
        if joined and not any(memory.observations(own, limit=1)):
            return scope.since, NO_RECORDS
        return None
    since = max(beat.complete_until or agent.last or beat.stamp, 0)
    if beat.state == "ended" and not beat.backlog:
        return since, "it has stopped"
    if scope.until - beat.stamp > SHORTEST:
        return since, "it has not been heard from"
    return since, f"it is behind, with {beat.backlog + beat.pending} records on their way"


def find_gaps(memory: Memory, scope: Scope, most: int = MOST) -> tuple[Gap, ...]:
    """List the latest gaps in a scope, cut to it."""
    found = [*_noted_gaps(memory, scope, most), *_removed(memory, scope)]
    for agent in memory.agents():
        if gap := _open_gap(memory, agent, scope):
            found.append((agent.name, gap[0], scope.until, gap[1]))
    cut = {
        (min(end, scope.until), max(start, scope.since), agent, reason)
        for agent, start, end, reason in found
        if agent == "everyone" or scope.has_agent(agent)
    }
    latest = sorted(gap for gap in cut if gap[0] - gap[1] >= SHORTEST)[-most:]
    iso = memory.calendar.iso
    return tuple(Gap(agent, iso(start), iso(end), reason) for end, start, agent, reason in latest)
