"""Decides whose each video is and when it starts."""

import logging
import re
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.video import TimedPixels, VideoInfo, read_frames, video_info
from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.egolife.names import stamp
from egomas_ros.recordings.report import counted
from egomas_ros.recordings.texts import Reading
from egomas_ros.times import LATEST, MINUTE

logger = logging.getLogger(__name__)

_UNDATED = -1
_NAMED_TIME = re.compile(
    r"(?<!\d)(19[7-9]\d|20[0-3]\d)[-_.]?(\d\d)[-_.]?(\d\d)(?:[-_T ]| at )?"
    r"(\d\d)[-_.:h]?(\d\d)(?:[-_.:m]?(\d\d)(?:[.,]?\d{3,9})?)?(?!\d)(Z\b)?"
)


@dataclass(frozen=True)
class Clip:
    """A video placed in time."""

    path: Path
    agent: str
    start: int
    duration: int

    def frames(self, reading: Reading) -> Iterator[TimedPixels]:
        """Stream the chosen frames with their stamps. Damage is reported when it is reached."""
        with reading.surviving(self.path):
            for offset, pixels in read_frames(self.path):
                if reading.takes(self.agent, self.start + offset):
                    yield self.start + offset, pixels


def time_in_name(name: str) -> datetime | None:
    """Find a time like 20260310_140500 or 2026-03-10T14-05. Only a closing Z gives it a zone."""
    for found in _NAMED_TIME.finditer(name):
        year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
        with suppress(ValueError):
            zone = timezone.utc if found[7] else None
            return datetime(year, month, day, hour, minute, second, tzinfo=zone)
    return None


def _start(video: Recording, info: VideoInfo, reading: Reading) -> int:
    calendar = reading.calendar
    if reading.choices.start:
        return calendar.parse(reading.choices.start)
    if video.clip:
        return stamp(calendar, video.clip.day, video.clip.start)
    moment = time_in_name(video.path.stem) or info.created
    if moment and not 0 <= calendar.stamp(moment) <= LATEST - info.duration:
        raise InputError("its time is outside 1970 to 2038; give --start")
    return calendar.stamp(moment) if moment else _UNDATED


def _is_chosen(video: Recording, agent: str, reading: Reading) -> bool:
    if not video.clip or reading.choices.start:
        return reading.choices.takes_agent(agent)
    return reading.takes(agent, stamp(reading.calendar, video.clip.day, video.clip.start))


def just_before_now(undated: Sequence[Clip]) -> int:
    """Pick a round time at which videos start if they are to have ended by now."""
    latest = time.time_ns() - max(clip.duration for clip in undated)
    return latest - latest % (10 * MINUTE)


def stored_starts(writer: MemoryWriter, undated: Sequence[Clip]) -> list[int]:
    """Give each video the start that it had before, and new ones that of those given with them."""
    keys = [f"video_start:{fingerprint(clip.path)}" for clip in undated]
    known = [writer.memory.setting(key) for key in keys]
    shared = next(filter(None, known), None) or just_before_now(undated)
    for key, start in zip(keys, known, strict=True):
        if not start:
            writer.remember(key, shared)
    return [start or shared for start in known]


def place_videos(
    recordings: Sequence[Recording],
    reading: Reading,
    share_time: Callable[[Sequence[Clip]], Sequence[int]] | None = None,
) -> list[Clip]:
    """Place the videos in time order. `share_time` gives the starts of those that tell none."""
    clips = []
    for video in recordings:
        agent = reading.choices.agent or (video.clip.wearer if video.clip else video.path.stem)
        if video.source == "video" and _is_chosen(video, agent, reading):
            with reading.surviving(video.path):
                info = video_info(video.path)
                clips.append(Clip(video.path, agent, _start(video, info, reading), info.duration))
    dated = [clip for clip in clips if clip.start != _UNDATED]
    if undated := [clip for clip in clips if clip.start == _UNDATED]:
        starts = share_time(undated) if share_time else [just_before_now(undated)] * len(undated)
        dated += [replace(clip, start=at) for clip, at in zip(undated, starts, strict=True)]
        for at in sorted(set(starts)):
            logger.info(
                "Start of %s with no recorded time: %s (--start sets it).",
                counted(starts.count(at), "video"),
                reading.calendar.iso(at),
            )
    return sorted(dated, key=lambda clip: clip.start)
