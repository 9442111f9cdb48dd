"""Says when a robot must record nothing: while paused, and in private areas and hours."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable
from pathlib import Path
from zoneinfo import ZoneInfo

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.settings.privacy import PrivacySettings


class PrivacyGate:
    """One robot's. A pause is kept in the file `marker`, so that a restart does not end it."""

    def __init__(
        self,
        privacy: PrivacySettings,
        zone: ZoneInfo,
        marker: Path,
        wall: Callable[[], float] = time.time,
    ) -> None:
        self._privacy, self._zone, self._marker, self._wall = privacy, zone, marker, wall
        try:
            self._paused_until = float(marker.read_text())
        except FileNotFoundError:
            self._paused_until = 0.0
        except ValueError:  # A power cut came while it was written.
            self._paused_until = math.inf

    def reason(self, stamp: int, place: str | None = "") -> str:
        """Say why nothing of this time and place may be kept, or give nothing if it may.

        `place` is None for a robot that should know where it is, and does not.
        """
        if self._wall() < self._paused_until:
            return "it is paused"
        if self._privacy.covers_time(stamp, self._zone):
            return "these hours are private"
        if place is None:
            return "it has no pose, and may be in a private area" if self._privacy.areas else ""
        return "this area is private" if self._privacy.covers_place(place) else ""

    def pause(self, seconds: float = 0) -> None:
        """Record nothing for so long, or for zero until `resume`."""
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
        try:
            self._marker.unlink(missing_ok=True)
        except OSError as error:
            raise UnavailableError(f"it stays paused: {error}") from error
        self._paused_until = 0.0
