import gc
import weakref
from dataclasses import replace
from itertools import pairwise
from types import SimpleNamespace

import pytest
from support.rig import T0, Rig, at, elsewhere, film, room, seconds

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.captions.worker import ATTEMPTS
from egomas_ros.perception.images import Frame
from egomas_ros.perception.location import Locator, PoseTrack
from egomas_ros.records import Observation, Pose, Scope
from egomas_ros.settings.places import AreaSettings
from egomas_ros.settings.privacy import PrivacySettings
from egomas_ros.settings.site import Site
from egomas_ros.times import SECOND


def moving(t):
    return elsewhere(round(t * 4))


def test_a_still_scene_is_one_observation_that_grows_while_the_model_is_busy(tmp_path):
    rig = Rig(tmp_path)
    rig.play(film(lambda t: room("mug"), 1))
    rig.play(film(lambda t: room("mug"), 60, start=1), serve=False)
    assert rig.recorder.heartbeat().pending == 0
    (seen,) = rig.stored()
    assert (seen.text, seconds(seen.end), seen.model) == ("A mug.", 60.75, "namer")
    assert seen.thumbnail.startswith(b"\xff\xd8") and seen.run_id == rig.recorder.heartbeat().run_id
    assert rig.model.batches == [1]


def test_overload_is_thinned_out_evenly_and_counted(tmp_path):
    rig = Rig(tmp_path, period=1, queue=8, change=0)
    rig.play(film(moving, 200, fps=1), serve=False)
    beat = rig.recorder.heartbeat()
    assert (beat.state, beat.pending, beat.dropped, beat.received) == ("starting", 8, 192, 200)
    assert beat.complete_until == T0
    starts = [start for _, start, _ in rig.story()]
    assert (starts[0], starts[-1]) == (0, 199)
    assert max(b - a for a, b in pairwise(starts)) < 2 * 200 / 7


def test_a_stuck_model_holds_few_frames(tmp_path):
    rig, held = Rig(tmp_path, frames=4), []
    for view, start in ((moving, 0), (lambda t: room(), 300)):
        for frame in film(view, 300, start=start, fps=1):
            held.append(weakref.ref(frame.pixels))
            rig.play([frame], serve=False)
    gc.collect()
    assert sum(frame() is not None for frame in held) < 50


def test_one_batch_takes_from_every_camera_and_robot_in_turn(tmp_path):
    ada = Rig(tmp_path, period=1, batch=4)
    bo = Rig(tmp_path, worker=ada.worker, name="bo")
    ada.play(film(moving, 6, fps=1), serve=False)
    ada.play([Frame(at(5), lambda: room("mug"), camera="rear")], serve=False)
    bo.play(film(lambda t: room("ladder"), 1), serve=False)
    assert ada.worker.serve() and ada.model.batches == [4]
    assert [bo.recorder.heartbeat().pending, ada.recorder.heartbeat().pending] == [0, 4]
    assert ("rear", "A mug.") in [(o.camera, o.text) for o in ada.stored()]


def test_a_slow_model_stretches_the_period_for_all_who_share_it(tmp_path, monkeypatch):
    rig, clock = Rig(tmp_path, duty=0.5), [1000.0]
    monkeypatch.setattr("time.monotonic", lambda: clock[0])
    words = rig.model.words
    rig.model.words = lambda image: clock.insert(0, clock[0] + 8) or words(image)
    rig.play(film(moving, 2))
    assert (rig.worker.seconds, rig.recorder.period) == (8, 16 * SECOND)
    assert rig.recorder.held_back
    rig.play([replace(frame, camera="rear") for frame in film(moving, 2)])
    assert rig.recorder.period == 32 * SECOND


def test_a_failing_model_is_reported_and_tried_again_but_not_for_ever(tmp_path):
    rig = Rig(tmp_path)
    rig.model.error = UnavailableError("the server is down")
    rig.play(film(lambda t: room("mug"), 1), serve=False)
    rig.worker.serve()
    beat = rig.recorder.heartbeat()
    assert (beat.state, beat.detail, beat.pending) == ("failing", "the server is down", 1)
    assert [rig.worker.serve() for _ in range(ATTEMPTS)] == [True] * (ATTEMPTS - 1) + [False]
    assert rig.recorder.heartbeat().dropped == 1
    rig.model.error = None
    rig.play(film(lambda t: room("mug"), 11, start=1))
    assert rig.recorder.heartbeat().state == "recording"
    assert rig.story() == [("A mug.", 10, 11.75)]


