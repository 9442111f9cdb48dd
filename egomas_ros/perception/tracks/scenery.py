"""What a camera at rest sees when nobody is in the way."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.facts import Box
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.tracks.appearance import region
from egomas_ros.perception.tracks.motion import STILL, Motion, extent, then

Mask = NDArray[np.bool_]

_NOISE = 20  # Levels, after a change of exposure is taken out.
_SHAKE = 0.02  # Of the frame.
_NEW_VIEW = 0.3  # The share of the scenery that must change for it to be another view.
_SPECK = np.ones((3, 3), np.uint8)


def _changed(one: Pixels, other: Pixels) -> Mask:
    difference = one.astype(np.int16) - other
    exposure = np.clip(np.median(difference[::8, ::8], axis=(0, 1)), -30, 30).astype(np.int16)
    return np.asarray(np.abs(difference - exposure).max(axis=2) > _NOISE)


def mask_of(shape: tuple[int, ...], boxes: Sequence[Box]) -> Mask:
    """Mark the pixels of some boxes."""
    mask = np.zeros(shape[:2], bool)
    for box in boxes:
        mask[region(shape, box)] = True
    return mask


def differs(one: Pixels, other: Pixels, box: Box, usable: Mask | None = None) -> bool | None:
    """Tell whether a box shows something else in two views. None: too little of it is usable.

    A shadow changes the levels but keeps the pattern, so both must change.
    """
    part = region(one.shape, box)
    known = np.ones(one[part].shape[:2], bool) if usable is None else usable[part]
    if known.mean() < 0.5:
        return None
    if _changed(one, other)[part][known].mean() < 0.2:
        return False
    first, second = (view[part][known] - view[part][known].mean(axis=0) for view in (one, other))
    sizes = np.linalg.norm(first) * np.linalg.norm(second)
    return bool((first * second).sum() <= 0.75 * sizes)


class Scenery:
    """Begun afresh whenever the camera has moved."""

    def __init__(self, view: Pixels, covered: Sequence[Box]) -> None:
        self._pixels, self._last = view.copy(), view
        self._known = ~mask_of(view.shape, covered)
        self._drift: Motion | None = STILL

    def holds(self, view: Pixels, motion: Motion | None, moving: Sequence[Box]) -> bool:
        """Take the camera's motion, and tell whether this is still the same view."""
        if view.shape != self._pixels.shape:
            return False
        # Someone close to the lens can hide all the corners, so the pixels have the last word.
        self._drift = then(self._drift, STILL if motion is None else motion)
        clear = self._known & ~mask_of(view.shape, moving)
        if clear.mean() < 0.1:
            return extent(then(self._drift, motion)) <= _SHAKE
        changed = _changed(view, self._pixels)[clear].mean()
        if changed < _NEW_VIEW / 15:
            self._drift = STILL
        return bool(changed < _NEW_VIEW) and extent(self._drift) <= _SHAKE

    def is_new(self, view: Pixels, box: Box, covered: Sequence[Box] = ()) -> bool | None:
        """Tell whether what is in a box was not there before. None: that is not known."""
        return differs(view, self._pixels, box, self._known & ~mask_of(view.shape, covered))

    def stranger(self, view: Pixels, within: Box, covered: Sequence[Box]) -> Box | None:
        """Give the largest patch that is not scenery and reaches into a box."""
        foreign = _changed(view, self._pixels) & self._known & ~mask_of(view.shape, covered)
        solid: Any = cv2.morphologyEx(foreign.astype(np.uint8), cv2.MORPH_OPEN, _SPECK)
        # The place where someone stood from the start is unknown, and may cut them in two.
        joined: Any = cv2.dilate(solid, _SPECK, iterations=3)
        _, labels = cv2.connectedComponents(joined)
        part = region(view.shape, within)
        sizes = np.bincount(labels[part][solid[part] > 0], minlength=1)
        if not sizes.any():
            return None
        chosen = np.isin(labels, np.flatnonzero(sizes >= sizes.max() / 3)) & (solid > 0)
        left, top, width, height = cv2.boundingRect(chosen.astype(np.uint8))
        rows, columns = view.shape[:2]
        return left / columns, top / rows, (left + width) / columns, (top + height) / rows

    def learn(self, view: Pixels, covered: Sequence[Box]) -> None:
        """Take in what has held still since the last view, or was never seen before."""
        taken = ~mask_of(view.shape, covered) & (~_changed(view, self._last) | ~self._known)
        self._pixels[taken], self._last = view[taken], view
        self._known |= taken
