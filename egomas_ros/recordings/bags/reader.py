"""Opens one bag, ROS 1 or ROS 2, and tells whose each topic is and what it carries."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from rosbags import rosbag1, rosbag2

from egomas_ros.errors import InputError
from egomas_ros.messages import POSE_TYPES
from egomas_ros.perception.images import is_depth
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.types import COMPRESSED_IMAGE, IMAGE, OBSERVATION, STRING, typestore
from egomas_ros.settings.topics import NOTES, robot_namespace

Role = Literal["camera", "depth", "observations", "notes", "other"]


@dataclass(frozen=True)
class Topic:
    """A topic with messages in it."""

    agent: str
    name: str
    type: str
    role: Role
    count: int
    namespace: str = ""  # Of its robot, if that has one.


@contextmanager
def _damage() -> Iterator[None]:
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:  # rosbags passes on whatever its decompressors and SQLite raise.
        raise InputError(f"it cannot be read as a bag ({str(error)[:200]})") from error


def _robot_name(namespace: str, all_of_them: Collection[str]) -> str:
    """Give the last name of a namespace, or all of it where two robots end alike."""
    last = namespace.rpartition("/")[2]
    alike = sum(other.endswith(f"/{last}") for other in all_of_them)
    return last if alike == 1 else namespace.strip("/").replace("/", "_")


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
            self._agent = agent or self.custom.get(types.AGENT_KEY, "")
            self._file_name = path.resolve().name if path.is_dir() else path.stem
            self.topics = self._find_topics()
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

    def _find_topics(self) -> list[Topic]:
        counts: dict[tuple[str, str], int] = {}
        for connection in self._reader.connections:
            key = (connection.topic, connection.msgtype)
            counts[key] = counts.get(key, 0) + connection.msgcount
        roles = {key: self._role(*key) for key, count in sorted(counts.items()) if count}
        ours = [name for (name, _), role in roles.items() if role not in ("depth", "other")]
        poses = [name for name, type_name in roles if type_name in POSE_TYPES]
        robots = sorted({robot_namespace(name, poses, sure=True) for name in ours} - {""}, key=len)

        def home(name: str) -> str:
            return next((r for r in robots if f"/{name.lstrip('/')}".startswith(f"{r}/")), "")

        homes = set(map(home, ours)) - {""}
        # A topic in no robot's namespace belongs to the only robot, or else to the file.
        default = next(iter(homes)) if len(homes) == 1 else ""
        topics = []
        for (name, type_name), role in roles.items():
            namespace = home(name) or default
            agent = self._agent or _robot_name(namespace, homes) or self._file_name
            topics.append(Topic(agent, name, type_name, role, counts[name, type_name], namespace))
        return topics

    def names_of(self, topic: Topic) -> list[str]:
        """Give a topic's agent, and then the others that an earlier release may have guessed."""
        if self._agent:
            return [self._agent]
        # Notes in a namespace were always given its first name.
        if topic.role != "camera" and "/" in topic.name.strip("/"):
            return [topic.agent, topic.name.strip("/").split("/")[0]]
        firsts = {other.name.strip("/").split("/")[0] for other in self.chosen()}
        return [topic.agent, self._file_name, *sorted(firsts)]

    def _role(self, name: str, type_name: str) -> Role:
        if type_name == OBSERVATION:
            return "observations"
        if type_name == STRING and name.rsplit("/", 1)[-1] in NOTES:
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
