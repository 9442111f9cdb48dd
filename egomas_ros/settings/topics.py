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
_GAZEBO_MODEL = re.compile(r"/world/\w+/model/\w+(?=/)")
_OF_DEPTH = re.compile(r"depth|disparity|^range(_image)?$", re.I)
_OF_HEAT_OR_LIGHT = re.compile(
    r"therm|temperature|radiometric|flir|lepton|boson|infra|intensity|amplitude|reflec|signal"
    r"|(?<![a-z])(?:[lms]w|n|near_?)?ir(?![a-z])",
    re.IGNORECASE,
)
_AS_DEPTH_IS = ("16uc1", "16sc1", "32sc1", "32fc1", "64fc1")
_STAGE = r"(?:_(?:raw|rect|rectified|mono|gr[ae]y|colou?r|compressed|undistorted))*"
_STEREO = re.compile(r"stereo|(?<![a-z])(?:zed[mx]*|oakd?|multisense|bumblebee)(?![a-z])", re.I)
_LENS = re.compile(
    rf"/(?:left|right|rgb|stereo){_STAGE}(/(colou?r|gr[ae]y|rect|raw))*(?=(/image[^/]*)?$)"
)
_NOT_ITS_POSE = re.compile(r"goal|initial|target|clicked|setpoint|waypoint|dock|marker")


def without_transport(topic: str) -> str:
    """Give the name of the camera's topic that this is a compressed copy of, or else itself."""
    base, _, last = topic.rpartition("/")
    return base if base and last in TRANSPORTS else topic


def with_transports(topic: str) -> list[str]:
    """List a camera's topic, and then those that may carry copies of it."""
    return [topic, *(f"{topic}/{transport}" for transport in TRANSPORTS)]


def folder_of(topic: str) -> str:
    """Give what comes before a topic's own name."""
    return without_transport(topic).rpartition("/")[0]


def holds_depth(topic: str, label: str, *, chosen: bool = False) -> bool:
    """Tell whether images of that encoding hold distances. Thermal ones are encoded alike.

    If nothing in the name tells, it is depth unless a person has `chosen` it as a camera.
    """
    label = label.lower()
    if "compresseddepth" in label:
        return True
    deep = label.partition(";")[0].strip() in _AS_DEPTH_IS
    for part in reversed(topic.split("/")):  # A depth camera has an infrared picture too.
        if _OF_DEPTH.search(part):
            return deep or not (chosen or re.search("rgb|bgr|yuv|26[45]|hevc", label))
        if _OF_HEAT_OR_LIGHT.search(part) or (part in ("rgb", "color") and not deep):
            return False
    return deep and not chosen


def view_of(topic: str) -> str:
    """Give a name that the topics of one view share: raw, rectified, compressed, or in stereo."""
    view = re.sub(rf"/image{_STAGE}$", "/image", without_transport(topic))
    return _LENS.sub("", view) if _STEREO.search(folder_of(topic)) else view


def as_a_view(topic: str, *, grey: bool = False) -> tuple[object, ...]:
    """Rank the topics of one view, the best to caption first."""
    last = topic.rpartition("/")[2]
    transport = TRANSPORTS.index(last) if last in TRANSPORTS else last.count("compressed") - 1
    grey = grey or bool(re.search("mono|gr[ae]y", topic))
    second = bool(re.search(r"right|/stereo(_raw)?/image", topic))
    return last in ("zstd", "theora"), grey, second, transport, len(topic), topic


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
    if simulated := _GAZEBO_MODEL.match(topic):
        return simulated[0]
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
