"""Keeps what a camera at rest has shown, since one who comes to a table may hide it."""

from dataclasses import dataclass, field, replace
from itertools import islice

from egomas_ros.answering.scene import Sought
from egomas_ros.answering.timeline.context import QuestionContext
from egomas_ros.answering.timeline.matching.facts import fitting
from egomas_ros.facts import facts_of
from egomas_ros.memory.fact_search import ANY_FACTS, MOVED
from egomas_ros.memory.stays import camera_of
from egomas_ros.records import Observation, Scope

_MOST_READ = 100  # Observations of one rest.


@dataclass
class _Rest:
    """The span from one move of a camera to the next."""

    scope: Scope
    shows: dict[Sought, bool] = field(default_factory=dict)


class Scenery:
    """Serves one question."""

    def __init__(self, context: QuestionContext) -> None:
        self._context = context
        self._rests: dict[tuple[str, str], _Rest] = {}

    def _rest_of(self, seen: Observation) -> _Rest:
        rest = self._rests.get(camera_of(seen))
        if rest and rest.scope.since <= seen.start <= rest.scope.until:
            return rest
        scope, facts = (
            replace(self._context.inquiry.scope, agents=(seen.agent,)),
            self._context.facts,
        )
        earlier = facts.holding([MOVED], replace(scope, until=seen.start), newest_first=True)
        since = next((o.start for o in earlier if o.camera == seen.camera), scope.since)
        later = facts.holding([MOVED], replace(scope, since=seen.start))
        ends = (o.start - 1 for o in later if o.camera == seen.camera and o.start > seen.start)
        rest = _Rest(replace(scope, since=since, until=next(ends, scope.until)))
        self._rests[camera_of(seen)] = rest
        return rest

    def _shows(self, seen: Observation, landmark: Sought) -> bool:
        rest = self._rest_of(seen)
        if landmark not in rest.shows:
            views = islice(self._context.facts.holding(ANY_FACTS, rest.scope), _MOST_READ)
            own = (o for o in views if o.camera == seen.camera and o.start >= rest.scope.since)
            rest.shows[landmark] = any(
                fitting.shows(facts, landmark) for facts in map(facts_of, own) if facts
            )
        return rest.shows[landmark]

    def settled(self, sought: Sought, seen: Observation) -> Sought:
        """Drop "at the table" if the camera has shown one since it last moved."""
        if not sought.positions:
            return sought
        left = [
            (p, mark) for p, mark in sought.positions if p != "at" or not self._shows(seen, mark)
        ]
        return replace(sought, positions=tuple(left))
