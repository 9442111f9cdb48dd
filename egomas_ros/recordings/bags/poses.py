"""Finds where the robot of a recording was, as its captioner would have."""

import sys
from collections.abc import Callable
from contextlib import suppress

from egomas_ros.errors import InputError
from egomas_ros.messages import ESTIMATE, ODOMETRY, POSE_TYPES, read_pose, read_time
from egomas_ros.perception.location import SPACING, Locator, PoseTrack, is_finite
from egomas_ros.recordings.bags.clock import Clock
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.bags.types import TF_TYPES
from egomas_ros.recordings.robots import team_robot, unplaced
from egomas_ros.records import is_odometry
from egomas_ros.settings.robots import tf_frames
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import folder_of


def bag_locator(
    bag: Bag,
    of: Topic,
    agent: str,
    team: Team,
    clock: Clock,
    tell: Callable[[str], None] = lambda doubt: None,
) -> Locator:
    """Read the poses of a topic's robot: as the team file says, or its only ones."""
    robot = team_robot(agent, team, of.name)
    # The only robot of a bag may be any of the team, whatever it is called there.
    is_alone = all(topic.namespace == of.namespace for topic in bag.readable())
    settings = {r.pose for r in ([robot] if robot else team.robots if is_alone else ()) if r.pose}
    own = [t for t in bag.topics if t.namespace == of.namespace and t.type in POSE_TYPES]
    if any(topic.name.startswith(f"{of.namespace}/") for topic in own):  # The rest are others'.
        own = [t for t in own if t.name.startswith(f"{of.namespace}/") or not folder_of(t.name)]
    # A bare pose may be a goal, and is taken only by name.
    estimates = [topic for topic in own if topic.type == ESTIMATE and "initial" not in topic.name]
    odometries = [topic for topic in own if topic.type == ODOMETRY]
    name = f"/{of.name.lstrip('/')}"  # ROS 1 recorded topics as they were typed.
    tf = [t for t in bag.topics if t.type in TF_TYPES and name.startswith(f"{folder_of(t.name)}/")]
    pairs = set(filter(None, map(tf_frames, settings))) if tf else set()
    locator = unplaced(team, has_source=any((estimates, odometries, pairs, robot and settings)))
    if pairs:
        from egomas_ros.recordings.bags.transforms import read_tf  # SciPy is slow to import.

        tracks = [track for pair in pairs if (track := read_tf(bag, tf, *pair, clock))]
        if len(tracks) == 1:
            locator.track, locator.odometry = tracks[0], is_odometry(tracks[0].frame)
            return locator
    named = [topic for topic in bag.topics if topic.type in POSE_TYPES and topic.name in settings]
    ending = [topic for topic in own if topic.name.endswith(tuple(f"/{s}" for s in settings))]
    for found in (named, ending, estimates, odometries):
        if len(found) == 1:
            return _with_poses(bag, found[0], locator, clock)
    if several := named or ending or estimates or odometries:
        names = " or ".join(topic.name for topic in several)
        tell(f"{agent}'s pose may be {names}. It gets none until `pose` in the team file says.")
    elif robot and settings:
        tell(f"{agent} gets no pose, since the bag does not hold its `pose`, {robot.pose}.")
    elif tf and team.areas and not settings:
        tell(f"{agent} gets no pose. For its TF, put `pose: tf:map:base_link` in the team file.")
    return locator


def _with_poses(bag: Bag, topic: Topic, locator: Locator, clock: Clock) -> Locator:
    track = locator.track = PoseTrack(sys.maxsize)
    poses, last, was_finite = {}, 0, True
    with suppress(InputError):
        for _, recorded, data in bag.messages([topic]):
            # Only an estimate holds for long, so only there must no loss of track be skipped.
            if (is_due := abs(recorded - last) >= SPACING) or topic.type == ESTIMATE:
                pose = read_pose(message := deserialize(data, topic.type))
                if is_due or is_finite(pose) != was_finite:
                    poses[clock.time(read_time(message.header.stamp), recorded)] = pose
                    last, was_finite = recorded, is_finite(pose)
        # Not across damage: nobody knows where it went meanwhile.
        track.holds = topic.type == ESTIMATE and not bag.has_holes
    for stamp in sorted(poses):  # One that came late would start the track afresh.
        locator.add(stamp, poses[stamp], from_odometry=topic.type == ODOMETRY)
    return locator


def is_upside_down(bag: Bag, camera: Topic) -> bool:
    """Tell whether TF has a camera mounted upside down. Its driver may turn the picture, or not."""
    if any(topic.name.endswith("tf_static") for topic in bag.topics):
        from egomas_ros.recordings.bags.transforms import hangs_upside_down

        with suppress(InputError, StopIteration):
            first = deserialize(next(bag.messages([camera]))[2], camera.type)
            return hangs_upside_down(bag, getattr(first, "header", first).frame_id)
    return False
