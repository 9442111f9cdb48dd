"""Turns a video's decoded frames into the pictures that a player would show."""

from __future__ import annotations

import struct
from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.contrast import stretch

_PQ, _HLG, _BT2020 = 16, 18, 9  # As ITU-T H.273 numbers transfers and primaries.
_WHITE = 203  # The nits of white paper in HDR, by ITU-R BT.2408.
_KNEE = 0.75  # Of white. Brighter light is squeezed into what is left.
_GAMMA = 2.2
_TO_BT709 = np.array(
    [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]]
)
_LUMINANCE = np.array([[0.2627, 0.678, 0.0593]])
_MOST_OBLONG = 8  # No real pixel is wider or taller than that.
_ROUGH_SIDE = 384


@cache
def _light(transfer: int) -> NDArray[np.float32]:
    """Give the light for each 16-bit code, by ITU-R BT.2100: the scene's for HLG, else white 1."""
    code = np.linspace(0, 1, 2**16)
    if transfer == _PQ:
        root = code ** (1 / 78.84375)
        ratio = np.maximum(root - 0.8359375, 0) / (18.8515625 - 18.6875 * root)
        light = ratio ** (1 / 0.1593017578125) * 10_000 / _WHITE
    elif transfer == _HLG:
        upper = (np.exp((code - 0.55991073) / 0.17883277) + 0.28466892) / 12
        light = np.where(code <= 0.5, code**2 / 3, upper)
    else:
        light = code**_GAMMA
    return light.astype(np.float32)


def _tone_mapped(codes: NDArray[Any], transfer: int, *, wide: bool) -> Pixels:
    light: Any = _light(transfer)[codes]
    if transfer == _HLG:  # As a display of 1,000 nits shows it.
        light *= (cv2.transform(light, _LUMINANCE) ** 0.2 * (1000 / _WHITE))[..., None]
    if wide:
        light = np.maximum(cv2.transform(light, _TO_BT709), 0)
    if transfer in (_PQ, _HLG):  # All channels are dimmed alike, which keeps the hue.
        peak = np.maximum(np.maximum(light[..., 0], light[..., 1]), light[..., 2]).clip(_KNEE)
        over = peak - _KNEE
        light *= ((_KNEE + over / (1 + over / (1 - _KNEE))) / peak)[..., None]
    return np.asarray(cv2.convertScaleAbs(cv2.pow(light, 1 / _GAMMA), alpha=255), np.uint8)


def _matrix(frame: Any) -> tuple[float, ...]:
    """Give the a, b, c, d by which a point x, y is shown at ax + cy, bx + dy."""
    try:
        found = frame.side_data.get("DISPLAYMATRIX")
    except ValueError:  # An older PyAV fails on side data that it has no name for.
        angle = np.radians(frame.rotation)
        return np.cos(angle), -np.sin(angle), np.sin(angle), np.cos(angle)
    return struct.unpack_from("=2i4x2i", bytes(found)) if found else (1, 0, 0, 1)


@dataclass(frozen=True)
class Display:
    """How a stream asks to be shown. FFmpeg itself heeds its YUV matrix and range."""

    matrix: tuple[float, ...]
    pixel_width: float
    transfer: int
    is_wide: bool  # Its primaries are BT.2020's.

    @classmethod
    def of(cls, stream: Any, first: Any) -> Display:
        """Read it from the first frame alone: a frame whose side data is read is freed late."""
        codec, shape = stream.codec_context, float(stream.sample_aspect_ratio or 1)
        shape = shape if 1 / _MOST_OBLONG <= shape <= _MOST_OBLONG else 1
        return cls(_matrix(first), shape, codec.color_trc, codec.color_primaries == _BT2020)

    @property
    def needs_mapping(self) -> bool:
        """Tell whether its colours are beyond an ordinary screen's."""
        return self.is_wide or self.transfer in (_PQ, _HLG)

    def show(self, frame: Any, side: int = 0) -> Pixels:
        """Give a frame's pixels, with a longer side of at most `side` if that is given."""
        width, height = frame.width * self.pixel_width, frame.height
        scale = min(side / max(width, height), 1) if side else 1
        size = {"width": max(round(width * scale), 1), "height": max(round(height * scale), 1)}
        if frame.format.name.startswith(("gray12", "gray14", "gray16")):
            grey = stretch(frame.to_ndarray(format="gray16le", **size))
            pixels: Any = cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB)
        elif self.needs_mapping:
            codes = frame.to_ndarray(format="rgb48le", **size)
            pixels = _tone_mapped(codes, self.transfer, wide=self.is_wide)
        else:
            pixels = frame.to_ndarray(format="rgb24", **size)
        a, b, c, d = self.matrix
        if abs(b) > abs(a):
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        return np.ascontiguousarray(pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1])


@dataclass(frozen=True, slots=True)
class Picture:
    """A decoded frame, which gives its RGB pixels when it is called."""

    frame: Any
    display: Display

    def __call__(self) -> Pixels:
        """Convert it."""
        return self.display.show(self.frame)

    def preview(self) -> Pixels:
        """Give it small where mapping its colours is costly, and else as it is."""
        return self.display.show(self.frame, _ROUGH_SIDE if self.display.needs_mapping else 0)
