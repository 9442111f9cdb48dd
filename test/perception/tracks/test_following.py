"""Drawn people and things, from frames to stored facts."""

import numpy as np
import pytest
from support.rig import seconds
from support.stage import PaintModels, changes, cup, draw, happened, lying, tracks, upright, watched

from egomas_ros.facts import facts_of
from egomas_ros.models.interfaces import Detection


def visit(paint, t, begin, stay):
    """Walk in from the left for two seconds, stay, and walk out to the right."""
    since = t - begin
    left = -40 + 90 * min(since, 2) + 90 * max(since - 2 - stay, 0)
    return [upright(paint, left)] if 0 <= since <= stay + 4 else []


def verbs(observations):
    return [verb for verb, _, _ in happened(observations)]


def test_visitors_arrive_and_leave_and_one_who_returns_is_known_by_their_clothes():
    def view(t):
        return draw(*visit("red", t, 3, 6), *visit("blue", t, 20, 10), *visit("red", t, 40, 4))

    stored = watched(view, 55)
    assert verbs(stored) == ["arrived", "left"] * 3
    times = [second for _, _, second in happened(stored)]
    assert times == pytest.approx([3.5, 12.5, 20.5, 33.5, 40.5, 47.5], abs=1.2)
    first, second, third = (c.thing for c in changes(stored) if c.verb == "left")
    assert first.track == third.track != second.track and first.since < third.since
    assert (first.wears, second.wears) == (("red coat",), ("blue coat",))
    assert "A person in a blue coat left." in " ".join(seen.text for seen in stored)
    assert not facts_of(stored[-1]).things


def test_a_thing_is_taken_away_and_put_back():
    def view(t):
        there = [cup(250), *([cup(178)] if not 8 <= t < 24 else [])]
        return draw(*visit("red", t, 3, 4), *visit("blue", t, 20, 4), *there)

    stored = watched(view, 35)
    moves = [c for c in changes(stored) if c.thing.name == "cup"]
    assert [change.verb for change in moves] == ["taken away", "put down"]
    assert len(tracks(stored, "cup")) == 2
    assert "2 green cups." in stored[0].text and "2 green cups." in stored[-1].text


def test_a_thing_that_someone_hides_or_the_detector_misses_has_not_gone():
    models = PaintModels()
    models.paint.misses = lambda number: number % 3 == 0
    stored = watched(lambda t: draw(cup(148), *visit("red", t, 3, 12)), 25, models)
    assert not [c for c in changes(stored) if c.thing.name == "cup"]
    assert all(tracks([seen], "cup") == tracks(stored, "cup") for seen in stored)


def test_a_turning_camera_keeps_its_tracks_and_sees_nobody_come_or_go():
    things = cup(200), cup(330), upright("red", 420)
    stored = watched(lambda t: draw(*things, pan=12 * t), 30)
    assert (len(tracks(stored, "cup")), len(tracks(stored, "person"))) == (2, 1)
    assert not changes(stored) and all(facts_of(seen).moved for seen in stored[:-1])


def test_a_fall_is_found_although_the_detector_loses_the_person():
    stored = watched(lambda t: draw(upright("red", 140) if t < 5 else lying("red", 100)), 20)
    assert happened(stored) == [("fell", "person", pytest.approx(4.75, abs=0.5))]
    (person,) = facts_of(stored[-1]).things
    assert (person.posture, person.track) == ("lying", facts_of(stored[0]).things[0].track)
    assert person.box == pytest.approx((100 / 320, 175 / 240, 240 / 320, 210 / 240), abs=0.03)
    assert "lying down" in stored[-1].text and seconds(stored[-1].end) == 19.75


def test_what_a_person_leaves_behind_is_not_taken_for_them():
    def view(t):
        pixels = draw(upright("red", 140)) if t < 5 else draw()
        if t >= 5:
            pixels[170:210, 110:210] = 20  # A dark bag.
        return pixels

    stored = watched(view, 12)
    assert verbs(stored) == ["left"] and not facts_of(stored[-1]).things


def test_a_hand_over():
    def view(t):
        left = 68 if t < 4 else min(68 + 45 * (t - 4), 228)
        return draw(upright("red", 60), upright("blue", 220), cup(left, 165))

    (change,) = [c for c in changes(watched(view, 14)) if c.thing.name == "cup"]
    assert (change.verb, change.by.colour, change.to.colour) == ("handed over", "red", "blue")


def test_a_still_scene_costs_one_look_by_each_model():
    models = PaintModels()
    (seen,) = watched(lambda t: draw(cup(100), upright("red", 200)), 120, models)
    assert (models.paint.frames, models.viewer.captions, seconds(seen.end)) == (1, 1, 119.75)
    assert models.viewer.crops <= 2


def test_a_frame_stamped_after_2038_gets_its_caption_and_no_facts():
    (seen,) = watched(lambda t: draw(cup(100)), 2, start=10**9)
    assert (seen.text, facts_of(seen)) == ("A room.", None)


@pytest.mark.parametrize("seed", range(4))
def test_any_detections_in_any_frames_give_ordered_and_valid_records(seed):
    random, models = np.random.default_rng(seed), PaintModels()

    def anything():
        across, down = np.sort(random.choice([0, 0.001, 1, *random.random(4)], (2, 2))).tolist()
        name = random.choice(["person", "person", "cup", "dog", "bicycle", "book"])
        return Detection(
            str(name), random.uniform(0.5, 1), (across[0], down[0], across[1], down[1])
        )

    def view(t):
        rows = (240, 240, 240, 3, 100)[int(t // 4 + seed) % 5]
        return draw(upright("red", 37 * t % 300), pan=max(20 * t - 300, 0))[:rows]

    models.paint.detect = lambda images, **_: [
        [anything() for _ in range(random.choice([0, 2, 5, 90]))] for _ in images
    ]
    stored = [seen.checked() for seen in watched(view, 24, models)]
    assert [seen.start for seen in stored] == sorted({seen.start for seen in stored})
    for seen in stored:
        ids = [thing.track for thing in facts_of(seen).things if thing.track]
        assert len(ids) == len(set(ids))


def test_a_cut_between_black_bars_is_no_view_at_rest():
    def view(t):
        pixels = draw(upright("red", 140)) if t < 5 else draw(cup(600), pan=500)[::-1].copy()
        pixels[:, :90] = pixels[:, -90:] = 0
        return pixels

    stored = watched(view, 10)
    assert not changes(stored) and [t.name for t in facts_of(stored[-1]).things] == ["cup"]
