"""Cuts a region out of a frame, and puts what was found in it back in the frame's terms."""

from collections.abc import Iterable
from math import ceil, floor

import numpy as np

from egomas_ros.facts import Box
from egomas_ros.models.interfaces import Pixels

WHOLE: Box = (0.0, 0.0, 1.0, 1.0)
BLACK = 8  # The most that video compression makes of it.


def cut(pixels: Pixels, box: Box) -> Pixels:
    """Give a box's pixels, and at least one."""
    height, width = pixels.shape[:2]
    top, left = min(floor(box[1] * height), height - 1), min(floor(box[0] * width), width - 1)
    bottom, right = max(ceil(box[3] * height), top + 1), max(ceil(box[2] * width), left + 1)
    return np.ascontiguousarray(pixels[top:bottom, left:right])


def in_frame(box: Box, region: Box) -> Box:
    """Turn a box in a region into a box in the whole frame."""
    left, top, right, bottom = region
    width, height = right - left, bottom - top
    return (
        left + box[0] * width,
        top + box[1] * height,
        min(left + box[2] * width, 1.0),
        min(top + box[3] * height, 1.0),
    )


def around(boxes: Iterable[Box]) -> Box:
    """Give the smallest box that holds some others."""
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def widened(box: Box, share: float, least: float = 0.0) -> Box:
    """Add a share of a box's size on each side, and make each side `least` of the frame's."""
    across, down = (
        max(length * share, (least - length) / 2) for length in (box[2] - box[0], box[3] - box[1])
    )
    return (
        max(box[0] - across, 0.0),
        max(box[1] - down, 0.0),
        min(box[2] + across, 1.0),
        min(box[3] + down, 1.0),
    )


def picture_in(pixels: Pixels) -> Box:
    """Give a frame's box without any black bars, on which a model would spend its pixels."""
    height, width = pixels.shape[:2]
    rows = np.flatnonzero(pixels[:, :: max(width // 32, 1), 1].max(axis=1) > BLACK)
    columns = np.flatnonzero(pixels[:: max(height // 32, 1), :, 1].max(axis=0) > BLACK)
    if not (len(rows) and len(columns)):
        return WHOLE
    top, bottom = _between_bars(int(rows[0]), int(rows[-1]) + 1, height)
    left, right = _between_bars(int(columns[0]), int(columns[-1]) + 1, width)
    return left, top, right, bottom


def _between_bars(start: int, end: int, length: int) -> tuple[float, float]:
    """Bars come in equal pairs, which the dark of a night does not."""
    bar = min(start, length - end, length // 3) / length
    return bar, 1 - bar
