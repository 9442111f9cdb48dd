"""Chooses the frames that are worth a caption, by change and sharpness."""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from egomas_ros.facts import Thing, Writing
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import Frame
from egomas_ros.perception.things.sighting import Sighting
from egomas_ros.perception.tracks.motion import Motion
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.times import SECOND, from_seconds

_DETAIL, _GRID = (192, 144), (48, 36)
_NOISE = 14  # Levels by which a cell may differ through noise, shade and compression alone.
_EXPOSURE = 30  # Levels by which the whole view may brighten or darken. More is a change.
_STROKE, _FEW_STROKES = 40, 6  # Levels, and pixels of the detail.
_NEIGHBOURS = np.ones((3, 3), np.uint8)

BURST = 6  # Keyframes that a camera can save up while nothing happens.
LONGEST_BREAK = 3  # Periods. Past that, nobody knows that the scene stayed the same.
_SETTLE = 6 * SECOND // 10  # How long a view must hold still to be a new scene.
_KNOWN_SCENES = 8
_PASSING = 2  # Something that only passes must change this many times the least that counts.
_SHARPER = 1.1  # An earlier frame tells the time better, so a later one must be clearly sharper.


class Outline:
    """A frame as a grid of colours."""

    __slots__ = ("_cells", "_high", "_low", "grey", "sharpness")

    def __init__(self, pixels: Pixels) -> None:
        detail = cv2.resize(pixels, _DETAIL, interpolation=cv2.INTER_LINEAR)
        self.grey = np.asarray(cv2.cvtColor(detail, cv2.COLOR_RGB2GRAY), np.uint8)
        edges = cv2.Laplacian(self.grey, cv2.CV_16S)
        self.sharpness = float(cv2.meanStdDev(edges)[1][0, 0]) + 1
        self._cells = cv2.resize(detail, _GRID, interpolation=cv2.INTER_AREA).astype(np.int16)
        self._low = cv2.erode(self._cells, _NEIGHBOURS) - _NOISE
        self._high = cv2.dilate(self._cells, _NEIGHBOURS) + _NOISE

    def has_details_of(self, other: Outline) -> bool:
        """Tell whether not even a few strokes differ."""
        return int((cv2.absdiff(self.grey, other.grey) > _STROKE).sum()) < _FEW_STROKES

    def change(self, other: Outline) -> float:
        """Give the share of cells whose colour the other has nowhere close by.

        So a shaking camera, a swaying person and a new exposure count for little.
        """
        sample = np.sort((self._cells[::4, ::4] - other._cells[::4, ::4]).reshape(-1, 3), axis=0)
        lighter = min(max(int(sample[len(sample) // 2].sum()) // 3, -_EXPOSURE), _EXPOSURE)
        known = cv2.inRange(self._cells - lighter, other._low, other._high)
        kept = cv2.inRange(other._cells + lighter, self._low, self._high)
        inner = cv2.bitwise_and(known, kept)[1:-1, 1:-1]  # A shake brings things in at the edge.
        return float(1 - cv2.countNonZero(inner) / inner.size)


@dataclass(eq=False)
class Scene:
    """A view that keyframes share. Its caption is written once."""

    outline: Outline
    text: str = ""
    things: tuple[Thing, ...] | None = None  # Those that the detector has no class for.


@dataclass(eq=False)
class Page:
    """A view that keyframes share in every detail. A display can change within one scene."""

    outline: Outline
    writing: tuple[Writing, ...] | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """The way to a frame from the last that the detector saw."""

    motion: Motion | None
    is_new: bool  # It differs from that frame,
    unchanged_until: int  # which the view was like until this time.


@dataclass(frozen=True, slots=True)
class Keyframe:
    """A chosen frame. `link` says how it follows the one before: fresh is after a break.

    A sample is for the detector, and gets no caption. Nor does one that load made `light`.
    """

    frame: Frame
    scene: Scene
    link: Literal["fresh", "changed", "still", "sample"]
    clip: tuple[Frame, ...] = ()  # Several frames around it, if something moved.
    step: Step | None = None
    page: Page | None = None
    sighting: Sighting | None = None
    light: bool = False

    @property
    def stamp(self) -> int:
        """The frame's time."""
        return self.frame.stamp

    @property
    def needs_caption(self) -> bool:
        """Whether its caption is still to be written."""
        return self.link != "sample" and not self.light and bool(self.clip or not self.scene.text)

    @property
    def needs_study(self) -> bool:
        """Whether its scene is still to be searched, or its page to be read."""
        if not (self.sighting and self.page) or self.light:
            return False
        return self.scene.things is None or self.page.writing is None

    @property
    def needs_model(self) -> bool:
        """Whether anything costly is still to be done for it."""
        return self.needs_caption or self.needs_study or bool(self.sighting and self.sighting.asks)


@dataclass(frozen=True, slots=True)
class Glance:
    """A frame that was compared with others."""

    frame: Frame
    outline: Outline


def glance_at(frame: Frame) -> Glance:
    """Outline a frame, from its preview if it has one. A bad one raises `InputError`."""
    return Glance(frame, Outline((frame.preview or frame.pixels)()))


@dataclass
class _Change:
    """A time in which the view differs from the last keyframe's."""

    began: int
    trail: list[Frame]  # Evenly spaced, from the frame before it began.
    from_rest: bool  # Whether its beginning was seen.
    stride: int = 1
    glances: int = 0
    best: Glance | None = None
    score: float = -1.0
    most: float = 0.0
    calm: list[Glance] = field(default_factory=list)  # A still run's first and sharpest frames.


class KeyframePicker:
    """Follows one camera, by its stamps alone.

    A view that changes and settles gives its sharpest still frame. One that changes and comes
    back gives the height of the change. One that keeps changing gives a frame each period.
    """

    def __init__(self, settings: CaptionerSettings) -> None:
        self.cost = 0  # The least time between keyframes, on average, that the model can follow.
        self._settings, self._period = settings, from_seconds(settings.period)
        self._step = min(from_seconds(settings.glance), self._period)
        self._scenes: deque[Scene] = deque(maxlen=_KNOWN_SCENES)  # The last is the present one.
        self._credit = float(BURST)
        self._change: _Change | None = None
        self._last: Frame | None = None
        self._tried: int | None = None
        self._unchanged = False  # Whether a frame since the last keyframe has shown its scene.
        self._told = 0  # The stamp of the last keyframe.

    @property
    def period(self) -> int:
        """The period, stretched to what the model can follow."""
        return max(self._period, self.cost)

    @property
    def undecided(self) -> int | None:
        """The earliest stamp that may still become a new scene's keyframe."""
        return self._change.trail[0].stamp if self._change else None

    @property
    def held_back(self) -> bool:
        """Whether the view is changing faster than the model can follow."""
        short = self.cost > self._period or (self._credit < 1 and self.cost > self._period / 2)
        return short and self._change is not None

    def wants(self, stamp: int) -> bool:
        """Tell whether to `offer` this frame. The others need never be decoded."""
        if self._tried is not None and abs(stamp - self._tried) < self._step * 0.9:
            return False
        self._tried = stamp
        return True

    def offer(self, frame: Frame) -> list[Keyframe]:
        """Take a frame, and give the keyframes that it settles. A bad one raises `InputError`."""
        return self.take(glance_at(frame))

    def take(self, glance: Glance) -> list[Keyframe]:
        """Do what `offer` does, for a frame that has its outline."""
        frame = glance.frame
        passed = frame.stamp - self._last.stamp if self._last else 0
        if self._last is None or not 0 < passed <= LONGEST_BREAK * self._period:
            found = [*self.restart(), self._pick(glance, "fresh")]
        else:
            earned = passed / max(self._period / 2, self.cost)
            self._credit = min(self._credit + earned, BURST)
            found = self._follow(glance, self._last)
        self._last = frame
        return found

    def open_from(self, latest: Glance) -> int:
        """Give the earliest stamp that may still be picked, giving up those over a period old."""
        stamp, change = latest.frame.stamp, self._change
        if not (change and change.best):
            return stamp
        oldest = stamp - self._period - 2 * self._step
        if change.best.frame.stamp < oldest:
            change.best, change.score = latest, -1
        if change.calm and change.calm[-1].frame.stamp < oldest:
            change.calm[1:] = [latest]
        return min(glance.frame.stamp for glance in (change.best, *change.calm[-1:]))

    def flush(self) -> list[Keyframe]:
        """Give what is undecided, since no frame may follow."""
        change, last = self._change, self._last
        if change is None or change.best is None:
            return self._still(last) if last and self._unchanged and last.stamp > self._told else []
        passing = change.most >= _PASSING * self._settings.change
        if not change.calm:
            return [self._pick(change.best, "changed")] if passing else self._drop_change()
        ending = change.calm[-1]
        apart = change.best.outline.change(ending.outline) >= _PASSING * self._settings.change
        if change.best.frame.stamp < ending.frame.stamp and passing and apart:
            return [self._pick(change.best, "changed"), self._pick(ending, "changed")]
        return [self._pick(ending, "changed")]

    def restart(self) -> list[Keyframe]:
        """Flush, and let nothing reach across to the next frame."""
        found, self._last = self.flush(), None
        return found

    def forget(self) -> None:
        """Know no scene again. Call it after `restart`."""
        self._scenes.clear()

    def _drop_change(self) -> list[Keyframe]:
        self._change = None
        return []

    def _follow(self, glance: Glance, last: Frame) -> list[Keyframe]:
        stamp, found = glance.frame.stamp, []
        amount = glance.outline.change(self._scenes[-1].outline)
        differs = amount >= self._settings.change
        if self._change is None:
            if not differs:
                self._unchanged = True
                return self._still(glance.frame) if stamp - self._told >= self._period else []
            if self._unchanged and last.stamp - self._told >= _SETTLE:
                found = self._still(last)
            self._change, self._unchanged = _Change(last.stamp, [last], self._unchanged), False
        change = self._change
        self._note(change, glance, amount)
        if not differs:
            if change.most < _PASSING * self._settings.change:
                return self._drop_change()
            chosen = change.best
        elif stamp - change.calm[0].frame.stamp >= min(_SETTLE, self._period):
            chosen = change.calm[-1]
        else:
            chosen = change.best if stamp - change.began >= self.period else None
        if chosen and self._credit >= 1:
            moved = change.from_rest or not any(chosen is calm for calm in change.calm[1:])
            clip = self._clip(change, glance.frame) if moved else ()
            found.append(self._pick(chosen, "changed", clip))
        return found

    def _note(self, change: _Change, glance: Glance, amount: float) -> None:
        outline, least = glance.outline, self._settings.change
        change.most = max(change.most, amount)
        if (score := (amount if least else 1) * outline.sharpness) > change.score:
            change.best, change.score = glance, score
        if amount < least:
            change.calm = []
        elif not change.calm or outline.change(change.calm[0].outline) >= least:
            change.calm = [glance]
        elif (
            len(change.calm) == 1 or outline.sharpness > _SHARPER * change.calm[1].outline.sharpness
        ):
            change.calm[1:] = [glance]  # Never the first, which may hold the end of the movement.
        change.glances += 1
        if self._settings.frames > 1 and change.glances % change.stride == 0:
            change.trail.append(glance.frame)
            if len(change.trail) > 2 * self._settings.frames:
                change.trail, change.stride = change.trail[::2], change.stride * 2

    def _clip(self, change: _Change, newest: Frame) -> tuple[Frame, ...]:
        if (count := self._settings.frames) == 1:
            return ()
        trail = [frame for frame in change.trail if frame is not newest] + [newest]
        chosen = {trail[round(n * (len(trail) - 1) / (count - 1))].stamp for n in range(count)}
        if count > 2 and change.best and change.best.frame.stamp not in chosen:
            # Even spacing can miss the height of a short event.
            peak = change.best.frame
            inner = sorted(chosen)[1:-1]
            chosen -= {min(inner, key=lambda at: abs(at - peak.stamp))} if inner else set()
            trail, chosen = [*trail, peak], {*chosen, peak.stamp}
        return tuple({f.stamp: f for f in trail}[stamp] for stamp in sorted(chosen))

    def _still(self, frame: Frame) -> list[Keyframe]:
        self._told = frame.stamp
        return [Keyframe(frame, self._scenes[-1], "still")]

    def _pick(
        self, glance: Glance, link: Literal["fresh", "changed"], clip: tuple[Frame, ...] = ()
    ) -> Keyframe:
        least = self._settings.change
        scene = next((s for s in self._scenes if glance.outline.change(s.outline) < least), None)
        if scene is None or clip:
            self._credit = max(self._credit - 1, 0)
        if scene:
            self._scenes.remove(scene)
        self._scenes.append(scene or Scene(glance.outline))
        self._change, self._told, self._unchanged = None, glance.frame.stamp, False
        return Keyframe(glance.frame, self._scenes[-1], link, clip)
