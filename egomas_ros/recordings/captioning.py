"""Turns videos and bags into observations, as a robot's captioner would have."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from egomas_ros.errors import InputError
from egomas_ros.extras import Origin
from egomas_ros.models.loading import Models
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.captions.stream import CameraStream, caption_keyframes
from egomas_ros.perception.images import Frame
from egomas_ros.perception.location import Locator
from egomas_ros.perception.privacy import NO_POSE, PrivacyGate
from egomas_ros.perception.stages import Stages, make_stages
from egomas_ros.recordings.earlier import EarlierIngests
from egomas_ros.recordings.report import counted
from egomas_ros.recordings.robots import turn_of
from egomas_ros.recordings.texts import Reading
from egomas_ros.records import MAX_NAME, Observation, digest
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

logger = logging.getLogger(__name__)

_BAG_REMEDY = "With private areas, record the robot's `pose` in their frame, and name it."
_VIDEO_REMEDY = "If its robot was in no private area, ingest it without `privacy.areas`."


@dataclass(frozen=True)
class Camera:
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

    def gate(self, agent: str, locator: Locator) -> PrivacyGate:
        """Give what keeps an agent's private times and places out."""
        if locator.cannot_keep_out:
            self.reading.tell_unplaced(agent)
        return PrivacyGate(locator, self.reading.calendar.zone)

    def camera(
        self,
        origin: Origin,
        agents: Sequence[str],
        locator: Locator,
        name: str = "",
        twins: Collection[tuple[str, str]] = (),
    ) -> Camera:
        """Set a camera up. `agents` and `twins` are as `EarlierIngests` takes them."""
        turn = self.reading.choices.rotate or turn_of(agents[0], self.team, origin.topic)
        origin = replace(origin, selection=self._selection(locator), turn=turn)
        stored, settings, staged = self.reading.stored, self.team.captioner, bool(self._stages)
        earlier = EarlierIngests(stored, origin, agents, settings, staged=staged, twins=twins)
        return Camera(agents[0], name, self.gate(agents[0], locator), origin, earlier)

    def _selection(self, locator: Locator) -> str:
        """Name the settings of the site that move keyframes."""
        team = self.team
        placing = locator.track and (team.areas or team.privacy.areas)
        if not (placing or team.privacy.hours):
            return ""
        areas = [area.model_dump() for area in team.areas]
        return digest(team.privacy.model_dump(), areas, sorted({r.pose for r in team.robots}))

    def stream(self, camera: Camera, **settings: float) -> CameraStream:
        """Give a camera's way from frames to observations. `settings` replace the captioner's."""
        return CameraStream(
            camera.agent,
            camera.gate,
            self.team.captioner.changed(**settings),
            model=self.models.captioner().name,
            window=self.window,
            stages=self._stages,
        )

    def captions(
        self, camera: Camera, frames: Iterable[Frame], *, start: int = 0, label: str = ""
    ) -> Iterator[Observation]:
        """Perceive a camera's frames. A video's offsets count from `start`; `label` names it."""
        model, file, topic = self.models.captioner(), camera.origin.file, camera.origin.topic
        stream = self.stream(camera)
        keyframes = _keyframes(camera, frames, stream)
        for seen, since in caption_keyframes(keyframes, stream, model, camera.earlier.recall):
            origin = replace(camera.origin, offset=seen.start - start, open_since=since)
            within = f"{topic}@{seen.start}" if topic else f"t={origin.offset / SECOND:.3f}"
            frame = f"{label or file.name}#{within}"[-MAX_NAME:]
            yield replace(seen, frame=frame, extra={**seen.extra, **origin.extra()})
        kept = camera.earlier.kept.values()  # Storing them again counts them.
        yield from (old for old in kept if self.reading.takes(camera.agent, old.start))
        if any(old.extra.get("turn", "0") != str(camera.origin.turn) for old in kept):
            logger.warning(
                "%s is stored with another rotation, which stays. Ingest it into a new memory.",
                camera,
            )
        self.tell_left_out(camera, stream)
        if stream.bad and not stream.good:
            raise InputError(f"{camera.agent} {camera.name}".strip() + f": {stream.problem}")
        if stream.bad:
            logger.warning("%s: %d frames could not be decoded", camera, stream.bad)

    def tell_left_out(self, camera: Camera, stream: CameraStream) -> None:
        """Count the frames that were kept out or got no caption, and name the remedies."""
        if stream.blank:
            first = self.reading.calendar.iso(stream.blank[0])
            self.reading.report.problems.add(
                f"{camera}: the model {stream.builder.model} gave no caption for "
                f"{counted(len(stream.blank), 'keyframe')}, the first at {first}"
            )
        self.reading.report.private_frames += stream.private.total()
        if unplaced := stream.private[NO_POSE]:
            remedy = _BAG_REMEDY if camera.origin.topic else _VIDEO_REMEDY
            logger.warning("%s: no pose places %s. %s", camera, counted(unplaced, "frame"), remedy)


def _keyframes(camera: Camera, frames: Iterable[Frame], stream: CameraStream) -> Iterator[Keyframe]:
    for frame in frames:
        is_known = camera.earlier.covers(frame.stamp)
        yield from stream.restart() if is_known else stream.offer(frame.turned(camera.origin.turn))
    yield from stream.flush()
