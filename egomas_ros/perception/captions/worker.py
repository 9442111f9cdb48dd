"""The keyframes that wait for the model, and the thread that gives them to it."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace

from egomas_ros.errors import EgomasError, one_line
from egomas_ros.models.interfaces import Captioner
from egomas_ros.perception.captions.builder import ObservationBuilder, describe
from egomas_ros.perception.captions.keyframes import Keyframe, Scene
from egomas_ros.perception.captions.loop import Loop
from egomas_ros.perception.stages import Stages
from egomas_ros.records import Observation
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.times import from_seconds

logger = logging.getLogger(__name__)

_RATE_SPAN = 300.0

ATTEMPTS = 10  # About three minutes. Past that, one batch must not hold up the rest.
_LONGEST_WAIT = 30.0
_ACTIVE = 60.0  # Seconds for which a camera that needed the model counts as sharing it.
_SMOOTHING = 0.3
_MOST_BLANK = 3  # Keyframes in a row with no caption, from which the model counts as failing.
_MOST_LIGHT = 256  # Keyframes that need no model, and wait behind those that do.


class CaptionQueue:
    """One thread adds and collects. Another takes keyframes in order, and finishes each."""

    def __init__(self, builder: ObservationBuilder, most: int) -> None:
        """Past `most` changes of scene, the waiting ones are thinned out."""
        self.dropped = 0
        self.asked_at: float | None = None  # When it last needed the model, on the steady clock.
        self._builder, self._most = builder, most
        self._guard = threading.Lock()
        self._waiting: list[Keyframe] = []
        self._taken = 0  # The first of those waiting, which the model has.
        self._done: list[Observation] = []
        self.given_up: deque[tuple[int, int]] = deque()  # Each stamp, and the next one's or zero.
        self._captioned: deque[float] = deque(maxlen=20)

    def __len__(self) -> int:
        return len(self._waiting)

    def add(self, keyframe: Keyframe) -> None:
        """Queue a keyframe. One whose scene is known waits only for those before it."""
        with self._guard:
            if keyframe.needs_model:
                self.asked_at = time.monotonic()
            elif not self._waiting:
                return self._observe(keyframe, keyframe.scene.text)
            if len(self._waiting) > self._taken and self._outdates(keyframe, self._waiting[-1]):
                self._waiting.pop()
            self._waiting.append(keyframe if keyframe.needs_model else _small(keyframe))
            if keyframe.sighting:
                return self._lighten()
            changes = sum(waiting.link != "still" for waiting in self._waiting)
            if changes > self._most or len(self._waiting) > 3 * self._most:
                self._thin_out()
        return None

    def take(self) -> Keyframe | None:
        """Give the next keyframe to the model."""
        with self._guard:
            if self._taken == len(self._waiting):
                return None
            self._taken += 1
            return self._waiting[self._taken - 1]

    def finish(self, text: str, *, captioned: bool) -> None:
        """Take the caption of the oldest keyframe that the model has."""
        with self._guard:
            self._taken -= 1
            self._observe(self._waiting.pop(0), text)
            if captioned:
                self._captioned.append(time.monotonic())

    def give_up(self) -> None:
        """Drop the oldest keyframe that the model has."""
        with self._guard:
            keyframe, *following = self._waiting[:2]
        self.dropped += 1
        self.given_up.append((keyframe.stamp, following[0].stamp if following else 0))
        self.finish("", captioned=False)

    def put_back(self) -> None:
        """Let what the model has wait again."""
        with self._guard:
            self._taken = 0

    def collect(self) -> tuple[list[Observation], list[int]]:
        """Take what is finished, with the stamps still waiting at that same moment."""
        with self._guard:
            done, self._done = self._done, []
            return done, [keyframe.stamp for keyframe in self._waiting]

    def forget(self, holds: Callable[[Keyframe], bool]) -> None:
        """Drop such keyframes unless the model has them, and extend no earlier observation."""
        with self._guard:
            self._waiting[self._taken :] = [k for k in self._waiting[self._taken :] if not holds(k)]
            self._builder.interrupt()

    def rate(self) -> float:
        """Give the captions a minute, lately."""
        now = time.monotonic()
        with self._guard:
            recent = [at for at in self._captioned if now - at < _RATE_SPAN]
        return 60 * (len(recent) - 1) / max(now - recent[0], 1) if len(recent) > 1 else 0.0

    def _observe(self, keyframe: Keyframe, text: str) -> None:
        if observation := self._builder.observe(keyframe, text):
            self._done.append(observation)

    def _outdates(self, new: Keyframe, old: Keyframe) -> bool:
        window = self._builder.window
        earlier = self._waiting[-2] if len(self._waiting) > 1 else new
        one_window = earlier.stamp // window == new.stamp // window
        is_plain = not old.sighting or (_tells_little(old) and not old.sighting.facts.moved)
        return new.link == old.link == "still" and one_window and earlier is not new and is_plain

    def _lighten(self) -> None:
        """Take the costly work from the keyframe that leaves the smallest hole. Its facts stay."""
        waiting = self._waiting
        costly = [at for at, keyframe in enumerate(waiting) if _can_be_lightened(keyframe)]
        if len(costly) > self._most and (found := _narrowest(waiting, costly, self._taken)):
            waiting[slice(*found)] = map(_lightened, waiting[slice(*found)])
            self.dropped += 1
        if len(waiting) > _MOST_LIGHT:
            plain = [
                at for at in range(self._taken, len(waiting) - 1) if _tells_little(waiting[at])
            ]
            del waiting[plain[len(plain) // 2] if plain else -2]
            self.dropped += 1

    def _thin_out(self) -> None:
        """Drop the scene that leaves the smallest hole, never the oldest or the newest."""
        waiting = self._waiting
        starts = [at for at, keyframe in enumerate(waiting) if keyframe.link != "still"]
        for marks in (starts, range(len(waiting))):
            if (found := _narrowest(waiting, marks, self._taken)) is not None:
                begin, end = found
                if any(keyframe.link == "fresh" for keyframe in waiting[begin:end]):
                    waiting[end] = replace(waiting[end], link="fresh")
                del waiting[begin:end]
                self.dropped += 1
                return
            if len(waiting) <= 3 * self._most:
                return


def _small(keyframe: Keyframe) -> Keyframe:
    """Let go of the full frame, which nothing more is done with."""
    if not (sighting := keyframe.sighting):
        return keyframe
    frame = replace(keyframe.frame, pixels=lambda: sighting.small, preview=None)
    return replace(keyframe, frame=frame)


def _lightened(keyframe: Keyframe) -> Keyframe:
    if not (sighting := keyframe.sighting):
        return keyframe
    sighting = replace(sighting, asks=tuple(ask for ask in sighting.asks if ask.urgent))
    return _small(replace(keyframe, light=True, clip=(), sighting=sighting))


def _can_be_lightened(keyframe: Keyframe) -> bool:
    asks = keyframe.sighting.asks if keyframe.sighting else ()
    is_costly = keyframe.needs_caption or keyframe.needs_study
    return (is_costly and keyframe.link != "still") or not all(ask.urgent for ask in asks)


def _tells_little(keyframe: Keyframe) -> bool:
    sighting = keyframe.sighting
    return keyframe.link != "fresh" and not (sighting and (sighting.facts.changes or sighting.asks))


def _narrowest(waiting: list[Keyframe], marks: Sequence[int], taken: int) -> tuple[int, int] | None:
    triples = zip(marks, marks[1:], marks[2:], strict=False)
    holes = [(abs(waiting[c].stamp - waiting[a].stamp), b, c) for a, b, c in triples if b >= taken]
    return min(holes)[1:] if holes else None


class CaptionWorker(Loop):
    """Fills each batch from the cameras in turn, and measures what a caption costs."""

    def __init__(
        self, model: Captioner, settings: CaptionerSettings, stages: Stages | None = None
    ) -> None:
        """Raise `UnfitMachineError` if the model can never load here."""
        if check_machine := getattr(model, "check_machine", None):
            check_machine()
        self.model, self.settings, self.stages = model, settings, stages
        self.queues: list[CaptionQueue] = []
        self.problem = ""
        self.ready = False  # Whether the model has answered yet.
        self.seconds = 0.0  # For one caption, lately.
        super().__init__()
        self._failures = self._turn = self._blank = 0

    def busy(self) -> bool:
        """Tell whether any keyframe waits, or is with the model."""
        return any(self.queues)

    def cost(self) -> int:
        """Give the time between one camera's keyframes that keeps the model within its duty."""
        if not self.settings.duty:
            return 0
        since = time.monotonic() - max(_ACTIVE, 2 * self.seconds * len(self.queues))
        sharing = sum(q.asked_at is not None and q.asked_at > since for q in self.queues)
        return from_seconds(self.seconds * max(sharing, 1) / self.settings.duty)

    def pause(self) -> float:
        """Wait longer after each failure."""
        return min(2.0 ** (self._failures - 1), _LONGEST_WAIT) if self._failures else 0

    def serve(self) -> bool:
        """Caption one batch. False if nothing waited."""
        if not (batch := self._gather()):
            return False
        asking: dict[object, Keyframe] = {}
        for _, keyframe in batch:
            if keyframe.needs_model:
                asking.setdefault(keyframe.scene, keyframe)
        try:
            texts = self._describe([keyframe for _, keyframe in batch], len(asking))
        except Exception as error:  # Whatever the model raises, the robot goes on.
            self._failed(error, batch)
        else:
            self.problem, self._failures = self._blank_problem(), 0
            for (queue, keyframe), text in zip(batch, texts, strict=True):
                queue.finish(text, captioned=asking.get(keyframe.scene) is keyframe)
        return True

    def _gather(self) -> list[tuple[CaptionQueue, Keyframe]]:
        batch: list[tuple[CaptionQueue, Keyframe]] = []
        scenes: set[Scene] = set()
        queues, empty = list(self.queues), 0
        while empty < len(queues) and len(scenes) < self.settings.batch:
            queue = queues[self._turn % len(queues)]
            self._turn += 1
            empty += 1
            if keyframe := queue.take():
                batch.append((queue, keyframe))
                scenes |= {keyframe.scene} if keyframe.needs_model else set()
                empty = 0
        return batch

    def _describe(self, keyframes: Sequence[Keyframe], count: int) -> list[str]:
        warm_up: Callable[[], None] | None = getattr(self.model, "warm_up", None)
        if warm_up and not self.ready:
            warm_up()  # Apart, so that loading is not taken for the model's speed.
        began = time.monotonic()
        asked = sum(keyframe.needs_caption for keyframe in keyframes)
        blank: list[Keyframe] = []
        texts = describe(keyframes, self.model, self.settings, blank.append)
        if blank and self._blank < _MOST_BLANK:
            logger.warning("The model %s gave no caption for a keyframe", self.model.name)
        self._blank = 0 if len(blank) < asked else self._blank + len(blank)
        if self.stages:
            self.stages.study(keyframes, texts)
        if count:
            each = (time.monotonic() - began) / count
            # One stall, such as a server's restart, must not starve the cameras for long.
            each = min(each, 4 * self.seconds + 1) if self.ready else each
            self.seconds += (each - self.seconds) * (_SMOOTHING if self.ready else 1)
            self.ready = True
        return texts

    def _blank_problem(self) -> str:
        if self._blank < _MOST_BLANK:
            return ""
        return f"the model {self.model.name} gave no caption for the last {self._blank} keyframes"

    def _failed(self, error: Exception, batch: list[tuple[CaptionQueue, Keyframe]]) -> None:
        problem = one_line(error)
        if problem != self.problem:
            logger.warning("%s", problem, exc_info=not isinstance(error, EgomasError))
        self.problem, self._failures = problem, (self._failures + 1) % ATTEMPTS
        if not self._failures:
            logger.error("%d keyframes are given up, after %d tries", len(batch), ATTEMPTS)
        for queue, _ in batch:
            if self._failures:
                queue.put_back()
            else:
                queue.give_up()
