"""`Bo` and `BO` are one agent, and so are the agents or places that the vocabulary makes one.

A row keeps the spelling that it came with, from which its id may be derived. Reads ask for every
spelling and give back one, so a file that cannot be written to is read alike.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache

from egomas_ros.records import Event, Observation, Scope, name_key
from egomas_ros.text.site_words import NO_WORDS, SiteWords


class Spellings:
    """The ways in which a memory spells its agents. Each is shown by the first in `names`."""

    def __init__(
        self, names: Iterable[str], places: Iterable[str] = (), words: SiteWords = NO_WORDS
    ) -> None:
        """Of `places`, the one that the others lead to is shown, if it is stored."""
        self._words = words
        self._by_key: dict[str, list[str]] = {}
        for name in dict.fromkeys(names):
            self._by_key.setdefault(self._key(name), []).append(name)
        self._places: dict[str, list[str]] = {}
        for place in sorted(places, key=lambda p: not words.is_spelling_of(p, words.meant(p))):
            if words.names_of(place):
                self._places.setdefault(words.meant(place), []).append(place)
        self._other_places = {p: own[0] for own in self._places.values() for p in own[1:]}
        # Each spelling that is not shown, with the one that is.
        self.others = {name: own[0] for own in self._by_key.values() for name in own[1:]}

    def _key(self, name: str) -> str:
        """Give what all the names of one agent share."""
        return name_key(self._words.meant(name))

    def _of_place(self, name: str) -> list[str]:
        return self._places.get(self._words.meant(name), [name])

    def place(self, name: str) -> str:
        """Give the name that a place is shown by."""
        return self._of_place(name)[0]

    def stored_as(self, name: str) -> list[str]:
        """List the stored names of an agent, or else of a place."""
        return self._by_key.get(self._key(name)) or self._of_place(name)

    def scope(self, scope: Scope) -> Scope:
        """Give a scope with its agents and places as they are shown."""
        places = tuple(dict.fromkeys(map(self.place, scope.places)))
        return replace(scope, agents=self.all_shown(scope.agents), places=places)

    def of(self, name: str) -> list[str]:
        """List an agent's spellings. One that is unknown has only its own."""
        return self._by_key.get(self._key(name), [name])

    def shown(self, name: str) -> str:
        """Give the spelling that an agent is shown by."""
        return self.of(name)[0]

    def all_shown(self, names: Iterable[str]) -> tuple[str, ...]:
        """Name each of some agents once."""
        return tuple({self._key(name): self.shown(name) for name in names}.values())

    def spelled_out(self, scope: Scope) -> Scope:
        """Add the other spellings of a scope's names, for a test that compares exactly."""
        if scope.places and self._places:
            places = (one for name in scope.places for one in self._of_place(name))
            scope = replace(scope, places=tuple(dict.fromkeys(places)))
        names = (one for name in scope.agents for one in (name, *self.of(name)))
        return replace(scope, agents=tuple(dict.fromkeys(names))) if scope.agents else scope

    def observation(self, seen: Observation) -> Observation:
        """Give a stored observation as it is shown."""
        if seen.place in self._other_places:
            seen = replace(seen, place=self._other_places[seen.place])
        return replace(seen, agent=self.others[seen.agent]) if seen.agent in self.others else seen

    def event(self, event: Event) -> Event:
        """Give a stored event as it is shown."""
        if event.where in self._other_places:
            event = replace(event, where=self._other_places[event.where])
        if (agents := self.all_shown(event.agents)) == event.agents:
            return event
        who = (self.shown(name) if name in event.agents else name for name in event.who)
        return replace(event, agents=tuple(sorted(agents)), who=tuple(dict.fromkeys(who)))


@lru_cache(8)  # Every read needs them, and they seldom change.
def spellings_among(names: tuple[str, ...], places: tuple[str, ...], words: SiteWords) -> Spellings:
    """Group some names."""
    return Spellings(names, places, words)
