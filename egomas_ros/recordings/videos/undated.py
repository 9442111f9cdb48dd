"""Gives starts to the videos and photographs that tell none, and keeps them with the memory."""

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.videos.clips import Clip
from egomas_ros.recordings.videos.drafts import TICK, Draft
from egomas_ros.records import digest
from egomas_ros.times import MINUTE

Run = Sequence[Draft]  # Files that follow one another.


def in_turn(run: Run, start: int) -> Iterator[Clip]:
    """Start each where the one before it ends."""
    for one in run:
        yield replace(one.clip, start=start - start % TICK)
        start += one.clip.duration


def _just_before_now(runs: Sequence[Run]) -> int:
    latest = time.time_ns() - max(sum(one.clip.duration for one in run) for run in runs)
    return latest - latest % (10 * MINUTE)


def ending_by_now(runs: Sequence[Run]) -> list[list[Clip]]:
    """Start all runs at one round time, at which they have ended by now."""
    start = _just_before_now(runs)
    return [list(in_turn(run, start)) for run in runs]


def start_key(clip: Clip) -> str:
    """Name the memory's setting that keeps an undated file's start."""
    return f"video_start:{fingerprint(clip.path)}"


def _start_keys(run: Run) -> Iterator[str]:
    """Files of a run that are alike to the byte still have a start each."""
    met: Counter[str] = Counter()
    for key in (start_key(one.clip) for one in run):
        yield f"{key}:{met[key]}" if met[key] else key
        met[key] += 1


def _end_key(one: Draft) -> str:
    """Name the setting that keeps a series' end, since a loop recorder deletes its older files."""
    return f"series_end:{digest(one.clip.agent, str(one.series), one.clip.is_photo)}"


def stored_starts(writer: MemoryWriter, runs: Sequence[Run]) -> list[list[Clip]]:
    """Give each file the start that it had before, and put a run's new files after those.

    A new run starts with those that are given with it, or after the rest of its series.
    """
    setting, placed = writer.memory.setting, []
    keys = [list(_start_keys(run)) for run in runs]
    known = {key: start for own in keys for key in own if (start := setting(key))}
    shared = next(iter(known.values()), None) or _just_before_now(runs)
    for run, own in zip(runs, keys, strict=True):
        files = dict(zip(own, run, strict=True))
        old = [replace(one.clip, start=known[key]) for key, one in files.items() if key in known]
        fresh = {key: one for key, one in files.items() if key not in known}
        free = max(max((clip.end for clip in old), default=shared), setting(_end_key(run[0])) or 0)
        new = list(in_turn(list(fresh.values()), free))
        for key, clip in zip(fresh, new, strict=True):
            writer.remember(key, clip.start)
        if new and run[0].series:
            writer.remember(_end_key(run[0]), new[-1].end)
        placed.append(old + new)
    return placed
