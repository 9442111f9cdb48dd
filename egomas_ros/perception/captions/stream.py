"""One camera's way from frames to observations: the same for a live robot and a recording."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from egomas_ros.errors import InputError
from egomas_ros.models.interfaces import Captioner
from egomas_ros.perception.captions.builder import ObservationBuilder, describe
from egomas_ros.perception.captions.keyframes import Keyframe, KeyframePicker, glance_at
from egomas_ros.perception.captions.sampling import Sampler
from egomas_ros.perception.images import Frame
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.perception.stages import Stages
from egomas_ros.perception.watching import Watcher, watch_batch
from egomas_ros.records import Observation
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.times import from_seconds

_MOST_HELD = 32  # A recording's keyframes that wait for a batch to fill.
_DETECTED_AT_ONCE = 8


class CameraStream:
    """Places each frame, keeps private ones out before they are decoded, and picks keyframes.

    With stages, it picks samples too, and all go to `watcher`. Whoever has the keyframes captioned
    gives them to `builder`, in order.
    """

    def __init__(
        self,
        agent: str,
        gate: PrivacyGate,
        settings: CaptionerSettings,
        *,
        model: str,
        window: int,
        on_frame: Callable[[Frame], None] = lambda frame: None,
        stages: Stages | None = None,
    ) -> None:
        """`window` is the memory's, in nanoseconds. `on_frame` gets each frame that is let in."""
        self.gate, self.settings, self._on_frame = gate, settings, on_frame
        self.picker = KeyframePicker(settings)
        self.stages, self.watcher = stages, Watcher(agent, stages) if stages else None
        self._sampler = Sampler(from_seconds(stages.period), settings.change) if stages else None
        self.builder = ObservationBuilder(agent, model, window, gate.locator.own)
        self.good = self.bad = 0
        self.blank: list[int] = []  # The stamps of a recording's keyframes that got no caption.
        self.private: Counter[str] = Counter()  # The frames kept out, by reason.
        self.problem = ""  # Why the last frame could not be decoded.

    def offer(self, frame: Frame, why_shut: Callable[[], str] = lambda: "") -> list[Keyframe]:
        """Take any frame, and give the keyframes that it settles. Few frames are decoded.

        `why_shut` keeps a live frame out whatever its stamp says.
        """
        if not self.picker.wants(frame.stamp):
            return []
        pose, place = self.gate.locator.at(frame.stamp)
        if reason := why_shut() or self.gate.reason(frame.stamp, place):
            self.private[reason] += 1
            return self.restart()
        frame = replace(frame, pose=pose, place=place or "")
        try:
            glance = glance_at(frame)
        except InputError as error:
            self.bad, self.problem = self.bad + 1, str(error)
            return []
        self.good, self.problem = self.good + 1, ""
        found = self.picker.take(glance)
        self._on_frame(frame)
        if self._sampler:
            return self._sampler.take(glance, found, self.picker.open_from(glance))
        return found

    def flush(self) -> list[Keyframe]:
        """Give what is undecided, since no frame may follow."""
        found = self.picker.flush()
        return self._sampler.flush(found) if self._sampler else found

    def restart(self) -> list[Keyframe]:
        """Flush, and let nothing reach across to the next frame."""
        found = self.picker.restart()
        return self._sampler.flush(found) if self._sampler else found

    @property
    def undecided(self) -> int | None:
        """The earliest stamp that may still begin an observation."""
        stamps = self.picker.undecided, self._sampler.undecided if self._sampler else None
        return min(filter(None, stamps), default=None)


def caption_keyframes(
    keyframes: Iterable[Keyframe],
    stream: CameraStream,
    model: Captioner,
    recall: Callable[[int], str] = lambda stamp: "",
) -> Iterator[tuple[Observation, int]]:
    """Caption a recording's keyframes, waiting for the model where a live robot would not.

    Each observation comes once, at its full length, with the time since which the camera had
    gone unbroken. `recall` gives the caption that an earlier run stored for a stamp.
    """
    growing, since = None, 0
    for batch in _batches(_watched(iter(keyframes), stream), stream.settings.batch):
        texts = _recalled(batch, [recall(k.stamp) for k in batch], model, stream)
        if stream.stages:
            stream.stages.study(batch, texts)
        for keyframe, text in zip(batch, texts, strict=True):
            seen = stream.builder.observe(keyframe, text)
            if growing and not (seen and seen.revision):
                yield growing, since
            growing, since = seen, keyframe.stamp if keyframe.link == "fresh" else since
    if growing:
        yield growing, since


def _watched(keyframes: Iterator[Keyframe], stream: CameraStream) -> Iterator[Keyframe]:
    if not (stream.stages and (watcher := stream.watcher)):
        yield from keyframes
        return
    while batch := [(watcher, keyframe) for keyframe in islice(keyframes, _DETECTED_AT_ONCE)]:
        yield from (keyframe for _, keyframe in watch_batch(batch, stream.stages))


def _recalled(
    batch: list[Keyframe], stored: list[str], model: Captioner, stream: CameraStream
) -> list[str]:
    def note(keyframe: Keyframe) -> None:
        stream.blank.append(keyframe.stamp)

    # A batch is asked whole or not at all, since int8 makes a caption depend on its neighbours.
    written = stored if all(stored) else describe(batch, model, stream.settings, note)
    for keyframe, text in zip(batch, stored, strict=True):
        if text and not keyframe.clip:
            keyframe.scene.text = text
    return [
        old or (new if keyframe.clip else keyframe.scene.text)
        for keyframe, old, new in zip(batch, stored, written, strict=True)
    ]


def _batches(keyframes: Iterable[Keyframe], size: int) -> Iterator[list[Keyframe]]:
    batch: list[Keyframe] = []
    for keyframe in keyframes:
        batch.append(keyframe)
        if len({k.scene for k in batch if k.needs_caption}) >= size or len(batch) >= _MOST_HELD:
            yield batch
            batch = []
    if batch:
        yield batch
