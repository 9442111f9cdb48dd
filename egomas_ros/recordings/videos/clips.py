"""A video or a photograph that has been given its agent and its time."""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from egomas_ros.perception.video.reading import Picture, TimedPixels, read_frames
from egomas_ros.recordings.kinds import is_photo
from egomas_ros.recordings.photos.files import photo_pixels
from egomas_ros.recordings.texts import Reading

logger = logging.getLogger(__name__)

# An `Origin`'s clock: how a video's offsets were counted. It is empty in what was stored before
# timestamps were mended, whose pictures, and so keyframes, may differ too.
MENDED, UNMENDED = "mended", "unmended"


@dataclass(frozen=True)
class Clip:
    """`camera` is empty unless its agent has several."""

    path: Path
    agent: str
    start: int
    duration: int
    camera: str = ""
    clock: str = MENDED
    label: str = ""  # Tells it from its agent's other files.

    @property
    def end(self) -> int:
        """Give the time at which it is over."""
        return self.start + self.duration

    @property
    def is_photo(self) -> bool:
        """Tell whether it is a single picture."""
        return is_photo(self.path)

    def pictures(self, reading: Reading) -> Iterator[tuple[int, Picture]]:
        """Stream a video's chosen frames with their stamps. Damage is reported when it is met."""
        doubt = partial(logger.warning, "%s: %s.", self.path)
        with reading.surviving(self.path):
            for offset, picture in read_frames(self.path, mended=self.clock == MENDED, doubt=doubt):
                if reading.takes(self.agent, self.start + offset):
                    yield self.start + offset, picture

    def frames(self, reading: Reading) -> Iterator[TimedPixels]:
        """Do the same for a video or a photograph."""
        if not self.is_photo:
            yield from self.pictures(reading)
        elif reading.takes(self.agent, self.start):
            with reading.surviving(self.path):
                pixels = photo_pixels(self.path)
                yield self.start, lambda: pixels
