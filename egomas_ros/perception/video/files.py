"""Opens videos, and says truly why one cannot be opened."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import av

from egomas_ros.errors import InputError
from egomas_ros.perception.images import MAX_PIXELS

_STREAM_TIMEOUT = 10.0
# Cameras write tags that are not UTF-8. PyAV 19 takes them as they are and has no such argument.
_ANY_TAGS: Any = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
_MOST_BOXES = 64
_LONGEST_TAIL = 2**24  # Bytes for a last frame and an index.
_UNFINISHED = (
    "the recording was not finished, or its copy was cut short: it lacks the index (moov) that is "
    "written last. Copy it again, or rebuild it with `untrunc` and a whole clip of the same camera"
)


def open_media(source: Path | str, device: str = "v4l2", **options: str) -> Any:
    """Open a file, a stream's URL or a device. Tags may hold lone surrogates: do not store one."""
    how: dict[str, Any] = {"format": device, "options": options}
    if isinstance(source, Path):
        # A playlist that is named like a video must not make FFmpeg reach the network.
        source, how = str(source.absolute()), {"options": {"protocol_whitelist": "file"}}
    elif "://" in source:  # Over UDP, a lost packet smears the picture.
        how = {"timeout": _STREAM_TIMEOUT, "options": {"rtsp_flags": "prefer_tcp"}}
    return av.open(source, **how, **_ANY_TAGS)


def _lacks_index(path: Path) -> bool:
    """Tell whether an MP4 or QuickTime file has frames, and no whole `moov` box."""
    at, end, has_frames = 0, path.stat().st_size, False
    with path.open("rb") as file:
        for _ in range(_MOST_BOXES):
            file.seek(at)
            size, kind, long_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
            size = long_size if size == 1 else size
            if kind == b"moov":
                return bool(at + size > end)
            has_frames |= kind == b"mdat"
            if size < 8 or (at := at + size) >= end:
                break
    return has_frames


def has_another_after(path: Path, position: int) -> bool:
    """Tell whether a file begins once more after its last frame, where FFmpeg stops reading."""
    if not position or not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(12)
        file.seek(position)
        return head in file.read(_LONGEST_TAIL)


def why_unreadable(source: Path | str, otherwise: str) -> InputError:
    """Give the error for a video that yields no frame."""
    if isinstance(source, Path) and source.is_file():
        if not source.stat().st_size:
            return InputError("it is empty: nothing was recorded or copied into it")
        if _lacks_index(source):
            return InputError(_UNFINISHED)
    return InputError(otherwise)


@contextmanager
def opened(source: Path | str) -> Iterator[tuple[Any, Any]]:
    """Give a container and its first video track, or raise `InputError`."""
    try:
        with open_media(source) as container:
            if not container.streams.video or not container.streams.video[0].codec_context:
                raise why_unreadable(source, "it has no video track that can be decoded")
            stream = container.streams.video[0]
            if stream.codec_context.width * stream.codec_context.height > MAX_PIXELS:
                raise InputError(f"its frames have more than {MAX_PIXELS:,} pixels")
            yield container, stream
    except av.FFmpegError as error:
        raise why_unreadable(source, f"it cannot be read as a video ({error.strerror})") from error
