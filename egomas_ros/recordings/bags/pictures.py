"""Reads a bag's cameras as frames, and chooses one topic for each view."""

import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import islice, pairwise
from typing import Any

import cv2
import numpy as np

from egomas_ros.errors import InputError
from egomas_ros.messages import stamp_in
from egomas_ros.perception.images import REPUBLISH, Frame
from egomas_ros.perception.video.packets import CameraMessages
from egomas_ros.recordings.bags.clock import TopicClock
from egomas_ros.recordings.bags.reader import Bag, Message, Topic, deserialize
from egomas_ros.settings.topics import as_a_view, holds_depth, view_of

# Without these, the two lenses of a stereo camera have one name. So have a robot's two sides.
_LENS = re.compile(r"[/_]?(left|right)(_raw)?|(?:(?<=cam)|(?<=infra)|(?<=fisheye))_?\d(?![0-9])")
_GRID, _PARALLAX = (48, 32), 6  # Cells.
_PARTS = 10
_ALIKE = 0.8  # The correlation of two pictures of one view.
_LONGEST_GROUP = 300  # Packets of video from one keyframe to the next.


def frames_of(messages: Iterable[Message], clock: TopicClock, camera: str = "") -> Iterator[Frame]:
    """Give the frames of one topic's messages."""
    decoder = CameraMessages(camera)
    for topic, recorded, data in messages:
        stamp = clock.time(stamp_in(data), recorded)
        yield from decoder.take(stamp, partial(deserialize, data, topic.type))
    yield from decoder.flush()


@dataclass
class Selection:
    """The topics to read, and why each other camera is not."""

    topics: list[Topic] = field(default_factory=list)
    copies: dict[Topic, Topic] = field(default_factory=dict)  # Each with the one that is read.
    left_out: dict[str, str] = field(default_factory=dict)  # By name: the reason and the remedy.


def _glimpse(bag: Bag, topic: Topic, start: int) -> Any:
    """Give the first picture from a time on, as a grid without the shading from floor to sky."""
    messages = islice(bag.messages([topic], start), _LONGEST_GROUP if topic.is_video else 1)
    for frame in frames_of(messages, TopicClock(bag.clock)):
        with suppress(InputError):
            grey = cv2.cvtColor((frame.preview or frame.pixels)(), cv2.COLOR_RGB2GRAY)
            grid = cv2.resize(grey, _GRID, interpolation=cv2.INTER_AREA).astype(np.float32)
            return grid - grid.mean(axis=1, keepdims=True)
    return None


def _likeness(one: Any, other: Any) -> float:
    if one is None or other is None or min(one.std(), other.std()) < 1:
        return 0
    middle = other[:, _PARALLAX:-_PARALLAX]
    return float(cv2.matchTemplate(one, middle, cv2.TM_CCOEFF_NORMED).max())


def _find_copies(bag: Bag, cameras: Collection[Topic]) -> dict[Topic, Topic]:
    @cache
    def glimpses(topic: Topic) -> list[Any]:
        return [_glimpse(bag, topic, start) for start in bag.moments(5)]

    def is_copy(topic: Topic, of: Topic) -> bool:
        view, other = view_of(topic.name), view_of(of.name)
        if topic.agent != of.agent or _LENS.sub("", view) != _LENS.sub("", other):
            return False
        pairs = zip(glimpses(topic), glimpses(of), strict=True) if view != other else ()
        return view == other or bool(np.median([_likeness(*pair) for pair in pairs]) >= _ALIKE)

    @cache
    def coverage(topic: Topic) -> int:
        """Count the parts of the bag in which a topic has frames."""
        edges = pairwise([*bag.moments(_PARTS), bag.last + 1])
        firsts = ((next(bag.messages([topic], since), None), until) for since, until in edges)
        return sum(bool(first and first[1] < until) for first, until in firsts)

    def rank(topic: Topic) -> tuple[object, ...]:
        alike = [other for other in cameras if view_of(other.name) == view_of(topic.name)]
        is_poor = len(alike) > 1 and (
            _glimpse(bag, topic, 0) is None
            or coverage(topic) < max(map(coverage, alike)) - 1
            or topic.count < min(bag.seconds, max(other.count for other in alike) / 2)
        )
        return is_poor, *as_a_view(topic.name, grey="mono" in topic.label)

    read: list[Topic] = []
    copies = {}
    for topic in sorted(cameras, key=rank):
        if original := next((other for other in read if is_copy(topic, other)), None):
            copies[topic] = original
        else:
            read.append(topic)
    return copies


def _why_not(topic: Topic, *, chosen: bool = False) -> str:
    """Say why a topic gives no frames, observations or notes."""
    if topic.role == "empty":
        return "it has no messages; `ros2 bag record` may not have matched its publisher's QoS"
    if topic.role == "foreign":
        return f"its type, {topic.type}, cannot be read; {REPUBLISH}"
    if topic.role == "other":
        return f"its type, {topic.type}, is no camera's, observation's or note's"
    if topic.role != "depth":
        return ""
    if holds_depth(topic.name, topic.label, chosen=True):
        return "it is a depth image, which cannot be captioned"
    return "" if chosen else "it seems to be a depth image; if it is not, name it with --topics"


def select(bag: Bag, names: Collection[str] = ()) -> Selection:
    """Choose the topics that are named, or else the observations, notes and one for each view."""
    if names:
        wanted = {name.strip("/") for name in names}
        named = [topic for topic in bag.topics if topic.name.strip("/") in wanted]
        refused = {topic.name: why for topic in named if (why := _why_not(topic, chosen=True))}
        return Selection([t for t in named if t.name not in refused], {}, refused)
    copies = _find_copies(bag, [topic for topic in bag.topics if topic.role == "camera"])
    found = Selection([topic for topic in bag.readable() if topic not in copies], copies)
    views = {view_of(topic.name): topic for topic in found.topics}
    for topic in bag.topics:
        is_unread = topic.role in ("foreign", "empty")
        if original := copies.get(topic) or (is_unread and views.get(view_of(topic.name))):
            found.left_out[topic.name] = f"a copy of {original.name}; --topics chooses otherwise"
        elif topic.role != "other" and (why := _why_not(topic)):
            found.left_out[topic.name] = why
    return found
