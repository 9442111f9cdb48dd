"""What a 30 Hz 720p camera costs the captioner, beside a subscriber that does nothing.

python benchmarks/camera_load.py VIDEO [--seconds 20] [--team FILE]
python benchmarks/camera_load.py VIDEO --frames 100000      resident memory, as fast as it goes

The model is faked. Both subscribers are processes that take the same messages at the same time.
"""

from __future__ import annotations

import argparse
import itertools
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import cv2
import psutil
import rclpy

from egomas_ros.messages import header_message
from egomas_ros.models.loading import Models
from egomas_ros.nodes import captioner
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.dds import private_domain
from egomas_ros.nodes.common.spin import run
from egomas_ros.nodes.robot.cameras import COMPRESSED, RAW
from egomas_ros.perception.images import to_jpeg
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.times import SECOND

RATE, WIDTH, HEIGHT = 30, 1280, 720
TOPICS = {RAW: "/bench/camera/image_raw", COMPRESSED: "/bench/camera/image_raw/compressed"}


class FakeModels(Models):
    """Its captioner answers at once, in new words each time."""

    name, _count = "fake", itertools.count()

    def captioner(self) -> Any:
        return self

    def caption(self, images: Any, **_: Any) -> list[str]:
        return [f"View {next(self._count)} of the room." for _ in images]


def do_nothing(typename: str) -> None:
    """Be the plain subscriber."""
    rclpy.init()
    node = rclpy.create_node("idle")
    node.create_subscription(ros.interface(typename), TOPICS[typename], lambda _: None, 10)
    rclpy.spin(node)


def messages(video: Path, typename: str) -> list[Any]:
    """Make 30 s of the video into messages, five pictures a second."""
    made = []
    for offset, pixels in read_frames(video):
        if len(made) * SECOND / 5 <= offset < 30 * SECOND:
            large = cv2.resize(pixels(), (WIDTH, HEIGHT), interpolation=cv2.INTER_CUBIC)
            layout = {"width": WIDTH, "height": HEIGHT, "step": 3 * WIDTH, "encoding": "rgb8"}
            if typename == RAW:
                made.append(ros.make(RAW, data=large.tobytes(), **layout))
            else:
                made.append(ros.make(COMPRESSED, format="jpeg", data=to_jpeg(large, 80)))
    return made


class Camera:
    """Publishes reliably, with the stamps of a 30 Hz camera whatever its real rate."""

    def __init__(self, node: Any, video: Path, typename: str) -> None:
        self.sent, self.received = 0, 0
        self.publisher = node.create_publisher(ros.interface(typename), TOPICS[typename], 10)
        self._node, self._messages, self._began = node, messages(video, typename), time.time_ns()
        beat = ros.interface("egomas_ros/msg/Heartbeat")
        node.create_subscription(beat, ros.HEARTBEATS, self._hear, 10)

    def _hear(self, beat: Any) -> None:
        self.received = beat.received

    def play(self, seconds: float, rate: float = RATE) -> None:
        began = time.monotonic()
        for number in range(round(seconds * rate)):
            time.sleep(max(began + number / rate - time.monotonic(), 0))
            message = self._messages[self.sent * 5 // RATE % len(self._messages)]
            message.header = header_message(ros.make, self._began + self.sent * SECOND // RATE, "")
            self.publisher.publish(message)
            self.sent += 1
            if number % (rate // 10) == 0:
                rclpy.spin_once(self._node, timeout_sec=0)


@contextmanager
def rig(given: Any, typename: str, roles: list[str]) -> Iterator[tuple[Camera, list[Any]]]:
    """Start the subscribers, and give a camera once they listen."""
    with ExitStack() as stack:
        folder, children = stack.enter_context(tempfile.TemporaryDirectory()), []
        options = ["--ros-args", "-p", "robots:=[bench]", "-p", f"data_dir:={folder}"]
        options += ["-p", f"team:={given.team}"] if given.team else []
        for role in roles:
            child = subprocess.Popen([sys.executable, __file__, role, typename, *options])
            stack.callback(child.wait)
            stack.callback(child.kill)
            children.append(psutil.Process(child.pid))
        node = rclpy.create_node("camera")
        stack.callback(node.destroy_node)
        camera = Camera(node, given.video, typename)
        while camera.publisher.get_subscription_count() < len(roles):
            if any(child.status() == psutil.STATUS_ZOMBIE for child in children):
                sys.exit("a subscriber has failed")
            time.sleep(0.1)
        yield camera, children


def load(given: Any, typename: str) -> None:
    """Print both subscribers' share of a core."""
    with rig(given, typename, ["idle", "captioner"]) as (camera, children):
        camera.play(3)
        before = [sum(child.cpu_times()[:2]) for child in children]
        camera.play(given.seconds)
        idle, ours = (
            (sum(child.cpu_times()[:2]) - used) / given.seconds
            for child, used in zip(children, before, strict=True)
        )
        print(
            f"{typename}: idle {idle:.1%} of a core, captioner {ours:.1%}, {ours / idle:.2f}x; "
            f"its last heartbeat counted {camera.received} of {camera.sent} frames"
        )


def memory(given: Any) -> None:
    """Print the captioner's resident memory as the frames go by."""
    with rig(given, COMPRESSED, ["captioner"]) as (camera, (child,)):
        for mark in range(given.frames // 10, given.frames + 1, given.frames // 10):
            while camera.received < mark:
                camera.play(1, rate=900)
            print(f"{camera.received} frames: {child.memory_info().rss / 1e6:.0f} MB", flush=True)


def main() -> None:
    """Measure, or be one of the subscribers."""
    if sys.argv[1:2] == ["idle"]:
        return do_nothing(sys.argv[2])
    if sys.argv[1:2] == ["captioner"]:
        run("captioner", lambda: captioner.build(FakeModels))
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--frames", type=int)
    parser.add_argument("--team", type=Path)
    given = parser.parse_args()
    os.environ.update(private_domain())
    rclpy.init(args=[])
    if given.frames:
        return memory(given)
    load(given, RAW)
    return load(given, COMPRESSED)


if __name__ == "__main__":
    main()
