"""A caption server that says nothing, in a recording and on a live robot."""

import re
from types import SimpleNamespace

import pytest
from support import crates
from support.fake_server import FakeServer, completion
from support.recorded import run_ingest
from support.rig import Rig, elsewhere, film

from egomas_ros.models.interfaces import ModelError
from egomas_ros.models.remote.chat import RemoteChat
from egomas_ros.perception.captions.stream import CameraStream, caption_keyframes
from egomas_ros.perception.captions.worker import CaptionWorker
from egomas_ros.perception.location import Locator
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.settings.site import Site
from egomas_ros.times import MINUTE, find_zone

CRATE = "A red crate is on the floor."
SETTINGS = CaptionerSettings(batch=1, duty=0)
SILENT = [
    (completion(None), "replies are empty"),
    (completion(" \n..."), "replies are empty"),
    (completion([]), "replies are empty"),
    (completion("", reasoning_content=CRATE), "only thinking"),
    (completion("◁think▷Hm, maybe a dog."), "only thinking"),
    ("I'm sorry, but I cannot see any image. Please upload one.", "takes images"),
    ("As a text-based AI, I am unable to view images, so describe it.", "takes images"),
    ("It seems that you haven't attached an image.", "takes images"),
    ("Sorry! I can’t assist with that.", "can’t assist"),
]


def scenes(count=4):
    return film(lambda second: elsewhere(int(second // 3)), 3 * count)


def recorded(server):
    gate = PrivacyGate(Locator(Site()), find_zone("UTC"))
    stream = CameraStream("ada", gate, SETTINGS, model="fake", window=10 * MINUTE)
    keyframes = [k for frame in scenes() for k in stream.offer(frame)] + stream.flush()
    found = caption_keyframes(keyframes, stream, RemoteChat(server.settings()))
    return [seen.text for seen, _ in found]


def robot(folder, server):
    return Rig(folder, worker=CaptionWorker(RemoteChat(server.settings()), SETTINGS))


@pytest.mark.parametrize(("reply", "why"), SILENT)
def test_a_recording_ends_with_the_servers_name(reply, why):
    with FakeServer(reply) as server, pytest.raises(ModelError, match=why) as raised:
        recorded(server)
    assert str(raised.value).startswith(f"fake at {server.url} gives no captions")


@pytest.mark.parametrize(
    "text",
    [
        "I cannot see any people in this image. A crate is there.",
        "I can't see the image clearly, but a crate is there.",
        'A kiosk says "Please upload the photo".',
        'A screen reads "No image provided".',
    ],
)
def test_a_caption_is_not_taken_for_an_excuse(text):
    with FakeServer(text) as server:
        assert set(recorded(server)) == {text}


@pytest.mark.parametrize("before", [0, 2])
def test_one_odd_reply_is_told_and_the_recording_goes_on(before, tmp_path):
    bag = crates.bag(tmp_path / "b", crates.film())
    with FakeServer(*[CRATE] * before, completion(None), "A dog sleeps.") as server:
        models = SimpleNamespace(captioner=lambda: RemoteChat(server.settings()))
        report, stored = run_ingest(tmp_path / "m.db", bag, models=models)
    assert "A dog sleeps." in [seen.text for seen in stored]
    (problem,) = report.problems.examples
    # The requests race, and the last scene has two keyframes.
    assert re.search(
        "fake gave no caption for [12] keyframes?, the first at 2026-03-10T14", problem
    )


def test_a_robots_heartbeat_blames_the_server_until_it_is_mended(tmp_path):
    with FakeServer(completion("", reasoning=CRATE)) as server:
        rig = robot(tmp_path, server)
        rig.play(scenes(), serve=False)
        rig.worker.serve()
        beat = rig.recorder.heartbeat()
        assert beat.state == "failing" and beat.detail.startswith(f"fake at {server.url} gives no")
        server.script = [CRATE]
        assert rig.stored()[0].start == scenes()[0].stamp
        assert not rig.worker.problem


def test_so_it_does_a_server_that_describes_only_the_test_card(tmp_path):
    def reply(request):
        return "" if request.prompt == SETTINGS.prompt else "A square."

    with FakeServer(reply) as server:
        rig = robot(tmp_path, server)
        rig.play(scenes(5))
        beat = rig.recorder.heartbeat()
    assert beat.state == "failing" and "the model fake gave no caption" in beat.detail
