"""Takes a bag's observations and notes, and captions its cameras."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.extras import Origin
from egomas_ros.messages import read_observation, read_time
from egomas_ros.perception.images import Frame, decode
from egomas_ros.recordings.bags.poses import bag_locator
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.bags.types import AGENT_KEY
from egomas_ros.recordings.captioning import RecordingCaptioner
from egomas_ros.recordings.discovery import Recording
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.report import Advance
from egomas_ros.recordings.texts import Placed
from egomas_ros.records import Observation, Scope

logger = logging.getLogger(__name__)

Job = Callable[[Advance], Iterator[Placed]]
Message = tuple[Topic, int, bytes]


def bag_jobs(captioner: RecordingCaptioner, recordings: Sequence[Recording]) -> list[Job]:
    """Give a job for each bag among the recordings."""
    return [partial(read_bag, captioner, r.path) for r in recordings if r.source == "bag"]


def read_bag(captioner: RecordingCaptioner, path: Path, advance: Advance) -> Iterator[Placed]:
    """Take a bag's observations and notes, then caption each of its cameras."""
    choices = captioner.reading.choices
    with captioner.reading.surviving(path), Bag(path, agent=choices.agent) as bag:
        if depth := [topic.name for topic in bag.topics if topic.role == "depth"]:
            logger.info("%s: left out depth images: %s", path, ", ".join(depth))
        if not (topics := bag.chosen(choices.topics)):
            among = " among the chosen topics" if choices.topics else ""
            raise InputError(f"it has no camera images, observations or notes{among}")
        done, total = 0, sum(topic.count for topic in topics)

        def messages(topic: Topic) -> Iterator[Message]:
            nonlocal done
            with captioner.reading.surviving(path):
                for message in bag.messages([topic]):
                    advance(done := done + 1, total)
                    yield message

        for topic in sorted(topics, key=lambda topic: topic.role == "camera"):
            read = _bag_camera if topic.role == "camera" else _bag_texts
            with captioner.reading.surviving(path):
                for seen in read(captioner, bag, topic, messages(topic)):
                    yield f"{path}: {topic.name}", seen


def _bag_texts(
    captioner: RecordingCaptioner, bag: Bag, topic: Topic, messages: Iterable[Message]
) -> Iterator[Observation]:
    gate = cache(
        lambda: captioner.gate(topic.agent, bag_locator(bag, topic, topic.agent, captioner.team))
    )
    for _, recorded, data in messages:
        with captioner.reading.surviving(bag.path):
            message = deserialize(data, topic.type)
            if topic.role == "notes":
                given = Observation("", recorded, recorded, message.data, "note")
            else:
                given = read_observation(message)
            given = replace(given, start=given.start or recorded)
            if not captioner.reading.takes(given.agent or topic.agent, given.start):
                continue
            agent = given.agent or _first_stored_as(captioner, given, bag.names_of(topic))
            seen = replace(given, agent=agent).checked()  # Before its place, as is its id.
            own = given.agent in ("", topic.agent) and seen.kind != "look"
            if admitted := gate().admit(seen, own=own):
                yield admitted
            else:
                captioner.reading.report.turned_away += 1


def _first_stored_as(
    captioner: RecordingCaptioner, given: Observation, agents: Sequence[str]
) -> str:
    """Give the name under which a note is stored already, or else the first."""
    stored = captioner.reading.stored(Scope(given.start, given.start, agents=tuple(agents)))
    said = (given.start, given.text.strip())
    found = {old.agent for old in stored if (old.start, old.text) == said}
    return next((agent for agent in agents if agent in found), agents[0])


def _bag_camera(
    captioner: RecordingCaptioner, bag: Bag, topic: Topic, messages: Iterable[Message]
) -> Iterator[Observation]:
    def frames() -> Iterator[Frame]:
        for _, recorded, data in messages:
            with captioner.reading.surviving(bag.path):
                image = deserialize(data, topic.type)
                stamp = read_time(image.header.stamp) or recorded  # Some drivers set none.
                if captioner.reading.takes(topic.agent, stamp):
                    rough = partial(decode, image, rough=True)
                    yield Frame(stamp, partial(decode, image), rough, camera=name)

    if captioner.reading.choices.takes_agent(topic.agent):
        name = "" if AGENT_KEY in bag.custom else topic.name  # As the video it was made of.
        locator = bag_locator(bag, topic, topic.agent, captioner.team)
        origin = Origin(bag.path.resolve(), fingerprint(bag.path), topic.name)
        camera = captioner.camera(origin, bag.names_of(topic), locator, name)
        yield from captioner.captions(camera, frames())
