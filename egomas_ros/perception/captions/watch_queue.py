"""The frames that wait for the detector, and the thread that shows them to it."""

import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import replace

from egomas_ros.perception.captions.keyframes import Keyframe, Step
from egomas_ros.perception.captions.loop import Loop
from egomas_ros.perception.stages import Stages
from egomas_ros.perception.tracks.motion import then
from egomas_ros.perception.watching import Watcher, watch_batch

logger = logging.getLogger(__name__)

MOST_WAITING = 32  # Of one camera. Past that, samples are left out, and then keyframes.
_BATCH = 8


class WatchQueue:
    """One thread adds and collects, and another watches."""

    def __init__(self, watcher: Watcher) -> None:
        self.watcher, self.dropped, self.skipped = watcher, 0, 0
        self._guard = threading.Lock()
        self._waiting: list[Keyframe] = []
        self._taken: list[Keyframe] = []
        self._done: list[Keyframe] = []

    def __len__(self) -> int:
        return len(self._waiting) + len(self._taken) + len(self._done)

    def add(self, keyframe: Keyframe) -> None:
        """Queue a keyframe or a sample."""
        with self._guard:
            self._waiting.append(keyframe)
            if len(self._waiting) > MOST_WAITING:
                self._thin_out()

    def take(self, most: int) -> list[Keyframe]:
        """Give the oldest to the detector."""
        with self._guard:
            self._taken, self._waiting = self._waiting[:most], self._waiting[most:]
            return self._taken

    def finish(self, watched: Sequence[Keyframe]) -> None:
        """Take back those that earned an observation."""
        with self._guard:
            self._taken, self._done = [], [*self._done, *watched]

    def collect(self) -> tuple[list[Keyframe], list[int]]:
        """Take what is finished, with the stamps still waiting at that same moment."""
        with self._guard:
            done, self._done = self._done, []
            return done, [keyframe.stamp for keyframe in (*self._taken, *self._waiting)]

    def forget(self, holds: Callable[[Keyframe], bool]) -> None:
        """Drop such frames, unless the detector has them."""
        with self._guard:
            for at in reversed(range(len(self._waiting))):
                if holds(self._waiting[at]):
                    self._drop(at)

    def _thin_out(self) -> None:
        """Drop the frame that leaves the smallest hole, and a sample before any other."""
        waiting = self._waiting
        at = min(
            range(1, len(waiting) - 1),
            key=lambda n: (
                waiting[n].link not in ("sample", "still"),
                abs(waiting[n + 1].stamp - waiting[n - 1].stamp),
            ),
        )
        self.skipped += 1
        self.dropped += waiting[at].link not in ("sample", "still")
        self._drop(at)

    def _drop(self, at: int) -> None:
        """Hand on to the next frame what it must know of the way there."""
        gone = self._waiting.pop(at)
        if at < len(self._waiting) and gone.step and (step := self._waiting[at].step):
            after = self._waiting[at]
            until = gone.step.unchanged_until if gone.step.is_new else step.unchanged_until
            joined = Step(
                then(gone.step.motion, step.motion), gone.step.is_new or step.is_new, until
            )
            link = "fresh" if gone.link == "fresh" else after.link
            self._waiting[at] = replace(after, step=joined, link=link)


class WatchWorker(Loop):
    """Runs beside the caption worker, so that a slow caption holds up no track."""

    def __init__(self, stages: Stages) -> None:
        self.stages = stages
        self.queues: list[WatchQueue] = []
        super().__init__()

    def serve(self) -> bool:
        """Watch one batch, from all the cameras. False if nothing waited."""
        queues = list(self.queues)
        taken = [(queue, queue.take(max(_BATCH // len(queues), 1))) for queue in queues]
        batch = [(queue.watcher, keyframe) for queue, frames in taken for keyframe in frames]
        try:
            watched = watch_batch(batch, self.stages)
        except Exception:  # Whatever goes wrong here, the captions go on.
            logger.exception("Some frames were not watched")
            watched = [(watcher, k) for watcher, k in batch if k.link != "sample"]
        for queue, _ in taken:
            queue.finish([keyframe for watcher, keyframe in watched if watcher is queue.watcher])
        return bool(batch)
