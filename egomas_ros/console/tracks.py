"""Where the robots were: their poses, on one map for each frame."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any

import numpy as np

from egomas_ros.console.selection import Selection
from egomas_ros.console.thinning import POSE, Poses, thinned
from egomas_ros.records import digest, encodable, is_odometry
from egomas_ros.settings.places import same_frame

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
    """`agent` is set where the frame is one robot's odometry, in one of its runs.

    The `points` are some of `total`, if that is more.
    """

    frame_id: str
    agent: str
    points: list[Point]
    areas: list[Area]
    key: str
    total: int


_Frame = tuple[str, str, str]  # Its id, and for odometry the agent and the run.


def _frame(frame_id: str, agent: str, run_id: str) -> _Frame:
    frame_id = frame_id.lstrip("/")  # As ROS 1 wrote it, it is the same frame.
    # Odometry starts anew on each robot and in each run, whatever its frame is called.
    return (frame_id, agent, run_id) if is_odometry(frame_id) else (frame_id, "", "")


def _numbering() -> defaultdict[Any, int]:
    return defaultdict(count().__next__)


def _poses(selection: Selection, box: Sequence[float] | None) -> tuple[list[_Frame], Poses]:
    """Give the frames, and all poses with the number of theirs."""
    frames, robots, places = _numbering(), _numbering(), _numbering()
    shown = selection.memory.spellings().shown

    @cache
    def track(agent: str, run: str, frame: bytes) -> tuple[int, int]:
        frame_id = encodable(frame.decode(errors="surrogatepass"))
        return frames[_frame(frame_id, shown(agent), run)], robots[shown(agent)]

    found = selection.observations.positions(box)
    rows = (
        (change, start, *track(agent, run, frame), places[place], x, y)
        for change, start, agent, run, frame, place, x, y in found
    )
    poses = np.fromiter(rows, POSE)
    return list(frames), poses


def maps(
    selection: Selection, ids: Sequence[str], key: str = "", box: Sequence[float] | None = None
) -> list[Map]:
    """Give the selection's poses, thinned out, and those of `ids`. The fullest map comes first."""
    memory, iso = selection.memory, selection.calendar.iso
    frames, poses = _poses(selection, box)
    if key:
        poses = poses[np.isin(poses["map"], [n for n, f in enumerate(frames) if digest(*f) == key])]
    totals = dict(
        zip(frames, np.bincount(poses["map"], minlength=len(frames)).tolist(), strict=True)
    )
    kept = memory.observations_at(thinned(poses, MOST_POINTS)["change"].tolist()).values()
    points: dict[_Frame, dict[str, Point]] = defaultdict(dict)
    for seen in (*sorted(kept, key=lambda seen: seen.start), *memory.get(ids)):
        if pose := seen.pose:
            point = Point(seen.id, seen.agent, iso(seen.start), pose.x, pose.y)
            points[_frame(pose.frame_id, seen.agent, seen.run_id)][seen.id] = point
    areas = selection.source.team.areas
    found = (
        Map(
            frame[0],
            frame[1],
            list(on_it.values()),
            [Area(area.name, area.corners) for area in areas if same_frame(area.frame, frame[0])],
            digest(*frame),
            max(totals.get(frame, 0), len(on_it)),
        )
        for frame, on_it in points.items()
    )
    return sorted((one for one in found if key in ("", one.key)), key=lambda one: -one.total)
