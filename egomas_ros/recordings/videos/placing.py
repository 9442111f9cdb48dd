"""Decides whose each video and photograph is, and when it starts."""

import logging
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from statistics import median

from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.report import EXAMPLES, Tally, counted
from egomas_ros.recordings.texts import Reading
from egomas_ros.recordings.videos.clips import Clip
from egomas_ros.recordings.videos.drafts import TICK, Draft, draft
from egomas_ros.recordings.videos.overlaps import told_apart
from egomas_ros.recordings.videos.undated import Run, ending_by_now, in_turn
from egomas_ros.records import name_key
from egomas_ros.times import LATEST, SECOND

__all__ = ["Clip", "place_videos"]  # As `egomas bag` takes them.

logger = logging.getLogger(__name__)

ShareTime = Callable[[Sequence[Run]], list[list[Clip]]]  # Places the runs that tell no time.

_FILM = 30  # So many pictures, more than two a second, are a camera's frames.


def _runs(drafts: Iterable[Draft]) -> list[list[Draft]]:
    """Gather the files of a series that tell the same time, or none: they follow one another."""
    runs = defaultdict(list)
    for one in sorted(drafts, key=lambda one: one.order):
        key = (one.series, one.told.start, one.clip.is_photo)
        is_alone = not one.series or one.told.by_name
        runs[one.clip.path if is_alone else key].append(one)
    return list(runs.values())


def _from_given_start(runs: Sequence[list[Draft]], start: int) -> Iterator[Clip]:
    """Start each agent's first clip then. A series keeps the distances that it tells."""
    told = [run[0].told.start if run[0].series else None for run in runs]
    first: dict[str, int] = {}
    for run, at in zip(runs, told, strict=True):
        if at is not None:
            first[run[0].clip.agent] = min(at, first.get(run[0].clip.agent, at))
    for run, at in zip(runs, told, strict=True):
        yield from in_turn(run, start if at is None else start + at - first[run[0].clip.agent])


def _undated(runs: Sequence[list[Draft]], reading: Reading, share: ShareTime) -> list[Clip]:
    clips: list[Clip] = []
    counts: Counter[tuple[int, bool]] = Counter()
    for run in share(runs):
        clips += run
        counts[min(clip.start for clip in run), run[0].is_photo] += len(run)
    for (start, is_photo), count in sorted(counts.items()):
        logger.info(
            "Start of %s with no recorded time: %s%s (--start sets it).",
            counted(count, "photograph" if is_photo else "video"),
            reading.calendar.iso(start),
            ", a second apart in the order of their names" if is_photo and count > 1 else "",
        )
    return clips


def _started(drafts: Sequence[Draft], reading: Reading, share: ShareTime) -> Iterator[Clip]:
    runs = _runs(drafts)
    if reading.choices.start:
        yield from _from_given_start(runs, reading.calendar.parse(reading.choices.start))
        return
    for run in runs:
        if run[0].told.start is not None:
            yield from in_turn(run, run[0].told.start)
    if undated := [run for run in runs if run[0].told.start is None]:
        yield from _undated(undated, reading, share)


def by_camera(clips: Iterable[Clip]) -> Iterator[list[Clip]]:
    """Give each camera's videos, and apart from them its photographs, in time order."""
    ordered = sorted(clips, key=lambda clip: (clip.agent, clip.camera, clip.is_photo, clip.start))
    for _, own in groupby(ordered, lambda clip: (clip.agent, clip.camera, clip.is_photo)):
        yield list(own)


def _spaced(photos: list[Clip]) -> Iterator[Clip]:
    """Thin out a camera's frames, and give each picture a tick of its own."""
    gaps = [later.start - one.start for one, later in pairwise(photos)]
    if len(photos) >= _FILM and TICK < median(gaps) < SECOND // 2:
        seconds = groupby(photos, lambda photo: photo.start // SECOND)
        count, photos = len(photos), [next(own) for _, own in seconds]
        logger.info(
            "%s of %s are a camera's frames, several a second, so one a second is read.",
            counted(count, "picture"),
            photos[0].agent,
        )
    free = 0
    for photo in photos:
        start = max(photo.start, free)
        yield replace(photo, start=start)
        free = start + TICK


def tell_agents(clips: Iterable[Clip], reading: Reading) -> None:
    """Say which agents were not simply named after a file."""
    named = Counter(
        clip.agent for clip in clips if name_key(clip.agent) not in name_key(clip.path.stem)
    )
    if named and not reading.choices.agent:
        each = [f"{name} ({counted(n, 'file')})" for name, n in named.most_common(EXAMPLES)]
        more = f" and {len(named) - EXAMPLES:,} more" if len(named) > EXAMPLES else ""
        logger.info("Named after a folder: %s%s. --agent sets another name.", ", ".join(each), more)


def place_clips(
    recordings: Sequence[Recording], reading: Reading, share_time: ShareTime = ending_by_now
) -> list[Clip]:
    """Place the videos and photographs in time order, and say what is in doubt."""
    drafts: list[Draft] = []
    doubts, clips = Tally(), []
    for found in recordings:
        if found.source in ("video", "photo"):
            with reading.surviving(found.path):
                drafts += filter(None, [draft(found, reading, doubts)])
    for clip in _started(drafts, reading, share_time):
        if 0 <= clip.start <= LATEST - clip.duration:
            clips.append(clip)
        else:
            why = "its time is outside 1970 to 2038; give --start"
            reading.report.problems.add_file(clip.path, why)
    placed: list[Clip] = []
    for own in by_camera(clips):
        placed += _spaced(own) if own[0].is_photo else own
    for line in doubts.lines():
        logger.warning("%s", line)
    return sorted(placed, key=lambda clip: clip.start)


def place_videos(recordings: Sequence[Recording], reading: Reading) -> list[Clip]:
    """Place them for bags, in which an agent has one camera: any other becomes an agent."""
    clips, cameras = told_apart(place_clips(recordings, reading)), defaultdict(set)
    tell_agents(clips, reading)
    for clip in clips:
        cameras[clip.agent].add(clip.camera)
    names = {}
    for agent, own in cameras.items():
        for camera in sorted(own - {"", "front"}) if len(own) > 1 else ():
            names[agent, camera] = name = f"{agent}_{camera}"
            logger.warning(
                "A bag holds one camera, so %s's %s is written as %s.", agent, camera, name
            )
    return [replace(c, agent=names.get((c.agent, c.camera), c.agent)) for c in clips]
