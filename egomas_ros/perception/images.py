"""A camera's frame, and `Image` and `CompressedImage` messages turned into RGB pixels."""

import contextlib
import functools
import io
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.records import Pose

MAX_PIXELS = 40_000_000  # A little over 8K.
THUMBNAIL_SIDE = 240

# OpenCV names a Bayer pattern by its second row, and ROS by its first.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2RGB,
    "bggr": cv2.COLOR_BayerRG2RGB,
    "gbrg": cv2.COLOR_BayerGR2RGB,
    "grbg": cv2.COLOR_BayerGB2RGB,
}
_PLANAR = {"nv12": cv2.COLOR_YUV2RGB_NV12, "nv21": cv2.COLOR_YUV2RGB_NV21}
_ROUGH_ROWS, _LEAST_ROWS = 144, 90
_REDUCED = {
    8: cv2.IMREAD_REDUCED_COLOR_8,
    4: cv2.IMREAD_REDUCED_COLOR_4,
    2: cv2.IMREAD_REDUCED_COLOR_2,
}
_DEPTH = ("16uc1", "16sc1", "32fc1", "64fc1")
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
# Each encoding's channels, bytes a channel, and conversion to RGB.
_PACKED: dict[str, tuple[int, int, int | None]] = {
    **{f"{name}{8 * size}": (n, size, to) for name, (n, to) in _LAYOUTS.items() for size in (1, 2)},
    "8uc1": (1, 1, cv2.COLOR_GRAY2RGB),
    "8uc3": (3, 1, cv2.COLOR_BGR2RGB),
    "8uc4": (4, 1, cv2.COLOR_BGRA2RGB),
    **dict.fromkeys(("yuv422", "uyvy"), (2, 1, cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv", "yuy2"), (2, 1, cv2.COLOR_YUV2RGB_YUY2)),
}


@dataclass(frozen=True, slots=True)
class Frame:
    """`preview` is a cheaper way to a rough copy, of any size and proportions."""

    stamp: int
    pixels: Callable[[], Pixels]
    preview: Callable[[], Pixels] | None = None
    camera: str = ""
    pose: Pose | None = None
    place: str = ""
    name: str = ""  # Under which the robot keeps it, if it does.

    def turned(self, degrees: int) -> "Frame":
        """Give the frame of a camera that is mounted on its side or upside down, upright."""
        if not degrees:
            return self
        rough = self.preview or self.pixels
        return replace(
            self,
            pixels=lambda: turn(self.pixels(), degrees),
            preview=lambda: turn(rough(), degrees),
        )


def turn(pixels: Pixels, degrees: int) -> Pixels:
    """Turn clockwise by a multiple of 90 degrees."""
    return np.ascontiguousarray(np.rot90(pixels, -degrees // 90))


def is_depth(message: Any) -> bool:
    """Tell whether an image holds distances, which cannot be captioned."""
    label = (message.format if hasattr(message, "format") else message.encoding).lower()
    return "compresseddepth" in label or label.partition(";")[0].strip() in _DEPTH


def decode(message: Any, *, rough: bool = False) -> Pixels:
    """Give an image's pixels, or raise `InputError`. A `rough` copy is smaller and far cheaper."""
    if is_depth(message):
        raise InputError("the image is a depth image; use a colour or grey camera")
    try:
        pixels = (_compressed if hasattr(message, "format") else _raw)(message, rough)
    except cv2.error as error:
        raise InputError(f"the image cannot be decoded: {error.err}") from error
    return np.ascontiguousarray(pixels)


def shrink(pixels: Pixels, side: int) -> Pixels:
    """Scale down, if need be, so that the longer side is `side`."""
    height, width = pixels.shape[:2]
    if (scale := side / max(height, width)) >= 1:
        return pixels
    size = (max(round(width * scale), 1), max(round(height * scale), 1))
    # Averaging is many times faster by halves than by any other ratio.
    small: Any = pixels
    while small.shape[1] >= 2 * size[0] and small.shape[0] >= 2 * size[1]:
        small = cv2.resize(small, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    return np.asarray(cv2.resize(small, size, interpolation=cv2.INTER_LINEAR), np.uint8)


def to_jpeg(pixels: Pixels, quality: int = 90) -> bytes:
    """Compress RGB pixels."""
    bgr = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
    return bytes(cv2.imencode(".jpg", bgr, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes())


def _check_size(width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"the image is {width}x{height}; it must have 1 to {MAX_PIXELS:,} pixels")


def _to_rgb(values: NDArray[Any], conversion: int | None) -> Pixels:
    if values.dtype.itemsize == 2:
        values = cv2.convertScaleAbs(values.astype(np.uint16), alpha=255 / 65535)
    return values if conversion is None else np.asarray(cv2.cvtColor(values, conversion), np.uint8)


def _rows(data: Pixels, count: int, step: int, used: int) -> Pixels:
    """Cut the padding from each row. The last row may lack it."""
    if step < used or data.size < step * (count - 1) + used:
        raise InputError(
            f"the image has {data.size} bytes, too few for its size, encoding and step"
        )
    return np.ndarray((count, used), np.uint8, data, strides=(step, 1))


def _raw(message: Any, rough: bool) -> Pixels:
    width, height, encoding = int(message.width), int(message.height), message.encoding.lower()
    _check_size(width, height)
    data = np.frombuffer(message.data, np.uint8)
    if encoding in _PLANAR:
        planes = _planes(data, width, height, int(message.step))
        return _to_rgb(np.ascontiguousarray(planes), _PLANAR[encoding])
    if encoding not in _PACKED:
        raise InputError(f"the image encoding {message.encoding[:40]!r} is not supported")
    channels, size, conversion = _PACKED[encoding]
    used = width * channels * size
    values = _through_bridge(message) if data.size == used * height and not rough else None
    if values is None:
        rows = _rows(data, height, int(message.step) or used, used)
        if rough and (skip := height // _ROUGH_ROWS) > 1:
            # An odd step takes a Bayer pattern's two kinds of row in turn.
            rows = rows[:: skip | 1 if encoding.startswith("bayer") else skip]
        rows = np.ascontiguousarray(rows)
        values = rows.view(f"{'>' if message.is_bigendian else '<'}u{size}")
    return _to_rgb(values.reshape(-1, width, channels), conversion)


def _planes(data: Pixels, width: int, height: int, step: int) -> Pixels:
    if step * 2 >= width * 3 and data.size == step * height:
        step = step * 2 // 3  # The driver counts the colour plane into the step.
    elif data.size == step * height and height % 3 == 0:
        return _rows(data, height, step, width)  # The driver counts it into the height.
    return _rows(data, height * 3 // 2, step or width, width)


@functools.cache
def _bridge() -> Any:
    # A cv_bridge built for another NumPy prints a page of errors, and fails in several ways.
    with contextlib.suppress(Exception), contextlib.redirect_stderr(io.StringIO()):
        from cv_bridge import CvBridge

        bridge = CvBridge()
        bridge.encoding_to_dtype_with_channels("rgb8")
        return bridge
    return None


def _through_bridge(message: Any) -> NDArray[Any] | None:
    """Let cv_bridge unpack the encodings that it knows. Its versions differ in which."""
    if bridge := _bridge():
        with contextlib.suppress(Exception):
            return np.asarray(bridge.imgmsg_to_cv2(message, "passthrough"))
    return None


def _compressed(message: Any, rough: bool) -> Pixels:
    data = np.frombuffer(message.data, np.uint8)
    width, height = _stated_size(data.tobytes())
    _check_size(width, height)
    original, _, stored = message.format.lower().partition(";")
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    if rough and "bayer" not in original:
        flags = next((flag for n, flag in _REDUCED.items() if height >= n * _LEAST_ROWS), flags)
    values = cv2.imdecode(data, flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if values is None or values.dtype not in (np.uint8, np.uint16):
        raise InputError("the compressed image is damaged")
    if values.ndim == 2:
        pattern = original.strip().removeprefix("bayer_")[:4]
        return _to_rgb(values, _BAYER.get(pattern, cv2.COLOR_GRAY2RGB))
    # image_transport says so when it has compressed the channels in the other order.
    return _to_rgb(values, None if "compressed rgb" in stored else cv2.COLOR_BGR2RGB)


def _stated_size(data: bytes) -> tuple[int, int]:
    """Read the header alone, so that a small file cannot unpack to a huge image."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(io.BytesIO(data), formats=("JPEG", "PNG", "TIFF", "BMP")) as image:
                return image.size
    except Image.DecompressionBombError as error:
        raise InputError(f"the image has more than {MAX_PIXELS:,} pixels") from error
    except (OSError, ValueError) as error:
        raise InputError("the compressed image is not JPEG, PNG, TIFF or BMP") from error
