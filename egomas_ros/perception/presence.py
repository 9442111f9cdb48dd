"""Notices which of a robot's cameras send nothing, whatever else it takes in."""

from collections.abc import Callable, Iterable

from egomas_ros.perception.disk.notebook import Notebook
from egomas_ros.perception.lost import Losses
from egomas_ros.times import DAY, HOUR, MINUTE, SECOND

_TOLD_EVERY = 10 * SECOND
_LONGEST_STEP = 5 * MINUTE


def silence_of(camera: str) -> str:
    """Say that a camera is silent. The robot's own has no name."""
    return f"its camera {camera} sent nothing" if camera else "its camera sent nothing"


class CameraPresence:
    """Knows the cameras that have sent a frame, and those that should have."""

    def __init__(
        self, clock: Callable[[], int], silence: int, notebook: Notebook, losses: Losses
    ) -> None:
        """A camera is silent after `silence` nanoseconds."""
        self._read_clock, self._silence, self._notebook, self._losses = (
            clock,
            silence,
            notebook,
            losses,
        )
        self._heard: dict[str, int] = {}  # When each last sent a frame, or was first expected.
        self._told: dict[str, int] = {}
        self._now = clock()
        # One that died before a restart is still missed, and one that was taken off not for ever.
        self._had_camera = abs(clock() - notebook.get("camera", -DAY)) < DAY

    @property
    def has_camera(self) -> bool:
        """Whether frames should come."""
        return self._had_camera or bool(self._heard)

    def expect(self, cameras: Iterable[str]) -> None:
        """Take note of cameras that the team file names, or that have a publisher."""
        now = self._clock()
        for camera in cameras:
            self._heard.setdefault(camera, now)

    def hear(self, camera: str) -> None:
        """Take note of a frame."""
        self._note(camera, now := self._clock(), 0)
        self._heard[camera] = now
        self._told.pop(camera, None)
        self._notebook.set(camera=now - now % HOUR)

    def silent(self) -> list[str]:
        """Name those that have sent nothing for a while."""
        now = self._clock()
        return [camera for camera, at in self._heard.items() if now - at >= self._silence]

    def note_silences(self) -> None:
        """Leave a gap for each long silence so far. Call it when no heartbeat tells of them."""
        now = self._clock()
        for camera in self.silent():
            if now - self._heard[camera] >= MINUTE:
                self._told.setdefault(camera, 0)
                self._note(camera, now, _TOLD_EVERY)

    def _clock(self) -> int:
        """It is read every second, so a long step is the clock being set, and is no silence."""
        step = (now := self._read_clock()) - self._now
        if not -SECOND < step < _LONGEST_STEP:
            self._heard, self._told = dict.fromkeys(self._heard, now), {}
        self._now = now
        return now

    def _note(self, camera: str, now: int, after: int) -> None:
        if camera in self._told and now - self._told[camera] >= after:
            self._losses.add([(self._heard[camera], now)], silence_of(camera))
            self._told[camera] = now
