"""Looking again at videos and bags on disk."""

import json
import subprocess
import sys
from itertools import count

import cv2
import numpy as np
import pytest
import yaml
from rosbags.rosbag1 import Writer
from rosbags.typesys import Stores, get_typestore
from support.fake_server import FakeServer
from support.labelled import command_line
from support.recorded import write_log, write_video
from support.scenes import SceneModels, film, quiet_team, served_vision, thing_in

from egomas_ros.answering.answerer import Answerer
from egomas_ros.errors import UnavailableError
from egomas_ros.memory.removal.forget import remove
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.video.reading import frame_at
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.recordings.ingesting import ingest
from egomas_ros.records import Request, Scope
from egomas_ros.times import LATEST, SECOND

MUG = Request(question="What colour is the mug?")
FILM = film(24, mug=[13, 14])


def write_bag(path, frames):
    """A ROS 1 bag whose stamps are years older than its record times."""
    store, name = get_typestore(Stores.ROS1_NOETIC), "sensor_msgs/msg/Image"
    types = store.types
    with Writer(path) as bag:
        topic = bag.add_connection("/camera/image", name, typestore=store)
        for second, pixels in enumerate(frames):
            stamp = types["builtin_interfaces/msg/Time"](1_500_000_000 + second, 5)
            header = types["std_msgs/msg/Header"](second, stamp, "")
            image = types[name](header, 48, 64, "rgb8", 0, 192, pixels.ravel())
            bag.write(topic, (1_700_000_000 + second) * SECOND, store.serialize_ros1(image, name))
    return path


@pytest.fixture(params=["mp4", "bag"])
def recorded(request, tmp_path):
    path, team = tmp_path / f"ada.{request.param}", quiet_team()
    write_bag(path, FILM) if request.param == "bag" else write_video(path, FILM, rate=1)
    with MemoryWriter(tmp_path / "m.db", team, holder="a test") as writer:
        models, numbers = SceneModels(team), count()
        models.vision.caption = lambda images, **_: [f"Hall {next(numbers)}." for _ in images]
        ingest([path], writer, team, models=models)
        yield (
            path,
            writer,
            lambda: Answerer(writer.memory, team, models=SceneModels(team), access=RecordedFrames),
        )


def decoded(jpeg):
    return cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)[..., ::-1]


def test_an_ingested_recording_is_looked_at_and_the_memory_is_only_read(recorded):
    _, writer, open_answerer = recorded
    first, before = open_answerer(), writer.memory.last_change()
    reply = first.ask(MUG)
    assert reply.answer.startswith("Red, as ada saw")
    assert writer.memory.last_change() == before
    access, caption = first.resources.access, next(writer.memory.observations())
    assert thing_in(decoded(access.frame("ada", reply.evidence[0].frame))) == "mug"
    assert thing_in(decoded(access.frame("ada", caption.frame))) == "corridor"
    second = open_answerer()
    assert second.ask(MUG).answer == reply.answer
    assert (first.resources.models.matcher.images > 0, second.resources.models.matcher.images) == (
        True,
        0,
    )


def test_a_changed_file_is_not_looked_at(recorded):
    path, writer, open_answerer = recorded
    answerer = open_answerer()
    assert answerer.ask(MUG).status == "answered"
    path.write_bytes(b"something else")
    reply = answerer.ask(MUG.model_copy(update={"look_again": "on"}))
    assert (reply.status, "no frames" in reply.explanation) == ("not_observed", True)
    with pytest.raises(UnavailableError, match="moved or changed"):
        answerer.resources.access.frame("ada", next(writer.memory.observations()).frame)


def test_a_forgotten_span_is_not_seen_again(recorded):
    _, writer, open_answerer = recorded
    answerer = open_answerer()
    seen = writer.memory.calendar.parse(answerer.ask(MUG).evidence[0].start)
    remove(writer, Scope(seen - 2 * SECOND, seen + 2 * SECOND), LATEST)
    reply = answerer.ask(MUG)
    assert (reply.status, reply.frames_examined > 0) == ("not_observed", True)


def test_a_video_that_was_ingested_at_two_times_gives_the_frames_of_each(tmp_path):
    path, team = write_video(tmp_path / "ada.mp4", FILM, rate=1), quiet_team()
    with MemoryWriter(tmp_path / "m.db", team, holder="a test") as writer:
        for start in ("2026-01-01", "2026-01-02"):
            ingest([path], writer, team, choices=Choices(start=start), models=SceneModels(team))
        access = RecordedFrames(Answerer(writer.memory, team).resources)
        assert access.agents() == ["ada"]
        source = access._looker("ada").source
        things = [thing_in(source.pixels(frame)) for frame in source.frames(0, LATEST)]
    assert things == [thing_in(pixels) for pixels in FILM] * 2


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "ts"])
def test_any_frame_of_a_video_can_be_fetched(tmp_path, suffix):
    path = write_video(tmp_path / f"v.{suffix}", film(100, mug=[0, 50], ladder=[99]), rate=25)
    found = [thing_in(frame_at(path, at * SECOND // 25)[1]) for at in (0, 49, 50, 51, 99, 500)]
    assert found == ["mug", "corridor", "mug", "corridor", "ladder", "ladder"]


def test_a_memory_of_text_loads_nothing_for_frames(tmp_path):
    log = write_log(
        tmp_path / "l.jsonl", [{"agent": "A", "start": "2024-01-01", "text": "A hall."}]
    )
    with MemoryWriter(tmp_path / "m.db", quiet_team(), holder="a test") as writer:
        ingest([log], writer, quiet_team())
    script = f"""
import sys
from pathlib import Path
from egomas_ros.offline import Archive
from egomas_ros.records import Request
from egomas_ros.settings.team import Team
team = Team(models=dict.fromkeys(("embed", "read", "judge", "check")))
reply = Archive(Path({str(tmp_path / "m.db")!r}), team).ask(Request(question={MUG.question!r}))
print(reply.status, {{"cv2", "av"}} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert ran.stdout == "not_observed set()\n"
    assert not (tmp_path / "m.db.cache").exists()


@pytest.fixture
def ask_video(monkeypatch, capsys, tmp_path):
    run = command_line(monkeypatch, capsys)
    video = write_video(tmp_path / "walk.mp4", film(9, mug=[4, 6]), rate=1)
    with FakeServer(served_vision) as server:
        models = {"caption": {"name": "vision", "url": server.url}, "image_text": None}
        (tmp_path / "team.yaml").write_text(yaml.safe_dump({"models": models}))
        yield lambda *more: run("ask", "--team", tmp_path / "team.yaml", "--video", video, *more)


def test_ask_a_video(ask_video, tmp_path):
    assert ask_video(MUG.question).out.startswith("Red, as walk saw at 0:04.\n")
    (tmp_path / "in").write_text(f"{json.dumps({'question': 'Any giraffe?'})}\n\n{{\n")
    lines = ask_video("--batch", tmp_path / "in").lines
    assert [line["status"] for line in lines] == ["not_observed", "bad_request"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--video", "missing.mp4"], "is not a file"),
        (["--video", __file__], "video"),
        (["--memory", "m.db"], "either --video or --memory"),
        (["--method", "bm25"], "videoagent alone"),
        (["--since", "2024-01-01"], "no agents or dates"),
    ],
)
def test_bad_input_for_a_video(ask_video, arguments, cause):
    ran = ask_video("Why?", *arguments)
    assert (ran.code, ran.out, cause in ran.err) == (2, "", True)
