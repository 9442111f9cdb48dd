"""A robot that is asked to look again."""

import threading
import time
from itertools import islice, pairwise

import pytest
from support.scenes import SceneModels, fill, film, quiet_team, scene

from egomas_ros.errors import InputError
from egomas_ros.looks import ASK, FIND, Order, Segment
from egomas_ros.models.interfaces import ModelError
from egomas_ros.perception.frames.examiner import Examiner
from egomas_ros.perception.frames.search import FrameSearch, coarse_to_fine
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.perception.frames.worker import LIVE_SHARE, MOST_ORDERS, Looker, Turns
from egomas_ros.times import SECOND


class Robot:
    def __init__(self, path, frames):
        team = quiet_team()
        self.models, self.learnt = SceneModels(team), []
        self.store = fill(FrameStore(path, 10**9), frames)
        self.looker = Looker("Ada", self.store, self.models, team, learn=self.learnt.append)

    def look(self, *segments, **fields):
        job = self.looker.start(Order(segments, **fields))
        assert job.done.wait(60)
        return job.result()


@pytest.fixture
def robot(tmp_path):
    return Robot(tmp_path / "f.db", film(16, mug=[3, 12], ladder=[6]))


def seconds(report):
    return [look.observation.start // SECOND for look in report.looks]


def test_each_segment_gives_its_best_unseen_frame_captioned_with_the_question(robot):
    segments = Segment(query="a mug"), Segment(4 * SECOND, 9 * SECOND, "a ladder")
    report = robot.look(*segments, question="What colour?", seen=(f"@{3 * SECOND}",))
    assert seconds(report) == [12, 6]
    assert [look.observation.text for look in report.looks] == ["A red mug.", "A green ladder."]
    assert (report.frames, report.frames_searched, report.problem) == (16, 16, "")
    assert not robot.learnt  # Nothing that the question takes for granted was checked.


@pytest.mark.parametrize(("further_off", "present"), [(0.9, True), (0.1, False)])
def test_a_local_model_must_see_a_thing_in_two_views(further_off, present):
    frame, models = scene("mug"), SceneModels(quiet_team())
    models.vision.chance_of_yes = lambda image, _: (
        0.9 if image.shape == frame.shape else further_off
    )
    examiner = Examiner(models, quiet_team())
    order = Order((Segment(),), ASK, "What colour is the mug?", ("a mug",))
    seen = examiner.examine(examiner.view("frame", frame, lambda: True), order)
    assert (seen.present, seen.answer) == (present, "Red." if present else "")


def test_a_frame_is_shown_at_its_full_size(robot):
    robot.look(Segment())
    assert robot.models.vision.full_size


def test_no_query_gives_even_frames_with_no_embedding(robot):
    assert seconds(robot.look(Segment(count=4), task=FIND)) == [0, 5, 10, 15]
    assert (robot.models.matcher.images, robot.models.vision.prompts) == (0, [])


def test_embeddings_are_made_once_and_outlast_a_restart(robot):
    robot.look(Segment(query="a mug"), task=FIND)
    again = Robot(robot.store.path, [])
    assert seconds(again.look(Segment(query="a ladder"), task=FIND)) == [6]
    assert (robot.models.matcher.images, again.models.matcher.images) == (16, 0)


def test_a_still_scene_costs_one_batch_and_one_look(tmp_path):
    robot = Robot(tmp_path / "f.db", [scene("mug")] * 30)
    report = robot.look(Segment(query="a mug", count=3), task=FIND)
    assert (len(report.looks), report.frames_searched) == (1, 30)
    assert robot.models.matcher.images <= 2


def test_a_search_that_is_cut_short_is_spread_over_its_span(robot):
    search, steps = FrameSearch(robot.store, robot.models.matcher, 1), iter([True] * 3 + [False])
    search.cover([frames := robot.store.frames()], lambda: next(steps))
    assert [frame.stamp // SECOND for frame in frames if search.has(frame)] == [4, 8, 12]
    first = sorted(islice(coarse_to_fine(range(1000)), 63))
    assert max(b - a for a, b in pairwise([0, *first, 999])) <= 16
    assert sorted(coarse_to_fine(range(1000))) == list(range(1000))


def test_a_slow_search_says_how_much_it_covered(robot):
    robot.models.matcher.delay = 0.1
    report = robot.look(Segment(query="a mug"), task=FIND, time_limit=0.7)
    assert report.frames_searched < report.frames == 16


def test_a_step_that_outlasts_the_limit_does_not_cost_what_was_found(robot, monkeypatch):
    robot.look(Segment(0, 5 * SECOND, "a mug"), task=FIND)
    stuck, free = threading.Event(), threading.Event()
    monkeypatch.setattr(robot.store, "pixels", lambda _: stuck.set() or (free.wait(60) and None))
    job = robot.looker.start(Order((Segment(query="a mug"),), FIND))
    assert stuck.wait(60)
    report = job.result()
    free.set()
    assert (seconds(report), report.frames_searched, report.problem) == ([3], 6, "its time ran out")


def test_a_leading_question_is_never_put_and_plants_nothing(robot):
    question = "What colour is the giraffe?"
    report = robot.look(
        Segment(query="a mug"), task=ASK, question=question, subjects=("a giraffe",)
    )
    assert [(k.examined, k.present, k.answer) for k in report.looks] == [(True, False, "")]
    robot.look(Segment(query="a mug"), question=question, subjects=("a giraffe",))
    assert not any(question in prompt for prompt in robot.models.vision.prompts)
    assert [look.text for look in robot.learnt] == ["A quiet building."]


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("What colour is the mug?", "There is a mug. What colour is the mug? Red."),
        ("What colour is the mug a burglar dropped?", "There is a mug. Red."),
        ("", "There is a mug."),
    ],
)
def test_a_look_holds_only_what_was_checked(robot, question, text):
    asked = {"task": ASK, "question": question, "subjects": ("a mug",)}
    robot.look(Segment(query="a mug"), **asked, read_only=True)
    assert not robot.learnt
    calls = len(robot.models.vision.prompts)
    robot.look(Segment(query="a mug"), **asked)
    (look,) = robot.learnt
    assert (look.text, look.kind, look.start, look.frame) == (
        text,
        "look",
        3 * SECOND,
        "@3000000000",
    )
    assert look.checked().thumbnail
    assert len(robot.models.vision.prompts) == calls


