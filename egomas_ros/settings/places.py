"""The `areas` list, and what lies in an area."""

from collections.abc import Sequence

from pydantic import Field, field_validator

from egomas_ros.records import MAX_NAME, Pose
from egomas_ros.settings.section import Section

Point = tuple[float, float]


def enclosed(corners: list[Point]) -> float:
    """Give a polygon's square metres."""
    edges = zip(corners, [*corners[1:], corners[0]], strict=True)
    return abs(sum(x1 * y2 - x2 * y1 for (x1, y1), (x2, y2) in edges)) / 2


def same_frame(one: str, other: str) -> bool:
    """Compare frame ids, which ROS 1 wrote with a leading slash."""
    return one.lstrip("/") == other.lstrip("/")


class AreaSettings(Section):
    """A named part of a map. Several may share a name."""

    name: str = Field(max_length=MAX_NAME, description="What it is called in answers.")
    frame: str = Field(default="map", min_length=1, description="The frame of its corners.")
    corners: list[Point] = Field(
        min_length=2,
        max_length=1000,
        description="`[x, y]` in metres: a box's two opposite corners, or a polygon's in order.",
    )

    @field_validator("name", mode="before")
    @classmethod
    def _is_a_name(cls, name: object) -> object:
        if type(name) in (int, str) and not ((name := str(name).strip()) and name.isprintable()):
            raise ValueError("is empty or holds a control character")
        return name

    @field_validator("corners")
    @classmethod
    def _as_a_polygon(cls, corners: list[Point]) -> list[Point]:
        if len(corners) == 2:
            (x1, y1), (x2, y2) = corners
            corners = [(x1, y1), (x2, y1), (x2, y2), (x1, y2)]
        if not enclosed(corners):
            raise ValueError("enclose nothing; give them in order around the area")
        return corners

    def holds(self, pose: Pose) -> bool:
        """Tell whether a pose is in it. An edge is inside."""
        import cv2  # Late, since a team with no areas needs neither on its base.
        import numpy as np

        # From the pose, since OpenCV's 32 bits are too few for UTM coordinates.
        corners = (np.array(self.corners) - (pose.x, pose.y)).astype(np.float32)
        inside = cv2.pointPolygonTest(corners, (0, 0), measureDist=False) >= 0
        return inside and same_frame(self.frame, pose.frame_id)

    def lies_inside(self, others: Sequence["AreaSettings"]) -> bool:
        """Tell whether other areas hold its corners and the middle of each edge."""
        edges = zip(self.corners, [*self.corners[1:], self.corners[0]], strict=True)
        middles = [((x1 + x2) / 2, (y1 + y2) / 2) for (x1, y1), (x2, y2) in edges]
        poses = (Pose(self.frame, x, y) for x, y in [*self.corners, *middles])
        return all(any(other.holds(pose) for other in others) for pose in poses)
