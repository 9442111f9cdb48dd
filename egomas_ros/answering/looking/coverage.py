"""What a finished search for the first or last sighting covered, so that it is not made again."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from pydantic import BaseModel, ValidationError

from egomas_ros.extras import Asked
from egomas_ros.looks import Look
from egomas_ros.records import Scope
from egomas_ros.times import MINUTE

_STILL_TRUE = 10 * MINUTE  # For so long a look also answers "where is it now".


class Searched(BaseModel):
    """Whose frames were all searched, and in which places. No places: everywhere."""

    agents: list[str]
    places: list[str] = []

    def holds(self, agents: Collection[str], places: Collection[str]) -> bool:
        """Tell whether it takes in another search."""
        there = not self.places or (bool(places) and set(places) <= set(self.places))
        return there and set(agents) <= set(self.agents)


def still_holds(
    looks: Sequence[Look], scope: Scope, agents: Collection[str], direction: int
) -> bool:
    """Tell whether the agents' frames beyond some looks were all searched for another sighting."""
    for seen in (look.observation for look in looks):
        asked = Asked.of(seen)
        with suppress(ValidationError):
            searched = Searched.model_validate_json(asked.searched)
            if asked.span and searched.holds(agents, scope.places):
                since, until = asked.span
                if direction > 0 and until > seen.start and until >= scope.until - _STILL_TRUE:
                    return True
                if direction < 0 and since <= scope.since:
                    return True
    return not direction
