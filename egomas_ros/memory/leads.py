"""How far ahead a robot's clock is. "Forget until now" must reach all that it has stamped so far.

Only a robot that has yet to carry out a tombstone is held to its own clock, so one that is put
right afterwards loses nothing more.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

from egomas_ros.memory import tombstones
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Scope, name_key
from egomas_ros.times import LATEST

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


def lead_of(memory: Memory, agent: str, clock: Clock | None) -> int:
    """Give an agent's lead, by its call or else its last heartbeat. Unknown, it is far behind."""
    if clock and name_key(clock.agent) == name_key(agent):
        return clock.lead
    row = memory.db.execute(_HEARD, [agent]).fetchone()
    return int(row[0]) if row else -LATEST


def yet_to_forget(memory: Memory, agents: Collection[str], clock: Clock | None) -> list[Scope]:
    """Give the tombstones that these agents have yet to carry out, as their clocks extend them."""
    found: list[Scope] = []
    for agent in agents if tombstones.by_its_clock(memory.db.conn, 0, LATEST) else ():
        (confirmed,) = memory.db.execute(_CONFIRMED, [agent]).fetchone()
        later = tombstones.by_its_clock(memory.db.conn, confirmed, lead_of(memory, agent, clock))
        found += [replace(s, agents=(agent,)) for s in later.values() if s.has_agent(agent)]
    return found
