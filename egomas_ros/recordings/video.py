"""Reads a video file's frames, the right way up, and when it was recorded."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial
from pathlib import Path
from typing import Any

import av
import numpy as np
from dateutil.parser import isoparse

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import MAX_PIXELS
from egomas_ros.perception.media import open_media_file
from egomas_ros.times import SECOND

Frame = tuple[int, Callable[[], Pixels]]  # A time, and a function that gives the pixels.

_NAMED_TIME = re.compile(
    r"(?<!\d)(19[7-9]\d|20[0-3]\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]| at )?"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:[.,]?\d{3,9})?)?(?!\d)(Z\b)?"
)
_MISSING_END = 2 * SECOND  # A file that stops this far before its stated end was cut short.


@dataclass(frozen=True)
class VideoInfo:
    """What a container says of itself. A duration of zero is unknown."""

    duration: int
    created: datetime | None


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Any, Any]]:
    try:
        with open_media_file(path) as container:
            if not container.streams.video or not container.streams.video[0].codec_context:
                raise InputError("it has no video track that can be decoded")
            stream = container.streams.video[0]
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise InputError(f"its frames have more than {MAX_PIXELS:,} pixels")
            yield container, stream
    except av.FFmpegError as error:
        raise InputError(f"it cannot be read as a video ({error.strerror})") from error


def _whole_length(container: Any) -> int:
    return int((container.duration or 0) * SECOND // av.time_base)


def _stated_length(container: Any, stream: Any) -> int:
    """Give the video track's length, which a sound track may outlast, or zero."""
    own = int((stream.duration or 0) * (stream.time_base or 0) * SECOND)
    return own or (_whole_length(container) if len(container.streams) == 1 else 0)


def video_info(path: Path) -> VideoInfo:
    """Read the header alone."""
    with _opened(path) as (container, stream):
        tags = {key.lower(): v for key, v in {**stream.metadata, **container.metadata}.items()}
        duration = _stated_length(container, stream) or _whole_length(container)
    with suppress(ValueError, OverflowError):
        created = isoparse(tags.get("creation_time", "").strip())
        if 1970 < created.year < 2038:  # A camera with no clock writes 1904 or 1970.
            return VideoInfo(duration, created.replace(tzinfo=created.tzinfo or timezone.utc))
    return VideoInfo(duration, None)


def time_in_name(name: str) -> datetime | None:
    """Find a time like 20260310_140500 or 2026-03-10T14-05. Only a closing Z gives it a zone."""
    for found in _NAMED_TIME.finditer(name):
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
        with suppress(ValueError):
            zone = timezone.utc if found[7] else None
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return None


def _upright(frame: Any) -> Pixels:
    pixels = frame.to_ndarray(format="rgb24")
    return np.ascontiguousarray(np.rot90(pixels, round(frame.rotation / 90)))


def _decoded(container: Any, stream: Any) -> Iterator[Any]:
    """Give every frame, and None for each packet that is damaged."""
    for packet in container.demux(stream):
        try:
            yield from packet.decode()
        except av.FFmpegError:
            yield None


def read_frames(path: Path) -> Iterator[Frame]:
    """Give each frame's nanoseconds from the first, and a function that converts it to RGB.

    A damaged or shortened file gives the frames that it still has, and then raises `InputError`.
    """
    with _opened(path) as (container, stream):
        step = int(SECOND / (stream.average_rate or stream.guessed_rate or 25))
        first, offset, good, damaged = None, -step, 0, 0
        for frame in _decoded(container, stream):
            if frame is None:
                damaged += 1
                continue
            if frame.pts is None:
                offset += step
            else:
                first = frame.pts if first is None else first
                offset = max(round((frame.pts - first) * stream.time_base * 10**6) * 1000, 0)
            good += 1
            yield offset, partial(_upright, frame)
        if not good:
            raise InputError("none of its frames can be decoded")
        if (
            offset + step + _MISSING_END < _stated_length(container, stream)
            and good != stream.frames
        ):
            raise InputError(f"it is cut short after {offset / SECOND:.1f} s")
        if damaged:
            raise InputError(f"{damaged} of its frames are damaged; the others were read")
