"""Opens photographs: their pixels as a viewer shows them, and when they were taken."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Pixels
from egomas_ros.recordings.kinds import HEIF_SUFFIXES

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "AVIF", "HEIF")
_MOST_PIXELS = 120_000_000
_LONGEST_SIDE = 4096


@dataclass(frozen=True)
class PhotoInfo:
    """`taken` has a zone if the camera noted one. `saved` may be when it was edited."""

    taken: datetime | None
    saved: datetime | None
    pages: int


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    if path.suffix.lower() in HEIF_SUFFIXES:
        import pillow_heif  # Its codecs are large.

        pillow_heif.register_heif_opener()
    Image.init()
    too_large = f"it has more than {_MOST_PIXELS:,} pixels; scale it down"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Of its size, and of broken EXIF.
            with Image.open(path, formats=[f for f in _FORMATS if f in Image.OPEN]) as image:
                if image.width * image.height > _MOST_PIXELS:
                    raise InputError(too_large)
                yield image
    except InputError:
        raise
    except Image.DecompressionBombError as error:
        raise InputError(too_large) from error
    except UnidentifiedImageError as error:
        raise InputError("it holds no picture that can be read; save it as JPEG or PNG") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"it cannot be read as a picture ({error}); copy it again") from error


def _exif_time(written: object, fraction: object = "", offset: object = "") -> datetime | None:
    clock, part, zone = (str(value or "").strip("\0 ") for value in (written, fraction, offset))
    try:
        moment = datetime.strptime(clock[:19].replace("-", ":"), "%Y:%m:%d %H:%M:%S")
    except ValueError:  # A camera with no clock writes zeros or blanks.
        return None
    with suppress(ValueError):
        moment = moment.replace(microsecond=int(part.ljust(6, "0")[:6]))
    with suppress(ValueError):
        moment = moment.replace(tzinfo=datetime.strptime(zone, "%z").tzinfo)
    return moment if 1970 < moment.year < 2038 else None


def photo_info(path: Path) -> PhotoInfo:
    """Read the header alone."""
    tag = ExifTags.Base
    with _opened(path) as image:
        # A PNG's own method would decode all of it to look for more.
        main = Image.Image.getexif(image) if image.format == "PNG" else image.getexif()
        exif = {**main, **main.get_ifd(ExifTags.IFD.Exif)}
        pages = getattr(image, "n_frames", 1) if image.format in ("TIFF", "WEBP", "PNG") else 1
    original = (tag.DateTimeOriginal, tag.SubsecTimeOriginal, tag.OffsetTimeOriginal)
    saved = (tag.DateTime, tag.SubsecTime, tag.OffsetTime)
    return PhotoInfo(_exif_time(*map(exif.get, original)), _exif_time(*map(exif.get, saved)), pages)


def photo_pixels(path: Path, side: int = _LONGEST_SIDE) -> Pixels:
    """Give it upright, with a longer side of at most `side`, or raise `InputError`."""
    # Imported here, since finding recordings needs no OpenCV.
    from egomas_ros.perception.contrast import stretch
    from egomas_ros.perception.images import shrink

    with _opened(path) as image:
        scale = min(side / max(image.size), 1)
        image.draft(None, (max(int(image.width * scale), 1), max(int(image.height * scale), 1)))
        shown = ImageOps.exif_transpose(image)
        if shown.mode.startswith(("I", "F")):  # More than eight bits of grey.
            values = np.asarray(shown)
            deep = values.astype(np.uint16 if values.itemsize == 2 else np.float32)
            shown = Image.fromarray(stretch(deep))
        elif shown.has_transparency_data:
            paper = Image.new("RGBA", shown.size, "white")
            shown = Image.alpha_composite(paper, shown.convert("RGBA"))
        return shrink(np.array(shown.convert("RGB")), side)
