"""The vision model's answer beside what the other stages find."""

import numpy as np
import pytest

from egomas_ros.answering.english.visual import read_visual
from egomas_ros.models.interfaces import Detection, ModelError
from egomas_ros.models.loading import Models
from egomas_ros.perception.frames.examiner import Examiner
from egomas_ros.settings.team import Team

LEFT, MIDDLE, RIGHT = (0.1, 0.4, 0.3, 0.7), (0.4, 0.4, 0.6, 0.7), (0.7, 0.4, 0.9, 0.7)
ON_LEFT = (0.15, 0.3, 0.25, 0.42)
ROOM = np.full((100, 100, 3), 220, np.uint8)
ROOM[40:70, 10:30] = (20, 40, 200)


class Boxes:
    def __init__(self, found, classes=()):
        self.found, self.classes, self.calls = [Detection(*one) for one in found], classes, 0

    def detect(self, images, *, least, names=()):
        self.calls += 1
        return [[d for d in self.found if d.score >= least and d.name in (self.classes or names)]]


class Scripted(Models):
    """A local vision model that says one thing of the frame, and another of a crop."""

    name = "vision"

    def __init__(self, whole, close=None, found=(), odds=(0.9, 0.9)):
        super().__init__(Team().models)
        self.said, self.odds = (whole, close or whole), odds
        self.closed, self.open = Boxes(found, ("chair",)), Boxes(found)

    def captioner(self):
        return self

    def detector(self):
        return self.closed

    def finder(self):
        return self.open

    def caption(self, images, **_):
        return [self.said[images[0].size < ROOM.size]]

    def chance_of_yes(self, image, _):
        return self.odds[image.size < ROOM.size]

    def chances_of_yes(self, images, questions):
        return [[self.chance_of_yes(image, asked) for asked in questions] for image in images]


def examine(question, models, pixels=ROOM, **team):
    examiner = Examiner(models, Team(**team))
    view = examiner.view("frame", pixels, lambda: True)
    return examiner.examine(view, read_visual(question).task)


@pytest.mark.parametrize(
    ("whole", "close", "answer"),
    [("Blue.", "Red.", "Blue."), ("Red.", "Blue.", "Blue."), ("Red.", "Green.", "")],
)
def test_a_colour_must_be_borne_out(whole, close, answer):
    seen = examine("What colour is the bin?", Scripted(whole, close, [("bin", 0.4, LEFT)]))
    marks = [(one.name, one.colour, one.box) for one in seen.facts.things] if seen.facts else []
    assert (seen.answer, marks) == (answer, [("bin", "blue", LEFT)] if answer else [])


def test_a_monochrome_camera_gives_no_colour():
    grey = ROOM[..., :1].repeat(3, axis=2)
    assert examine("What colour is the bin?", Scripted("Grey."), grey).answer == ""


@pytest.mark.parametrize(
    ("said", "scores", "answer"),
    [
        ("Two.", (0.99, 0.6, 0.1), "2."),
        ("2.", (0.99, 0.98, 0.95), "3."),
        ("1.", (0.99, 0.6, 0.6), "1."),
        ("7.", (0.99, 0.6, 0.6), ""),
        ("Many.", (0.99, 0.1, 0.1), ""),
    ],
)
def test_a_count_stays_within_what_the_detector_finds(said, scores, answer):
    found = list(zip(["chair"] * 3, scores, (LEFT, MIDDLE, RIGHT), strict=True))
    seen = examine("How many chairs are there?", Scripted(said, found=found))
    assert seen.answer == answer
    assert len(seen.facts.things if seen.facts else ()) == int(answer[:1] or 0)


@pytest.mark.parametrize(
    ("close", "where", "answer"),
    [("A kettle.", ON_LEFT, "A kettle."), ("A kettle.", RIGHT, ""), ("Stove.", ON_LEFT, "")],
)
def test_what_is_on_a_thing_must_be_found_there(close, where, answer):
    models = Scripted("A pan.", close, [("stove", 0.5, LEFT), ("kettle", 0.3, where)])
    assert examine("What is on the stove?", models).answer == answer


def test_two_views_that_agree_or_the_detector_alone_may_name_what_is_on_a_thing():
    stove = [("stove", 0.5, LEFT)]
    agreeing = Scripted("A tea kettle.", "A kettle.", stove)
    assert examine("What is on the stove?", agreeing).answer == "A kettle."
    mistaken = Scripted("A pan.", "A pot.", [*stove, ("chair", 0.9, ON_LEFT)])
    assert examine("What is on the stove?", mistaken).answer == "A chair."


def test_a_thing_of_the_detectors_classes_is_not_taken_on_the_models_word():
    question = "Did you see a chair?"
    assert not examine(question, Scripted("")).present
    seen = examine(question, Scripted("", found=[("chair", 0.95, LEFT)]))
    assert (seen.present, seen.facts.things[0].box) == (True, LEFT)


@pytest.mark.parametrize(("odds", "present"), [((0.4, 0.9), True), ((0.4, 0.6), False)])
def test_a_doubtful_thing_that_was_found_gets_a_close_up(odds, present):
    models = Scripted("", found=[("kettle", 0.15, LEFT)], odds=odds)
    assert examine("Did you see a kettle?", models).present == present


def test_quoted_writing_is_no_answer():
    models = Scripted('A shirt with the word "Welcome".')
    assert examine("What is the man wearing?", models).answer == ""


def test_stages_that_are_off_or_cannot_load_are_done_without(caplog):
    question, off = "How many bins are there?", {"things": False, "vocabulary": False}
    models = Scripted("Five.", found=[("bin", 0.5, LEFT)])
    assert examine(question, models, perception=off).answer == "Five."
    assert (models.closed.calls, models.open.calls) == (0, 0)

    def fail(*_, **__):
        raise ModelError("the finder is missing")

    models.open.detect = fail
    assert examine(question, models).answer == "Five."
    assert caplog.text.count("the finder is missing") == 1
