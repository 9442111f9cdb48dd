"""Finds the few that something could be like, so that merging does not compare all with all."""

from collections import defaultdict
from collections.abc import Hashable, Iterable

_LATEST = 12  # Under one key.
_MOST = 24


class Sharing:
    """Numbered things under their keys, such as their terms."""

    def __init__(self) -> None:
        self._under: defaultdict[Hashable, dict[int, None]] = defaultdict(dict)

    def add(self, number: int, keys: Iterable[Hashable]) -> None:
        """Enter a thing, or make it the latest."""
        for key in keys:
            numbers = self._under[key]
            numbers.pop(number, None)
            numbers[number] = None
            if len(numbers) > _LATEST:
                del numbers[next(iter(numbers))]

    def near(self, keys: Iterable[Hashable]) -> list[int]:
        """List in order the latest that share a key, going by the rarest keys if they are many."""
        found: set[int] = set()
        for numbers in sorted(filter(None, map(self._under.get, keys)), key=len):
            if len(found) >= _MOST:
                break
            found.update(numbers)
        return sorted(found)
