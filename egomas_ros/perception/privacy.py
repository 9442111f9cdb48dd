"""Says when a robot must record nothing: while paused, and in private areas and hours."""

from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

from egomas_ros.perception.location import Locator
from egomas_ros.perception.pause import Pause, since_boot
from egomas_ros.records import Observation

NO_POSE = "it has no pose, and may be in a private area"
NO_ZONE = "it has private hours, and has yet to learn the memory's time zone; or set time_zone"


class PrivacyGate:
    """One robot's, live or recorded. A pause is kept in the file `marker`, to outlast a restart."""

    def __init__(
        self,
        locator: Locator,
        zone: ZoneInfo | None,
        marker: Path | None = None,
        steady: Callable[[], float] = since_boot,
    ) -> None:
        """While `zone` is None, any hour may be a private one."""
        self.locator, self.zone = locator, zone
        self._pause = Pause(marker, steady) if marker else None

    def reason(self, stamp: int, place: str | None) -> str:
        """Say why nothing of this time and place may be kept, or give nothing if it may.

        `place` is None for a robot that should know where it is, and does not.
        """
        privacy = self.locator.site.privacy
        if self._pause and self._pause.holds:
            return "it is paused"
        if self.zone and privacy.covers_time(stamp, self.zone):
            return "these hours are private"
        if place is None and privacy.areas:
            return NO_POSE
        if privacy.covers_place(place or ""):
            return "this area is private"
        return NO_ZONE if privacy.hours and not self.zone else ""

    def is_open(self, stamp: int) -> bool:
        """Tell whether a frame of this time may be seen, going by where the robot was."""
        return not self.reason(stamp, self.locator.at(stamp)[1])

    def is_private(self, seen: Observation) -> bool:
        """Tell whether a record's own span, place or pose is private."""
        site = self.locator.site
        if site.privacy.hours and not self.zone:
            return True
        return site.is_private(seen, self.zone or ZoneInfo("UTC"))

    def admit(self, given: Observation, *, own: bool) -> Observation | None:
        """Give a checked note or ready-made observation back, placed, unless it is private.

        The robot's `own` are also private wherever the robot is in a private area.
        """
        place: str | None = ""
        if own:
            given, place = self.locator.given(given), self.locator.at(given.start)[1]
            if place is None and given.pose:
                place = self.locator.site.place_of(given.pose)
        return None if self.reason(given.start, place) or self.is_private(given) else given

    def pause(self, seconds: float = 0) -> None:
        """Record nothing for so long, or for zero until `resume`."""
        assert self._pause
        self._pause.begin(seconds)

    def resume(self) -> None:
        """End a pause. Private areas and hours still hold."""
        assert self._pause
        self._pause.end()

    def tend(self) -> None:
        """Keep a pause's file up to date. It is called every few seconds."""
        if self._pause:
            self._pause.tend()
