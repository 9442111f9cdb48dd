"""Keeps a video or a photograph where the memory has it, although it would now be put elsewhere."""

import logging
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from egomas_ros.extras import Origin
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.video.reading import video_info
from egomas_ros.recordings.dating import plain_start
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.report import Tally, counted
from egomas_ros.recordings.texts import Reading
from egomas_ros.recordings.videos.clips import MENDED, UNMENDED, Clip
from egomas_ros.recordings.videos.placing import start_key
from egomas_ros.records import Observation, name_key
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
    for seen in memory.observations_with(Origin.KEY):
        if (origin := Origin.of(seen)) and not origin.topic:
            start, clock = seen.start - origin.offset, origin.clock or UNMENDED
            key = (origin.fingerprint, origin.file, seen.agent, round(start, -9))
            clip = Clip(origin.file, seen.agent, start, 0, seen.camera, clock)
            # Offsets are rounded, so the smallest tells the start best.
            if key not in earliest or origin.offset < earliest[key][0].offset:
                earliest[key] = origin, clip
    found = defaultdict(list)
    for origin, clip in earliest.values():
        found[origin.fingerprint, clip.path.name].append(clip)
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


def _was_forgotten(clip: Clip, memory: Memory, reading: Reading) -> bool:
    """Tell whether it may have been forgotten under its whole name, or its uncorrected time."""
    if clip.is_photo or not memory.setting(_OLDER_FOOTAGE) or not (gone := memory.forgotten()):
        return False
    calendar, choices = reading.calendar, reading.choices
    if choices.start:
        start = calendar.parse(choices.start)
    else:
        told = plain_start(clip.path, video_info(clip.path).tags, calendar)
        start = told or memory.setting(start_key(clip)) or clip.start
    old = replace(clip, agent=choices.agent or clip.path.stem, start=start)
    seen = Observation(old.agent, start, start, "")
    return not _is_alike(old, clip) and any(scope.holds(seen) for scope in gone)


def as_stored(clips: Sequence[Clip], memory: Memory, reading: Reading) -> Iterator[Clip]:
    """Give the clips that are to be read. A photograph that is stored is only counted."""
    stored, kept, report = _stored_clips(memory) if clips else {}, Tally(), reading.report
    for new in clips:
        with reading.surviving(new.path):
            known = stored.get((fingerprint(new.path), new.path.name), []) if stored else []
            known = [old for old in known if _stands_for(old, new, reading)]
            if not known:
                if _was_forgotten(new, memory, reading):
                    report.turned_away += 1
                else:
                    yield new
                continue
            old = min(
                known, key=lambda old: (not _is_alike(old, new), old.path != new.path.resolve())
            )
            if not _is_alike(old, new):
                was, now = (f"{c.agent} at {reading.calendar.second(c.start)}" for c in (old, new))
                kept.add(f"{new.path} stays with {was}, not {now}")
            if not new.is_photo:
                start = new.start if _is_alike(old, new) else old.start
                yield replace(
                    old, path=new.path, start=start, duration=new.duration, label=new.label
                )
            elif reading.takes(old.agent, old.start):
                report.repeated += 1
                report.agents.add(old.agent)
    if kept.count:
        logger.warning(
            "The memory has %s under another agent or time than would now be chosen, and keeps "
            "that, so that nothing is doubled. Only a new memory gets the new choice. %s%s.",
            counted(kept.count, "file"),
            kept.examples[0],
            ", and so on" if kept.count > 1 else "",
        )
