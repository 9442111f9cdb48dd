"""Reads a sound track, a stream or a microphone as one channel at Whisper's rate."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import av

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.models.interfaces import SAMPLE_RATE, Sound
from egomas_ros.perception.media import open_media, open_media_file
from egomas_ros.perception.sources import Source
from egomas_ros.times import SECOND

_STREAM_TIMEOUT = 10.0
_ALSA_SETTINGS = Path("/usr/share/alsa/alsa.conf")


def length(sound: Sound) -> int:
    """Give a sound's nanoseconds."""
    return len(sound) * SECOND // SAMPLE_RATE


def _chunks(container: Any) -> Iterator[tuple[int, Sound]]:
    video = container.streams.video
    zero = (video[0].start_time or 0) * video[0].time_base if video else None
    resampler, offset = av.AudioResampler("flt", "mono", SAMPLE_RATE), 0
    for frame in container.decode(audio=0):
        for part in resampler.resample(frame):
            if part.time is not None:
                zero = part.time if zero is None else zero
                offset = round((part.time - zero) * SECOND)
            sound: Any = part.to_ndarray()[0]
            yield max(offset, 0), sound
            offset += length(sound)


def read_sound_track(path: Path) -> Iterator[tuple[int, Sound]]:
    """Give a file's sound, if any, in pieces with their nanoseconds from its first frame."""
    try:
        with open_media_file(path) as container:
            if container.streams.audio:
                yield from _chunks(container)
    except (av.FFmpegError, ValueError) as error:
        why = getattr(error, "strerror", error)
        raise InputError(f"its sound track cannot be read ({why})") from error


def read_live_sound(name: str) -> Iterator[Sound]:
    """Give the sound of a stream's URL or an ALSA device, until it raises `UnavailableError`."""
    is_url, why = "://" in name, "it has ended"
    if not is_url and _ALSA_SETTINGS.is_file():
        # PyAV's own copy of ALSA looks where it was built.
        os.environ.setdefault("ALSA_CONFIG_DIR", str(_ALSA_SETTINGS.parent))
    how: dict[str, Any] = {"timeout": _STREAM_TIMEOUT} if is_url else {"format": "alsa"}
    for channels in ("2",) if is_url else ("2", "1"):  # A `hw:` device takes only its own count.
        try:
            options = {} if is_url else {"channels": channels}
            with open_media(name, options=options, **how) as container:
                if container.streams.audio:
                    yield from (sound for _, sound in _chunks(container))
                else:
                    why = "it has no sound"
                break
        except (av.FFmpegError, ValueError) as error:
            why = getattr(error, "strerror", "") or "this FFmpeg cannot open it"
    label = Source(name).label
    raise UnavailableError(f"the microphone {label} cannot be read: {why}")
