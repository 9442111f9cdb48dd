"""How far ahead a robot's clock is. "Forget until now" must reach all that it has stamped so far.

Only a robot that has yet to carry out a tombstone is held to its own clock, so one that is put
right afterwards loses nothing more.
"""

import sqlite3
import time
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace

from egomas_ros.memory import tombstones
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.strays import ONCE
from egomas_ros.records import Scope, digest, name_key
from egomas_ros.times import HOUR, LATEST, MINUTE

_HEARD = """
    SELECT max(json_extract(heartbeat, '$.stamp'), json_extract(heartbeat, '$.complete_until'))
        - heard
    FROM agents WHERE heard AND name_key(name) = name_key(?) ORDER BY heard DESC"""
_CONFIRMED = "SELECT coalesce(max(forgotten), 0) FROM agents WHERE name_key(name) = name_key(?)"


@dataclass(frozen=True)
class Clock:
    """What a robot says as it calls: by how much its stamps are ahead of this system's clock."""

    agent: str
    lead: int


def _key(agent: str) -> str:
    """Name the value in `meta` that is an agent's lead at the last forget."""
    return f"lead:{digest(name_key(agent))}"


def _heard(memory: Memory, agent: str) -> int:
    row = memory.db.execute(_HEARD, [agent]).fetchone()
    return int(row[0]) if row else -LATEST


def note_leads(connection: sqlite3.Connection, memory: Memory) -> None:
    """Keep each robot's at a forget: its clock may be put right before it delivers."""
    leads = [(_key(one.name), _heard(memory, one.name)) for one in memory.agents() if one.heard]
    connection.executemany("INSERT OR REPLACE INTO meta VALUES (?, ?)", leads)


def lead_of(memory: Memory, agent: str, clock: Clock | None) -> int:
    """Give the greater of an agent's lead now and at the last forget. Unknown, it is far behind."""
    now = (
        clock.lead if clock and name_key(clock.agent) == name_key(agent) else _heard(memory, agent)
    )
    return max(now, int(memory.setting(_key(agent)) or now))


def check_own_clock(connection: sqlite3.Connection, memory: Memory, starts: Iterable[int]) -> None:
    """Once records bear this machine's clock out, let no earlier forget reach past them."""
    now = time.time_ns()
    agreeing = [start for start in starts if abs(start - now) < HOUR]
    # A clock from before the memory began is the wrong one, whoever shares it.
    if agreeing and now >= (memory.setting(ONCE[0]) or 0):
        tombstones.take_back(connection, max(min(agreeing) - 1, now - MINUTE))


def yet_to_forget(
    connection: sqlite3.Connection, memory: Memory, agents: Collection[str], clock: Clock | None
) -> list[Scope]:
    """Give the tombstones that these agents have yet to carry out, as their clocks extend them."""
    found: list[Scope] = []
    for agent in agents if tombstones.by_its_clock(connection, 0, LATEST) else ():
        (confirmed,) = memory.db.execute(_CONFIRMED, [agent]).fetchone()
        later = tombstones.by_its_clock(connection, confirmed, lead_of(memory, agent, clock))
        found += [replace(s, agents=(agent,)) for s in later.values() if s.has_agent(agent)]
    return found
