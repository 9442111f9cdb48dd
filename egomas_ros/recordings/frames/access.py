"""Looks again at the videos and bags that a memory was made from, while they are on disk."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from egomas_ros.answering.inquiry import Resources
from egomas_ros.errors import EgomasError, UnavailableError
from egomas_ros.looks import Order, Report
from egomas_ros.memory import tombstones
from egomas_ros.memory.removal.forget import cache_folder
from egomas_ros.records import Observation
from egomas_ros.times import LATEST, from_seconds

# OpenCV and FFmpeg are imported late, so that a memory of text alone never pays for them.
if TYPE_CHECKING:
    from egomas_ros.perception.frames.store import FrameStore
    from egomas_ros.perception.frames.worker import Looker
    from egomas_ros.recordings.frames.source import RecordedCamera, RecordedSource, Stretch

_NO_QUOTA = 1 << 62


def open_cache(path: Path) -> FrameStore:
    """Open a file of embeddings, or keep them in RAM where it cannot be written."""
    from egomas_ros.perception.frames.store import FrameStore

    try:
        return FrameStore(path, _NO_QUOTA)
    except EgomasError:
        return FrameStore(Path(":memory:"), _NO_QUOTA)


def recorded_frame(caption: Observation) -> bytes:
    """Give the frame that `egomas ingest` captioned as a JPEG, or raise `UnavailableError`."""
    from egomas_ros.perception.images import to_jpeg
    from egomas_ros.recordings.frames.source import RecordedCamera

    if not (recorded := RecordedCamera.of(caption)):
        raise UnavailableError("it was not made from a video or bag")
    if not recorded.is_there():
        raise UnavailableError(f"{recorded.path.name} has been moved or changed since it was read")
    return to_jpeg(recorded.pixels(caption.start))


class RecordedFrames:
    """The `FrameAccess` of a memory file. It stores no looks, since asking a file only reads."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._guard = threading.RLock()
        self._stretches: dict[str, dict[RecordedCamera, Stretch]] = defaultdict(dict)
        self._lookers: dict[str, Looker] = {}
        self._sources: dict[str, RecordedSource] = {}
        self._read_up_to, self._removal = 0, None
        self._cache: FrameStore | None = None

    def agents(self) -> list[str]:
        """List those with a recording that is still on disk."""
        if not self._resources.memory.setting("has_footage"):
            return []
        with self._guard:
            self._catch_up()
            return [
                agent
                for agent, cameras in self._stretches.items()
                if any(recorded.is_there() for recorded in cameras)
            ]

    def _catch_up(self) -> None:
        from egomas_ros.recordings.frames.source import RecordedCamera, Stretch

        memory, team = self._resources.memory, self._resources.team
        if (removal := memory.setting(tombstones.LAST_REMOVAL)) != self._removal:
            self._stretches.clear()
            self._read_up_to, self._removal, self._cache = 0, removal, None
        latest = memory.last_change()
        sql = "SELECT change FROM observations WHERE change > ? AND instr(extra, 'fingerprint')"
        changes = [change for (change,) in memory.db.execute(sql, [self._read_up_to])]
        for caption in memory.observations_at(changes).values():
            if recorded := RecordedCamera.of(caption, from_seconds(team.frames.period)):
                known = self._stretches[caption.agent]
                # What `ingest` was told to leave out has no caption, and is left out here too.
                since, until = caption.start, caption.end + from_seconds(team.captioner.period)
                old = known.get(recorded) or Stretch(recorded, caption.camera, since, until)
                known[recorded] = replace(
                    old, since=min(old.since, since), until=max(old.until, until)
                )
        self._read_up_to = latest

    def _embeddings(self) -> FrameStore:
        with self._guard:
            path = cache_folder(self._resources.memory) / "embeddings.db"
            self._cache = self._cache or open_cache(path)
            return self._cache

    def _looker(self, agent: str) -> Looker:
        from egomas_ros.perception.frames.worker import Looker
        from egomas_ros.recordings.frames.source import RecordedSource

        team, models = self._resources.team, self._resources.models
        with self._guard:
            if agent not in self._lookers:
                self._sources[agent] = RecordedSource(self._embeddings, team.frames.side)
                self._lookers[agent] = Looker(agent, self._sources[agent], models, team)
            source = self._sources[agent]
            source.stretches = _told_apart(list(self._stretches[agent].values()))
            source.forgotten = [
                scope
                for scope in tombstones.within(self._resources.memory.db.conn, 0, LATEST)
                if not scope.places and (not scope.agents or agent in scope.agents)
            ]
            return self._lookers[agent]

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Carry out the orders in this process."""
        from egomas_ros.recordings.frames.source import look_here

        return look_here({agent: self._looker(agent) for agent in orders}, orders, cancelled)

    def frame(self, agent: str, frame: str) -> bytes:
        """Give the frame of a caption or a look as a JPEG, or raise `UnavailableError`."""
        from egomas_ros.perception.frames.search import find_frame
        from egomas_ros.perception.images import to_jpeg

        memory = self._resources.memory
        if agent in self.agents():
            source = self._looker(agent).source
            if (kept := find_frame(source, frame)) and (pixels := source.pixels(kept)) is not None:
                return to_jpeg(pixels)
        sql = "SELECT id FROM observations WHERE agent = ? AND frame = ? LIMIT 1"
        for caption in memory.get([row[0] for row in memory.db.execute(sql, [agent, frame])]):
            return recorded_frame(caption)
        raise UnavailableError(f"no recording on disk holds that frame of {agent}")


def _told_apart(stretches: list[Stretch]) -> list[Stretch]:
    """Name videos of one agent that start together after their files, so that ids differ."""
    starts = Counter((s.camera, s.recorded.start) for s in stretches if not s.recorded.topic)
    return [
        replace(s, camera=s.recorded.path.name) if starts[s.camera, s.recorded.start] > 1 else s
        for s in stretches
    ]
