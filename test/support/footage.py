"""Videos and photographs as real devices write them."""

import av
import numpy as np
from PIL import ExifTags, Image
from support.recorded import picture

from egomas_ros.times import SECOND

T0 = 1773151500 * SECOND  # 2026-03-10T14:05:00Z.
NEW_YORK = "America/New_York"  # Four hours behind, then.
_QUIET = {"preset": "ultrafast", "x265-params": "log-level=none"}


def film(path, colours=("red",), *, seconds=2, rate=2, codec="libx264", form=None, start=0, **more):
    """Each colour lasts `seconds`. `more` has `tags` for the file, `track` tags and `options`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tags = more.get("tags", {})
    options = {"movflags": "use_metadata_tags"} if any("." in key for key in tags) else {}
    with av.open(str(path), "w", format=form, options=options) as container:
        container.metadata.update(tags)
        coding = {**_QUIET, "g": "4", **more.get("options", {})} if "x26" in codec else {}
        stream = container.add_stream(codec, rate=rate, options=coding)
        stream.metadata.update(more.get("track", {}))
        stream.width, stream.height = 64, 48
        stream.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for number in range(len(colours) * seconds * rate):
            pixels = picture(colours[number // (seconds * rate)])
            pixels[:8, :8] += number % 4 * 3  # So that no frame is like its neighbour.
            frame = av.VideoFrame.from_ndarray(pixels, format="rgb24")
            frame.pts = start * rate + number
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def joined(path, *parts):
    path.write_bytes(b"".join(part.read_bytes() for part in parts))
    return path


def photo(path, pixels="red", *, orientation=1, **exif):
    """`exif` is by the names of tags."""
    path.parent.mkdir(parents=True, exist_ok=True)
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = orientation
    if exif:
        tags[ExifTags.IFD.Exif] = {ExifTags.Base[name]: value for name, value in exif.items()}
    image = Image.fromarray(np.asarray(picture(pixels) if isinstance(pixels, str) else pixels))
    image.save(path, **({"exif": tags.tobytes()} if exif or orientation > 1 else {}))
    return path


def timeline(stored):
    """Give each observation's agent, seconds from T0 and colour."""
    return [(seen.agent, (seen.start - T0) / SECOND, seen.text.split()[1]) for seen in stored]
