"""Decodes a video file, a stream or a webcam into upright frames."""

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
from egomas_ros.times import SECOND

TimedPixels = tuple[int, Callable[[], Pixels]]  # A time, and a function that gives the pixels.

_SLACK = SECOND // 1000  # Offsets are written to the millisecond.
_LATE = SECOND // 5  # A seek that lands this far on has passed over frames.
_STREAM_TIMEOUT = 10.0
# Cameras write tags that are not UTF-8. PyAV 19 takes them as they are and has no such argument.
_ANY_TAGS: Any = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_MISSING_END = 2 * SECOND  # A file that stops this far before its stated end was cut short.


@dataclass(frozen=True)
class VideoInfo:
    """What a container says of itself. A duration of zero is unknown."""

    duration: int
    created: datetime | None


def open_media(source: Path | str, device: str = "v4l2", **options: str) -> Any:
    """Open a file, a stream's URL or a device. Tags may hold lone surrogates: do not store one."""
    how: dict[str, Any] = {"format": device, "options": options}
    if isinstance(source, Path):
        # A playlist that is named like a video must not make FFmpeg reach the network.
        source, how = str(source.absolute()), {"options": {"protocol_whitelist": "file"}}
    elif "://" in source:  # Over UDP, a lost packet smears the picture.
        how = {"timeout": _STREAM_TIMEOUT, "options": {"rtsp_flags": "prefer_tcp"}}
    return av.open(source, **how, **_ANY_TAGS)


@contextmanager
def _opened(source: Path | str) -> Iterator[tuple[Any, Any]]:
    try:
        with open_media(source) as container:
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


def read_frames(source: Path | str) -> Iterator[TimedPixels]:
    """Give each frame's nanoseconds from the first, and a function that converts it to RGB.

    A string is a stream's URL or a webcam's device. A damaged or shortened file gives the frames
    that it still has, and then raises `InputError`.
    """
    with _opened(source) as (container, stream):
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


def video_length(path: Path) -> int:
    """Give a video's length, reading it through if its header does not say."""
    return video_info(path).duration or 1 + max(at for at, _ in read_frames(path))


def frame_at(path: Path, offset: int) -> tuple[int, Pixels]:
    """Give a video's first frame at or after an offset, or its last, with its own offset."""
    with _opened(path) as (container, stream), suppress(av.FFmpegError):
        first, tick = stream.start_time or 0, stream.time_base * SECOND
        wanted = first + int((offset - _SLACK) / tick)
        container.seek(wanted, stream=stream)
        found = None
        for frame in container.decode(stream):
            if frame.pts is None or (not found and (frame.pts - wanted) * tick >= _LATE):
                found = None
                break
            found = frame
            if frame.pts >= wanted:
                break
        if found:
            return int((found.pts - first) * tick), _upright(found)
    # Some containers have no index to seek by, or land too late.
    for last in read_frames(path):
        if last[0] >= offset - _SLACK:
            break
    return last[0], last[1]()
