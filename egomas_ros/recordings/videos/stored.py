"""Keeps a video or a photograph where the memory has it, although it would now be put elsewhere."""

import json
import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from egomas_ros.extras import Origin
from egomas_ros.memory.corrections.table import wrong_in
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.video.reading import video_info
from egomas_ros.recordings.dating import plain_start
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.report import counted
from egomas_ros.recordings.texts import Reading
from egomas_ros.recordings.videos.clips import MENDED, UNMENDED, Clip
from egomas_ros.recordings.videos.drafts import TICK
from egomas_ros.recordings.videos.overlaps import told_apart
from egomas_ros.recordings.videos.undated import start_key
from egomas_ros.records import Scope, digest, name_key
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

_SAME_TIME = SECOND // 50
_OLDER_FOOTAGE = "has_older_footage"


def note_footage(writer: MemoryWriter) -> None:
    """Note that a memory has footage, and if it had some when agents were whole file names."""
    if writer.memory.setting(_OLDER_FOOTAGE) is None:
        writer.remember(_OLDER_FOOTAGE, writer.memory.setting("has_footage") or 0)
    writer.remember("has_footage", 1)


def _stored_clips(memory: Memory) -> dict[tuple[str, str], list[Clip]]:
    """Give every place at which a file was stored, by its fingerprint and name."""
    earliest: dict[object, tuple[Origin, Clip]] = {}
    ends: dict[object, int] = {}
    cameras: dict[object, str] = {}
    for seen in [*memory.observations_with(Origin.KEY), *wrong_in(memory)]:
        if (origin := Origin.of(seen)) and not origin.topic:
            start, clock = seen.start - origin.offset, origin.clock or UNMENDED
            key = (origin.fingerprint, origin.file, seen.agent, round(start, -9))
            ends[key] = max(ends.get(key, 0), seen.end + TICK)
            cameras[key] = cameras.get(key) or seen.camera  # Speech has none.
            # Offsets are rounded, so the smallest tells the start best.
            if key not in earliest or origin.offset < earliest[key][0].offset:
                earliest[key] = origin, Clip(origin.file, seen.agent, start, 0, clock=clock)
    found = defaultdict(list)
    for at, (origin, clip) in earliest.items():
        whole = replace(clip, duration=ends[at] - clip.start, camera=cameras[at])
        found[origin.fingerprint, clip.path.name].append(whole)
    return found


def _is_alike(old: Clip, new: Clip) -> bool:
    return name_key(old.agent) == name_key(new.agent) and abs(old.start - new.start) < _SAME_TIME


def _stands_for(old: Clip, new: Clip, reading: Reading) -> bool:
    """Tell whether it is the same recording, and the user has not asked for another place."""
    agent, start = reading.choices.agent, reading.choices.start
    if agent and name_key(old.agent) != name_key(agent):
        return False
    if start and not _is_alike(old, new):
        given = (new.start, reading.calendar.parse(start))
        if all(abs(old.start - at) >= _SAME_TIME for at in given):
            return False
    is_copy = old.clock == MENDED and old.path != new.path.resolve() and old.path.exists()
    return not is_copy or _is_alike(old, new)


def _touches(scope: Scope, clip: Clip) -> bool:
    return scope.has_agent(clip.agent) and scope.since <= clip.end and clip.start <= scope.until


def _hides(scope: Scope, clip: Clip) -> bool:
    is_whole = scope.since <= clip.start and clip.end <= scope.until
    return is_whole and scope.has_agent(clip.agent) and not (scope.places or scope.kinds)


def _as_released(clip: Clip, memory: Memory, reading: Reading) -> Clip:
    """Place a video as the first release did: under its whole name, at its uncorrected time."""
    calendar, choices = reading.calendar, reading.choices
    if choices.start:
        start = calendar.parse(choices.start)
    else:
        told = plain_start(clip.path, video_info(clip.path).tags, calendar)
        start = told or memory.setting(start_key(clip)) or clip.start
    return replace(clip, agent=choices.agent or clip.path.stem, start=start)


def _where_forgotten(
    new: Clip, noted: str | None, gone: Sequence[Scope], memory: Memory, reading: Reading
) -> Clip:
    """Move a file of which nothing is stored back under the tombstones that may have removed it.

    They then turn away what they cover, and no more. `noted` is where it was last put.
    """
    if noted:
        agent, start, clock = json.loads(noted)
        old = replace(new, agent=agent, start=start, clock=clock)
        return old if any(_touches(scope, old) for scope in gone) else new
    if new.is_photo or not gone or not memory.setting(_OLDER_FOOTAGE):
        return new
    old = _as_released(new, memory, reading)
    over = [scope for scope in gone if _touches(scope, old)]
    if not over or any(_hides(scope, new) for scope in gone):
        return new
    return replace(old, agent=new.agent) if all(s.has_agent(new.agent) for s in over) else old


def _stored_as(new: Clip, known: Sequence[Clip], reading: Reading) -> Clip | None:
    if not (known := [old for old in known if _stands_for(old, new, reading)]):
        return None
    old = min(known, key=lambda old: (not _is_alike(old, new), old.path != new.path.resolve()))
    start = new.start if _is_alike(old, new) and not new.is_photo else old.start
    return replace(old, path=new.path, start=start, duration=new.duration, label=new.label)


def _tell_kept(moved: Sequence[tuple[Clip, Clip]], reading: Reading) -> None:
    was, now = (f"{clip.agent} at {reading.calendar.second(clip.start)}" for clip in moved[0])
    logger.warning(
        "The memory has, or may have forgotten, %s under another agent or time than would now be "
        "chosen, and keeps that, so that nothing is doubled or comes back. Only a new memory gets "
        "the new choice. %s stays with %s, not %s%s.",
        counted(len(moved), "file"),
        moved[0][0].path,
        was,
        now,
        ", and so on" if moved[1:] else "",
    )


def as_stored(clips: Sequence[Clip], writer: MemoryWriter, reading: Reading) -> list[Clip]:
    """Give the clips that are to be read. A photograph that is stored is only counted."""
    memory, choices, report = writer.memory, reading.choices, reading.report
    stored, gone = _stored_clips(memory) if clips else {}, memory.forgotten()
    again, fresh, moved = [], [], []
    for new in clips:
        with reading.surviving(new.path):
            file = fingerprint(new.path), new.path.name
            # This outlasts the file's records, so that forgetting does.
            key = f"video_place:{digest(*file, name_key(choices.agent), choices.start)}"
            noted, old = memory.setting(key), _stored_as(new, stored.get(file, []), reading)
            clip = old or _where_forgotten(new, noted, gone, memory, reading)
            if (place := json.dumps([clip.agent, clip.start, clip.clock])) != noted:
                writer.remember(key, place)
            if not _is_alike(clip, new):
                moved.append((clip, new))
            if not old:
                fresh.append(clip)
            elif not new.is_photo:
                again.append(clip)
            elif reading.takes(old.agent, old.start):
                report.repeated += 1
                report.agents.add(old.agent)
    if moved:
        _tell_kept(moved, reading)
    # Of files that the first release was given together, one may be stored as the other.
    given = {clip.path.resolve() for clip in clips}
    taken = [
        (old, old_print)
        for (old_print, _), known in stored.items()
        for old in known
        if old.clock == MENDED or old.path not in given
    ]
    return sorted(again + told_apart(fresh, taken), key=lambda clip: clip.start)
