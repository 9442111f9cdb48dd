"""The stages on a live robot: as for a recording, and under load, faults and forgetting."""

import json
import logging

import pytest
from support.rig import Rig, at, elsewhere, film, seconds
from support.stage import PaintModels, cup, draw, happened, lying, stage_team, upright, watched

from egomas_ros.facts import Writing, facts_of
from egomas_ros.models.loading import Models
from egomas_ros.perception.captions.watch_queue import MOST_WAITING, WatchWorker
from egomas_ros.perception.captions.worker import CaptionWorker
from egomas_ros.perception.stages import make_stages
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.team import Team


def live(folder, models=None, **captioner):
    models, team = models or PaintModels(), stage_team()
    stages = make_stages(models, team)
    worker = CaptionWorker(models.captioner(), team.captioner.changed(duty=0, **captioner), stages)
    return Rig(folder, worker=worker, watch_worker=WatchWorker(stages))


def comings(t):
    """Someone new comes for three seconds in every six, and the last of them falls."""
    if t >= 63:
        return draw(cup(20), upright("red", 140) if t < 66 else lying("red", 100))
    number = int(t // 6)
    there = [upright(("red", "blue")[number % 2], 60 + 20 * number)] if t % 6 >= 3 else []
    return draw(cup(20), *there)


def test_a_live_robot_stores_what_an_ingest_does(tmp_path):
    rig = live(tmp_path)
    rig.play(film(comings, 75))
    ours, theirs = rig.stored(), watched(comings, 75)
    assert [(o.text, o.start, o.end) for o in ours] == [(o.text, o.start, o.end) for o in theirs]
    assert len(happened(ours)) == 22


def test_when_the_vision_model_is_behind_every_visit_and_the_fall_are_kept(tmp_path):
    rig = live(tmp_path, queue=2)
    rig.play(film(comings, 75), serve=False)
    assert rig.recorder.heartbeat().dropped > 0
    assert happened(rig.stored()) == happened(watched(comings, 75))
    assert rig.model.captions <= 4


def test_when_the_detector_is_behind_few_frames_wait(tmp_path):
    rig = live(tmp_path)
    for frame in film(lambda t: elsewhere(int(t * 4)), 300):
        rig.now = frame.stamp
        rig.recorder.take_frame(frame)
    assert rig.recorder.heartbeat().pending == MOST_WAITING
    starts = [seconds(seen.start) for seen in rig.stored()]
    assert starts[0] == 0 and starts[-1] > 290 and starts == sorted(starts)


def test_nothing_of_a_forgotten_span_reaches_later_facts(tmp_path):
    def view(t):
        return draw(upright("red", 140)) if 3 <= t < 10 else draw(cup(20))

    rig = live(tmp_path)
    rig.play(film(view, 10))
    rig.recorder.forget(Scope(0, at(9.9)))
    rig.play(film(view, 10, start=10))
    later = [seen for seen in rig.stored() if seen.start >= at(10)]
    assert later and not any("person" in seen.text + seen.extra["facts"] for seen in later)


def test_a_paused_robot_shows_the_detector_nothing(tmp_path):
    models = PaintModels()
    rig = live(tmp_path, models)
    rig.recorder.gate.pause()
    rig.play(film(comings, 12))
    assert (rig.stored(), models.paint.frames, models.viewer.crops) == ([], 0, 0)


def test_a_detector_that_cannot_load_is_done_without(tmp_path, caplog):
    models = PaintModels()
    models.paint.broken = True
    rig = live(tmp_path, models)
    with caplog.at_level(logging.WARNING):
        rig.play(film(comings, 12))
    assert {seen.text for seen in rig.stored()} == {"A room."}
    assert [r.message for r in caplog.records] == [
        "Going on without the things stage: the model paint could not be loaded"
    ]
    assert rig.worker.stages.states()["tracks"] == "failing"


@pytest.mark.parametrize(
    ("off", "has_track", "has_clothes"), [("acts", True, False), ("tracks", False, False)]
)
def test_a_stage_can_be_turned_off(off, has_track, has_clothes):
    (seen,) = watched(lambda t: draw(upright("red", 140)), 3, **{off: False})
    (person,) = facts_of(seen).things
    assert (bool(person.track), bool(person.wears), person.colour) == (
        has_track,
        has_clothes,
        "red",
    )


def test_beside_a_caption_server_only_the_stages_that_are_named_run():
    server = {"caption": {"name": "m", "url": "http://localhost:1/v1"}}
    team = Team(models=server)
    assert make_stages(Models(team.models), team) is None
    team = Team(models=server, perception={"things": True, "acts": True})
    assert make_stages(Models(team.models), team).on == ("things",)


def test_a_robot_may_tell_of_its_own_detections(tmp_path):
    rig = Rig(tmp_path)
    things = [{"name": "Pallet", "box": [0, 0, 0.4, 0.5], "track": "7"}, {"name": "pallet"}]
    for facts in (json.dumps({"things": things}), '{"things": [{"name": "x", "box": [9]}]}'):
        rig.recorder.take(Observation("", 0, 0, "", extra={"facts": facts}))
    assert [seen.text for seen in rig.stored()] == ["2 pallets."]
    assert rig.recorder.refused == 1


def test_a_detector_that_comes_back_sees_a_still_scene_and_invents_no_leaving(tmp_path):
    models = PaintModels()
    rig = live(tmp_path, models)
    rig.play(film(lambda t: draw(upright("red", 140)), 5))
    models.paint.broken = True
    rig.play(film(lambda t: draw(cup(20)), 30, start=5))
    models.paint.broken = False
    rig.play(film(lambda t: draw(cup(20)), 30, start=35))
    stored = rig.stored()
    assert not happened(stored) and "A green cup." in stored[-1].text


class Display:
    """Reads how many of a small display's bars are lit."""

    def __init__(self, *_):
        pass

    def read(self, images, things):
        return [[Writing(text=f"{(image[30, 100:130, 0] == 255).sum() // 2}")] for image in images]


def bars(count):
    pixels = draw()
    pixels[24:40, 96:134] = 0
    for number in range(count):
        pixels[26:38, 100 + 4 * number : 102 + 4 * number] = 255
    return pixels


def test_a_display_that_changes_within_one_scene_is_read_again(monkeypatch):
    monkeypatch.setattr("egomas_ros.perception.stages.WritingReader", Display)
    models = PaintModels()
    stored = watched(lambda t: bars(6 if t < 15 else 7), 60, models, writing=True)
    assert [facts_of(seen).writing[0].text for seen in stored] == ["6", "7"]
    assert seconds(stored[1].start) <= 25 and models.viewer.captions == 1


def test_a_stage_that_raises_anything_costs_no_caption(monkeypatch):
    monkeypatch.setattr("egomas_ros.perception.stages.Vocabulary.find", lambda *_: 1 / 0)
    models, team = PaintModels(), stage_team()
    models.settings = models.settings.changed(find=ModelSettings(name="any"))
    assert "vocabulary" in make_stages(models, team).on
    assert [seen.text for seen in watched(lambda t: draw(), 2, models)] == ["A room."]


def test_a_note_may_use_the_key_for_anything_else(tmp_path):
    rig = Rig(tmp_path)
    rig.recorder.take(Observation("", 0, 0, "Docked.", "note", extra={"facts": "checked"}))
    assert [seen.extra for seen in rig.stored()] == [{"facts": "checked"}]
