"""Opens one bag, ROS 1 or ROS 2, and tells whose each topic is and what it carries."""

from __future__ import annotations

import re
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rosbags import rosbag1, rosbag2

from egomas_ros.errors import InputError
from egomas_ros.messages import ESTIMATE, ODOMETRY, POSE_TYPES, read_pose, read_time
from egomas_ros.perception.images import is_depth
from egomas_ros.perception.location import SPACING, Locator, PoseTrack
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.types import COMPRESSED_IMAGE, IMAGE, OBSERVATION, STRING, typestore
from egomas_ros.records import lasts
from egomas_ros.settings.robots import ros_name
from egomas_ros.settings.team import Team

Role = Literal["camera", "depth", "observations", "notes", "other"]

_NOTES = ("note", "notes")
_SENSOR = re.compile(
    r"cam|image|img|video|sensor|rgb|colou?r|mono|stereo|depth|thermal|fisheye|kinect|realsense"
    r"|xtion|astra|zed|oak|^d4\d\d|^(front|rear|back|left|right|head|wrist|top|hand)(_|$)",
    re.IGNORECASE,
)
_ROBOT = re.compile(r"bot|rover|drone|^(uav|ugv|amr|agv|agent|tb|r)_?\d", re.IGNORECASE)


@dataclass(frozen=True)
class Topic:
    """A topic with messages in it."""

    agent: str
    name: str
    type: str
    role: Role
    count: int


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:  # rosbags passes on whatever its decompressors and SQLite raise.
        raise InputError(f"it cannot be read as a bag ({str(error)[:200]})") from error


def robot_in_topic(topic: str) -> str:
    """Give the namespace of /spot/camera/image, and nothing for /camera/color/image_raw."""
    first, *rest = topic.removesuffix("/compressed").strip("/").split("/")
    if not rest:
        return ""
    if _ROBOT.search(first) or rest[-1] in (*_NOTES, "observations"):
        return first
    return first if len(rest) > 1 and not _SENSOR.search(first) else ""


class Bag:
    """An open bag, whose messages come as ROS 2's CDR bytes whichever ROS recorded them."""

    def __init__(self, path: Path, *, agent: str = "") -> None:
        self.path = path
        self._is_ros1 = path.is_file() and path.suffix.lower() == ".bag"
        with _damage():
            opener: Any = rosbag1.Reader if self._is_ros1 else rosbag2.Reader
            self._reader = opener(path)
            self._reader.open()
        try:
            custom = None if self._is_ros1 else self._reader.storage.metadata.custom
            self.custom: dict[str, str] = {k: str(v) for k, v in dict(custom or {}).items()}
            if self.custom.get(types.FORMAT_KEY, "1") != str(types.FORMAT):
                raise InputError("a later egomas wrote it; upgrade egomas_ros")
            self.topics = self._find_topics(agent or self.custom.get(types.AGENT_KEY, ""))
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Bag:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Close its files."""
        self._reader.close()

    def _find_topics(self, agent: str) -> list[Topic]:
        counts: dict[tuple[str, str], int] = {}
        for connection in self._reader.connections:
            key = (connection.topic, connection.msgtype)
            counts[key] = counts.get(key, 0) + connection.msgcount
        roles = {key: self._role(*key) for key, count in sorted(counts.items()) if count}
        ours = [name for (name, _), role in roles.items() if role not in ("depth", "other")]
        robots = {robot_in_topic(name) for name in ours} - {""}
        # A topic in no robot's namespace belongs to the only robot, or else to the file.
        file_name = self.path.resolve().name if self.path.is_dir() else self.path.stem
        default = next(iter(robots)) if len(robots) == 1 else file_name
        topics = []
        for (name, type_name), role in roles.items():
            first = name.strip("/").split("/")[0]
            owner = agent or (first if first in robots else default)
            topics.append(Topic(owner, name, type_name, role, counts[name, type_name]))
        return topics

    def _role(self, name: str, type_name: str) -> Role:
        if type_name == OBSERVATION:
            return "observations"
        if type_name == STRING and name.rsplit("/", 1)[-1] in _NOTES:
            return "notes"
        if type_name not in (IMAGE, COMPRESSED_IMAGE):
            return "other"
        # Some drivers send depth as mono16, which only the topic's name gives away.
        named_depth = re.search(r"depth|disparity", name, re.IGNORECASE)
        for _, _, data in self.messages([Topic("", name, type_name, "camera", 0)]):
            image = deserialize(data, type_name)
            label = getattr(image, "encoding", "") or getattr(image, "format", "")
            deep = is_depth(image) or (named_depth and not re.search("rgb|bgr|yuv", label))
            return "depth" if deep else "camera"
        return "other"

    def chosen(self, names: Collection[str] = ()) -> list[Topic]:
        """List the cameras, observations and notes, or those of them that are named.

        Of a camera that was recorded both raw and compressed, the raw topic is enough.
        """
        useful = [topic for topic in self.topics if topic.role not in ("depth", "other")]
        if names:
            wanted = {name.strip("/") for name in names}
            return [topic for topic in useful if topic.name.strip("/") in wanted]
        copies = {f"{topic.name}/compressed" for topic in useful if topic.type == IMAGE}
        return [topic for topic in useful if topic.name not in copies]

    def messages(
        self, topics: Collection[Topic], start: int | None = None
    ) -> Iterator[tuple[Topic, int, bytes]]:
        """Stream (topic, record time, CDR bytes) in the order of recording, from `start` on."""
        wanted = {(topic.name, topic.type): topic for topic in topics}
        connections = [c for c in self._reader.connections if (c.topic, c.msgtype) in wanted]
        if not connections:
            return
        with _damage():
            for connection, recorded, data in self._reader.messages(connections, start=start):
                if self._is_ros1:
                    data = typestore().ros1_to_cdr(data, connection.msgtype)
                yield wanted[connection.topic, connection.msgtype], recorded, bytes(data)


def deserialize(data: bytes, type_name: str) -> Any:
    """Read CDR bytes, or raise `InputError`."""
    with _damage():
        return typestore().deserialize_cdr(data, type_name)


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


def bag_locator(bag: Bag, agent: str, team: Team) -> Locator:
    """Read an agent's poses. They belong to no run, so odometry is never offered as a goal."""
    where = Locator(None, team.areas, team.privacy)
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
