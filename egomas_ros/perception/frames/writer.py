"""Takes a frame a second from each camera, and writes it to the store on a thread of its own."""

import logging
import threading
from collections import deque
from contextlib import suppress

from egomas_ros.errors import EgomasError
from egomas_ros.looks import frame_id
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.frames.search import looks_the_same, sketch
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.images import Frame, shrink, to_jpeg
from egomas_ros.records import Scope
from egomas_ros.settings.answering import FramesSettings
from egomas_ros.times import from_seconds

logger = logging.getLogger(__name__)

MOST_WAITING = 64  # Past this the disk is too slow, and the oldest are given up.


class FrameKeeper:
    """One robot's. With no store, it keeps nothing."""

    def __init__(self, store: FrameStore | None, settings: FramesSettings, run_id: str) -> None:
        self.dropped = 0
        self.problem = ""
        self.has_frames = False
        with suppress(EgomasError):  # The next frame will say why.
            self.has_frames = bool(store and store.count())
        self._store, self._settings, self._run_id = store, settings, run_id
        self._waiting: deque[Frame] = deque()
        self._changed, self._writing = threading.Condition(), threading.Lock()
        self._slots: dict[str, int] = {}
        self._scenes: dict[str, tuple[Pixels, str]] = {}
        self._closed = False
        self._thread = threading.Thread(target=self._work, daemon=True)
        self._thread.start()

    def offer(self, frame: Frame) -> None:
        """Keep a frame if it is its camera's first in a period."""
        if self._slots.get(frame.camera) != self._slot(frame):
            self.keep(frame)

    def keep(self, frame: Frame) -> str:
        """Keep a frame, and give its id; none if frames are not kept."""
        if not self._store:
            return ""
        self._slots[frame.camera] = self._slot(frame)
        with self._changed:
            self._waiting.append(frame)
            if len(self._waiting) > MOST_WAITING:
                self._waiting.popleft()
                self.dropped += 1
            self._changed.notify()
        return frame_id(frame.camera, frame.stamp)

    def _slot(self, frame: Frame) -> int:
        return frame.stamp // from_seconds(self._settings.period)

    def forget(self, scope: Scope) -> int:
        """Remove a scope's frames, those on their way to the disk too. Count the stored ones."""
        with self._writing:
            with self._changed:
                self._waiting = deque(f for f in self._waiting if not _within(f, scope))
            self._scenes.clear()  # A scene's name holds the time of its first frame.
            return self._store.forget(scope) if self._store else 0

    def close(self) -> None:
        """Write what is waiting, and stop."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join(2)

    def _work(self) -> None:
        while self._waiting or not self._closed:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting or self._closed)
            with self._writing:
                with self._changed:
                    frame = self._waiting.popleft() if self._waiting else None
                if frame:
                    self._write_safely(frame)

    def _write_safely(self, frame: Frame) -> None:
        try:
            self._write(frame)
            self.problem = ""
        except Exception as error:  # A bad image or a full disk costs one frame, not the thread.
            self.dropped += 1
            if not self.problem:
                unforeseen = not isinstance(error, EgomasError)
                logger.warning("A frame was not kept: %s", error, exc_info=unforeseen)
            self.problem = f"frames are not kept: {error}"

    def _write(self, frame: Frame) -> None:
        assert self._store
        pixels = shrink(frame.pixels(), self._settings.side)
        rough, scene = sketch(pixels), self._scenes.get(frame.camera)
        if not scene or not looks_the_same(scene[0], rough):
            scene = self._scenes[frame.camera] = rough, frame_id(frame.camera, frame.stamp)
        kept = Kept(frame.camera, frame.stamp, scene[1], frame.place, frame.pose, self._run_id)
        self._store.put(kept, to_jpeg(pixels, self._settings.quality))
        self.has_frames = True


def _within(frame: Frame, scope: Scope) -> bool:
    in_place = not scope.places or frame.place in scope.places
    return scope.since <= frame.stamp <= scope.until and in_place
