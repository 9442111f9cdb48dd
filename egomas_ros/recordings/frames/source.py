"""One agent's videos and bags as frames that can be fetched in any order."""

import threading
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from egomas_ros.errors import EgomasError, InputError, UnavailableError, located
from egomas_ros.looks import Order, Report
from egomas_ros.models.interfaces import Pixels, Vectors
from egomas_ros.models.loading import Models
from egomas_ros.perception.frames.search import find_frame
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.frames.worker import Looker
from egomas_ros.perception.images import shrink, to_jpeg
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.frames.camera import RecordedCamera
from egomas_ros.recordings.videos.camera import VideoCamera
from egomas_ros.records import Scope
from egomas_ros.settings.team import Team
from egomas_ros.sqlite import IN_RAM
from egomas_ros.times import LATEST, from_seconds

_NO_QUOTA = 1 << 62


@dataclass(frozen=True)
class Stretch:
    """The part of a recording that may be looked at."""

    recorded: RecordedCamera
    camera: str
    since: int
    until: int
    is_open: Callable[[int], bool]  # The privacy gate.


class RecordedSource:
    """A `FrameSource`. `cache` gives the file of embeddings; `side` bounds a frame's size."""

    def __init__(self, cache: Callable[[], FrameStore], side: int) -> None:
        self.stretches: Sequence[Stretch] = ()
        self.forgotten: Sequence[Scope] = ()
        self._cache, self._side = cache, side
        self._listed: dict[tuple[str, int], Stretch] = {}  # By recording and start.

    def frames(self, since: int, until: int) -> list[Kept]:
        """List a span's frames by time, but none that is private, forgotten or gone from disk."""
        found = {}
        for stretch in self.stretches:
            low, high = max(since, stretch.since), min(until, stretch.until)
            if low <= high and (recorded := stretch.recorded).is_there():
                name = f"{recorded.fingerprint}{recorded.topic}"
                self._listed[name, recorded.start] = stretch
                with suppress(EgomasError):
                    for stamp in recorded.stamps():
                        if low <= stamp <= high and self._remains(stamp) and stretch.is_open(stamp):
                            scene = f"{name}+{stamp - recorded.start}"
                            found[stretch.camera, stamp, scene] = Kept(stretch.camera, stamp, scene)
        return sorted(found.values(), key=lambda frame: frame.stamp)

    def _remains(self, stamp: int) -> bool:
        return not any(gone.since <= stamp <= gone.until for gone in self.forgotten)

    def pixels(self, frame: Kept) -> Pixels | None:
        """Decode a frame that `frames` has listed."""
        name, _, offset = frame.scene.rpartition("+")
        stretch = self._listed[name, frame.stamp - int(offset)]
        with suppress(EgomasError):
            return shrink(stretch.recorded.pixels(frame.stamp, stretch.is_open), self._side)
        return None

    def vectors(self, model: str, scenes: Sequence[str]) -> dict[str, Vectors]:
        """Give the embeddings that there are of some scenes."""
        return self._cache().vectors(model, scenes)

    def keep_vectors(self, model: str, scenes: Sequence[str], vectors: Vectors) -> None:
        """Keep embeddings, if the disk lets it."""
        with suppress(EgomasError):
            self._cache().keep_vectors(model, scenes, vectors, framed=False)


def open_cache(path: Path) -> FrameStore:
    """Open a file of embeddings, or keep them in RAM where it cannot be written."""
    try:
        return FrameStore(path, _NO_QUOTA)
    except EgomasError:
        return FrameStore(IN_RAM, _NO_QUOTA)


@dataclass(frozen=True)
class LocalFrames:
    """The `FrameAccess` of agents whose frames are looked at in this process."""

    lookers: Mapping[str, Looker]

    def agents(self) -> list[str]:
        """List who has frames."""
        return list(self.lookers)

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Carry out the orders all at once, waiting for each up to its time limit."""
        jobs = {agent: self.lookers[agent].start(order) for agent, order in orders.items()}
        try:
            for job in jobs.values():
                while not (job.done.wait(0.05) or cancelled.is_set() or job.is_late):
                    pass
        finally:  # Ctrl-C calls the work off too.
            reports = {agent: job.result() for agent, job in jobs.items()}
        return reports

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame as a JPEG, or raise `UnavailableError`."""
        source = self.lookers[agent].source
        if (kept := find_frame(source, frame)) and (pixels := source.pixels(kept)) is not None:
            return to_jpeg(pixels)
        raise UnavailableError(f"{agent} has no such frame")


def video_frames(path: Path, team: Team, models: Models) -> LocalFrames:
    """Give one file's frames, or raise `InputError`. Its embeddings are kept in `data_dir`."""
    if not path.is_file():
        raise InputError(f"{path} is not a file")
    recorded = VideoCamera(path, fingerprint(path), period=from_seconds(team.frames.period))
    with located(path):
        recorded.stamps()
    kept = team.data_dir.expanduser() / "videos" / f"{recorded.fingerprint}.db"
    source = RecordedSource(cache(partial(open_cache, kept)), team.frames.side)
    source.stretches = [Stretch(recorded, "", 0, LATEST, lambda stamp: True)]  # It has no date.
    return LocalFrames({path.stem: Looker(path.stem, source, models, team)})
