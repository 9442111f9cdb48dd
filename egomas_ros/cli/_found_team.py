"""Guesses the robots from a domain's topics, and writes them as a team file."""

import re
import textwrap
from collections import defaultdict
from collections.abc import Sequence

import yaml

from egomas_ros.messages import CAMERA_TYPES, POSE_TYPES
from egomas_ros.nodes.client.graph import NO_KEYFRAME, Survey
from egomas_ros.settings.robots import RobotSettings, ros_name
from egomas_ros.settings.topics import (
    as_a_view,
    folder_of,
    holds_depth,
    is_own_pose,
    robot_namespace,
    view_of,
    without_transport,
)
from egomas_ros.times import machine_zone

_MOST_CAMERAS = 16
# image_transport's `zstd` is a CompressedImage too, of a camera that is there without it.
_NO_PICTURE = re.compile(
    r"depth|disparity|confidence|segment|(?<![a-z])mask|debug|/(infra|ir)\d*(/|$)|/zstd$",
    re.IGNORECASE,
)


def _is_allowed(topic: str) -> bool:
    try:
        return bool(RobotSettings(name="robot", camera=topic))
    except ValueError:
        return False


def may_be_camera(topic: str) -> bool:
    """Tell whether an image topic's name suits something to caption."""
    return not _NO_PICTURE.search(topic) and _is_allowed(topic)


def _cameras(seen: Survey) -> list[str]:
    """Give one topic for each camera: in colour if it can, and by its base name."""
    by_camera: dict[str, list[str]] = defaultdict(list)
    for topic in filter(may_be_camera, seen.topics(*CAMERA_TYPES)):
        sample = seen.samples.get(topic)
        is_useless = sample and sample.problem not in ("", NO_KEYFRAME)
        if not (is_useless or (sample and holds_depth(topic, sample.encoding))):
            by_camera[view_of(topic)].append(topic)

    def rank(topic: str) -> tuple[object, ...]:
        sample = seen.samples.get(topic)
        grey = bool(sample and re.search("mono|C1$", sample.encoding))
        return sample is None, *as_a_view(topic, grey=grey)

    return sorted((min(topics, key=rank) for topics in by_camera.values()), key=rank)


def _robot(name: str, home: str, topics: Sequence[str], poses: Sequence[str]) -> RobotSettings:
    def label(topic: str) -> str:
        rest = without_transport(topic.removeprefix(home))
        return ros_name(re.sub(r"/image\w*$", "", rest) or "camera")

    main, *others = topics[:_MOST_CAMERAS]
    near = (pose for pose in poses if home in (folder_of(pose), folder_of(folder_of(pose)) or None))
    own = [pose for pose in near if is_own_pose(pose.removeprefix(home))]
    cameras = {label(topic): topic for topic in others}
    return RobotSettings(name=name, camera=main, cameras=cameras, pose=next(iter(own), ""))


def find_robots(seen: Survey) -> list[RobotSettings]:
    """Make a robot of each namespace that has cameras."""
    posed = (topic for kind in POSE_TYPES for topic in seen.topics(kind))
    poses = [topic for topic in posed if _is_allowed(topic)]
    by_home: dict[str, list[str]] = defaultdict(list)
    for topic in _cameras(seen):
        by_home[robot_namespace(topic, poses)].append(topic)
    robots: dict[str, RobotSettings] = {}
    for home, topics in sorted(by_home.items()):
        short = home.rpartition("/")[2] or "robot"
        names = (short, *(f"{short}_{number}" for number in range(2, len(by_home) + 2)))
        name = next(name for name in names if ros_name(name) not in robots)
        robots[ros_name(name)] = _robot(name, home, topics, poses)
    return list(robots.values())


def team_text(robots: Sequence[RobotSettings], profile: str) -> str:
    """Write a commented team file."""
    given = [
        {"name": robot.name, "camera": robot.camera, **robot.model_dump(exclude_defaults=True)}
        for robot in robots
    ]
    listed = textwrap.indent(yaml.safe_dump(given, sort_keys=False), "  ")
    return f"""\
# Written by `egomas init`. Give every machine a copy. docs/settings.md lists all the settings.

# People use these names in questions. Each camera takes a share of the captioning model's time.
robots:
{listed}
profile: {profile}
time_zone: {machine_zone()}

## Named areas turn poses into places.
# areas:
#   - name: kitchen
#     corners: [[0, 0], [4, 3]]
"""
