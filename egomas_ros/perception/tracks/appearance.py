"""What a thing looks like, by its colours alone. Nothing here looks at a face."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.facts import Box
from egomas_ros.models.interfaces import Pixels

_GRID = (12, 24)
_BANDS = 4


def region(shape: tuple[int, ...], box: Box) -> tuple[slice, slice]:
    """Give the rows and columns of a box: at least one of each, and inside the frame."""

    def along(low: float, high: float, size: int) -> slice:
        first = min(max(int(low * size), 0), size - 1)
        return slice(first, min(max(round(high * size), first + 1), size))

    return along(box[1], box[3], shape[0]), along(box[0], box[2], shape[1])


@dataclass(frozen=True, eq=False)
class Appearance:
    """A box's mix of colours, which outlasts a change of pose, and how they are laid out."""

    mix: NDArray[np.float32]
    layout: NDArray[np.float32]

    @classmethod
    def of(cls, pixels: Pixels, box: Box) -> "Appearance":
        """Take it from a frame."""
        patch = cv2.resize(pixels[region(pixels.shape, box)], _GRID, interpolation=cv2.INTER_AREA)
        colours: Any = cv2.cvtColor(patch, cv2.COLOR_RGB2LAB)
        middle = colours[:, 2:-2].clip([0, 88, 88], [255, 167, 167]).astype(np.uint8)
        mix: Any = cv2.calcHist([middle], [0, 1, 2], None, [6, 5, 5], [0, 256, 88, 168, 88, 168])
        return cls(mix.ravel() / max(mix.sum(), 1), colours[:, 1:-1].astype(np.float32))

    def likeness(self, other: "Appearance") -> float:
        """Compare the mixes, from 0 to 1."""
        return float(np.sqrt(self.mix * other.mix).sum())

    def distance(self, other: "Appearance") -> float:
        """Give the levels by which the least alike band, from head to foot, differs."""
        mine, theirs = (np.sort(one.layout.reshape(_BANDS, -1, 3), axis=1) for one in (self, other))
        return float(np.abs(mine - theirs).mean(axis=1).sum(axis=1).max())