def test_without_the_image_text_model_frames_are_taken_evenly(robot, monkeypatch):
    def fail(_):
        raise ModelError("the model is missing")

    monkeypatch.setattr(robot.models.matcher, "embed", fail)
    report = robot.look(Segment(query="a mug", count=2), task=FIND)
    assert (seconds(report), "missing" in report.problem) == ([0, 15], True)


@pytest.mark.parametrize(
    "order",
    [
        Order(()),
        Order((Segment(),), task="guess"),
        Order((Segment(5, 4),)),
        Order((Segment(count=10**6),)),
        Order((Segment(query="x" * 5000),)),
        Order((Segment(),), task=ASK),
        Order((Segment(),), time_limit=float("nan")),
    ],
)
def test_a_bad_order_is_refused(robot, order):
    with pytest.raises(InputError):
        robot.looker.start(order)


def test_too_many_orders_are_refused_and_forgetting_calls_off_the_rest(robot):
    robot.models.vision.delay = 0.5
    jobs = [robot.looker.start(Order((Segment(count=9),))) for _ in range(MOST_ORDERS + 1)]
    assert "too many" in jobs.pop().result().problem
    robot.looker.forget()
    assert all(job.done.wait(60) for job in jobs)
    assert (robot.learnt, [job.result().looks for job in jobs]) == ([], [()] * MOST_ORDERS)


def test_live_captioning_goes_first_and_looking_is_not_shut_out():
    busy = [False]
    turns = Turns(lambda: busy[0], time.monotonic() + 600)
    assert turns.next()
    time.sleep(0.35)
    busy[0], began = True, time.monotonic()
    assert turns.next()
    assert time.monotonic() - began >= 0.35 * LIVE_SHARE
