"""Decodes a video file, a stream or a webcam into frames as a player shows them."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Any

import av

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.video.clock import Timeline
from egomas_ros.perception.video.files import has_another_after, open_media, opened, why_unreadable
from egomas_ros.perception.video.pictures import Display, Picture
from egomas_ros.times import SECOND

__all__ = [
    "USUAL_RATE", "Picture", "Timeline", "VideoInfo", "frame_at", "open_media", "read_frames",
    "video_info", "video_length",
]  # fmt: skip

TimedPixels = tuple[int, Callable[[], Pixels]]

USUAL_RATE = 25  # What FFmpeg takes for a stream that states none.

_FASTEST = 300  # Frames a second. A raw stream that states more states its clock instead.
_SLACK = SECOND // 1000  # Offsets are written to the millisecond.
_LATE = SECOND // 5  # A seek that lands this far on has passed over frames.
_MISSING_END = 2 * SECOND  # A file that stops this far before its stated end was cut short.
_RAW, _LOOSE = 0x80, 0x200  # FFmpeg's AVFMT_NOTIMESTAMPS and AVFMT_TS_DISCONT.


@dataclass(frozen=True)
class VideoInfo:
    """What a file says of itself. A duration of zero is unknown. Tags' keys are in lower case."""

    duration: int
    tags: Mapping[str, str]
    states_rate: bool
    is_loose: bool  # As `Timeline` takes it.
    tracks: int  # Of moving pictures.


