"""Guesses from a topic's name which robot it belongs to, on a live domain and in a bag."""

import re
from collections.abc import Iterable

NOTES = ("note", "notes")
# What image_transport adds to a camera's topic for each copy, the cheapest to read first.
TRANSPORTS = ("compressed", "h264", "h265", "ffmpeg", "foxglove", "zstd", "theora")

# Whole words where they are short, since `scamp`, `frontier` and `backhoe` are robots.
_END = "(?!(?-i:[a-z]))"  # A capital begins another word.
_OF_A_CAMERA = re.compile(
    r"camera|image|img|video|rgb|stereo|depth|thermal|fisheye|sensor|realsense|kinect|xtion"
    rf"|(cam|colou?r|mono|monocular){_END}|(?<![a-z])(astra|zed[mx]*|oakd?|d4\d\d[fi]*){_END}"
    rf"|^(front|back|rear|left|right|top|bottom|head|hand|wrist)(left|right)?{_END}",
    re.IGNORECASE,
)
_OF_A_ROBOT = re.compile(rf"bot{_END}|rover|drone|^(uav|ugv|amr|agv|agent|tb|r)_?\d", re.I)
_NOT_ITS_POSE = re.compile(r"goal|initial|target|clicked|setpoint|waypoint|dock|marker")


def without_transport(topic: str) -> str:
    """Give the name of the camera's topic that this is a compressed copy of, or else itself."""
    base, _, last = topic.rpartition("/")
    return base if base and last in TRANSPORTS else topic


def folder_of(topic: str) -> str:
    """Give what comes before a topic's own name."""
    return without_transport(topic).rpartition("/")[0]


def is_own_pose(name: str) -> bool:
    """Tell a robot's pose from a goal or a landmark, by the topic's name."""
    return not _NOT_ITS_POSE.search(name)


def _before_the_camera(folder: str) -> list[str]:
    names: list[str] = []
    for name in filter(None, folder.split("/")):
        if _OF_A_ROBOT.search(name):
            return [*names, name]
        if _OF_A_CAMERA.search(name):
            break
        names.append(name)
    return names


def robot_namespace(topic: str, poses: Iterable[str] = (), *, sure: bool = False) -> str:
    """Give `/spot` for `/spot/camera/image`, and nothing for `/camera/color/image_raw`.

    A robot is where one of the `poses` topics is, or else before the camera's own names. Where
    nobody will check the guess it must be `sure`: in `/dvs/image_raw`, `dvs` may be the camera.
    """
    folder = folder_of(topic)
    names = _before_the_camera(folder)
    guess = "".join(f"/{name}" for name in names)
    homes = [folder_of(pose) for pose in poses if is_own_pose(pose)]
    if sure:  # Some cameras have a pose of their own.
        homes = [home for home in homes if len(home) <= len(guess)]
    if around := [home for home in homes if home and topic.startswith(f"{home}/")]:
        return max(around, key=len)
    if not (sure and names) or _OF_A_ROBOT.search(names[-1]):
        return guess
    is_text = topic.rpartition("/")[2] in (*NOTES, "observations")
    return f"/{names[0]}" if is_text or "/" in folder.strip("/") else ""
