"""Frames from a video file, a webcam, a stream or a slide show, at the pace of a live camera."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import cv2
import numpy as np

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import shrink
from egomas_ros.perception.video.reading import read_frames, video_length
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

# Photographs in scikit-image's wheel; docs/robots.md credits them. Two robots see the coffee.
SLIDES = {
    "cat": ("chelsea.png", "coffee.png"),
    "workshop": ("motorcycle_left.png", "coffee.png"),
    "launch": ("astronaut.png", "rocket.jpg"),
}
SLIDE_SECONDS = 15.0


def _is_device(text: str) -> bool:
    """A camera may go by udev's name for it, or by a link, and may be unplugged just now."""
    path = os.path.realpath(os.path.expanduser(text))  # noqa: PTH111 - Path's raises on `~nobody`.
    return path.startswith("/dev/") and not path.startswith("/dev/shm/")


def _device_trouble(path: str) -> str:
    if not os.access(path, os.F_OK):
        return "there is no such device; plug it in, or look in /dev/v4l/by-id"
    if not os.access(path, os.R_OK | os.W_OK):
        return "this user may not open it; add the user to the group `video`"
    return ""


class Source:
    """What a robot's `source` setting names."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.is_sample = text.startswith("sample:")
        self.is_live = text.isdecimal() or "://" in text or _is_device(text)
        self.label = text
        if "://" in text:  # A URL's user, path and query can each hold a key.
            url = urlsplit(text)
            self.label = f"{url.scheme}://{url.netloc.rpartition('@')[2]}"

    def check(self) -> None:
        """Raise `InputError` for a file or sample that will never play."""
        if self.is_sample:
            self._slides()
        elif not self.is_live:
            path = self._file()
            try:
                next(read_frames(path))
            except InputError as error:
                raise InputError(f"{self.label} holds no frames that can be read") from error

    def duration(self) -> float:
        """Give the seconds that a file or sample lasts."""
        if self.is_sample:
            return len(SLIDES[self._text.removeprefix("sample:")]) * SLIDE_SECONDS
        return video_length(self._file()) / SECOND

    def frames(self, fps: float, stop: threading.Event) -> Iterator[Pixels]:
        """Play it once. A live source that breaks off raises `UnavailableError`."""
        timed = self._slide_show(fps) if self.is_sample else self._captured(fps, stop)
        began = time.monotonic()
        for offset, pixels in timed:
            if stop.wait(0 if self.is_live else began + offset - time.monotonic()):
                return
            yield pixels

    def _slides(self) -> list[Pixels]:
        package = find_spec("skimage")
        if package is None or package.origin is None:
            raise InputError(f"{self.label} needs scikit-image: pip install scikit-image")
        folder = Path(package.origin).parent / "data"
        slides = []
        for name in SLIDES[self._text.removeprefix("sample:")]:
            if not (folder / name).is_file() or (bgr := cv2.imread(str(folder / name))) is None:
                raise InputError(f"{self.label} needs {name}, which this scikit-image lacks")
            slides.append(shrink(np.ascontiguousarray(bgr[..., ::-1], np.uint8), 512))
        return slides

    def _slide_show(self, fps: float) -> Iterator[tuple[float, Pixels]]:
        slides = self._slides()
        for number in range(max(round(len(slides) * SLIDE_SECONDS * fps), 1)):
            yield number / fps, slides[int(number / fps / SLIDE_SECONDS)]

    def _file(self) -> Path:
        if not (path := Path(self._text).expanduser()).is_file():
            raise InputError(f"there is no video at {path}")
        return path

    def _captured(self, fps: float, stop: threading.Event) -> Iterator[tuple[float, Pixels]]:
        live = f"/dev/video{self._text}" if self._text.isdecimal() else self._text
        source, began, due = live if self.is_live else self._file(), time.monotonic(), 0.0
        why = "it has ended"
        try:
            # Every frame is decoded, or a live source would fall behind in its buffer.
            for at, pixels in read_frames(source):
                if stop.is_set():
                    return
                offset = time.monotonic() - began if self.is_live else at / SECOND
                if offset >= due - 1e-6:
                    due = max(due, offset - 1 / fps) + 1 / fps
                    yield offset, pixels()
        except InputError as error:
            why = str(error)
            if not self.is_live:  # It has played what it has.
                logger.warning("%s: %s", self.label, error)
        if self.is_live and not stop.is_set():
            why = why if "://" in live else _device_trouble(live) or why
            raise UnavailableError(f"the camera {self.label} cannot be read: {why}")
