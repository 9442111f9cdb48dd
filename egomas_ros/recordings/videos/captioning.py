"""Captions a video, and writes down what is said in it."""

import logging
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

from egomas_ros.errors import InputError
from egomas_ros.extras import Origin
from egomas_ros.models.interfaces import Sound
from egomas_ros.perception.images import Frame
from egomas_ros.perception.speech.utterances import length, read_sound_track, utterances, write_down
from egomas_ros.perception.video.reading import Timeline, video_info
from egomas_ros.recordings.captioning import Camera, RecordingCaptioner
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.report import Advance
from egomas_ros.recordings.robots import video_locator
from egomas_ros.recordings.texts import Placed
from egomas_ros.recordings.videos.clips import MENDED, Clip

logger = logging.getLogger(__name__)


def read_video(captioner: RecordingCaptioner, clip: Clip, advance: Advance) -> Iterator[Placed]:
    """Caption one video, and write down what is said in it."""

    def frames() -> Iterator[Frame]:
        for stamp, picture in clip.pictures(captioner.reading):
            advance(stamp - clip.start, clip.duration)
            yield Frame(stamp, picture, picture.preview, clip.camera)

    origin = Origin(clip.path.resolve(), fingerprint(clip.path), clock=clip.clock)
    locator = video_locator(clip.agent, captioner.team)
    camera = captioner.camera(origin, [clip.agent], locator, clip.camera)
    for seen in captioner.captions(camera, frames(), start=clip.start, label=clip.label):
        yield str(clip.path), seen
    try:
        yield from _speech(captioner, clip, camera)
    except InputError as error:
        logger.warning("%s: %s", clip.path, error)


def _sound(clip: Clip) -> Iterator[tuple[int, Sound]]:
    """Give the sound track with its stamps, mended as the frames' are."""
    timeline, going_on = None, 0
    for offset, sound in read_sound_track(clip.path):
        timeline = timeline or Timeline(video_info(clip.path).is_loose)
        at = offset or going_on  # A clock that restarts below the first frame's gives zeros.
        mended, going_on = timeline.take(at, length(sound)), at and at + length(sound)
        yield clip.start + (mended if clip.clock == MENDED else offset), sound


def _speech(captioner: RecordingCaptioner, clip: Clip, camera: Camera) -> Iterator[Placed]:
    track = _sound(clip)
    if (first := next(track, None)) is None or not (model := captioner.models.transcriber()):
        return
    language = captioner.team.captioner.language
    for heard in utterances(chain([first], track)):
        start = heard.start
        is_known = camera.earlier.has_speech(start, heard.end)
        if is_known or not captioner.reading.takes(clip.agent, start):
            continue
        if not camera.gate.is_open(start):
            captioner.reading.report.turned_away += 1
        elif said := write_down(heard, model, agent=clip.agent, language=language):
            origin = replace(camera.origin, offset=start - clip.start, open_since=start)
            yield str(clip.path), replace(said, extra=origin.extra())
