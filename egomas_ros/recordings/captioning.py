"""Turns videos and bags into observations, captioning their cameras' keyframes."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.messages import read_observation, read_time
from egomas_ros.models.interfaces import Captioner, Transcriber
from egomas_ros.perception.captions.builder import caption_frames
from egomas_ros.perception.images import Frame, decode
from egomas_ros.perception.speech.utterances import read_sound_track, utterances, write_down
from egomas_ros.recordings.bags.reader import Bag, Topic, bag_locator, deserialize
from egomas_ros.recordings.bags.types import AGENT_KEY
from egomas_ros.recordings.report import Advance
from egomas_ros.recordings.texts import Placed, Reading
from egomas_ros.recordings.video_times import Clip, fingerprint
from egomas_ros.records import MAX_NAME, Observation, Scope
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Watcher:
    """Captions recordings as a robot's captioner would have. `window` is the memory's."""

    reading: Reading
    captioner: Callable[[], Captioner]
    settings: CaptionerSettings
    window: int
    transcriber: Callable[[], Transcriber | None] = lambda: None
    team: Team = field(default_factory=Team)  # For its areas and pose topics.

    def _stored(self, stamp: int, agent: str, kind: str, mark: str) -> Iterator[Observation]:
        """Give what an earlier ingest of the same file wrote for that time.

        So a second run costs no model calls, and ends the same even if the model's words vary.
        """
        found = self.reading.stored(Scope(stamp, stamp, agents=(agent,), kinds=(kind,)))
        return (old for old in found if old.extra.get("fingerprint") == mark)

    def _captions(
        self, frames: Iterable[Frame], path: Path, *, agent: str, camera: str
    ) -> Iterator[Observation]:
        origin = _origin(path)

        def recall(stamp: int) -> str:
            stored = self._stored(stamp, agent, "caption", origin["fingerprint"])
            return next((old.text for old in stored if old.camera == camera), "")

        for found in caption_frames(
            frames,
            agent=agent,
            camera=camera,
            captioner=self.captioner(),
            settings=self.settings,
            window=self.window,
            recall=recall,
        ):
            yield replace(found, extra=origin)

    def watch_video(self, clip: Clip, advance: Advance) -> Iterator[Placed]:
        """Caption one video, and write down what is said in it."""

        def frames() -> Iterator[Frame]:
            for stamp, pixels in clip.frames(self.reading):
                advance(stamp - clip.start, clip.duration)
                yield Frame(stamp, pixels)

        for found in self._captions(frames(), clip.path, agent=clip.agent, camera=""):
            offset = f"{(found.start - clip.start) / SECOND:.3f}"
            label = f"{clip.path.name}#t={offset}"
            yield str(clip.path), _from(found, label, {"offset": offset})
        try:
            yield from self._speech(clip)
        except InputError as error:
            logger.warning("%s: %s", clip.path, error)

    def _speech(self, clip: Clip) -> Iterator[Placed]:
        track = read_sound_track(clip.path)
        if (first := next(track, None)) is None or not (model := self.transcriber()):
            return
        origin, language = _origin(clip.path), self.settings.language
        for heard in utterances((clip.start + at, sound) for at, sound in chain([first], track)):
            stored = self._stored(heard.start, clip.agent, "speech", origin["fingerprint"])
            known = any(old.start == heard.start for old in stored)
            if known or not self.reading.takes(clip.agent, heard.start):
                continue
            if said := write_down(heard, model, agent=clip.agent, language=language):
                offset = f"{(heard.start - clip.start) / SECOND:.3f}"
                yield str(clip.path), replace(said, extra={**origin, "offset": offset})

    def watch_bag(self, path: Path, advance: Advance) -> Iterator[Placed]:
        """Take a bag's observations and notes, then caption each of its cameras."""
        choices = self.reading.choices
        with self.reading.surviving(path), Bag(path, agent=choices.agent) as bag:
            if depth := [topic.name for topic in bag.topics if topic.role == "depth"]:
                logger.info("%s: left out depth images: %s", path, ", ".join(depth))
            if not (topics := bag.chosen(choices.topics)):
                among = " among the chosen topics" if choices.topics else ""
                raise InputError(f"it has no camera images, observations or notes{among}")
            done, total = 0, sum(topic.count for topic in topics)

            def messages(wanted: Sequence[Topic]) -> Iterator[tuple[Topic, int, bytes]]:
                nonlocal done
                with self.reading.surviving(path):
                    for message in bag.messages(wanted):
                        advance(done := done + 1, total)
                        yield message

            yield from self._written(path, messages([t for t in topics if t.role != "camera"]))
            for topic in topics:
                if topic.role == "camera" and choices.takes_agent(topic.agent):
                    with self.reading.surviving(path):
                        yield from self._camera(bag, topic, messages([topic]))

    def _written(
        self, path: Path, messages: Iterable[tuple[Topic, int, bytes]]
    ) -> Iterator[Placed]:
        for topic, recorded, data in messages:
            with self.reading.surviving(path):
                message = deserialize(data, topic.type)
                if topic.role == "notes":
                    found = Observation("", recorded, recorded, message.data, "note")
                else:
                    found = read_observation(message)
                found = replace(
                    found, agent=found.agent or topic.agent, start=found.start or recorded
                )
                if self.reading.takes(found.agent, found.start):
                    yield f"{path}: {topic.name}", found

    def _camera(
        self, bag: Bag, topic: Topic, messages: Iterable[tuple[Topic, int, bytes]]
    ) -> Iterator[Placed]:
        where = bag_locator(bag, topic.agent, self.team)

        def frames() -> Iterator[Frame]:
            for _, recorded, data in messages:
                with self.reading.surviving(bag.path):
                    image = deserialize(data, topic.type)
                    stamp = read_time(image.header.stamp) or recorded  # Some drivers set none.
                    if self.reading.takes(topic.agent, stamp):
                        yield Frame(
                            stamp, partial(decode, image), partial(decode, image, rough=True)
                        )

        camera = "" if AGENT_KEY in bag.custom else topic.name  # As the video that it was made of.
        for found in self._captions(frames(), bag.path, agent=topic.agent, camera=camera):
            label = f"{bag.path.name}#{topic.name}@{found.start}"
            yield f"{bag.path}: {topic.name}", _from(where.own(found), label, {"topic": topic.name})


def _origin(path: Path) -> dict[str, str]:
    return {"file": str(path.resolve()), "fingerprint": fingerprint(path)}


def _from(found: Observation, label: str, where: Mapping[str, str]) -> Observation:
    return replace(found, frame=label[-MAX_NAME:], extra={**found.extra, **where})
