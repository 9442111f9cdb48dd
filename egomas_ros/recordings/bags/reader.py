"""Opens one recording, ROS 1 or ROS 2, and tells whose each topic is and what it carries."""

from __future__ import annotations

import heapq
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, pairwise, takewhile
from pathlib import Path
from typing import Any, Literal

from egomas_ros.errors import InputError
from egomas_ros.messages import CAMERA_TYPES, POSE_TYPES, stamp_in
from egomas_ros.perception.images import label_of
from egomas_ros.perception.stamps import FIRST_DATE, is_date
from egomas_ros.perception.video.packets import codec_of
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.clock import Clock, Sample, judge
from egomas_ros.recordings.bags.files import Metadata, read_metadata, split_of, stem
from egomas_ros.recordings.bags.series import Series
from egomas_ros.recordings.bags.storage.base import (
    CDR,
    ROS1,
    ZSTD_MAGIC,
    Channel,
    Storage,
    Stored,
    decompress,
)
from egomas_ros.recordings.bags.storage.opening import open_storage
from egomas_ros.recordings.bags.types import OBSERVATION, STRING, typestore
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.settings.topics import NOTES, holds_depth, robot_namespace
from egomas_ros.times import MINUTE, SECOND

# A camera's topic is `foreign` if its type cannot be read, and `empty` if nothing came on it.
Role = Literal["camera", "depth", "foreign", "empty", "observations", "notes", "other"]

_READ = ("camera", "observations", "notes")
_LIKE_A_CAMERA = re.compile(r"theora|[Hh]26|Video|(Image|Jpeg|RGBD)(Frame|Array|s|Stamped)?$")


@dataclass(frozen=True)
class Topic:
    """A topic of a bag."""

    agent: str
    name: str
    type: str
    role: Role
    count: int
    namespace: str = ""  # Of its robot, if that has one.
    label: str = ""  # The encoding of a camera's first message.
    is_video: bool = False


Message = tuple[Topic, int, bytes]  # With its record time, as CDR bytes.


def _robot_name(namespace: str, all_of_them: Collection[str]) -> str:
    """Give the last name of a namespace, or all of it where two robots end alike."""
    last = namespace.rpartition("/")[2]
    alike = sum(other.endswith(f"/{last}") for other in all_of_them)
    return last if alike == 1 else namespace.strip("/").replace("/", "_")


def noted(series: Series) -> Metadata:
    """Give a recording's metadata, or raise `InputError` if it is of a later format."""
    metadata = read_metadata(series.path) if series.path.is_dir() else Metadata()
    if metadata.custom.get(types.FORMAT_KEY, "1") != str(types.FORMAT):
        raise InputError("a later egomas wrote it; upgrade egomas_ros")
    return metadata