def test_the_states_and_how_far_the_record_is_complete(tmp_path):
    rig = Rig(tmp_path)
    assert rig.recorder.heartbeat().state == "silent"
    rig.play(film(lambda t: room("mug" if t > 4.5 else None), 5))
    assert rig.recorder.heartbeat().complete_until == T0  # Not acknowledged yet.
    rig.outbox.acknowledge(rig.outbox.batch(), {})
    beat = rig.recorder.heartbeat()
    assert (beat.state, beat.complete_until) == ("recording", at(4.5))  # The mug is undecided.
    rig.now = at(60)
    assert rig.recorder.heartbeat().pending == 1
    rig.worker.serve()
    assert rig.recorder.heartbeat().state == "silent"
    assert rig.story() == [("A mug.", 4.75, 4.75)]
    assert rig.recorder.heartbeat().state == "ended"


def test_one_bad_camera_is_a_problem_and_only_bad_ones_are_a_failure(tmp_path):
    def depth():
        raise InputError("the image is a depth image")

    rig = Rig(tmp_path)
    rig.play([Frame(T0, depth, camera="depth")])
    assert rig.recorder.heartbeat().state == "failing"
    rig.play([Frame(0, room)])
    assert rig.recorder.heartbeat().state == "recording"
    assert "depth" in rig.recorder.input_problem
    assert rig.story() == [("A room.", 0, 0)]  # A frame with no stamp has the robot's time.


def test_notes_get_the_robots_name_and_time_and_bad_ones_are_counted(tmp_path):
    rig = Rig(tmp_path)
    for text in ("Docked.", " ", "x" * 30_000):
        rig.recorder.take(Observation("", 0, 0, text, kind="note"))
    assert [(o.agent, o.start, o.text) for o in rig.stored()] == [("ada", T0, "Docked.")]
    assert (rig.recorder.received, rig.recorder.refused) == (3, 2)


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch):
    def refuse(_):
        raise UnavailableError("the disk is full")

    rig = Rig(tmp_path)
    with monkeypatch.context() as patch:
        patch.setattr(rig.outbox, "put", refuse)
        rig.recorder.take(Observation("", 0, 0, "Docked."))
        beat = rig.recorder.heartbeat()
    assert (beat.state, beat.detail, beat.backlog) == ("failing", "the disk is full", 1)
    assert rig.story() == [("Docked.", 0, 0)]


def test_nothing_is_seen_or_extended_behind_the_gate(tmp_path):
    rig, glanced = Rig(tmp_path), []
    rig.recorder.on_frame = lambda frame: glanced.append(seconds(frame.stamp))
    frames = film(lambda t: room("mug" if 2 <= t < 4 else None), 6, fps=1)
    rig.play(frames[:2])
    rig.recorder.gate.pause()
    rig.play(frames[2:3])
    rig.recorder.take(Observation("", 0, 0, "A secret."))
    assert rig.recorder.heartbeat().state == "paused"
    rig.play(frames[3:4])
    rig.recorder.gate.resume()
    rig.play(frames[4:])
    assert rig.story() == [("A room.", 0, 1), ("A room.", 4, 5)]
    assert glanced == [0, 1, 4, 5]


@pytest.mark.parametrize("served", [False, True])
def test_forgetting_reaches_what_is_not_in_the_outbox_yet(tmp_path, served):
    rig = Rig(tmp_path)
    rig.play(film(lambda t: room("mug" if t >= 3 else None), 6), serve=served)
    rig.recorder.forget(Scope(since=at(3)))
    assert rig.story() == [("A room.", 0, 2.75)]


def test_forgetting_reaches_the_keyframe_that_the_model_has(tmp_path):
    rig = Rig(tmp_path)
    rig.play(film(lambda t: room("mug"), 1), serve=False)
    words = rig.model.words

    def slowly(image):
        rig.recorder.forget(Scope(until=at(1)))
        rig.recorder.save()
        return words(image)

    rig.model.words = slowly
    rig.worker.serve()
    rig.model.words = words
    rig.play(film(lambda t: room("ladder"), 1, start=2))
    assert rig.story() == [("A ladder.", 2, 2.75)]


def test_speech_that_is_forgotten_private_or_too_long_is_not_kept(tmp_path):
    track, said = PoseTrack(), []
    ward = AreaSettings(name="ward", corners=[(0, 0), (2, 2)])
    rig = Rig(tmp_path, where=Locator(Site([ward], PrivacySettings(areas=["ward"])), track))
    rig.recorder.listener = SimpleNamespace(collect=lambda: (said, [] if said else [at(0)]))
    track.add(at(10), Pose("map", 1, 1))
    rig.recorder.forget(Scope(until=at(5)))
    rig.recorder.save()
    texts = ("Forgotten.", "Private.", "x" * 30_000, "Hello.")
    said += [Observation("ada", at(10 * n), at(10 * n), t, "speech") for n, t in enumerate(texts)]
    assert [o.text for o in rig.stored()] == ["Hello."]
    assert rig.recorder.refused == 1
