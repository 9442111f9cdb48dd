"""Says when a robot must record nothing: while paused, and in private areas and hours."""

import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.location import Locator
from egomas_ros.records import Observation

NO_POSE = "it has no pose, and may be in a private area"


class PrivacyGate:
    """One robot's, live or recorded. A pause is kept in the file `marker`, to outlast a restart."""

    def __init__(
        self,
        locator: Locator,
        zone: ZoneInfo,
        marker: Path | None = None,
        wall: Callable[[], float] = time.time,
    ) -> None:
        self.locator = locator
        self._zone, self._marker, self._wall = zone, marker, wall
        try:
            self._paused_until = float(marker.read_text()) if marker else 0.0
        except FileNotFoundError:
            self._paused_until = 0.0
        except ValueError:  # A power cut came while it was written.
            self._paused_until = math.inf

    def reason(self, stamp: int, place: str | None) -> str:
        """Say why nothing of this time and place may be kept, or give nothing if it may.

        `place` is None for a robot that should know where it is, and does not.
        """
        privacy = self.locator.site.privacy
        if self._wall() < self._paused_until:
            return "it is paused"
        if privacy.covers_time(stamp, self._zone):
            return "these hours are private"
        if place is None:
            return NO_POSE if privacy.areas else ""
        return "this area is private" if privacy.covers_place(place) else ""

    def is_open(self, stamp: int) -> bool:
        """Tell whether a frame of this time may be seen, going by where the robot was."""
        return not self.reason(stamp, self.locator.at(stamp)[1])

    def is_private(self, seen: Observation) -> bool:
        """Tell whether a record's own span, place or pose is private."""
        return self.locator.site.is_private(seen, self._zone)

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
        assert self._marker
        if not seconds >= 0:
            raise InputError("seconds must be zero or more")
        self._paused_until = self._wall() + (seconds or math.inf)
        try:
            with self._marker.open("w") as file:
                file.write(str(self._paused_until))
                file.flush()
                os.fsync(file.fileno())
        except OSError as error:
            raise UnavailableError(f"paused, but a restart may end that: {error}") from error

    def resume(self) -> None:
        """End a pause. Private areas and hours still hold."""
        assert self._marker
        try:
            self._marker.unlink(missing_ok=True)
        except OSError as error:
            raise UnavailableError(f"it stays paused: {error}") from error
        self._paused_until = 0.0
