"""Fetches the frames of a video that has been ingested."""

from functools import cached_property

from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.location import Locator
from egomas_ros.perception.video import frame_at, video_length
from egomas_ros.recordings.frames.camera import RecordedCamera
from egomas_ros.recordings.robots import video_locator
from egomas_ros.settings.team import Team


class VideoCamera(RecordedCamera):
    """A video that begins at `start`."""

    @cached_property
    def _length(self) -> int:
        return video_length(self.path)

    def stamps(self) -> list[int]:
        """List the times of one frame a period."""
        return list(range(self.start, self.start + self._length, self.period))

    def locator(self, agent: str, team: Team) -> Locator:
        """Give one with no poses."""
        return video_locator(agent, team)

    def _frame_at(self, stamp: int) -> tuple[int, Pixels]:
        offset, pixels = frame_at(self.path, max(stamp - self.start, 0))
        return self.start + offset, pixels
