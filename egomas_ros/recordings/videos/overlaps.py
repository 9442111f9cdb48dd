"""Tells apart the videos of one agent and camera that were recorded at the same time."""

import logging
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count

from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.report import Tally
from egomas_ros.recordings.videos.clips import Clip
from egomas_ros.records import name_key
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

_OVERLAP = 3 * SECOND  # Dash cams repeat a second or two in the next clip.


def _clashes(new: Clip, old: Clip, old_print: str) -> bool:
    """A copy, or a file that has grown since, is the same recording."""
    if old.start >= new.end or new.start >= old.end:
        return False
    shared = min(new.end, old.end) - max(new.start, old.start)
    if shared <= min(_OVERLAP, new.duration // 2, old.duration // 2):
        return False
    if old.path.resolve() == new.path.resolve():
        return False
    return (old_print or fingerprint(old.path)) != fingerprint(new.path)


def told_apart(clips: Iterable[Clip], stored: Iterable[tuple[Clip, str]] = ()) -> list[Clip]:
    """Give a video that overlaps another the next free camera, or their records would merge.

    `stored` are those that have their cameras already, each with its fingerprint.
    """
    taken, doubts, placed = defaultdict(list), Tally(), []
    for old, old_print in stored:
        if not old.is_photo:
            taken[name_key(old.agent), old.camera].append((old, old_print))
    for clip in clips:
        if clip.is_photo:
            placed.append(clip)
            continue
        for camera in chain([clip.camera], (f"{clip.camera}_{n}".lstrip("_") for n in count(2))):
            others = taken[name_key(clip.agent), camera]
            if not any(_clashes(clip, *other) for other in others):
                break
        others.append((clip, ""))
        placed.append(replace(clip, camera=camera))
        if camera != clip.camera:
            doubts.add_file(
                clip.path,
                f"it starts before another video of {clip.agent} has ended, or the reverse, so it "
                f"is taken for the camera {camera}; if they are two robots' or follow one another, "
                "give each its own --agent or --start",
            )
    for line in doubts.lines():
        logger.warning("%s", line)
    return placed
