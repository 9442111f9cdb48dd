"""Names the colour of a thing in a box, from its pixels alone. A wrong one is worse than none."""

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.facts import Box
from egomas_ros.models.interfaces import Pixels

COLOURS = (
    "black", "grey", "white", "brown", "red", "orange", "yellow", "green", "blue", "purple", "pink",
)  # fmt: skip
_UNSURE = len(COLOURS)  # A pixel between two names, such as a cream or a slate one.

_GRID = 24  # Pixels taken along each side of a box.
_AROUND = 0.2  # The band that shows a box's background, as a share of its size.
_FEWEST_PIXELS = 6  # Across a box. Video keeps no colour for less.
_LEAST_SHARE, _LEAST_LEAD = 0.5, 2.0
_LEAST_TINT = 6  # Levels between channels, below which a camera is monochrome.
_LEAST_LIGHT = 50  # The level of a frame's highlights, below which all looks black.

_ALONG = (np.arange(_GRID) + 0.5) / _GRID
# The corners of a box are mostly background.
_CENTRED = np.exp(-((_ALONG[:, None] - 0.5) ** 2 + (_ALONG - 0.5) ** 2) / (2 * 0.27**2))

_Levels = NDArray[np.float32]


def colour_of(pixels: Pixels, box: Box) -> str:
    """Give an everyday colour word, or nothing if it is mixed, unsure or not to be seen."""
    ranked = sorted(colour_shares(pixels, box).items(), key=lambda named: -named[1])
    if not ranked:
        return ""
    (colour, share), (_, second) = ranked[:2]
    if colour == "black" and np.median(_sample(pixels, (0, 0, 1, 1))) < _LEAST_LIGHT:
        return ""  # At dusk the sky is bright, and all beneath it looks black.
    return colour if share >= _LEAST_SHARE and share >= _LEAST_LEAD * second else ""


def colour_shares(pixels: Pixels, box: Box) -> dict[str, float]:
    """Give each colour's share of the thing in a box. Empty: the frame cannot show its colour."""
    height, width = pixels.shape[:2]
    left, top, right, bottom = box
    if min((right - left) * width, (bottom - top) * height) < _FEWEST_PIXELS:
        return {}
    if is_monochrome(pixels) or (light := _light(_sample(pixels, (0, 0, 1, 1)))) is None:
        return {}
    names = _name(_sample(pixels, box) / light)
    votes = np.bincount(names.ravel(), _CENTRED.ravel(), _UNSURE + 1)
    # What also lies around the box counts for less in it, as it may be showing through.
    across, down = (right - left) * _AROUND, (bottom - top) * _AROUND
    wider = _sample(pixels, (left - across, top - down, right + across, bottom + down))
    band = np.ones((_GRID, _GRID), bool)
    band[2:-2, 2:-2] = False
    around = np.bincount(_name(wider / light)[band], minlength=_UNSURE + 1) / band.sum()
    votes = votes * (1 - 0.5 * around)
    return dict(zip(COLOURS, (votes / votes.sum()).tolist(), strict=False))


def is_monochrome(pixels: Pixels) -> bool:
    """Tell whether a frame has no colours, as from a grey or an infrared camera."""
    step = max(min(pixels.shape[:2]) // 96, 1)
    red, green, blue = cv2.split(np.ascontiguousarray(pixels[::step, ::step]))
    return bool(max(cv2.absdiff(red, green).max(), cv2.absdiff(green, blue).max()) < _LEAST_TINT)


def _sample(pixels: Pixels, box: Box) -> _Levels:
    """Take single pixels: averaging red and blue stripes would make purple."""
    height, width = pixels.shape[:2]
    rows = ((box[1] + _ALONG * (box[3] - box[1])) * height).astype(int).clip(0, height - 1)
    columns = ((box[0] + _ALONG * (box[2] - box[0])) * width).astype(int).clip(0, width - 1)
    return np.asarray(pixels[rows[:, None], columns], np.float32)


def _light(frame: _Levels) -> _Levels | None:
    """Estimate the levels of white under the frame's light, from its bright, pale parts."""
    levels = frame.reshape(-1, 3)
    most, least = levels.max(axis=1), levels.min(axis=1)
    highlights = float(np.quantile(most, 0.97))
    if highlights < _LEAST_LIGHT:
        return None
    pale = levels[(most >= 0.6 * highlights) & (most < 250) & (least > 0.6 * most)]
    tint = np.ones(3)
    if len(pale) >= len(levels) / 20:
        usual = np.median(pale, axis=0)
        tint = (usual / usual.max()) ** 0.7  # Not all of it: the wall may really be cream.
    return np.asarray(tint * max(highlights, 190), np.float32)


def _name(levels: _Levels) -> NDArray[np.intp]:
    """Give each pixel's place in `COLOURS`. The first rule that holds decides."""
    hue, saturation, value = cv2.split(cv2.cvtColor(levels.clip(0, 1), cv2.COLOR_RGB2HSV))
    chroma = saturation * value
    plain = (saturation < 0.16) | (chroma < 0.07)
    reddish, warm = (hue < 12) | (hue >= 340), (hue >= 12) & (hue < 42)
    rules = (
        ("black", (value < 0.24) & (chroma < 0.09)),
        ("white", plain & (value > 0.72)),
        ("grey", plain & (value > 0.33) & (value < 0.62)),
        ("", plain | (saturation < 0.24)),
        ("pink", (hue >= 310) & (value > 0.6) & ((hue < 340) | (saturation < 0.5))),
        ("red", reddish & (saturation > 0.5) & (value > 0.28)),
        ("orange", warm & (saturation > 0.68) & (value > 0.78)),
        ("brown", (reddish | warm) & (value < 0.75)),
        ("yellow", (hue >= 42) & (hue < 68) & (saturation > 0.42) & (value > 0.58)),
        ("green", (hue >= 72) & (hue < 172)),
        ("blue", (hue >= 188) & (hue < 252) & (chroma > 0.12)),
        ("purple", (hue >= 258) & (hue < 325)),
    )
    places = [COLOURS.index(colour) if colour else _UNSURE for colour, _ in rules]
    return np.select([holds for _, holds in rules], places, _UNSURE)
