"""Memories as the first release filled them."""

from dataclasses import replace

from support.footage import NEW_YORK
from support.recorded import run_ingest

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.settings.team import Team


def as_released(memory, video, shift=0, keep=slice(None), models=None):
    """Store a video as the first release did: under its whole name, and with no `clock`."""
    _, stored = run_ingest(memory.with_name("scratch.db"), video, zone=NEW_YORK, models=models)
    old = []
    for seen in stored[keep]:
        extra = {key: value for key, value in seen.extra.items() if key != "clock"}
        times = {"start": seen.start + shift, "end": seen.end + shift}
        old.append(replace(seen, agent=video.stem, camera="", id="", extra=extra, **times))
    with MemoryWriter(memory, Team(time_zone=NEW_YORK), holder="a test") as writer:
        writer.remember("has_footage", 1)
        writer.add(old)
        return list(writer.memory.observations())
