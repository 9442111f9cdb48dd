"""How the camera moved between two frames."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.facts import Box

# Takes a point of one frame to its place in a later one, both as shares of the frame.
Motion = NDArray[np.float64]
STILL: Motion = np.eye(3)

_FEWEST_CORNERS = 8
_FIXED = 0.35  # If this share of the corners stay put, it is the others that move.
_JITTER = 0.4  # Pixels.
_CORNERS = np.array([[0, 1, 0, 1], [0, 0, 1, 1], [1, 1, 1, 1]])


def between(before: NDArray[np.uint8], after: NDArray[np.uint8]) -> Motion | None:
    """Follow the corners of two small grey frames. None: they have nothing in common."""
    corners: Any = cv2.goodFeaturesToTrack(before, 80, 0.02, 6)
    if corners is None or len(corners) < _FEWEST_CORNERS:
        return None
    flow: Any = cv2.calcOpticalFlowPyrLK
    moved, found, error = flow(before, after, corners, None, winSize=(15, 15), maxLevel=3)
    good = (found[:, 0] == 1) & (error[:, 0] < 20)
    start, end = corners[good, 0], moved[good, 0]
    if (np.abs(end - start).max(axis=1, initial=0) < _JITTER).sum() >= _FIXED * len(corners):
        return STILL
    if len(start) < _FEWEST_CORNERS:
        return None
    matrix, agreeing = cv2.estimateAffinePartial2D(start, end, ransacReprojThreshold=2)
    if matrix is None or agreeing.sum() < max(_FEWEST_CORNERS, len(corners) / 4):
        return None
    size = np.diag([*before.shape[::-1], 1])
    return np.asarray(np.linalg.inv(size) @ np.vstack([matrix, [0, 0, 1]]) @ size)


def then(first: Motion | None, second: Motion | None) -> Motion | None:
    """Give one motion after another."""
    return None if first is None or second is None else second @ first


def extent(motion: Motion | None) -> float:
    """Give the furthest that it takes a corner of the frame."""
    return 1.0 if motion is None else float(np.abs(motion @ _CORNERS - _CORNERS).max())


def carried(box: Box, motion: Motion) -> Box:
    """Give where a thing that stayed put now appears, which may be outside the frame."""
    x, y, _ = motion @ [(box[0] + box[2]) / 2, (box[1] + box[3]) / 2, 1]
    scale = np.sqrt(abs(np.linalg.det(motion))) / 2
    across, down = (box[2] - box[0]) * scale, (box[3] - box[1]) * scale
    return float(x - across), float(y - down), float(x + across), float(y + down)
