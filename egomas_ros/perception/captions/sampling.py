"""Chooses the frames between keyframes that the detector sees, and puts them all in time order."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from egomas_ros.perception.captions.keyframes import Glance, Keyframe, Outline, Page, Scene, Step
from egomas_ros.perception.tracks import motion
from egomas_ros.perception.tracks.motion import STILL, Motion

_FINER = 3  # The detector is shown changes this many times smaller than earn a caption.
_UNDER_WAY = 3  # Periods between samples while the camera itself moves.
_TURNED = 0.03  # Of the frame.
_CUT = 0.3  # The share of the view that changes when nothing can be followed.


@dataclass
class _Held:
    stamp: int
    outline: Outline
    motion: Motion | None  # Since the glance before.
    keyframe: Keyframe | None  # The picker's, or a sample.


class Sampler:
    """The picker chooses a frame after the fact, so samples wait until it cannot go back."""

    def __init__(self, period: int, change: float) -> None:
        self._period, self._least = period, change / _FINER
        self._held: list[_Held] = []
        self._last: Glance | None = None  # The last glance,
        self._sampled: _Held | None = None  # the last that was chosen,
        self._given: _Held | None = None  # and the last that the detector was given.
        self._scene: Scene | None = None  # Of the last that was passed on.
        self._page: Page | None = None
        self._since_sampled: Motion | None = STILL
        self._since_given: Motion | None = STILL
        self._unchanged_until = 0

    @property
    def undecided(self) -> int | None:
        """The stamp of the first sample that waits."""
        return next((held.stamp for held in self._held if held.keyframe), None)

    def take(self, glance: Glance, picked: Sequence[Keyframe], open_from: int) -> list[Keyframe]:
        """Take a glance and what it settled. Frames from `open_from` on may still be picked."""
        if picked and picked[-1].link == "fresh":
            earlier, self._page = self.flush(picked[:-1]), None
            self._last, self._given, self._since_sampled = glance, None, STILL
            self._sampled = _Held(glance.frame.stamp, glance.outline, None, picked[-1])
            self._held = [self._sampled]
            return [*earlier, *self.flush(())]
        self._hold(glance)
        late = self._mark(picked)
        # A keyframe cannot be picked twice, so nothing is gained by holding it.
        open_from = max([open_from, *(keyframe.stamp + 1 for keyframe in picked)])
        return [*late, *self._release(sum(held.stamp < open_from for held in self._held))]

    def flush(self, picked: Sequence[Keyframe]) -> list[Keyframe]:
        """Give all that waits, with the picker's last keyframes, and then the last frame.

        So the records of a recording reach its end, and tell how far it has been read.
        """
        found = self._mark(picked)
        last = self._held[-1] if self._held else None
        if last and last.keyframe and last.keyframe.link == "sample":
            last.keyframe = None
        found += self._release(len(self._held))
        if last and self._last and self._given and not last.keyframe:
            frame, given = self._last.frame, self._given
            if last.outline.change(given.outline) >= self._least:
                last.keyframe, last.motion = Keyframe(frame, Scene(last.outline), "changed"), STILL
            else:
                last.keyframe = Keyframe(frame, self._scene or Scene(last.outline), "still")
            self._held = [last]
            found += self._release(1)
        return found

    def _hold(self, glance: Glance) -> None:
        assert self._last and self._sampled
        stamp, outline = glance.frame.stamp, glance.outline
        step: Motion | None = STILL
        amount = outline.change(self._last.outline)
        is_new = outline.change(self._sampled.outline) >= self._least
        if amount >= self._least or is_new:  # A slow turn shows only against the last sample.
            step = motion.between(self._last.outline.grey, outline.grey)
            step = STILL if step is None and amount < max(_CUT, self._least) else step
        held, self._last = _Held(stamp, outline, step, None), glance
        self._held.append(held)
        self._since_sampled = motion.then(self._since_sampled, step)
        periods = _UNDER_WAY if motion.extent(self._since_sampled) >= _TURNED else 1
        is_due = stamp - self._sampled.stamp >= 0.9 * periods * self._period
        if is_due and is_new:
            held.keyframe = Keyframe(glance.frame, Scene(outline), "sample")
            self._sampled, self._since_sampled = held, STILL

    def _mark(self, picked: Sequence[Keyframe]) -> list[Keyframe]:
        """Put keyframes in their places. Give those whose place has been flushed."""
        places = {held.stamp: held for held in self._held}
        for keyframe in picked:
            if keyframe.stamp in places:
                places[keyframe.stamp].keyframe = keyframe
        late = (keyframe for keyframe in picked if keyframe.stamp not in places)
        return [replace(k, step=Step(STILL, False, k.stamp), page=self._page) for k in late]

    def _release(self, count: int) -> list[Keyframe]:
        found = []
        for _ in range(count):
            held = self._held.pop(0)
            self._since_given = motion.then(self._since_given, held.motion)
            is_new = not self._given or held.outline.change(self._given.outline) >= self._least
            if not is_new:
                self._unchanged_until = held.stamp
            keyframe = held.keyframe
            if not keyframe or (
                keyframe.link == "sample" and (not is_new or self._gives_way(held))
            ):
                continue
            step = Step(self._since_given if is_new else STILL, is_new, self._unchanged_until)
            page = None if keyframe.link == "sample" else self._page_of(held.outline)
            found.append(replace(keyframe, step=step, page=page))
            self._scene = keyframe.scene
            if is_new:
                self._given, self._since_given = replace(held, keyframe=None), STILL
        return found

    def _page_of(self, outline: Outline) -> Page:
        if not (self._page and outline.has_details_of(self._page.outline)):
            self._page = Page(outline)
        return self._page

    def _gives_way(self, sample: _Held) -> bool:
        """Tell whether a keyframe soon after will serve as well."""
        is_moving = motion.extent(self._since_given) >= _TURNED
        return any(
            held.keyframe
            and held.keyframe.link != "sample"
            and held.stamp - sample.stamp <= self._period
            and (is_moving or held.outline.change(sample.outline) < self._least)
            for held in self._held
        )
