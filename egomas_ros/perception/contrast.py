"""Spreads the counts of a thermal, infrared or other deep picture over the levels that show."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.models.interfaces import Pixels

_FULL = 65_535
# A picture whose counts begin below this and spread as far was made to be looked at.
_WIDE = _FULL // 4
_SAMPLED = 96  # Rows and columns, about.
_TAILS = (0.5, 99.5)  # Percent. Dead pixels and a lamp lie beyond.
_FEWEST_COUNTS = 64
_NOISE_STEPS = 32  # From black to white, at least. Else a bare wall would seem to change.


def _sample(values: NDArray[Any]) -> NDArray[np.float32]:
    """Leave out the edge, where thermal cameras put their telemetry."""
    rows, columns = values.shape[:2]
    inner = values[rows // 32 : rows - rows // 32, columns // 32 : columns - columns // 32]
    # An odd step takes each colour of a Bayer pattern in turn.
    return inner[:: rows // _SAMPLED | 1, :: columns // _SAMPLED | 1].astype(np.float32)


def _scaled(values: NDArray[Any], low: float, high: float) -> Pixels:
    above = np.nan_to_num(values.astype(np.float32) - low, nan=0).clip(0, high - low)
    return np.asarray(cv2.convertScaleAbs(above, alpha=255 / (high - low)), np.uint8)


def stretch(values: NDArray[Any]) -> Pixels:
    """Give 8 bits for a grey picture of whole numbers or floats, from coldest to hottest."""
    sample, is_whole = _sample(values), values.dtype.kind != "f"
    known = sample[np.isfinite(sample) & (sample != 0)]  # Zero is no reading.
    if not known.size:
        return np.zeros(values.shape, np.uint8)
    low, high = map(float, np.percentile(known, _TAILS))
    if values.dtype.kind == "u" and values.dtype.itemsize == 2 and low < _WIDE <= high - low:
        return _scaled(values, 0, _FULL)
    with np.errstate(invalid="ignore", over="ignore"):
        steps = np.abs(np.diff(sample, axis=1))
    noise = float(np.median(steps[np.isfinite(steps)])) if np.isfinite(steps).any() else 0
    least = _FEWEST_COUNTS if is_whole else max(abs(high), 1e-3) / 1000
    levels = np.percentile(known, np.linspace(*_TAILS, 100))
    at = int(np.diff(levels).argmax())
    gap = float(levels[at + 1] - levels[at])
    if max(least, _NOISE_STEPS * noise) < (rest := high - low - gap) < gap / 3:
        # Beside a stove, a person would look like the wall. The empty levels between are cut.
        values = values.astype(np.float32)
        values -= (values - levels[at] - rest).clip(0, gap - rest)
        high -= gap - rest
    # The steps of a detailed scene are no noise, so they cannot flatten it by much.
    span = max(high - low, min(_NOISE_STEPS * noise, 4 * (high - low)), least)
    return _scaled(values, (low + high - span) / 2, (low + high + span) / 2)


def brighten(values: NDArray[Any]) -> Pixels:
    """Give 8 bits for a colour picture of 16, which a sensor of 10 to 14 bits leaves dark."""
    colours = values[..., :3] if values.ndim == 3 else values
    high = float(np.percentile(_sample(colours), _TAILS[1]))
    return _scaled(values, 0, _FULL if high >= _WIDE else max(high, 255))
