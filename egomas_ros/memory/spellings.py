"""`Bo` and `BO` are one agent.

A row keeps the spelling that it came with, from which its id may be derived. Reads ask for every
spelling and give back one, so a file that cannot be written to is read alike.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from egomas_ros.records import Event, Observation, Scope, name_key


class Spellings:
    """The ways in which a memory spells its agents. Each is shown by the first in `names`."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            self._by_key.setdefault(name_key(name), []).append(name)
        # Each spelling that is not shown, with the one that is.
        self.others = {name: own[0] for own in self._by_key.values() for name in own[1:]}

    def of(self, name: str) -> list[str]:
        """List an agent's spellings. One that is unknown has only its own."""
        return self._by_key.get(name_key(name), [name])

    def shown(self, name: str) -> str:
        """Give the spelling that an agent is shown by."""
        return self.of(name)[0]

    def all_shown(self, names: Iterable[str]) -> tuple[str, ...]:
        """Name each of some agents once."""
        return tuple({name_key(name): self.shown(name) for name in names}.values())

    def spelled_out(self, scope: Scope) -> Scope:
        """Add the other spellings of a scope's agents, for a test that compares exactly."""
        names = (one for name in scope.agents for one in (name, *self.of(name)))
        return replace(scope, agents=tuple(dict.fromkeys(names))) if scope.agents else scope

    def observation(self, seen: Observation) -> Observation:
        """Give a stored observation as it is shown."""
        return replace(seen, agent=self.others[seen.agent]) if seen.agent in self.others else seen

    def event(self, event: Event) -> Event:
        """Give a stored event as it is shown."""
        if (agents := self.all_shown(event.agents)) == event.agents:
            return event
        who = (self.shown(name) if name in event.agents else name for name in event.who)
        return replace(event, agents=tuple(sorted(agents)), who=tuple(dict.fromkeys(who)))


@lru_cache(8)  # Every read needs them, and they seldom change.
def spellings_among(names: tuple[str, ...]) -> Spellings:
    """Group some names."""
    return Spellings(names)
