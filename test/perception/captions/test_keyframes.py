import json
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from support.rig import Namer, at, elsewhere, film, room, seconds

from egomas_ros.errors import InputError
from egomas_ros.perception.captions.builder import clean_caption
from egomas_ros.perception.captions.keyframes import BURST, KeyframePicker
from egomas_ros.perception.captions.stream import CameraStream, caption_keyframes
from egomas_ros.perception.images import Frame
from egomas_ros.perception.location import Locator
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.settings.site import Site
from egomas_ros.times import MINUTE, SECOND, find_zone


def picked(frames, cost=0, **settings):
    picker = KeyframePicker(CaptionerSettings(**settings))
    picker.cost = cost * SECOND
    found = [k for frame in frames if picker.wants(frame.stamp) for k in picker.offer(frame)]
    return [keyframe for keyframe in found + picker.flush() if keyframe.link != "still"]


def story(frames, model=None, /, **settings):
    gate = PrivacyGate(Locator(Site()), find_zone("UTC"))
    stream = CameraStream("a", gate, CaptionerSettings(**settings), model="", window=10 * MINUTE)
    keyframes = [k for frame in frames for k in stream.offer(frame)] + stream.picker.flush()
    found = caption_keyframes(keyframes, stream, model or Namer())
    return [(o.text, seconds(o.start), seconds(o.end)) for o, _ in found]


def test_a_still_scene_costs_one_caption_despite_noise_shake_and_exposure():
    random, model = np.random.default_rng(0), Namer()

    def view(t):
        if not t:
            return room("mug")
        shaken = np.roll(room("mug"), random.integers(-1, 2, 2), (0, 1))
        return (shaken + random.normal(t / 4, 4, shaken.shape)).clip(0, 255).astype(np.uint8)

    assert story(film(view, 60), model) == [("A mug.", 0, 59.75)]
    assert model.batches == [1]


def test_a_still_scene_starts_a_new_observation_in_each_window():
    model = Namer()
    found = story(film(lambda t: room(), 40, start=580, fps=1), model)
    assert found == [("A room.", 580, 590), ("A room.", 600, 619)]
    assert model.batches == [1]


def test_an_arrival_and_a_removal_are_timed_and_a_known_scene_is_free():
    model = Namer()
    found = story(film(lambda t: room("mug" if 3 <= t < 7 else None), 9), model)
    assert found == [("A room.", 0, 2.75), ("A mug.", 3.25, 6.75), ("A room.", 7.25, 8.75)]
    assert sum(model.batches) == 2


@pytest.mark.parametrize("length", [0.3, 2])
def test_something_that_only_passes_is_caught(length):
    def view(t):
        return room("ladder", int((t - 4) * 38)) if 4 <= t < 4 + length else room()

    assert [text for text, *_ in story(film(view, 9, fps=30))] == [
        "A room.",
        "A ladder.",
        "A room.",
    ]


def test_a_moving_view_gives_its_sharpest_frame_each_period():
    def view(t):
        pixels = elsewhere(round(t * 4))
        return pixels if t in (0, 6, 13.5, 29) else cv2.blur(pixels, (7, 7))

    assert [seconds(k.stamp) for k in picked(film(view, 30.25))] == [0, 6, 13.5, 29]


def test_the_budget_follows_the_models_speed():
    moving = film(lambda t: elsewhere(round(t * 4)), 120.25)
    assert (len(picked(moving)), len(picked(moving, cost=30))) == (13, 5)
    restless = film(lambda t: elsewhere(int(t)), 120)
    assert len(picked(restless)) == pytest.approx(BURST + 120 / 5, abs=2)
    assert len(picked(restless, cost=30)) == pytest.approx(BURST + 120 / 30, abs=2)


def test_only_the_glances_are_decoded_and_only_roughly():
    calls = []
    frames = [
        Frame(at(n / 30), lambda: calls.append("full"), lambda: calls.append("rough") or room())
        for n in range(300)
    ]
    picked(frames)
    assert set(calls) == {"rough"} and len(calls) <= 44


@pytest.mark.parametrize("start", [-100, 100])
def test_nothing_is_extended_across_a_jump_in_time(start):
    frames = film(lambda t: room(), 3, start=200) + film(lambda t: room(), 3, start=200 + start)
    assert story(frames) == [("A room.", 200, 202.75), ("A room.", 200 + start, 202.75 + start)]


def test_with_no_threshold_each_period_is_captioned_and_repeats_are_merged():
    model = Namer()
    assert story(film(lambda t: room(), 30.25), model, change=0)[0][:2] == ("A room.", 0)
    assert sum(model.batches) == 4


def test_movement_is_shown_as_several_frames_and_the_rest_after_it_as_one():
    class Watching(Namer):
        def caption_clips(self, clips, *, max_tokens):
            return [f"{ask}: " + " ".join(map(self.words, frames)) for frames, ask in clips]

    def view(t):
        return room("mug", min(int((t - 2) * 30), 60)) if t >= 2 else room()

    found = story(film(view, 30), Watching(), frames=3, prompt="See", action_prompt="Do")
    assert [text for text, *_ in found] == ["See: A room.", "Do: A room. A mug.", "See: A mug."]
    assert [text for text, *_ in story(film(view, 30), frames=3)] == ["A room.", "A mug."]


def test_bad_frames_are_passed_over():
    def broken():
        raise InputError("it is damaged")

    frames = film(lambda t: room(), 2)
    assert story([replace(frames[0], pixels=broken), *frames[1:]]) == [("A room.", 0.25, 1.75)]


def test_an_empty_caption_is_not_stored():
    model = Namer()
    model.words = lambda image: " ... "
    assert story(film(lambda t: room(), 2), model) == []


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("In this image, we can see a cat. We can also see a rug.", "A cat. A rug."),
        ("A cat. A cat. A rug. A cat.", "A cat. A rug."),
        ("A door, a door, a door, a door, a mat.", "A door, a mat."),
        ("A cat sleeps. The rug is", "A cat sleeps."),
        ("A cat sleeps on the", "A cat sleeps."),
        ("1. 2. 3.", ""),
    ],
)
def test_captions_are_tidied(written, kept):
    assert clean_caption(written) == kept


def test_every_bottle_that_comes_or_goes_has_a_keyframe(shared):
    name = "bottle-detection.mp4"
    states = json.loads((Path(__file__).parents[3] / "benchmarks/data/scenes.json").read_text())
    found = picked(Frame(*frame) for frame in read_frames(shared / "clips" / name))
    assert all(any(a <= k.stamp / SECOND <= b for k in found) for a, b in states[name])
    assert len({keyframe.scene for keyframe in found}) <= 10
