"""Fetches the frames of a video or a photograph that has been ingested."""

from dataclasses import dataclass
from functools import cached_property

from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.location import Locator
from egomas_ros.perception.video.reading import frame_at, video_length
from egomas_ros.recordings.frames.camera import RecordedCamera
from egomas_ros.recordings.kinds import is_photo
from egomas_ros.recordings.photos.files import photo_pixels
from egomas_ros.recordings.robots import video_locator
from egomas_ros.recordings.videos.clips import MENDED
from egomas_ros.settings.team import Team


@dataclass(frozen=True)
class VideoCamera(RecordedCamera):
    """A video that begins at `start`, or a photograph that was taken then."""

    clock: str = MENDED  # As its `Origin` has it.

    @cached_property
    def _length(self) -> int:
        return 1 if is_photo(self.path) else video_length(self.path)

    def stamps(self) -> list[int]:
        """List the times of one frame a period."""
        return list(range(self.start, self.start + self._length, self.period))

    def locator(self, agent: str, team: Team) -> Locator:
        """Give one with no poses."""
        return video_locator(agent, team)

    def _frame_at(self, stamp: int) -> tuple[int, Pixels]:
        if is_photo(self.path):
            return self.start, photo_pixels(self.path)
        wanted = max(stamp - self.start, 0)
        offset, pixels = frame_at(self.path, wanted, mended=self.clock == MENDED)
        return self.start + offset, pixels