class Bag:
    """A recording, whose messages come as ROS 2's CDR bytes whichever ROS recorded them.

    It gives all that can be read of a damaged one, and `losses` says what could not.
    """

    def __init__(self, series: Series, *, agent: str = "") -> None:
        self.series, self.path, metadata = series, series.path, noted(series)
        self.custom = metadata.custom
        self._agent = agent or self.custom.get(types.AGENT_KEY, "")
        self._storages: dict[Path, Storage] = {}
        self._unread = self._missing(metadata.files)
        for file in series.files:
            try:
                self._storages[file] = open_storage(file)
            except (InputError, OSError) as error:
                if series.files == (self.path,):
                    raise
                self._unread[file.name] = str(error)
        held = [storage for storage in self._storages.values() if any(storage.counts.values())]
        self.first = min((storage.first for storage in held), default=0)
        self.last = max((storage.last for storage in held), default=0)
        self.seconds = sum(storage.last - storage.first for storage in held) / SECOND
        self.topics = self._find_topics()
        if self.first < FIRST_DATE <= self.last:  # A latched message may have no time at all.
            self.first = next((at for _, at, _ in self.messages(self.readable())), self.first)

    def _missing(self, listed: Collection[str]) -> dict[str, str]:
        """Name the files that the metadata lists or the numbering skips, and that are not there."""
        files = [file for file in self.series.kin if file.is_file()]
        there, names = set(map(stem, files)), list(listed)
        splits = sorted((split, file.name) for file in files if (split := split_of(file)))
        for ((base, early), name), ((other, late), _) in pairwise(splits):
            if base == other and late - early > 1 and not listed:
                head, _, tail = name.rpartition(f"_{early}.")
                names.append(f"{head}_{early + 1}.{tail}" if head else f"split {early + 1}")
        absent = [name for name in names if stem(Path(name)) not in there]
        # Metadata that names none of the files was written before they were renamed.
        is_renamed = len(absent) == len(listed) <= len(there)
        return {} if is_renamed else dict.fromkeys(absent, "it is missing")

    def losses(self) -> dict[str, str]:
        """Say, by each file's name, what has proved lost so far."""
        found = dict(self._unread)
        for file, storage in self._storages.items():
            if storage.has_holes:
                found[file.name] = "parts of it are damaged, and were skipped"
            elif storage.is_cut and any(storage.counts.values()):
                seconds = (storage.last - storage.first) / SECOND
                found[file.name] = f"it is cut short after {seconds:.1f} s"
            elif storage.is_cut:
                found[file.name] = "it is cut short before its first whole message"
        return found

    @property
    def has_holes(self) -> bool:
        """Whether a time in the middle of it may be missing."""
        last = self.series.files[-1].name
        numbers = sorted(split[1] for file in self._storages if (split := split_of(file)))
        spans = sorted((s.first, s.last) for s in self._storages.values() if any(s.counts.values()))
        return (
            any(late[0] - early[1] > MINUTE for early, late in pairwise(spans))
            or any(storage.has_holes for storage in self._storages.values())
            or any(s.is_cut and file.name != last for file, s in self._storages.items())
            or any(late - early > 1 for early, late in pairwise(numbers))
        )

    def _find_topics(self) -> list[Topic]:
        counts: dict[tuple[str, str], int] = {}
        unknown = set()
        for storage in self._storages.values():
            for (name, type_name, encoding), count in storage.counts.items():
                counts[name, type_name] = counts.get((name, type_name), 0) + count
                if encoding not in (CDR, ROS1):
                    unknown.add((name, type_name))
        found = (
            self._examine(Topic("", *key, "other", count), is_ros=key not in unknown)
            for key, count in sorted(counts.items())
        )
        roles = {(t.name, t.type): t for t in found if t.count or t.role != "other"}
        ours = [topic.name for topic in roles.values() if topic.role in _READ]
        poses = [name for name, type_name in roles if type_name in POSE_TYPES]
        robots = sorted({robot_namespace(name, poses, sure=True) for name in ours} - {""}, key=len)

        def home(name: str) -> str:
            return next((r for r in robots if f"/{name.lstrip('/')}".startswith(f"{r}/")), "")

        homes = set(map(home, ours)) - {""}
        # A topic in no robot's namespace belongs to the only robot, or else to the file.
        default = next(iter(homes)) if len(homes) == 1 else ""
        topics = []
        for topic in roles.values():
            namespace = home(topic.name) or default
            agent = self._agent or _robot_name(namespace, homes) or self.series.name
            topics.append(replace(topic, agent=agent, namespace=namespace))
        return topics

    def _examine(self, topic: Topic, *, is_ros: bool) -> Topic:
        """Give a topic its role."""
        is_known = is_ros and topic.type in CAMERA_TYPES
        if is_known or _LIKE_A_CAMERA.search(topic.type):
            topic = replace(topic, role="camera" if is_known else "foreign")
            if not topic.count:
                return replace(topic, role="empty")
        elif not (is_ros and topic.count):
            return topic
        elif topic.type == OBSERVATION:
            return replace(topic, role="observations")
        elif topic.type == STRING and topic.name.rsplit("/", 1)[-1] in NOTES:
            return replace(topic, role="notes")
        for _, _, data in islice(self.messages([topic]), 10 if is_known else 0):
            with suppress(InputError):
                image = deserialize(data, topic.type)
                topic = replace(topic, label=label_of(image), is_video=bool(codec_of(image)))
                break
        is_depth = topic.role != "other" and holds_depth(topic.name, topic.label)
        return replace(topic, role="depth") if is_depth else topic

    def readable(self) -> list[Topic]:
        """List the cameras, observations and notes."""
        return [topic for topic in self.topics if topic.role in _READ]

    def names_of(self, topic: Topic) -> list[str]:
        """Give a topic's agent, and then the others that an earlier release may have guessed."""
        if self._agent:
            return [self._agent]
        firsts = {other.name.strip("/").split("/")[0] for other in self.readable()}
        # Notes in a namespace were always given its first name.
        if topic.role in ("notes", "observations") and "/" in topic.name.strip("/"):
            return [topic.agent, topic.name.strip("/").split("/")[0]]
        files = (path.name if path.is_dir() else path.stem for path in self.series.kin)
        return [topic.agent, *files, *sorted(firsts)]

    def moments(self, count: int) -> list[int]:
        """Give record times that are spread evenly over it."""
        first = max(self.first, FIRST_DATE) if is_date(self.last) else self.first
        return [first + (self.last - first) * step // count for step in range(count)]

    @cached_property
    def fingerprints(self) -> dict[Path, str]:
        """That of each file or folder as which it may have been ingested."""
        return {path: fingerprint(path) for path in self.series.kin}

    @cached_property
    def samples(self) -> list[list[Sample]]:
        """The stamps and record times of a few messages of each camera and pose."""
        found = []
        for topic in self.topics:
            if topic.role in ("camera", "depth") or topic.type in POSE_TYPES:
                firsts = (
                    next(self.messages([topic], at), None) for at in (self.first, *self.moments(5))
                )
                found.append(sorted({(stamp_in(m[2]), m[1]) for m in firsts if m}))
        return found

    @cached_property
    def clock(self) -> Clock:
        """The clock that its own times speak for."""
        lift, topics = 0, self.readable()
        if self.first < FIRST_DATE <= self.last:  # The recorder's clock was set while it ran.
            early = takewhile(lambda message: message[1] < FIRST_DATE, self.messages(topics))
            before = max((message[1] for message in early), default=None)
            after = next(self.messages(topics, FIRST_DATE), None)
            lift = after[1] - before - SECOND // 2 if after and before is not None else 0
        return judge(self.samples, self.last - Clock(lift=lift).recorded(self.first), lift)

    def messages(self, topics: Collection[Topic], start: int = 0) -> Iterator[Message]:
        """Stream the topics' messages in the order of recording, from `start` on."""
        wanted = {(topic.name, topic.type): topic for topic in topics}
        streams = (
            _unpacked(storage, channels, start)
            for storage in self._storages.values()
            if storage.last >= start
            if (channels := {c for c in storage.counts if c[:2] in wanted})
        )
        for recorded, channel, data in heapq.merge(*streams, key=lambda stored: stored[0]):
            yield wanted[channel[:2]], recorded, data


def _unpacked(storage: Storage, channels: Collection[Channel], start: int) -> Iterator[Stored]:
    for recorded, channel, data in storage.messages(channels, start):
        try:
            if channel.encoding == ROS1:
                data = bytes(typestore().ros1_to_cdr(data, channel.type))
            elif data.startswith(ZSTD_MAGIC):  # No CDR begins so.
                data = decompress("zstd", data)
        except Exception:  # Each of the two has errors of its own.
            storage.has_holes = True
        else:
            yield recorded, channel, data


def deserialize(data: bytes, type_name: str) -> Any:
    """Read CDR bytes, or raise `InputError`."""
    try:
        return typestore().deserialize_cdr(data, type_name)
    except Exception as error:  # rosbags passes on whatever NumPy and struct raise.
        raise InputError(f"a message is malformed ({str(error)[:200]})") from error
