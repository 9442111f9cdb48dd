"""A live robot's cameras, and their keyframes on the way through the models."""

import logging
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from egomas_ros.perception.captions.keyframes import LONGEST_BREAK, Keyframe
from egomas_ros.perception.captions.stream import CameraStream
from egomas_ros.perception.captions.watch_queue import WatchQueue, WatchWorker
from egomas_ros.perception.captions.worker import CaptionQueue, CaptionWorker
from egomas_ros.perception.images import Frame
from egomas_ros.perception.lost import Losses
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.perception.stamps import LiveStamps, is_date
from egomas_ros.records import Observation, Scope
from egomas_ros.times import SECOND, from_seconds

logger = logging.getLogger(__name__)


@dataclass
class Feed:
    """One camera's."""

    stream: CameraStream
    queue: CaptionQueue
    watching: WatchQueue | None  # Before the queue, if there are stages.
    stamp: int = 0  # Of its last frame,
    heard: int = 0  # and the robot's clock when that came.
    stamps: LiveStamps = field(default_factory=LiveStamps)

    @property
    def problem(self) -> str:
        """What is wrong with its frames or their stamps."""
        return self.stream.problem or self.stamps.doubt

    @property
    def dropped(self) -> int:
        """How many keyframes were given up."""
        return self.queue.dropped + (self.watching.dropped if self.watching is not None else 0)


class Feeds:
    """Used from one thread. Each worker runs on another."""

    def __init__(
        self,
        agent: str,
        gate: PrivacyGate,
        worker: CaptionWorker,
        watch_worker: WatchWorker | None,
        *,
        window: int,
        on_frame: Callable[[Frame], None],
        keep: Callable[[Frame], str],
    ) -> None:
        """`on_frame` is told of each glance. `keep` keeps a keyframe, and names it."""
        self.silence = max(10 * SECOND, LONGEST_BREAK * from_seconds(worker.settings.period))
        self._agent, self._gate, self._window = agent, gate, window
        self._worker, self._watch_worker = worker, watch_worker
        self._on_frame, self._keep = on_frame, keep
        self._feeds: dict[str, Feed] = {}

    def __iter__(self) -> Iterator[Feed]:
        return iter(self._feeds.values())

    def seeing(self, now: int) -> list[Feed]:
        """List those that have sent a frame lately."""
        return [feed for feed in self if abs(now - feed.heard) < self.silence]

    def sensor_time(self, now: int) -> int:
        """A driver may stamp its frames and poses by another clock than the robot's."""
        return max((feed.stamp for feed in self.seeing(now)), default=now)

    def sensor_clocks(self, now: int) -> list[int]:
        """Give what each camera would stamp now."""
        return [feed.stamp + now - feed.heard for feed in self.seeing(now)]

    def take(self, frame: Frame, now: int, bars: Callable[[int], str]) -> None:
        """Take any frame, unless `bars` gives a reason against its stamp."""
        feed = self._feeds.get(frame.camera) or self._add(frame.camera)
        feed.heard, before = now, feed.problem
        has_pose = not is_date(frame.stamp) and bool(self._gate.locator.at(frame.stamp)[0])
        feed.stamp = stamp = feed.stamps.time(frame.stamp, now, has_pose=has_pose)
        feed.stream.picker.cost = self._worker.cost()
        self._queue(feed, feed.stream.offer(replace(frame, stamp=stamp), partial(bars, stamp)))
        if feed.problem and not before:
            logger.warning("%s: %s", self._agent, feed.problem)

    def flush(self) -> None:
        """Settle what is undecided, since no frame may follow."""
        for feed in self:
            self._queue(feed, feed.stream.flush())

    def forget(self, scope: Scope) -> None:
        """Drop a scope's keyframes, unless a model has them."""
        holds = partial(self._is_within, [scope])
        for feed in self:
            self._queue(feed, feed.stream.restart())
            feed.stream.picker.forget()
            if feed.watching is not None:
                feed.watching.forget(holds)
            feed.queue.forget(holds)

    def collect(
        self, now: int, forgotten: Iterable[Scope], losses: Losses
    ) -> tuple[list[Observation], list[int]]:
        """Take what is finished, with the stamps still waiting."""
        finished: list[Observation] = []
        pending: list[int] = []
        for feed in self:
            if now - feed.heard > self.silence:
                self._queue(feed, feed.stream.flush())
            if feed.watching is not None:
                watched, waiting = feed.watching.collect()
                # What the detector had during a forget must not reach the frame store.
                self._caption(feed, (k for k in watched if not self._is_within(forgotten, k)))
                pending += waiting
            done, waiting = feed.queue.collect()
            finished, pending = finished + done, pending + waiting
            while feed.queue.given_up:
                start, end = feed.queue.given_up.popleft()
                losses.add([(start, end or feed.stamp)], "its caption model failed")
        return finished, pending

    def _add(self, name: str) -> Feed:
        settings = self._worker.settings
        stream = CameraStream(
            self._agent,
            self._gate,
            settings,
            model=self._worker.model.name,
            window=self._window,
            on_frame=self._on_frame,
            stages=self._watch_worker.stages if self._watch_worker else None,
        )
        feed = self._feeds[name] = Feed(stream, CaptionQueue(stream.builder, settings.queue), None)
        if self._watch_worker and stream.watcher:
            feed.watching = WatchQueue(stream.watcher)
            self._watch_worker.queues.append(feed.watching)
        self._worker.queues.append(feed.queue)
        return feed

    def _queue(self, feed: Feed, keyframes: list[Keyframe]) -> None:
        if feed.watching is None or not self._watch_worker:
            return self._caption(feed, keyframes)
        for keyframe in keyframes:
            feed.watching.add(keyframe)
            self._watch_worker.wake()
        return None

    def _caption(self, feed: Feed, keyframes: Iterable[Keyframe]) -> None:
        for keyframe in keyframes:
            frame = replace(keyframe.frame, name=self._keep(keyframe.frame))
            feed.queue.add(replace(keyframe, frame=frame))
            self._worker.wake()

    def _is_within(self, scopes: Iterable[Scope], keyframe: Keyframe) -> bool:
        at = keyframe.stamp
        seen = Observation(self._agent, at, at, "", place=keyframe.frame.place)
        return any(scope.holds(seen) for scope in scopes)
