"""Looks again at the videos and bags that a memory was made from, while they are on disk."""

from __future__ import annotations

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from egomas_ros.answering.inquiry import Resources
from egomas_ros.errors import UnavailableError
from egomas_ros.extras import Origin
from egomas_ros.looks import Order, Report
from egomas_ros.memory.removal.forget import cache_folder
from egomas_ros.records import Observation
from egomas_ros.times import from_seconds

# OpenCV and FFmpeg are imported late, so that a memory of text alone never pays for them.
if TYPE_CHECKING:
    from egomas_ros.perception.frames.store import FrameStore
    from egomas_ros.perception.frames.worker import Looker
    from egomas_ros.perception.privacy import PrivacyGate
    from egomas_ros.recordings.frames.camera import RecordedCamera
    from egomas_ros.recordings.frames.source import (
        LocalFrames,
        RecordedSource,
        Stretch,
    )


class RecordedFrames:
    """The `FrameAccess` of a memory file. It stores no looks, since asking a file only reads."""

    def __init__(self, resources: Resources) -> None:
        self._resources = resources
        self._guard = threading.RLock()
        self._stretches: dict[str, dict[tuple[RecordedCamera, int], Stretch]] = defaultdict(dict)
        self._cameras: dict[RecordedCamera, RecordedCamera] = {}
        self._gates: dict[tuple[str, RecordedCamera], PrivacyGate] = {}
        self._lookers: dict[str, Looker] = {}
        self._sources: dict[str, RecordedSource] = {}
        self._read_up_to, self._removal = 0, 0
        self._cache: FrameStore | None = None

    def agents(self) -> list[str]:
        """List those with a recording that is still on disk."""
        if not self._resources.memory.setting("has_footage"):
            return []
        with self._guard:
            self._catch_up()
            cameras = {a: {s.recorded for s in own.values()} for a, own in self._stretches.items()}
        return [agent for agent, own in cameras.items() if any(c.is_there() for c in own)]

    def _catch_up(self) -> None:
        from egomas_ros.recordings.frames.source import Stretch

        memory, team = self._resources.memory, self._resources.team
        if (removal := memory.last_removal()) != self._removal:
            self._stretches.clear()
            self._read_up_to, self._removal, self._cache = 0, removal, None
        latest = memory.last_change()
        for seen in memory.observations_with(Origin.KEY, after_change=self._read_up_to):
            if origin := Origin.of(seen):
                # What `ingest` left out has no caption, and is left out here too: so what was
                # private then stays so, even for one who asks without that team file.
                after = 0 if origin.selection else from_seconds(team.captioner.period)
                recorded, known = self._camera(seen, origin), self._stretches[seen.agent]
                is_open = partial(self._is_open, seen.agent, recorded)
                new = Stretch(recorded, seen.camera, seen.start, seen.end + after, is_open)
                old = known.get(key := (recorded, origin.open_since), new)
                known[key] = replace(
                    old, since=min(old.since, new.since), until=max(old.until, new.until)
                )
        self._read_up_to = latest

    def _camera(self, seen: Observation, origin: Origin) -> RecordedCamera:
        """Give the one object for a camera, which remembers what it has read of its file."""
        from egomas_ros.recordings.bags.camera import BagCamera
        from egomas_ros.recordings.videos.camera import VideoCamera

        file, period = origin.file, from_seconds(self._resources.team.frames.period)
        new: RecordedCamera
        if origin.topic:
            new = BagCamera(
                file, origin.fingerprint, 0, origin.topic, period, origin.turn, origin.clock
            )
        else:
            start = round(seen.start - origin.offset, -7)
            new = VideoCamera(
                file, origin.fingerprint, start, "", period, origin.turn, origin.clock
            )
        return self._cameras.setdefault(new, new)

    def _is_open(self, agent: str, recorded: RecordedCamera, stamp: int) -> bool:
        from egomas_ros.perception.privacy import PrivacyGate

        team, key = self._resources.team, (agent, recorded)
        if not (team.privacy.areas or team.privacy.hours):
            return True
        if key not in self._gates:
            zone = self._resources.memory.calendar.zone
            self._gates[key] = PrivacyGate(recorded.locator(agent, team), zone)
        return self._gates[key].is_open(stamp)

    def _embeddings(self) -> FrameStore:
        from egomas_ros.recordings.frames.source import open_cache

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
                for scope in self._resources.memory.forgotten()
                if not scope.places and (not scope.agents or agent in scope.agents)
            ]
            return self._lookers[agent]

    def _local(self, agents: Iterable[str]) -> LocalFrames:
        from egomas_ros.recordings.frames.source import LocalFrames

        return LocalFrames({agent: self._looker(agent) for agent in agents})

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Carry out the orders in this process."""
        return self._local(orders).look(orders, cancelled)

    def frame(self, agent: str, frame: str) -> bytes:
        """Give the frame of a caption or a look as a JPEG, or raise `UnavailableError`."""
        from egomas_ros.perception.images import to_jpeg

        if agent in self.agents():
            with suppress(UnavailableError):
                return self._local([agent]).frame(agent, frame)
        seen = self._resources.memory.observation_of_frame(agent, frame)
        if not (seen and (origin := Origin.of(seen))):
            raise UnavailableError(f"no recording on disk holds that frame of {agent}")
        if not (recorded := self._camera(seen, origin)).is_there():
            raise UnavailableError(
                f"{origin.file.name} has been moved or changed since it was read"
            )
        return to_jpeg(recorded.pixels(seen.start, partial(self._is_open, agent, recorded)))


def _told_apart(stretches: list[Stretch]) -> list[Stretch]:
    """Name videos of one agent that start together after their files, so that ids differ."""
    videos = {(s.camera, s.recorded) for s in stretches if not s.recorded.topic}
    starts = Counter((camera, video.start) for camera, video in videos)
    return [
        replace(s, camera=s.recorded.path.name) if starts[s.camera, s.recorded.start] > 1 else s
        for s in stretches
    ]
