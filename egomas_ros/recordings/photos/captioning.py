"""Captions one camera's photographs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from egomas_ros.extras import Origin
from egomas_ros.perception.captions.keyframes import Keyframe
from egomas_ros.perception.captions.stream import caption_keyframes
from egomas_ros.perception.images import Frame
from egomas_ros.recordings.captioning import RecordingCaptioner
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.photos.files import photo_pixels
from egomas_ros.recordings.report import Advance
from egomas_ros.recordings.robots import video_locator
from egomas_ros.recordings.texts import Placed
from egomas_ros.recordings.videos.clips import Clip
from egomas_ros.records import MAX_NAME

_ROUGH_SIDE = 640
_EVERY_FRAME = 1e-6  # Seconds between glances.


def read_photos(
    captioner: RecordingCaptioner, photos: Sequence[Clip], advance: Advance
) -> Iterator[Placed]:
    """Give each an observation. Those that show the same scene share one call of the model."""
    reading, first = captioner.reading, photos[0]
    locator = video_locator(first.agent, captioner.team)
    camera = captioner.camera(Origin(first.path.parent, ""), [first.agent], locator, first.camera)
    stream = captioner.stream(camera, glance=_EVERY_FRAME)

    def keyframes() -> Iterator[Keyframe]:
        for done, photo in enumerate(photos):
            advance(done, len(photos))
            if reading.takes(photo.agent, photo.start):
                pixels, bad = partial(photo_pixels, photo.path), stream.bad
                frame = Frame(photo.start, pixels, partial(pixels, _ROUGH_SIDE), photo.camera)
                yield from stream.offer(frame.turned(camera.origin.turn))
                yield from stream.restart()  # Nobody knows what happened until the next.
                if stream.bad > bad:
                    reading.report.problems.add_file(photo.path, stream.problem)

    taken = {photo.start: photo for photo in photos}
    for seen, _ in caption_keyframes(keyframes(), stream, captioner.models.captioner()):
        photo = taken[seen.start]
        origin = replace(
            camera.origin,
            file=photo.path.resolve(),
            fingerprint=fingerprint(photo.path),
            open_since=seen.start,
            clock=photo.clock,
        )
        extra = {**seen.extra, **origin.extra()}
        yield str(photo.path), replace(seen, frame=photo.label[-MAX_NAME:], extra=extra)
    captioner.tell_left_out(camera, stream)
