"""One agent's videos and bags as frames that can be fetched in any order."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import av

from egomas_ros.errors import EgomasError, InputError, UnavailableError
from egomas_ros.looks import Order, Report
from egomas_ros.messages import read_time
from egomas_ros.models.interfaces import Pixels, Vectors
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.frames.worker import Looker
from egomas_ros.perception.images import decode, shrink
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.video import _opened, _upright, read_frames, video_info
from egomas_ros.recordings.video_times import fingerprint
from egomas_ros.records import Observation, Scope
from egomas_ros.times import SECOND, from_seconds

_SLACK = SECOND // 1000  # Offsets are written to the millisecond.


def frame_at(path: Path, offset: int) -> Pixels:
    """Give a video's first frame at or after an offset, or its last. Raises `InputError`."""
    with _opened(path) as (container, stream), suppress(av.FFmpegError):
        wanted = (stream.start_time or 0) + int((offset - _SLACK) / SECOND / stream.time_base)
        container.seek(wanted, stream=stream)
        before = None
        for frame in container.decode(stream):
            if frame.pts is None:
                break
            if frame.pts >= wanted:
                if before or (frame.pts - wanted) * stream.time_base < 0.2:
                    return _upright(frame)
                break
            before = frame
        else:
            if before:
                return _upright(before)
    # Some containers have no index to seek by, or land too late.
    last = None
    for at, last in read_frames(path):
        if at >= offset - _SLACK:
            return last()
    assert last
    return last()


@dataclass(frozen=True)
class RecordedCamera:
    """A video that begins at `start`, or else a bag's `topic`."""

    path: Path
    fingerprint: str
    start: int = 0
    topic: str = ""
    period: int = SECOND

    @classmethod
    def of(cls, caption: Observation, period: int = SECOND) -> RecordedCamera | None:
        """Give the reel that `egomas ingest` made an observation from, if it did."""
        extra = caption.extra
        with suppress(KeyError, ValueError, OverflowError):
            path, mark = Path(extra["file"]), extra["fingerprint"]
            if "topic" in extra:
                return cls(path, mark, topic=extra["topic"], period=period)
            start = caption.start - from_seconds(float(extra["offset"]))
            return cls(path, mark, round(start, -7), period=period)
        return None

    def is_there(self) -> bool:
        """Tell whether the file is still on disk, and still the one that was read."""
        with suppress(OSError, ValueError):
            readable = self.path.is_file() or (bool(self.topic) and self.path.is_dir())
            return readable and fingerprint(self.path) == self.fingerprint
        return False

    @cached_property
    def _length(self) -> int:
        return video_info(self.path).duration or 1 + max(at for at, _ in read_frames(self.path))

    def _camera(self, bag: Bag) -> list[Topic]:
        return [t for t in bag.topics if t.name == self.topic and t.role == "camera"]

    @cached_property
    def _recorded(self) -> dict[int, int]:
        """Map each stamp in the bag to its record time, by which the bag can seek."""
        times: dict[int, int] = {}
        # What comes before a damaged part is still of use.
        with suppress(InputError), Bag(self.path) as bag:
            for topic, recorded, data in bag.messages(self._camera(bag)):
                stamp = read_time(deserialize(data, topic.type).header.stamp)
                times.setdefault(stamp or recorded, recorded)
        return times

    def stamps(self) -> list[int]:
        """List the times of one frame a period."""
        if not self.topic:
            return list(range(self.start, self.start + self._length, self.period))
        return sorted({s // self.period: s for s in sorted(self._recorded, reverse=True)}.values())

    def pixels(self, stamp: int) -> Pixels:
        """Give the frame at a time, or raise `UnavailableError`."""
        try:
            if not self.topic:
                return frame_at(self.path, max(stamp - self.start, 0))
            with Bag(self.path) as bag:
                if (recorded := self._recorded.get(stamp)) is not None:
                    for topic, _, data in bag.messages(self._camera(bag), recorded):
                        return decode(deserialize(data, topic.type))
            raise InputError("it has no frame of that time")
        except (InputError, OSError) as error:
            raise UnavailableError(f"{self.path.name}: {error}") from error


@dataclass(frozen=True)
class Stretch:
    """The part of a reel that may be looked at."""

    recorded: RecordedCamera
    camera: str
    since: int
    until: int


class RecordedSource:
    """A `FrameSource`. `cache` gives the file of embeddings; `side` bounds a frame's size."""

    def __init__(self, cache: Callable[[], FrameStore], side: int) -> None:
        self.stretches: Sequence[Stretch] = ()
        self.forgotten: Sequence[Scope] = ()
        self._cache, self._side = cache, side
        self._cameras: dict[str, RecordedCamera] = {}

    def frames(self, since: int, until: int) -> list[Kept]:
        """List a span's frames by time, leaving out what is forgotten or no longer on disk."""
        found = []
        for stretch in self.stretches:
            recorded, low, high = (
                stretch.recorded,
                max(since, stretch.since),
                min(until, stretch.until),
            )
            if low <= high and recorded.is_there():
                self._cameras[name := f"{recorded.fingerprint}{recorded.topic}"] = recorded
                with suppress(EgomasError):
                    found += [
                        Kept(stretch.camera, stamp, f"{name}+{stamp - recorded.start}")
                        for stamp in recorded.stamps()
                        if low <= stamp <= high
                        and not any(gone.since <= stamp <= gone.until for gone in self.forgotten)
                    ]
        return sorted(found, key=lambda frame: frame.stamp)

    def pixels(self, frame: Kept) -> Pixels | None:
        """Decode a frame that `frames` has listed."""
        name, _, offset = frame.scene.rpartition("+")
        recorded = self._cameras[name]
        with suppress(EgomasError):
            return shrink(recorded.pixels(recorded.start + int(offset)), self._side)
        return None

    def vectors(self, model: str, scenes: Sequence[str]) -> dict[str, Vectors]:
        """Give the embeddings that there are of some scenes."""
        return self._cache().vectors(model, scenes)

    def keep_vectors(self, model: str, scenes: Sequence[str], vectors: Vectors) -> None:
        """Keep embeddings, if the disk lets it."""
        with suppress(EgomasError):
            self._cache().keep_vectors(model, scenes, vectors, framed=False)


def look_here(
    lookers: Mapping[str, Looker], orders: Mapping[str, Order], cancelled: threading.Event
) -> dict[str, Report]:
    """Carry out orders in this process, all at once, waiting for each up to its time limit."""
    jobs = {agent: lookers[agent].start(order) for agent, order in orders.items()}
    try:
        for job in jobs.values():
            while not job.done.wait(0.05) and not cancelled.is_set():
                if time.monotonic() > job.deadline:
                    break
    finally:  # Ctrl-C calls the work off too.
        reports = {agent: job.result() for agent, job in jobs.items()}
    return reports
