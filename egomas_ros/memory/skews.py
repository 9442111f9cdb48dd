"""Whose clock is off, and by how much, as the stored heartbeats tell it."""

from collections.abc import Sequence
from dataclasses import dataclass

from egomas_ros.memory.reader import Agent, Memory
from egomas_ros.times import DAY, LATEST, SECOND

TOLERATED = 30 * SECOND
# In `meta`: since when the memory node has run on real time. `LATEST` while it is simulated.
REAL_TIME_SINCE = "real_time_since"


@dataclass(frozen=True)
class Skew:
    """A clock that was `ahead` of the base's when it was last `heard`. Below zero is behind."""

    ahead: int
    heard: int

    def of(self, stamp: int) -> int:
        """Give a stamp's error. One from before the clock jumped has none."""
        is_possible = stamp - self.ahead <= self.heard + TOLERATED
        is_nearer = abs(stamp - self.heard - self.ahead) < abs(stamp - self.heard)
        applies = is_nearer if abs(self.ahead) > DAY else self.ahead > 0 or is_possible
        return self.ahead if applies else 0


def real_time_since(memory: Memory, now: int, *, simulated: bool) -> int:
    """Give what a memory node that starts at `now`, by the wall clock, keeps in `meta`."""
    return LATEST if simulated else min(now, memory.setting(REAL_TIME_SINCE) or LATEST)


def skews(memory: Memory, agents: Sequence[Agent]) -> dict[str, Skew]:
    """Give the clocks that are off. Simulated time is shared, and so is never off."""
    if (since := memory.setting(REAL_TIME_SINCE)) == LATEST:
        return {}
    heard = {
        agent.name: (Skew(agent.heartbeat.stamp - agent.heard, agent.heard), agent.heartbeat.state)
        for agent in agents
        if agent.heartbeat and agent.heard and agent.heartbeat.stamp > 0
    }
    unsure = {name for name, (skew, _) in heard.items() if skew.heard < (since or LATEST)}
    one_is_right = any(abs(heard[name][0].ahead) <= TOLERATED for name in unsure)

    def may_be_a_replay(skew: Skew, state: str) -> bool:
        """Nothing says how it was timed. In a replay all are behind, and each comes to an end."""
        return skew.ahead < 0 and not one_is_right and (state == "ended" or skew.ahead < -DAY)

    return {
        name: skew
        for name, (skew, state) in heard.items()
        if abs(skew.ahead) > TOLERATED and not (name in unsure and may_be_a_replay(skew, state))
    }
