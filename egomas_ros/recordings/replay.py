"""Reads a folder of bags as one team, in step."""

import heapq
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

from egomas_ros.errors import InputError, located
from egomas_ros.recordings.bags import types
from egomas_ros.recordings.bags.files import is_bag
from egomas_ros.recordings.bags.reader import Bag, Topic
from egomas_ros.recordings.discovery import walk


class BagMessage(NamedTuple):
    """A recorded message. `data` is CDR, ready for `publish`."""

    agent: str
    topic: str
    type: str
    recorded: int
    data: bytes


@contextmanager
def _open_bags(folder: Path) -> Iterator[list[Bag]]:
    if not folder.exists():
        raise InputError(f"{folder} does not exist")
    with ExitStack() as opened:
        bags = []
        for path in filter(is_bag, walk(folder)):
            with located(path):
                bags.append(opened.enter_context(Bag(path)))
        if not any(bag.chosen() for bag in bags):
            raise InputError(f"{folder} holds no bag with images, observations or notes")
        yield bags


def bag_topics(folder: Path) -> list[Topic]:
    """List the camera, observation and note topics of a bag, or of the bags in a folder."""
    with _open_bags(folder) as bags:
        return [topic for bag in bags for topic in bag.chosen()]


def bag_agents(folder: Path) -> list[str]:
    """List the agents in a bag, or in the bags in a folder."""
    return sorted({topic.agent for topic in bag_topics(folder)})


def bag_calendar(folder: Path) -> dict[str, str]:
    """Give the `time_zone` and `first_day` that `egomas bag` noted, where it did."""
    keys = {"time_zone": types.ZONE_KEY, "first_day": types.FIRST_DAY_KEY}
    with _open_bags(folder) as bags:
        return {k: bag.custom[key] for bag in bags for k, key in keys.items() if key in bag.custom}


def _messages(bag: Bag, also: Collection[str]) -> Iterator[BagMessage]:
    topics = [*bag.chosen(), *(topic for topic in bag.topics if topic.type in also)]
    with located(bag.path):
        for topic, recorded, data in bag.messages(topics):
            yield BagMessage(topic.agent, topic.name, topic.type, recorded, data)


def read_bags(folder: Path, *, also: Collection[str] = ()) -> Iterator[BagMessage]:
    """Stream the messages of `bag_topics`, and of the standard types in `also`, by record time."""
    with _open_bags(folder) as bags:
        streams = [_messages(bag, also) for bag in bags]
        yield from heapq.merge(*streams, key=lambda message: message.recorded)
