"""test/data/speech.ogg is eSpeak NG saying "Please bring the red ladder to the kitchen."."""

import time
from pathlib import Path

import av
import numpy as np
import pytest
from support.recorded import ColourModels, picture, run_ingest
from support.rig import T0, Rig, at, seconds
from support.ros_team import wait_for

from egomas_ros.errors import UnavailableError
from egomas_ros.models.interfaces import SAMPLE_RATE
from egomas_ros.models.loading import Models
from egomas_ros.perception.speech.listener import Listener
from egomas_ros.perception.speech.utterances import (
    Utterance,
    read_live_sound,
    read_sound_track,
    utterances,
    write_down,
)
from egomas_ros.settings.models import ModelSettings, ModelsSettings
from egomas_ros.settings.robots import RobotSettings

SPOKEN = Path(__file__).parents[2] / "data/speech.ogg"
VOICE = np.concatenate([sound for _, sound in read_sound_track(SPOKEN)])


def hiss(length, level=0.003):
    return np.random.default_rng(0).normal(0, level, int(length * SAMPLE_RATE)).astype(np.float32)


def found_in(*parts):
    sound = np.concatenate(parts)
    starts = range(0, len(sound), 700)
    return list(utterances((at(n / SAMPLE_RATE), sound[n : n + 700]) for n in starts))


def write_talkie(path, sound, tags=None):
    """A video with a stereo sound track at another rate than Whisper's."""
    with av.open(str(path), "w") as container:
        container.metadata.update(tags or {})
        video = container.add_stream("mpeg4", rate=2, width=64, height=48)
        audio = container.add_stream("aac", rate=44_100, layout="stereo")
        for _ in range(2 * len(sound) // SAMPLE_RATE):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture("red"), format="rgb24")))
        frame = av.AudioFrame.from_ndarray(sound[None], format="flt", layout="mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        container.mux([*audio.encode(frame), *audio.encode(), *video.encode()])
    return path


class Scribe:
    name = "scribe"

    def __init__(self, text="Hello."):
        self.text, self.calls = text, 0

    def transcribe(self, sound, *, language=""):
        self.calls += 1
        return self.text


def test_silence_noise_hum_and_knocks_are_not_speech():
    hum = 0.3 * np.sin(np.arange(3 * SAMPLE_RATE) * 2 * np.pi * 120 / SAMPLE_RATE)
    knocks = np.tile(np.concatenate([hiss(0.02, 0.5), hiss(0.4)]), 6)
    assert found_in(hiss(3, 0), hiss(3, 0.2), hum.astype(np.float32), knocks) == []


def test_sound_is_read_despite_a_tag_that_is_not_utf8(tmp_path):
    talkie = write_talkie(tmp_path / "talk.mp4", VOICE, {"title": "Cafe noir"})
    data = talkie.read_bytes()
    assert b"Cafe noir" in data
    talkie.write_bytes(data.replace(b"Cafe noir", "Café noir".encode("latin-1")))
    heard = sum(len(sound) for _, sound in read_sound_track(talkie))
    assert heard == pytest.approx(len(VOICE), rel=0.05)
    with pytest.raises(UnavailableError, match="it has ended"):
        list(read_live_sound(f"file://{talkie}"))


def test_each_utterance_has_its_own_time():
    first, second = found_in(hiss(2), VOICE, hiss(3), VOICE)
    spoken = len(VOICE) / SAMPLE_RATE
    assert seconds(first.start) == pytest.approx(2, abs=0.4)
    assert seconds(first.end) == pytest.approx(2 + spoken, abs=0.6)
    assert seconds(second.start) == pytest.approx(5 + spoken, abs=0.4)


def test_endless_talk_is_cut_to_what_whisper_takes():
    found = found_in(*[VOICE[: -SAMPLE_RATE // 3]] * 14)
    assert len(found) > 1 and max(len(u.sound) for u in found) < 30 * SAMPLE_RATE


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("[Music] ♪ (wind) ...", None),
        ("Go, go, go, go, go, now.", "Go, now."),
        ("The code is 1 1 1 4.", "The code is 1 1 1 4."),
        ("Dial nine, nine, nine, now.", "Dial nine, nine, nine, now."),
        ("Bay 12 12 12 A A A B", "Bay 12 12 12 A A A B"),
        ("1 " * 60 + "go", "1 go"),
    ],
)
def test_remarks_and_loops_are_not_kept(written, kept):
    said = write_down(Utterance(1, 2, VOICE), Scribe(written), agent="a", language="")
    assert (said and said.text) == kept


@pytest.mark.model
def test_whisper_writes_down_a_videos_sound_track_once(tmp_path):
    video = write_talkie(tmp_path / "dock.mp4", np.concatenate([hiss(3), VOICE, hiss(3)]))
    whisper = Models(ModelsSettings(transcribe=ModelSettings(name="openai/whisper-tiny")))
    models = ColourModels()
    models.transcriber = whisper.transcriber
    _, (seen, said) = run_ingest(tmp_path / "m.db", video, models=models)
    assert (said.kind, said.agent, said.model) == ("speech", "dock", "openai/whisper-tiny")
    assert "kitchen" in said.text.lower()
    assert (said.start - seen.start) / 1e9 == pytest.approx(3, abs=0.5)
    models.transcriber = lambda: Scribe("Other words.")
    assert run_ingest(tmp_path / "m.db", video, models=models)[1] == [seen, said]


@pytest.mark.parametrize("paused", [False, True])
def test_a_robot_hears_its_source_unless_it_is_paused(tmp_path, paused):
    video = write_talkie(tmp_path / "a.mp4", np.concatenate([hiss(0.5), VOICE[:SAMPLE_RATE]]))
    rig, scribe = Rig(tmp_path), Scribe()
    robot = RobotSettings(name="ada", source=str(video), microphone="source")
    listener = rig.recorder.listener = Listener(robot, scribe, time.time_ns)
    if paused:
        rig.recorder.gate.pause()
    rig.recorder.save()
    listener.begin(T0)
    wait_for(lambda: listener.finished and not rig.recorder.heartbeat().pending)
    listener.stop()
    assert [(o.kind, o.text) for o in rig.stored()] == [("speech", "Hello.")] * (not paused)
    assert scribe.calls == (not paused)


def test_a_missing_microphone_is_reported():
    listener = Listener(RobotSettings(name="a", microphone="absent"), Scribe(), time.time_ns)
    assert "the microphone absent cannot be read" in wait_for(lambda: listener.problem)
    listener.stop()
