"""Where the robots were: their poses, on one map for each frame."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from egomas_ros.console.selection import Selection
from egomas_ros.records import Observation, is_odometry

MOST_POINTS = 1500


@dataclass(frozen=True)
class Point:
    """Where a robot stood for an observation, in metres."""

    id: str
    agent: str
    start: str
    x: float
    y: float


@dataclass(frozen=True)
class Area:
    """A named polygon from the team file."""

    name: str
    corners: list[tuple[float, float]]


@dataclass(frozen=True)
class Map:
    """`agent` is set where the frame is one robot's odometry, in one of its runs."""

    frame_id: str
    agent: str
    points: list[Point]
    areas: list[Area]


def _frame(observation: Observation) -> tuple[str, str, str]:
    assert observation.pose
    frame_id = observation.pose.frame_id
    # Odometry starts anew on each robot and in each run, whatever its frame is called.
    own = is_odometry(frame_id)
    return (frame_id, observation.agent, observation.run_id) if own else (frame_id, "", "")


def maps(selection: Selection, ids: Sequence[str]) -> list[Map]:
    """Give the selection's poses, thinned out, and those of `ids`. The fullest map comes first."""
    points: dict[tuple[str, str, str], dict[str, Point]] = defaultdict(dict)
    for seen in (*selection.observations.with_poses(MOST_POINTS), *selection.memory.get(ids)):
        if pose := seen.pose:
            start = selection.calendar.iso(seen.start)
            points[_frame(seen)][seen.id] = Point(seen.id, seen.agent, start, pose.x, pose.y)
    areas = selection.source.team.areas
    return [
        Map(
            frame_id,
            agent,
            list(on_it.values()),
            [Area(area.name, area.corners) for area in areas if area.frame == frame_id],
        )
        for (frame_id, agent, _), on_it in sorted(points.items(), key=lambda item: -len(item[1]))
    ]
