"""Bags of four scenes: a red, a green, a blue and a yellow crate, for three seconds each."""

from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from support.recorded import ColourModels

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.messages import rosbags_maker
from egomas_ros.perception.images import to_jpeg
from egomas_ros.recordings.bags.types import COMPRESSED_IMAGE, IMAGE, typestore
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.ingesting import ingest
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

T0 = 1_773_151_500 * SECOND  # 2026-03-10T14:05:00Z
CAMERA = "/camera/image_raw/compressed"
PAINTS = {
    "red": (200, 40, 40),
    "green": (40, 170, 60),
    "blue": (40, 60, 200),
    "yellow": (220, 210, 50),
}
FOUR = [("red", 0), ("green", 3.5), ("blue", 6.5), ("yellow", 9.5)]
make = rosbags_maker(typestore())


def scene(number):
    """Sky above, floor below, the crate in the middle, and a white block that moves."""
    pixels = np.full((120, 160, 3), (110, 80, 50), np.uint8)
    pixels[:40] = (140, 190, 250)
    pixels[42:82, 55:105] = list(PAINTS.values())[number % 4]
    pixels[88:118, 5 + 35 * (number % 4) : 40 + 35 * (number % 4)] = 255
    return pixels


def crate_in(pixels):
    """Name the crate's colour, and say so if the sky is not above."""
    pixels = cv2.resize(pixels, (160, 120)).astype(int)
    paint = min(PAINTS, key=lambda name: abs(pixels[60, 80] - PAINTS[name]).sum())
    return paint if pixels[5:30].std(axis=(0, 1)).max() < 20 < pixels[10, 10, 2] - 150 else "tilted"


class CrateModels(ColourModels):
    def caption(self, images, *, prompt, max_tokens, full_size=False):
        self.calls += len(images)
        return [f"A {crate_in(image)} crate." for image in images]


def stamp(at):
    sec, nanosec = divmod(at, SECOND)
    return make("builtin_interfaces/msg/Time", sec=(sec + 2**31) % 2**32 - 2**31, nanosec=nanosec)


def header(at):
    return make("std_msgs/msg/Header", stamp=stamp(at), frame_id="camera")


def raw(at, pixels, encoding="rgb8"):
    size = {"height": len(pixels), "width": pixels.shape[1], "step": pixels[0].nbytes}
    data = pixels.tobytes()
    return make(IMAGE, header=header(at), encoding=encoding, is_bigendian=0, data=data, **size)


def packed(at, data, label):
    return make(COMPRESSED_IMAGE, header=header(at), format=label, data=data)


def jpeg(at, pixels):
    return packed(at, to_jpeg(pixels), "jpeg")


def film(topic=CAMERA, wrap=jpeg, start=T0, stamped=lambda at: at):
    """Give (topic, record time, message), twice a second."""
    times = (start + number * SECOND // 2 for number in range(24))
    return [(topic, at, wrap(stamped(at), scene(n // 6))) for n, at in enumerate(times)]


def packets(codec="libx264", *, delay=0, group=4):
    """Give the same as packets of video, each with the time when it would be sent."""
    encoder = av.CodecContext.create(codec, "w")
    encoder.width, encoder.height, encoder.pix_fmt = 160, 120, "yuv420p"
    encoder.time_base = Fraction(1, 2)
    own = f"bframes={delay}:b-adapt=0:scenecut=0:keyint={group}:repeat-headers=1:open-gop=0"
    encoder.options = {f"{codec[3:]}-params": own + (":log-level=none" if "265" in codec else "")}
    if not delay:
        encoder.options |= {"tune": "zerolatency"}
    found = []
    for number in range(24):
        frame = av.VideoFrame.from_ndarray(scene(number // 6), "rgb24")
        frame.pts = number
        found += encoder.encode(frame)
    return [(T0 + n * SECOND // 2, bytes(p)) for n, p in enumerate(found + encoder.encode(None))]


def _fill(writer, rows, store, serialise):
    with writer:
        made = {}
        for topic, at, message in sorted(rows, key=lambda row: row[1]):
            kind = message.__msgtype__
            if topic not in made:
                made[topic] = writer.add_connection(topic, kind, typestore=store)
            writer.write(made[topic], at, serialise(message, kind))


def bag(path, rows, storage="sqlite3", compression=None):
    plugin = rosbag2.StoragePlugin[storage.upper()]
    writer = rosbag2.Writer(path, version=8, storage_plugin=plugin)
    if compression:
        writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
    _fill(writer, rows, typestore(), typestore().serialize_cdr)
    return Path(path)


def as_ros1(message, kind):
    return typestore().cdr_to_ros1(typestore().serialize_cdr(message, kind), kind)


def bag1(path, rows, compression=None, chunk=5000):
    writer = rosbag1.Writer(path)
    writer.chunk_threshold = chunk
    if compression:
        writer.set_compression(writer.CompressionFormat[compression])
    _fill(writer, rows, get_typestore(Stores.ROS1_NOETIC), as_ros1)
    return Path(path)


def lone(path, rows, storage="mcap", compression=None):
    """Write a storage file with no folder or metadata."""
    path.parent.mkdir(parents=True, exist_ok=True)
    folder = bag(path.parent / "unnamed", rows, storage, compression)
    (folder / "metadata.yaml").unlink()
    next(folder.iterdir()).rename(path)
    folder.rmdir()
    return path


def cut(path, share):
    data = path.read_bytes()
    path.write_bytes(data[: int(len(data) * share)])


def crate_team(**settings):
    unused = dict.fromkeys(("embed", "read", "judge", "check", "image_text", "plan"))
    return Team(time_zone="UTC", memory={"events": "words"}, models=unused, **settings)


def read(memory, *paths, team=None, **choices):
    """Ingest, and give the report and all that the memory then holds."""
    team = team or crate_team()
    with MemoryWriter(memory, team, holder="a test") as writer:
        report = ingest(paths, writer, team, choices=Choices(**choices), models=CrateModels())
        return report, list(writer.memory.observations())


def crates(stored, start=T0):
    """Give each caption's colour and second."""
    return [(seen.text.split()[1], (seen.start - start) / SECOND) for seen in stored]
