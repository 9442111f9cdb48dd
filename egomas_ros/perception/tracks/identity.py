"""Gives tracks their ids, and the same one to whoever comes back looking the same."""

from collections import deque

from egomas_ros.facts import PERSON, area, overlap
from egomas_ros.perception.tracks.tracker import Track
from egomas_ros.records import digest

_REMEMBERED = 64
_SAME_CLOTHES = 20  # Levels; see `Appearance.distance`.
_CLOSE = 0.03  # Of the frame. An arm that is seen from close by can be told by its sleeve.
_SAME_THING = 0.75


def _is_same(old: Track, new: Track) -> bool:
    if old.name == PERSON and (old.gallery or new.gallery):
        pairs = ((one, other) for one in old.gallery for other in new.gallery)
        return any(one.distance(other) <= _SAME_CLOTHES for one, other in pairs)
    if old.name == PERSON and min(area(old.box), area(new.box)) < _CLOSE:
        return False
    return old.appearance.likeness(new.appearance) >= _SAME_THING


class Identities:
    """One camera's. `source` keeps its ids apart from any other's."""

    def __init__(self, source: str) -> None:
        self._source, self._named = source, 0
        self._gone: deque[Track] = deque(maxlen=_REMEMBERED)

    def remember(self, track: Track) -> None:
        """Keep a track that has ended."""
        self._gone.append(track)

    def name(self, track: Track) -> None:
        """Give a track the id of one that went and looked the same, or else a new one."""
        if alike := [old for old in self._gone if old.name == track.name and _is_same(old, track)]:
            old = max(alike, key=lambda old: (overlap(old.box, track.box), old.seen))
            self._gone.remove(old)
            track.id, track.colour = old.id, old.colour
        else:
            self._named += 1
            track.id = digest(self._source, track.since, self._named)[:12]
