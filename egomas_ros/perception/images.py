"""A camera's frame, and `Image` and `CompressedImage` messages turned into RGB pixels."""

import contextlib
import functools
import io
import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.perception.contrast import brighten, stretch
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
_FULL_COLOUR = {"nv24": (0, 1), "nv42": (1, 0)}  # Where U and V are in each pair.
_LAYOUTS: dict[str, tuple[int, int | None]] = {
    "rgb": (3, None),
    "bgr": (3, cv2.COLOR_BGR2RGB),
    "rgba": (4, cv2.COLOR_RGBA2RGB),
    "bgra": (4, cv2.COLOR_BGRA2RGB),
    "mono": (1, cv2.COLOR_GRAY2RGB),
    **{f"bayer_{pattern}": (1, code) for pattern, code in _BAYER.items()},
}
_NUMBERS = {"8u": "u1", "16u": "u2", "16s": "i2", "32s": "i4", "32f": "f4", "64f": "f8"}
# Each encoding's channels, kind of number, and conversion to RGB.
_PACKED: dict[str, tuple[int, str, int | None]] = {
    **{f"{name}{8 * n}": (k, f"u{n}", to) for name, (k, to) in _LAYOUTS.items() for n in (1, 2)},
    **{f"{name}c1": (1, kind, cv2.COLOR_GRAY2RGB) for name, kind in _NUMBERS.items()},
    **{f"{8 * n}uc3": (3, f"u{n}", cv2.COLOR_BGR2RGB) for n in (1, 2)},
    **{f"{8 * n}uc4": (4, f"u{n}", cv2.COLOR_BGRA2RGB) for n in (1, 2)},
    **dict.fromkeys(("yuv422", "uyvy"), (2, "u1", cv2.COLOR_YUV2RGB_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv", "yuy2"), (2, "u1", cv2.COLOR_YUV2RGB_YUY2)),
}
_CONTAINERS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP")
REPUBLISH = "image_transport's `republish` can turn it into a raw or a compressed image"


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


def label_of(message: Any) -> str:
    """Give what a message says of its own encoding, in lower case."""
    return str(getattr(message, "format", None) or getattr(message, "encoding", "")).lower()


def decode(message: Any, *, rough: bool = False) -> Pixels:
    """Give an image's pixels, or raise `InputError`. A `rough` copy is smaller and far cheaper."""
    # Some drivers put a JPEG into an `Image`.
    is_raw = hasattr(message, "step") and "jp" not in label_of(message)
    try:
        pixels = (_raw if is_raw else _compressed)(message, rough)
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
    if values.dtype != np.uint8:
        is_grey = conversion == cv2.COLOR_GRAY2RGB
        values = stretch(values.reshape(values.shape[:2])) if is_grey else brighten(values)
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
    if encoding in _FULL_COLOUR:
        return _full_colour(data, width, height, int(message.step), _FULL_COLOUR[encoding])
    if encoding not in _PACKED:
        raise InputError(
            f"the image encoding {message.encoding[:40]!r} is not supported; "
            "have the driver publish rgb8, or compressed"
        )
    channels, kind, conversion = _PACKED[encoding]
    used = width * channels * np.dtype(kind).itemsize
    # cv_bridge goes by the step, and with none gives the first row over and over.
    is_plain = message.step == used and data.size == used * height
    values = _through_bridge(message) if is_plain and not rough else None
    if values is None:
        rows = _rows(data, height, int(message.step) or used, used)
        if rough and (skip := height // _ROUGH_ROWS) > 1:
            # An odd step takes a Bayer pattern's two kinds of row in turn.
            rows = rows[:: skip | 1 if encoding.startswith("bayer") else skip]
        rows = np.ascontiguousarray(rows)
        values = rows.view(f"{'>' if message.is_bigendian else '<'}{kind}")
    return _to_rgb(values.reshape(-1, width, channels), conversion)


def _planes(data: Pixels, width: int, height: int, step: int) -> Pixels:
    if step * 2 >= width * 3 and data.size == step * height:
        step = step * 2 // 3  # The driver counts the colour plane into the step.
    elif data.size == step * height and height % 3 == 0:
        return _rows(data, height, step, width)  # The driver counts it into the height.
    return _rows(data, height * 3 // 2, step or width, width)


def _full_colour(data: Pixels, width: int, height: int, step: int, order: Sequence[int]) -> Pixels:
    if not step or data.size == step * height:  # The driver counts the colour into the step.
        step = step // 3 or width
    light = _rows(data, height, step, width)
    pairs = _rows(data[step * height :], height, 2 * step, 2 * width).reshape(height, width, 2)
    # As YUYV of twice the width, it gets the same colours as the other encodings.
    u, v = (pairs[..., place] for place in order)
    doubled = np.dstack([light, u, light, v]).reshape(height, 2 * width, 2)
    return _to_rgb(doubled, cv2.COLOR_YUV2RGB_YUY2)[:, ::2]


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
    width, height, is_deep = _stated_size(data.tobytes(), label_of(message))
    _check_size(width, height)
    original, _, stored = label_of(message).partition(";")
    flags = cv2.IMREAD_ANYCOLOR | cv2.IMREAD_ANYDEPTH
    if rough and "bayer" not in original and not is_deep:
        flags = next((flag for n, flag in _REDUCED.items() if height >= n * _LEAST_ROWS), flags)
    values = cv2.imdecode(data, flags | cv2.IMREAD_IGNORE_ORIENTATION)
    if values is None:
        raise InputError("the compressed image is damaged")
    if values.ndim == 2:
        pattern = original.strip().removeprefix("bayer_")[:4]
        return _to_rgb(values, _BAYER.get(pattern, cv2.COLOR_GRAY2RGB))
    # image_transport names the order of the channels, but leaves them as they were in a TIFF.
    order = stored.partition("compressed")[2].strip() or (original if "tiff" in stored else "")
    return _to_rgb(values, None if order.startswith("rgb") else cv2.COLOR_BGR2RGB)


def _stated_size(data: bytes, label: str) -> tuple[int, int, bool]:
    """Read the header alone, so that a small file cannot unpack to a huge image.

    The last value tells whether it may have more than 8 bits, which a reduced copy would lose.
    """
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            with Image.open(io.BytesIO(data), formats=_CONTAINERS) as image:
                return *image.size, image.format in ("PNG", "TIFF")
    except Image.DecompressionBombError as error:
        raise InputError(f"the image has more than {MAX_PIXELS:,} pixels") from error
    except (OSError, ValueError) as error:
        if not data or re.search("jpe?g|png|tiff|bmp|webp", label):
            raise InputError("the compressed image is damaged") from error
        raise InputError(
            f"the image is compressed as {label[:40]!r}, not as JPEG, PNG, TIFF, BMP, WebP or "
            f"video; {REPUBLISH}"
        ) from error
