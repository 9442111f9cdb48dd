"""What a camera at rest sees when nobody is in the way."""

from collections.abc import Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.facts import Box
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.images import shrink
from egomas_ros.perception.things.regions import BLACK
from egomas_ros.perception.tracks.appearance import region
from egomas_ros.perception.tracks.motion import STILL, Motion, extent, then

Mask = NDArray[np.bool_]

_SIDE = 320
_EXPOSURE = 1.5
_NOISE, _SHADE = 20, 30  # Levels, after a change of exposure is taken out.
_OTHER_COLOUR = 60  # Levels, more than a shadow makes.
_GRAIN = 1.5  # Levels by which the edges of two frames differ anyway,
_UNLIKE, _UNRELATED = 0.7, 1.0  # and the share of their strength. Unrelated ones reach 1.4.
_SHAKE = 0.02  # Of the frame.
_NEW_VIEW = 0.3  # The share of the scenery that must change for it to be another view.
_SPECK = np.ones((3, 3), np.uint8)


def view_of(pixels: Pixels) -> Pixels:
    """Give the copy that is compared: small, and soft, since a pattern flickers at any shake."""
    return np.asarray(cv2.GaussianBlur(shrink(pixels, _SIDE), (3, 3), 0), np.uint8)


def _exposed_like(pixels: Pixels, model: Pixels) -> Pixels:
    """Undo a camera's change of exposure and white balance."""
    ratios = (model[::8, ::8] + np.float32(8)) / (pixels[::8, ::8] + np.float32(8))
    gains = np.median(ratios, axis=(0, 1)).clip(1 / _EXPOSURE, _EXPOSURE)
    return np.asarray(cv2.transform(pixels, np.diag(gains)), np.uint8)


def _changed(one: Pixels, other: Pixels, by: int = _NOISE) -> Mask:
    red, green, blue = cv2.split(cv2.absdiff(one, _exposed_like(other, one)))
    return np.asarray(cv2.max(cv2.max(red, green), blue) > by)


def mask_of(shape: tuple[int, ...], boxes: Sequence[Box]) -> Mask:
    """Mark the pixels of some boxes."""
    mask = np.zeros(shape[:2], bool)
    for box in boxes:
        mask[region(shape, box)] = True
    return mask


def differs(one: Pixels, other: Pixels, box: Box, usable: Mask) -> bool | None:
    """Tell whether a box shows something else in two views. None: too little of it is usable.

    A shadow changes the levels but keeps the edges, so the edges decide.
    """
    part = region(one.shape, box)
    known = usable[part]
    if known.mean() < 0.5:
        return None
    other = _exposed_like(other, one)
    if np.median(cv2.absdiff(one, other)[part][known].max(axis=1)) > _OTHER_COLOUR:
        return True
    return not _edges_agree(_edges(one)[part][known], _edges(other)[part][known])


def _edges(view: Pixels) -> NDArray[np.int16]:
    return np.asarray(view.astype(np.int16) - cv2.blur(view, (7, 7)), np.int16)


def _edges_agree(
    mine: NDArray[np.int16], theirs: NDArray[np.int16], share: float = _UNLIKE
) -> bool:
    return bool((mine - theirs).std() <= max(share * max(mine.std(), theirs.std()), _GRAIN))


class Scenery:
    """Begun afresh whenever the camera has moved."""

    def __init__(self, view: Pixels, covered: Sequence[Box]) -> None:
        self._pixels, self._last = view.copy(), view
        hidden = mask_of(view.shape, covered).astype(np.uint8)
        self._known = cv2.dilate(hidden, _SPECK, iterations=2) == 0  # A box may be a little tight.
        self._drift = STILL
        # A camera that has just moved must first show that it has stopped.
        self._shake = _SHAKE / 5

    def holds(self, view: Pixels, motion: Motion | None, moving: Sequence[Box]) -> bool:
        """Take the camera's motion, and tell whether this is still the same view."""
        if view.shape != self._pixels.shape:
            return False
        self._drift = self._drift if motion is None else motion @ self._drift
        self._pixels = _exposed_like(self._pixels, view)
        clear = self._known & ~mask_of(view.shape, moving)
        clear &= view.max(axis=2) > BLACK  # Bars and a lens's rim stay the same in any view.
        if clear.mean() < 0.1:
            return extent(then(self._drift, motion)) <= self._shake
        # The corners that were followed may all be on what moves, so the pixels have the last word.
        shifted = self._shifted(view)
        errors = [cv2.absdiff(view, one)[clear].mean() for one in (shifted, self._pixels)]
        if errors[0] >= errors[1]:
            self._drift, shifted = STILL, self._pixels
        if extent(self._drift) > self._shake:
            return False
        # Driving straight ahead keeps the levels and loses the edges. New light does the opposite.
        is_alike = _changed(view, shifted, _SHADE)[clear].mean() < _NEW_VIEW
        edges = _edges(view)[clear], _edges(shifted)[clear]
        return _edges_agree(*edges, _UNRELATED if is_alike and motion is not None else _UNLIKE)

    def _shifted(self, view: Pixels) -> Pixels:
        """Give the scenery moved along with the camera, and the view where that leaves a border."""
        size = np.diag([view.shape[1], view.shape[0], 1])
        matrix, moved = (size @ self._drift @ np.linalg.inv(size))[:2], view.copy()
        cv2.warpAffine(
            self._pixels, matrix, view.shape[1::-1], moved, borderMode=cv2.BORDER_TRANSPARENT
        )
        return moved

    def is_new(self, view: Pixels, box: Box, covered: Sequence[Box] = ()) -> bool | None:
        """Tell whether what is in a box was not there before. None: that is not known."""
        return differs(view, self._pixels, box, self._known & ~mask_of(view.shape, covered))

    def stranger(self, view: Pixels, within: Box, near: Box, covered: Sequence[Box]) -> Box | None:
        """Give the largest patch that is not scenery, reaches into a box and keeps near it."""
        foreign = _changed(view, self._pixels) & self._known & ~mask_of(view.shape, covered)
        foreign &= mask_of(view.shape, [near])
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
        self._shake = _SHAKE
        taken = ~mask_of(view.shape, covered) & (~_changed(view, self._last) | ~self._known)
        self._pixels[taken], self._last = view[taken], view
        self._known |= taken

    def clear(self, view: Pixels, place: Box, covered: Sequence[Box]) -> None:
        """Take in at once the place of a thing that has gone."""
        part = mask_of(view.shape, [place])
        self._pixels[part] = view[part]
        self._known[part] = ~mask_of(view.shape, covered)[part]
