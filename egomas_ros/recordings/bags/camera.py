"""Fetches the frames of a bag's camera that has been ingested."""

import threading
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.messages import stamp_in
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.location import Locator
from egomas_ros.recordings.bags.clock import Clock, TopicClock
from egomas_ros.recordings.bags.pictures import frames_of
from egomas_ros.recordings.bags.poses import bag_locator
from egomas_ros.recordings.bags.reader import Bag, Topic
from egomas_ros.recordings.bags.series import whole_series
from egomas_ros.recordings.frames.camera import RecordedCamera
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

_KEPT_OPEN = 8  # Bags. A compressed one takes its unpacked size in the temporary folder.
_opening = threading.Lock()


@lru_cache(_KEPT_OPEN)
def _open(path: Path, fingerprint: str) -> Bag:
    return Bag(whole_series(path))


@dataclass(frozen=True)
class BagCamera(RecordedCamera):
    """A bag's `topic`. `clock` is as its observations have it."""

    clock: str = ""

    def _find(self) -> tuple[Bag, Topic]:
        with _opening:
            bag = _open(self.path, self.fingerprint)
        for topic in bag.topics:
            if topic.name == self.topic and topic.role in ("camera", "depth"):
                return bag, topic
        raise InputError(f"it has no camera {self.topic}")

    @cached_property
    def _times(self) -> dict[int, int]:
        """Map each frame's time to its record time, by which the bag can seek."""
        (bag, topic), clock = self._find(), TopicClock(Clock.parse(self.clock))
        times: dict[int, int] = {}
        for _, recorded, data in bag.messages([topic]):
            times.setdefault(clock.time(stamp := stamp_in(data), recorded), recorded)
            if stamp and not self.clock:  # Memories hold frames whose every stamp was believed.
                times.setdefault(stamp, recorded)
        return times

    def stamps(self) -> list[int]:
        """List the times of one frame a period."""
        return sorted({s // self.period: s for s in sorted(self._times, reverse=True)}.values())

    def locator(self, agent: str, team: Team) -> Locator:
        """Read where its robot was."""
        bag, topic = self._find()
        return bag_locator(bag, topic, agent, team, Clock.parse(self.clock))

    def _frame_at(self, stamp: int) -> tuple[int, Pixels]:
        bag, topic = self._find()
        if stamp not in self._times:
            raise InputError("it has no frame of that time")
        recorded, lead = self._times[stamp], 0
        if not topic.is_video:
            only = frames_of(bag.messages([topic], recorded), TopicClock(Clock()))
            if frame := next(only, None):
                return stamp, frame.pixels()
        # Video begins at a keyframe, which is sought further and further back.
        while topic.is_video and recorded - lead >= bag.first:
            lead = 4 * lead or 2 * SECOND
            if (pixels := self._decoded(stamp, recorded - lead)) is not None:
                return stamp, pixels
        raise InputError("that frame cannot be decoded")

    def _decoded(self, stamp: int, start: int) -> Pixels | None:
        bag, topic = self._find()
        clock = TopicClock(Clock.parse(self.clock))
        for frame in frames_of(bag.messages([topic], start), clock):
            if frame.stamp >= stamp:
                return frame.pixels() if frame.preview else None  # A lost frame has none.
        return None
