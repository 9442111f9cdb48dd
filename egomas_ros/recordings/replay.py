"""Reads a folder of bags as one team, in step."""

import heapq
import logging
import struct
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from egomas_ros.errors import InputError
from egomas_ros.messages import IMAGE_TYPES, stamp_in
from egomas_ros.perception.images import to_jpeg
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.clock import TopicClock
from egomas_ros.recordings.bags.files import is_bag, read_metadata
from egomas_ros.recordings.bags.pictures import Selection, frames_of, select
from egomas_ros.recordings.bags.poses import bag_locator
from egomas_ros.recordings.bags.reader import Bag, Topic
from egomas_ros.recordings.bags.series import Series, find_series
from egomas_ros.recordings.bags.telling import tell_clock, tell_doubted, tell_left_out
from egomas_ros.recordings.bags.writer import pack_frame
from egomas_ros.recordings.discovery import walk
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import view_of
from egomas_ros.times import LATEST, SECOND

logger = logging.getLogger(__name__)

MayPlay = Callable[[Topic, int], bool]  # Takes the time of a message.


class BagMessage(NamedTuple):
    """A recorded message. `data` is CDR, ready for `publish`."""

    agent: str
    topic: str
    type: str
    recorded: int
    data: bytes


def _series(folder: Path) -> list[Series]:
    if not folder.exists():
        raise InputError(f"{folder} does not exist")
    return list(find_series(filter(is_bag, walk(folder))))


def _as_played(topics: Collection[Topic]) -> dict[Topic, Topic]:
    """Give the topic on which each is played.

    Video goes as JPEG frames, since its message types need not be installed. So does a view that
    one robot's bags hold in several forms, since a captioner follows only one.
    """
    views = defaultdict(list)
    for topic in (topic for topic in topics if topic.role == "camera"):
        views[topic.agent, view_of(topic.name)].append(topic)
    played = {topic: topic for topic in topics}
    for alike in views.values():
        is_mixed = len({(topic.name, topic.type) for topic in alike}) > 1
        if is_mixed or any(topic.is_video or topic.type not in IMAGE_TYPES for topic in alike):
            name, kind = alike[0].name, types.COMPRESSED_IMAGE
            played |= {t: replace(t, name=name, type=kind, is_video=False) for t in alike}
    return played


class TeamBags:
    """A bag, or the bags in a folder. One that cannot be read is left out, if others can."""

    def __init__(self, folder: Path) -> None:
        self._bags: list[tuple[Bag, Selection]] = []
        self._unread = []
        for series in _series(folder):
            try:
                self._bags.append((bag := Bag(series), select(bag)))
            except InputError as error:
                self._unread.append(f"{series.path}: {error}")
        recorded = [topic for _, chosen in self._bags for topic in chosen.topics]
        self._played = _as_played(recorded)
        self.topics = [self._played[topic] for topic in recorded]
        if not self.topics:
            nothing = f"{folder} holds no bag with images, observations or notes"
            whys = (f"{n}: {why}" for _, chosen in self._bags for n, why in chosen.left_out.items())
            raise InputError("; ".join([*(self._unread[:3] or [nothing]), *islice(whys, 3)]))

    def tell(self) -> None:
        """Log what will not be played, and any doubt about its times."""
        for problem in self._unread:
            logger.warning("%s", problem)
        for bag, chosen in self._bags:
            tell_left_out(bag, chosen)
            tell_clock(bag, bag.clock, with_options=False)
            for name, loss in bag.losses().items():
                logger.warning("%s: %s: %s", bag.path, name, loss)

    def messages(self, team: Team | None = None) -> Iterator[BagMessage]:
        """Stream `topics` by record time, but nothing that a bag's poses put in a private area."""
        streams = []
        for bag, chosen in self._bags:
            may_play = _gates(bag, chosen.topics, team)
            plain = [topic for topic in chosen.topics if self._played[topic] == topic]
            streams.append(_plain(bag, plain, may_play))
            for topic in (topic for topic in chosen.topics if topic not in plain):
                streams.append(_recoded(bag, topic, self._played[topic].name, may_play))
        return heapq.merge(*streams, key=lambda message: message.recorded)


def _gates(bag: Bag, topics: Collection[Topic], team: Team | None) -> MayPlay:
    """Poses are not played, so a captioner cannot tell the private areas for itself."""
    if not (team and team.privacy.areas):
        return lambda topic, stamp: True
    locators = {topic: bag_locator(bag, topic, topic.agent, team, bag.clock) for topic in topics}
    tell = cache(partial(logger.warning, "%s: %s is not played where it may be private.", bag.path))

    def may_play(topic: Topic, stamp: int) -> bool:
        place = locators[topic].at(stamp)[1]
        if is_private := place is None or team.privacy.covers_place(place):
            tell(topic.name)
        return not is_private

    return may_play


def _stamped(data: bytes, stamp: int) -> bytes:
    """Put another stamp into a message. It follows CDR's four-byte preamble."""
    if len(data) < 12 or stamp == stamp_in(data) or not 0 <= stamp <= LATEST:
        return data
    form = "<iI" if data[1] & 1 else ">iI"
    return data[:4] + struct.pack(form, *divmod(stamp, SECOND)) + data[12:]


def _plain(bag: Bag, topics: Collection[Topic], may_play: MayPlay) -> Iterator[BagMessage]:
    clocks = {topic: TopicClock(bag.clock) for topic in topics if topic.role == "camera"}
    for topic, recorded, data in bag.messages(topics):
        at = played = bag.clock.recorded(recorded)
        if topic in clocks:
            data = _stamped(data, at := clocks[topic].time(stamp_in(data), recorded))
        if may_play(topic, at):
            yield BagMessage(topic.agent, topic.name, topic.type, played, data)
    for topic, clock in clocks.items():
        tell_doubted(bag, topic, clock, with_options=False)


def _recoded(bag: Bag, topic: Topic, name: str, may_play: MayPlay) -> Iterator[BagMessage]:
    clock, lost = TopicClock(bag.clock), 0
    for frame in frames_of(bag.messages([topic]), clock):
        if not may_play(topic, frame.stamp):
            continue
        try:
            _, kind, data = pack_frame(frame.stamp, to_jpeg(frame.pixels()))
        except InputError as error:
            if (lost := lost + 1) == 1:
                logger.warning("%s: %s: frames are left out: %s", bag.path, topic.name, error)
        else:
            yield BagMessage(topic.agent, name, kind, frame.stamp - bag.clock.offset, data)
    tell_doubted(bag, topic, clock, with_options=False)


def bag_topics(folder: Path) -> list[Topic]:
    """List the camera, observation and note topics of a bag, or of the bags in a folder."""
    return TeamBags(folder).topics


def bag_agents(folder: Path) -> list[str]:
    """List the agents in a bag, or in the bags in a folder."""
    return sorted({topic.agent for topic in bag_topics(folder)})


def bag_calendar(folder: Path) -> dict[str, str]:
    """Give the `time_zone` and `first_day` that `egomas bag` noted, where it did."""
    keys = {"time_zone": types.ZONE_KEY, "first_day": types.FIRST_DAY_KEY}
    notes = [read_metadata(path).custom for path in walk(folder) if path.is_dir()]
    return {k: custom[key] for custom in notes for k, key in keys.items() if key in custom}


def read_bags(folder: Path, team: Team | None = None) -> Iterator[BagMessage]:
    """Stream the messages of a bag, or of the bags in a folder, as `TeamBags` does."""
    return TeamBags(folder).messages(team)
