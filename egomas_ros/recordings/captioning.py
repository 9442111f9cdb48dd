"""Turns videos and bags into observations, as a robot's captioner would have."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import chain
from pathlib import Path

from egomas_ros.errors import InputError
from egomas_ros.extras import Origin
from egomas_ros.messages import read_observation, read_time
from egomas_ros.models.loading import Models
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.captions.stream import CameraStream, caption_keyframes
from egomas_ros.perception.images import Frame, decode
from egomas_ros.perception.location import Locator
from egomas_ros.perception.privacy import NO_POSE, PrivacyGate
from egomas_ros.perception.speech.utterances import read_sound_track, utterances, write_down
from egomas_ros.perception.stages import Stages, make_stages
from egomas_ros.recordings.bags.reader import Bag, Topic, deserialize
from egomas_ros.recordings.bags.types import AGENT_KEY
from egomas_ros.recordings.earlier import EarlierIngests
from egomas_ros.recordings.poses import bag_locator, video_locator
from egomas_ros.recordings.report import Advance, counted
from egomas_ros.recordings.texts import Placed, Reading
from egomas_ros.recordings.video_times import Clip, fingerprint
from egomas_ros.records import MAX_NAME, Observation, Scope, digest
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

Message = tuple[Topic, int, bytes]

_BAG_REMEDY = "With private areas, record the robot's `pose` in their frame, and name it."
_VIDEO_REMEDY = "If its robot was in no private area, ingest it without `privacy.areas`."


@dataclass(frozen=True)
class _Camera:
    """One camera of one recording. `name` is as its observations have it."""

    agent: str
    name: str
    gate: PrivacyGate
    origin: Origin
    earlier: EarlierIngests

    def __str__(self) -> str:
        return f"{self.origin.file.name} {self.origin.topic}".strip()


@dataclass(frozen=True)
class RecordingCaptioner:
    """Reads one recording after another. `window` is the memory's."""

    reading: Reading
    models: Models
    team: Team
    window: int

    @cached_property
    def _stages(self) -> Stages | None:
        return make_stages(self.models, self.team)

    def read_video(self, clip: Clip, advance: Advance) -> Iterator[Placed]:
        """Caption one video, and write down what is said in it."""

        def frames() -> Iterator[Frame]:
            for stamp, pixels in clip.frames(self.reading):
                advance(stamp - clip.start, clip.duration)
                yield Frame(stamp, pixels)

        camera = self._camera(clip.path, [clip.agent], video_locator(clip.agent, self.team))
        for seen in self._captions(camera, frames(), start=clip.start):
            yield str(clip.path), seen
        try:
            yield from self._speech(clip, camera)
        except InputError as error:
            logger.warning("%s: %s", clip.path, error)

    def read_bag(self, path: Path, advance: Advance) -> Iterator[Placed]:
        """Take a bag's observations and notes, then caption each of its cameras."""
        choices = self.reading.choices
        with self.reading.surviving(path), Bag(path, agent=choices.agent) as bag:
            if depth := [topic.name for topic in bag.topics if topic.role == "depth"]:
                logger.info("%s: left out depth images: %s", path, ", ".join(depth))
            if not (topics := bag.chosen(choices.topics)):
                among = " among the chosen topics" if choices.topics else ""
                raise InputError(f"it has no camera images, observations or notes{among}")
            done, total = 0, sum(topic.count for topic in topics)

            def messages(topic: Topic) -> Iterator[Message]:
                nonlocal done
                with self.reading.surviving(path):
                    for message in bag.messages([topic]):
                        advance(done := done + 1, total)
                        yield message

            for topic in sorted(topics, key=lambda topic: topic.role == "camera"):
                read = self._bag_camera if topic.role == "camera" else self._bag_texts
                with self.reading.surviving(path):
                    for seen in read(bag, topic, messages(topic)):
                        yield f"{path}: {topic.name}", seen

    def _gate(self, agent: str, locator: Locator) -> PrivacyGate:
        if locator.cannot_keep_out:
            self.reading.tell_unplaced(agent)
        return PrivacyGate(locator, self.reading.calendar.zone)

    def _camera(
        self, path: Path, agents: Sequence[str], locator: Locator, topic: str = "", name: str = ""
    ) -> _Camera:
        origin = Origin(
            path.resolve(), fingerprint(path), topic, selection=self._selection(locator)
        )
        settings, staged = self.team.captioner, bool(self._stages)
        earlier = EarlierIngests(self.reading.stored, origin, agents, settings, staged=staged)
        return _Camera(agents[0], name, self._gate(agents[0], locator), origin, earlier)

    def _selection(self, locator: Locator) -> str:
        """Name the settings of the site that move keyframes."""
        team = self.team
        placing = locator.track and (team.areas or team.privacy.areas)
        if not (placing or team.privacy.hours):
            return ""
        areas = [area.model_dump() for area in team.areas]
        return digest(team.privacy.model_dump(), areas, sorted({r.pose for r in team.robots}))

    def _captions(
        self, camera: _Camera, frames: Iterable[Frame], *, start: int = 0
    ) -> Iterator[Observation]:
        model, file, topic = self.models.captioner(), camera.origin.file, camera.origin.topic
        stream = CameraStream(
            camera.agent,
            camera.gate,
            self.team.captioner,
            model=model.name,
            window=self.window,
            stages=self._stages,
        )
        keyframes = _keyframes(camera, frames, stream)
        for seen, since in caption_keyframes(keyframes, stream, model, camera.earlier.recall):
            origin = replace(camera.origin, offset=seen.start - start, open_since=since)
            within = f"{topic}@{seen.start}" if topic else f"t={origin.offset / SECOND:.3f}"
            frame = f"{file.name}#{within}"[-MAX_NAME:]
            yield replace(seen, frame=frame, extra={**seen.extra, **origin.extra()})
        kept = camera.earlier.kept.values()  # Storing them again counts them.
        yield from (old for old in kept if self.reading.takes(camera.agent, old.start))
        self._tell_left_out(camera, stream)

    def _tell_left_out(self, camera: _Camera, stream: CameraStream) -> None:
        self.reading.report.private_frames += stream.private.total()
        if unplaced := stream.private[NO_POSE]:
            remedy = _BAG_REMEDY if camera.origin.topic else _VIDEO_REMEDY
            logger.warning("%s: no pose places %s. %s", camera, counted(unplaced, "frame"), remedy)
        if stream.bad and not stream.good:
            raise InputError(f"{camera.agent} {camera.name}".strip() + f": {stream.problem}")
        if stream.bad:
            logger.warning("%s: %d frames could not be decoded", camera, stream.bad)

    def _speech(self, clip: Clip, camera: _Camera) -> Iterator[Placed]:
        track = read_sound_track(clip.path)
        if (first := next(track, None)) is None or not (model := self.models.transcriber()):
            return
        language = self.team.captioner.language
        for heard in utterances((clip.start + at, sound) for at, sound in chain([first], track)):
            start = heard.start
            if camera.earlier.has_speech(start) or not self.reading.takes(clip.agent, start):
                continue
            if not camera.gate.is_open(start):
                self.reading.report.turned_away += 1
            elif said := write_down(heard, model, agent=clip.agent, language=language):
                origin = replace(camera.origin, offset=start - clip.start, open_since=start)
                yield str(clip.path), replace(said, extra=origin.extra())

    def _bag_texts(
        self, bag: Bag, topic: Topic, messages: Iterable[Message]
    ) -> Iterator[Observation]:
        gate = cache(
            lambda: self._gate(topic.agent, bag_locator(bag, topic, topic.agent, self.team))
        )
        for _, recorded, data in messages:
            with self.reading.surviving(bag.path):
                message = deserialize(data, topic.type)
                if topic.role == "notes":
                    given = Observation("", recorded, recorded, message.data, "note")
                else:
                    given = read_observation(message)
                given = replace(given, start=given.start or recorded)
                if not self.reading.takes(given.agent or topic.agent, given.start):
                    continue
                agent = given.agent or self._first_stored_as(given, bag.names_of(topic))
                seen = replace(given, agent=agent).checked()  # Before its place, as is its id.
                own = given.agent in ("", topic.agent) and seen.kind != "look"
                if admitted := gate().admit(seen, own=own):
                    yield admitted
                else:
                    self.reading.report.turned_away += 1

    def _first_stored_as(self, given: Observation, agents: Sequence[str]) -> str:
        """Give the name under which a note is stored already, or else the first."""
        stored = self.reading.stored(Scope(given.start, given.start, agents=tuple(agents)))
        said = (given.start, given.text.strip())
        found = {old.agent for old in stored if (old.start, old.text) == said}
        return next((agent for agent in agents if agent in found), agents[0])

    def _bag_camera(
        self, bag: Bag, topic: Topic, messages: Iterable[Message]
    ) -> Iterator[Observation]:
        def frames() -> Iterator[Frame]:
            for _, recorded, data in messages:
                with self.reading.surviving(bag.path):
                    image = deserialize(data, topic.type)
                    stamp = read_time(image.header.stamp) or recorded  # Some drivers set none.
                    if self.reading.takes(topic.agent, stamp):
                        rough = partial(decode, image, rough=True)
                        yield Frame(stamp, partial(decode, image), rough, camera=name)

        if self.reading.choices.takes_agent(topic.agent):
            name = "" if AGENT_KEY in bag.custom else topic.name  # As the video it was made of.
            locator = bag_locator(bag, topic, topic.agent, self.team)
            camera = self._camera(bag.path, bag.names_of(topic), locator, topic.name, name)
            yield from self._captions(camera, frames())


def _keyframes(
    camera: _Camera, frames: Iterable[Frame], stream: CameraStream
) -> Iterator[Keyframe]:
    for frame in frames:
        is_known = camera.earlier.covers(frame.stamp)
        yield from stream.restart() if is_known else stream.offer(frame)
    yield from stream.flush()