class _Track:
    """A video track. Unless `mended`, its times are the timestamps and the average rate alone."""

    def __init__(self, container: Any, stream: Any, *, mended: bool = True) -> None:
        self.container, self.stream, self.tick = container, stream, stream.time_base * SECOND
        self.is_raw = bool(container.format.flags & _RAW)
        self.timeline = Timeline(bool(container.format.flags & _LOOSE))
        self.may_jump = mended and "mp4" not in container.format.name  # It stores only lengths.
        rate = stream.average_rate or stream.guessed_rate
        if self.is_raw and mended:
            rate = stream.codec_context.framerate
            rate = rate if rate and rate <= _FASTEST else None
        self.states_rate = bool(rate) or not self.is_raw
        self.step = int(SECOND / (rate or USUAL_RATE))
        self.damaged = self.read_to = 0  # Packets, and bytes into the file.

    @property
    def whole_length(self) -> int:
        return int((self.container.duration or 0) * SECOND // av.time_base)

    @property
    def stated_length(self) -> int:
        """The track's own length, which a sound track may outlast, or zero."""
        own = int((self.stream.duration or 0) * self.tick)
        return own or (self.whole_length if len(self.container.streams) == 1 else 0)

    def packets(self) -> Iterator[Any]:
        for packet in self.container.demux(self.stream):
            if self.may_jump and packet.pts is not None:
                self.timeline.take(
                    int(packet.pts * self.tick), self.step, is_key=packet.is_keyframe
                )
                if shift := round(self.timeline.shift / self.tick):
                    packet.pts += shift
            elif packet.size:
                self.timeline.pass_over(self.step)
            self.read_to = max(self.read_to, packet.pos or 0)
            yield packet

    def decoded(self, packets: Iterable[Any]) -> Iterator[Any]:
        for packet in packets:
            try:
                yield from packet.decode()
            except av.FFmpegError:
                self.damaged += 1

    def offset(self, ticks: int) -> int:
        return max(round(float(ticks * self.tick) / 1000) * 1000, 0)


@lru_cache(64)
def _surveyed(path: Path, changed: int) -> tuple[int, bool]:
    with opened(path) as (container, stream):
        track, count = _Track(container, stream), 0
        with suppress(av.FFmpegError):
            for packet in track.packets():
                count += bool(packet.size)
    length = track.timeline.span + track.step if track.timeline.span else count * track.step
    return length, bool(track.timeline.jumps)


def _survey(path: Path) -> tuple[int, bool]:
    """Go through a file without decoding it. Give its length, and whether its timestamps jump."""
    return _surveyed(path, path.stat().st_mtime_ns)


def video_info(path: Path) -> VideoInfo:
    """Read the header, and go through a file whose header cannot know its length."""
    with opened(path) as (container, stream):
        track = _Track(container, stream)
        found = {**stream.metadata, **container.metadata}
        # The newest FFmpeg joins the values of a tag that a file holds twice.
        tags = {key.lower(): value.partition(";")[0] for key, value in found.items()}
        duration = track.stated_length or track.whole_length
        tracks = sum(bool(s.average_rate and s.frames != 1) for s in container.streams.video)
    if track.is_raw or track.timeline.loose:
        duration = _survey(path)[0]
    return VideoInfo(duration, tags, track.states_rate, track.timeline.loose, tracks)


def video_length(path: Path) -> int:
    """Give a video's length, going through it if its header may not be right."""
    with opened(path) as (container, stream):
        may_jump = _Track(container, stream).may_jump
    stated = 0 if may_jump and _survey(path)[1] else video_info(path).duration
    return stated or _survey(path)[0] or 1 + max(at for at, _ in read_frames(path))


def read_frames(
    source: Path | str, *, mended: bool = True, doubt: Callable[[str], None] = lambda text: None
) -> Iterator[tuple[int, Picture]]:
    """Give each frame's nanoseconds from the first, and a function that converts it to RGB.

    A string is a stream's URL or a webcam's device. A damaged or shortened file gives the frames
    that it still has, and then raises `InputError`. `doubt` is told of timestamps that jump.
    """
    with opened(source) as (container, stream):
        track = _Track(container, stream, mended=mended)
        first, offset, good, display = None, -track.step, 0, None
        for frame in track.decoded(track.packets()):
            if frame.pts is None:
                offset += track.step
            else:
                first = frame.pts if first is None else first
                offset = track.offset(frame.pts - first)
            good, display = good + 1, display or Display.of(stream, frame)
            yield offset, Picture(frame, display)
        if not good:
            raise why_unreadable(source, "none of its frames can be decoded")
        if jumps := track.timeline.jumps:
            doubt(f"{jumps[0]}" + (f" (and {len(jumps) - 1:,} more jumps)" if jumps[1:] else ""))
        elif offset + track.step + _MISSING_END < track.stated_length and good != stream.frames:
            raise InputError(f"it is cut short after {offset / SECOND:.1f} s")
        may_hide = isinstance(source, Path) and not (track.is_raw or track.timeline.loose)
        if may_hide and has_another_after(Path(source), track.read_to):
            raise InputError(
                f"another file is joined to it after {(offset + track.step) / SECOND:.1f} s, and "
                "cannot be read there; give the files apart, or join them with ffmpeg -f concat"
            )
        if track.damaged:
            raise InputError(f"{track.damaged} of its frames are damaged; the others were read")


def _from_keyframe(packets: Iterator[Any], wanted: int) -> Iterator[Any]:
    """Pass over the packets before the last keyframe that a time needs."""
    held: list[Any] = []
    for packet in packets:
        if packet.pts is not None and packet.is_keyframe and packet.pts <= wanted:
            held.clear()
        held.append(packet)
        if packet.pts is not None and packet.pts >= wanted:
            break
    return chain(held, packets)


def _fetch(path: Path, offset: int, *, mended: bool, seek: bool) -> tuple[int, Pixels] | None:
    with opened(path) as (container, stream):
        track = _Track(container, stream, mended=mended)
        first = next(track.decoded(track.packets()), None)
        if first is None or first.pts is None:
            return None
        display, seek = (
            Display.of(stream, first),
            seek and not (track.may_jump and _survey(path)[1]),
        )
    with opened(path) as (container, stream), suppress(av.FFmpegError):
        track, found = _Track(container, stream, mended=mended), None
        wanted = first.pts + int((offset - _SLACK) / track.tick)
        if seek:
            container.seek(wanted, stream=stream)
        packets = container.demux(stream) if seek else _from_keyframe(track.packets(), wanted)
        for frame in track.decoded(packets):
            if frame.pts is None or (not found and (frame.pts - wanted) * track.tick >= _LATE):
                return None
            found = frame
            if track.offset(frame.pts - first.pts) >= offset - _SLACK:
                break
        if found:
            return track.offset(found.pts - first.pts), display.show(found)
    return None


def frame_at(path: Path, offset: int, *, mended: bool = True) -> tuple[int, Pixels]:
    """Give a video's first frame at or after an offset, or its last, with its own offset."""
    # Some containers have no index to seek by, or land too late. Some have no timestamps.
    for seek in (True, False):
        if found := _fetch(path, offset, mended=mended, seek=seek):
            return found
    for last in read_frames(path, mended=mended):
        if last[0] >= offset - _SLACK:
            break
    return last[0], last[1]()
