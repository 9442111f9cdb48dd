"""Finds where the robot of a recording was, as its captioner would have."""

from __future__ import annotations

import sys
from collections.abc import Sequence

from egomas_ros.errors import InputError
from egomas_ros.messages import ESTIMATE, ODOMETRY, POSE_TYPES, read_pose, read_time
from egomas_ros.perception.location import SPACING, Locator, PoseTrack
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.bags.types import TF_TYPES
from egomas_ros.records import is_odometry
from egomas_ros.settings.robots import RobotSettings, ros_name, tf_frames
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import folder_of


def _robot(agent: str, team: Team, topic: str = "") -> RobotSettings | None:
    """Find the team's robot by its name, or else by its camera."""
    cameras = {
        name.removesuffix("/compressed"): robot
        for robot in team.robots
        for name in (robot.camera, *robot.cameras.values())
    }
    named = (robot for robot in team.robots if robot.namespace == ros_name(agent))
    return next(named, cameras.get(topic.removesuffix("/compressed")))


def _unplaced(team: Team, *, has_source: bool) -> Locator:
    locator = Locator(Site(team.areas, team.privacy), PoseTrack() if has_source else None)
    locator.run_id = ""  # A recording belongs to no run, so its odometry is never a goal.
    return locator


def video_locator(agent: str, team: Team) -> Locator:
    """A video has no poses, even where its robot had."""
    robot = _robot(agent, team)
    return _unplaced(team, has_source=bool(robot and robot.pose))


def bag_locator(bag: Bag, of: Topic, agent: str, team: Team) -> Locator:
    """Read the poses of a topic's robot: as the team file says, or its only ones."""
    robot = _robot(agent, team, of.name)
    # A bag that names no robot may be that of any.
    settings = {r.pose for r in ([robot] if robot else team.robots)} - {""}
    setting = settings.pop() if len(settings) == 1 and (robot or not of.namespace) else ""
    own = [topic for topic in bag.topics if topic.namespace == of.namespace]
    # A bare pose may be a goal, and is taken only by name.
    estimates = [topic for topic in own if topic.type == ESTIMATE and "initial" not in topic.name]
    odometries = [topic for topic in own if topic.type == ODOMETRY]
    locator = _unplaced(team, has_source=bool(estimates or odometries or (robot and setting)))

    if frames := tf_frames(setting):
        from egomas_ros.recordings.bags.transforms import read_tf  # SciPy is slow to import.

        name = f"/{of.name.lstrip('/')}"  # ROS 1 recorded topics as they were typed.
        around = [topic for topic in bag.topics if name.startswith(f"{folder_of(topic.name)}/")]
        if track := read_tf(bag, [t for t in around if t.type in TF_TYPES], *frames):
            locator.track, locator.odometry = track, is_odometry(frames[0])
            return locator
    choices: Sequence[list[Topic]] = (
        [topic for topic in bag.topics if topic.type in POSE_TYPES and topic.name == setting],
        [topic for topic in own if topic.type in POSE_TYPES and topic.name.endswith(f"/{setting}")],
        estimates,
        odometries,
    )
    if topic := next((found[0] for found in choices if len(found) == 1), None):
        _read_poses(bag, topic, locator)
    return locator


def _read_poses(bag: Bag, topic: Topic, locator: Locator) -> None:
    track = locator.track = PoseTrack(sys.maxsize)
    last = 0
    try:
        for _, recorded, data in bag.messages([topic]):
            if abs(recorded - last) >= SPACING:
                message, last = deserialize(data, topic.type), recorded
                stamp = read_time(message.header.stamp) or recorded
                locator.add(stamp, read_pose(message), from_odometry=topic.type == ODOMETRY)
    except InputError:
        return  # Nobody knows where it went after the damage, so the last pose does not hold.
    track.holds = topic.type == ESTIMATE
