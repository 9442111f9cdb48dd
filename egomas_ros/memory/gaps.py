"""Works out from heartbeats and tombstones whose records are missing, and why."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.losses import LATE, RESTORED, Loss
from egomas_ros.memory import tombstones
from egomas_ros.memory.reader import Agent, Memory
from egomas_ros.memory.skews import skews
from egomas_ros.memory.strays import dating
from egomas_ros.records import FIRST_HAND, Gap, Heartbeat, Scope
from egomas_ros.times import MINUTE

SHORTEST = MINUTE  # A robot is always a little behind; that is no gap. A loss is, however short.
MOST = 20
NO_RECORDS = "it has no records in this span"
EVERYONE = "everyone"
LOST = "records were lost: "  # How the reason of a loss begins.
COPIED = "copied"  # In a backup's `meta`, until it comes into use: the time of its last record.

_REASONS = {
    "silent": "its camera sent nothing",
    "paused": "it was paused",
    "failing": "it could not record",
}
_RESTORED = "the memory was restored from a backup, or begun anew, and lacks what came after"
_MOST_RESTORES = 8  # That robots are told of.
_IS_LOSS = f"reason GLOB '{LOST}*'"

_Found = tuple[str, int, int, str]  # Agent, start, end, reason.


def note_gap(
    connection: sqlite3.Connection, before: Heartbeat, beat: Heartbeat, *, is_first: bool = False
) -> None:
    """Keep the span between two heartbeats if the robot did not record in it.

    If it `is_first` since the file was opened, that may be an old copy, which lacks records that
    the robot has had acknowledged.
    """
    reason = "it was not running" if beat.run_id != before.run_id else _REASONS.get(before.state)
    end = beat.stamp
    sql = 'SELECT 1 FROM gaps WHERE agent = ? AND "end" > ?'
    if is_first and not reason and not connection.execute(sql, [EVERYONE, before.stamp]).fetchone():
        reason, end = "none of its records are in this memory", min(end, beat.complete_until)
    if not reason or not 0 < before.stamp < end:
        return
    row = {"agent": beat.agent, "start": before.stamp, "end": end, "reason": reason}
    extended = connection.execute(
        'UPDATE gaps SET "end" = :end WHERE agent = :agent AND "end" = :start AND reason = :reason '
        "AND start = (SELECT start FROM gaps WHERE agent = :agent AND start < :start "
        f"AND NOT {_IS_LOSS} ORDER BY start DESC LIMIT 1)",
        row,
    )
    if not extended.rowcount:
        connection.execute(
            "INSERT INTO gaps VALUES (:agent, :start, :end, :reason) ON CONFLICT (agent, start) "
            f'DO UPDATE SET "end" = :end, reason = :reason WHERE NOT {_IS_LOSS}',
            row,
        )


def note_loss(connection: sqlite3.Connection, agent: str, loss: Loss) -> None:
    """Keep a span of which records are known to be gone. A repeat is harmless."""
    connection.execute(
        "INSERT INTO gaps VALUES (?, ?, ?, ?) ON CONFLICT (agent, start) "
        'DO UPDATE SET "end" = max("end", excluded."end"), reason = excluded.reason',
        [agent, loss.start, loss.end, LOST + loss.reason],
    )


def dated_loss(memory: Memory, agent: str, loss: Loss) -> Loss:
    """Give a start to a loss that has none: a window before the last that the robot delivered."""
    if loss.start:
        return loss
    own = Scope(until=loss.end, agents=(agent,))
    last = next(memory.observations(own, limit=1, newest_first=True), None)
    start = last.start if last else min(dating(memory).first or loss.end, loss.end)
    return replace(loss, start=max(start - memory.window, 0))


def note_restore(connection: sqlite3.Connection, memory: Memory, now: int) -> None:
    """Keep the span from a backup until `now`, and what the robots had yet to deliver then."""
    since = memory.setting(COPIED)
    note_loss(connection, EVERYONE, Loss(max(since - LATE, 0), max(since, now), _RESTORED))
    for agent in memory.agents():
        beat = agent.heartbeat
        if beat and (beat.backlog or beat.state != "ended"):
            start = beat.complete_until or beat.stamp
            if start < since:
                note_loss(connection, agent.name, Loss(start, since, _RESTORED))
    connection.execute("DELETE FROM meta WHERE key = ?", [COPIED])
    times = f"{since} {now} {memory.setting(RESTORED) or ''}".split()[: 2 * _MOST_RESTORES]
    connection.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", [RESTORED, " ".join(times)])


def _word(memory: Memory) -> Path:
    return Path(f"{memory.path.resolve()}.lost")


def leave_word(memory: Memory) -> None:
    """Note, beside a memory that was deleted while in use, since when it had records."""
    with suppress(OSError, sqlite3.Error, InputError):
        if not _word(memory).exists():
            _word(memory).write_text(str(dating(memory).first))


def take_word(memory: Memory, remember: Callable[[str, int], None]) -> None:
    """Have an empty memory that follows a deleted one treated as a backup from before it all."""
    with suppress(OSError, ValueError):
        if (first := int(_word(memory).read_text())) and not memory.last_change():
            remember(COPIED, first)
        _word(memory).unlink()


def _noted(memory: Memory, scope: Scope, test: str, most: int) -> Iterator[_Found]:
    spellings = memory.spellings()
    names = [*spellings.spelled_out(scope).agents, EVERYONE] if scope.agents else []
    mine = f"AND agent IN ({', '.join('?' * len(names))})" if names else ""
    noted = memory.db.execute(
        f'SELECT agent, start, "end", reason FROM gaps WHERE "end" >= ? AND start <= ? {mine} '
        f'AND {test} ORDER BY "end" DESC LIMIT ?',
        [scope.since, scope.until, *names, most],
    ).fetchall()
    return ((spellings.shown(name), start, end, reason) for name, start, end, reason in noted)


def _unrecorded(memory: Memory, scope: Scope, most: int, shortest: int) -> Iterator[_Found]:
    test = f'"end" - start >= {shortest:d} AND NOT {_IS_LOSS}'
    for agent, start, end, reason in _noted(memory, scope, test, 2 * most):
        # Out of reach, a robot may have recorded after all, and delivered that since.
        inside = Scope(start + 1, end - 1, agents=(agent,), kinds=FIRST_HAND)
        if first := next(memory.observations(inside, limit=1), None):
            last = next(memory.observations(inside, limit=1, newest_first=True), first)
            yield agent, start, first.start, reason
            yield agent, last.end, end, reason
        else:
            yield agent, start, end, reason


def _removed(memory: Memory, scope: Scope, most: int) -> Iterator[_Found]:
    expired_before = memory.setting(tombstones.EXPIRED_BEFORE) or 0
    if 0 < scope.since < expired_before:
        yield EVERYONE, scope.since, expired_before, "the records have expired"
    if not tombstones.last_number(memory.db.conn):
        return
    first = max(0 if scope.since else dating(memory).first, expired_before)
    left = replace(scope, since=max(scope.since, first))
    shown, places = memory.spellings().all_shown, memory.spelled_out(scope).places
    for stone in tombstones.latest(memory.db.conn, memory.spelled_out(left), 2 * most):
        # Of a place, only the robots that were there lack anything: each visit has a tombstone.
        if not stone.places or not set(stone.places).isdisjoint(places):
            which = "some" if stone.kinds or stone.places else "the"
            for agent in shown(stone.agents) or (EVERYONE,):
                yield agent, max(stone.since, first), stone.until, f"{which} records were forgotten"


def _open_gap(
    memory: Memory, agent: Agent, scope: Scope, ahead: int, shortest: int
) -> tuple[int, str] | None:
    beat = agent.heartbeat
    if beat is None:
        own = Scope(scope.since, scope.until, agents=(agent.name,))
        joined = agent.first is not None and agent.first <= scope.until
        if joined and not any(memory.observations(own, limit=1)):
            return scope.since, NO_RECORDS
        return None
    reached = beat.complete_until or agent.last or beat.stamp
    since = max(reached - ahead, 0)  # By the base's clock.
    if beat.state == "ended" and not beat.backlog:
        return since, "it has stopped"
    if scope.until - (beat.stamp - ahead) > shortest:
        return since, "it has not been heard from"
    if scope.until - since < SHORTEST:
        return None
    return since, f"it is behind, with {beat.backlog + beat.pending} records on their way"


def find_gaps(
    memory: Memory, scope: Scope, most: int = MOST, shortest: int = SHORTEST
) -> tuple[Gap, ...]:
    """List the latest gaps in a scope, cut to it."""
    unsure = list(_unrecorded(memory, scope, most, shortest))
    off = skews(memory, agents := memory.agents())
    for known in agents:
        ahead = off[known.name].ahead if known.name in off else 0
        if gap := _open_gap(memory, known, scope, ahead, shortest):
            unsure.append((known.name, gap[0], scope.until, gap[1]))
    sure = [*_noted(memory, scope, _IS_LOSS, most), *_removed(memory, scope, most)]
    cut = set()
    for found, least in ((unsure, shortest), (sure, 0)):
        for agent, start, end, reason in found:
            since, until = max(start, scope.since), min(end, scope.until)
            only_touches = since == until and start < end and scope.since < scope.until
            is_asked = agent == EVERYONE or scope.has_agent(agent)
            if is_asked and until - since >= least and not only_touches:
                cut.add((until, since, agent, reason))
    iso, latest = memory.calendar.iso, sorted(cut)[-most:]
    return tuple(Gap(agent, iso(start), iso(end), reason) for end, start, agent, reason in latest)
