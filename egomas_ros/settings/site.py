"""What a team's areas and privacy settings say of a pose, a place or a record."""

from collections.abc import Sequence
from dataclasses import replace
from zoneinfo import ZoneInfo

from egomas_ros.records import Observation, Pose, is_odometry
from egomas_ros.settings.places import AreaSettings, enclosed, same_frame
from egomas_ros.settings.privacy import PrivacySettings

NO_SOURCE = "What %s records with no pose or place cannot be kept out of the private areas."


class Site:
    """The one judge of what is private, for robots, recordings and the memory."""

    def __init__(
        self, areas: Sequence[AreaSettings] = (), privacy: PrivacySettings | None = None
    ) -> None:
        self.areas = sorted(areas, key=lambda area: enclosed(area.corners))
        self.privacy = privacy or PrivacySettings()
        self._private = [area for area in self.areas if self.privacy.covers_place(area.name)]
        self._inner = {a.name.casefold() for a in self.areas if a.lies_inside(self._private)}

    def place_of(self, pose: Pose) -> str | None:
        """Name the private area that holds a pose, or else the smallest, or nothing.

        None if that cannot be told, since a private area is drawn in another frame.
        """
        names = [area.name for area in self.areas if area.holds(pose)]
        if private := next(filter(self.privacy.covers_place, names), ""):
            return private
        # An area of another map, such as another floor's, tells enough. One in odometry does not.
        if names and not is_odometry(pose.frame_id):
            return names[0]
        is_comparable = all(same_frame(area.frame, pose.frame_id) for area in self._private)
        return next(iter(names), "") if is_comparable else None

    def placed(self, seen: Observation) -> Observation:
        """Give a record that names no place that of its pose. Its id stays."""
        if seen.place or not seen.pose:
            return seen
        return replace(seen, place=self.place_of(seen.pose) or "")

    def is_private(self, seen: Observation, zone: ZoneInfo) -> bool:
        """Tell whether any of a record's span, its place or its pose is private."""
        if self.privacy.covers_place(seen.place):
            return True
        if seen.pose and any(area.holds(seen.pose) for area in self._private):
            return True
        # Areas may share a name, and then a pose can show that it was not the inner one.
        name = seen.place.casefold()
        if name in self._inner and not (
            seen.pose and any(a.name.casefold() == name and a.holds(seen.pose) for a in self.areas)
        ):
            return True
        return self.privacy.covers_span(seen.start, seen.end, zone)
