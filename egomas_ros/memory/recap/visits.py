"""Finds the places that nobody visited in a span."""

from collections.abc import Iterable

from egomas_ros.memory.corrections.table import wrong_in
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Scope, name_key
from egomas_ros.settings.team import Team


def unvisited(
    memory: Memory, team: Team, scope: Scope, known: Iterable[str], visited: Iterable[str]
) -> list[str]:
    """List the `known` places and the team's areas that have no record. Private ones never do."""

    def key(name: str) -> str:
        return name_key(memory.words.meant(name))

    # A record that is wrong still shows that its robot was there.
    been = set(map(key, [*visited, *(seen.place for seen in wrong_in(memory, scope))]))
    entered = [area for area in team.areas if key(area.name) in been]
    private = set(map(key, team.privacy.areas))
    closed = [area for area in team.areas if key(area.name) in private]
    for area in (area for area in team.areas if key(area.name) not in been):
        # A record has only the smallest area as its place.
        if any(one.lies_inside([area]) for one in entered) or (closed and area.lies_inside(closed)):
            been.add(key(area.name))
    names = {key(name): name for name in (*(area.name for area in team.areas), *known)}
    return sorted((names[one] for one in names.keys() - been - private), key=name_key)
