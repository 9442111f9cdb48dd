"""Finds where a robot was during a bag."""

from __future__ import annotations

import sys

from egomas_ros.messages import ESTIMATE, ODOMETRY, POSE_TYPES, read_pose, read_time
from egomas_ros.perception.places import SPACING, PoseTrack
from egomas_ros.perception.whereabouts import Whereabouts
from egomas_ros.recordings.bag_file import Bag, Topic, deserialize
from egomas_ros.records import lasts
from egomas_ros.settings.robots import ros_name
from egomas_ros.settings.team import Team


def _pose_topic(bag: Bag, agent: str, team: Team) -> Topic | None:
    """Take the team file's, or the only localisation or odometry. A bare pose may be a goal."""
    topics = [topic for topic in bag.topics if topic.type in POSE_TYPES]
    named = next((r.pose for r in team.robots if r.namespace == ros_name(agent)), "")
    own = [topic for topic in topics if topic.agent == agent]
    choices = (
        [topic for topic in topics if topic.name == named],
        [topic for topic in own if named and topic.name.endswith(f"/{named}")],
        [topic for topic in own if topic.type == ESTIMATE and "initial" not in topic.name],
        [topic for topic in own if topic.type == ODOMETRY],
    )
    return next((found[0] for found in choices if len(found) == 1), None)


def bag_whereabouts(bag: Bag, agent: str, team: Team) -> Whereabouts:
    """Read an agent's poses. They belong to no run, so odometry is never offered as a goal."""
    where = Whereabouts(None, team.areas, team.privacy)
    where.run_id = ""
    if topic := _pose_topic(bag, agent, team):
        track = where.track = PoseTrack(kept=sys.maxsize)
        track.holds, last = topic.type == ESTIMATE, 0
        for _, recorded, data in bag.messages([topic]):
            if abs(recorded - last) >= SPACING:
                message, last = deserialize(data, topic.type), recorded
                pose = read_pose(message)
                where.odometry = topic.type == ODOMETRY and not lasts(pose.frame_id)
                track.add(read_time(message.header.stamp) or recorded, pose)
    return where
