import numpy as np
import pytest
from skimage import data

from egomas_ros.facts import Thing
from egomas_ros.models.interfaces import Detection, ModelError
from egomas_ros.models.loading import Models
from egomas_ros.perception.stages import Stages
from egomas_ros.perception.things.vocabulary import Vocabulary
from egomas_ros.settings.team import Team

LEFT, RIGHT, LOW = (0.1, 0.1, 0.4, 0.6), (0.6, 0.1, 0.9, 0.6), (0.3, 0.7, 0.7, 0.9)


class Scripted(Models):
    """Both detectors in one, which finds what it is told to if that was sought."""

    classes = ("cat", "chair")

    def __init__(self, *found):
        self.found = [Detection(*one) for one in found]

    def detector(self):
        return self

    finder = detector

    def detect(self, images, *, least, names=()):
        return [[d for d in self.found if d.score >= least and d.name in names] for _ in images]


def found_by(models, known=(), pixels=None, **team):
    if pixels is None:
        pixels = np.full((100, 100, 3), 220, np.uint8)
        pixels[10:60, 10:40] = (200, 20, 20)
    return Vocabulary(models, Team(**team)).find([pixels], [known])[0]


def names(models, known=(), **team):
    return [thing.name for thing in found_by(models, known, **team)]


def test_a_thing_has_its_usual_name_a_box_and_a_colour():
    (thing,) = found_by(Scripted(("cardboard box", 0.5, LEFT), ("wall", 0.9, RIGHT)))
    assert thing == Thing(name="box", box=LEFT, score=0.5, colour="red")


def test_what_the_detector_knows_is_neither_repeated_nor_renamed():
    models = Scripted(("cat", 0.9, LOW), ("stool", 0.8, LEFT), ("door", 0.4, RIGHT))
    assert names(models, [Thing(name="chair", box=LEFT)]) == ["door"]
    assert names(models, perception={"things": False}) == ["cat", "stool", "door"]


def test_a_detector_that_cannot_load_leaves_its_things_to_the_vocabulary():
    class Broken(Scripted):
        @property
        def classes(self):
            raise ModelError("it is missing")

    assert names(Broken(("cat", 0.9, LOW))) == ["cat"]


def test_a_rare_thing_needs_more_than_a_common_one_unless_it_is_looked_for():
    models = Scripted(("door", 0.25, LEFT), ("forklift", 0.25, RIGHT), ("hoist", 0.25, LOW))
    assert names(models) == ["door"]
    assert names(models, look_for=["forklift", "hoist"]) == ["forklift", "hoist", "door"]
    assert "hoist" in Vocabulary(models, Team(look_for=["hoist"])).names


def test_a_box_has_one_name_and_what_is_looked_for_comes_first():
    models = Scripted(("crane", 0.6, LEFT), ("hoist", 0.3, LEFT), ("pole", 0.25, LEFT))
    assert (names(models), names(models, look_for=["hoist"])) == (["crane"], ["hoist"])


def test_parts_and_faint_copies_of_a_thing_are_not_counted():
    part = ("door", 0.6, (0.1, 0.1, 0.2, 0.3))
    models = Scripted(("door", 0.7, LEFT), part, ("door", 0.5, RIGHT), ("door", 0.25, LOW))
    assert names(models) == ["door", "door"]


def test_black_bars_are_cut_off_and_boxes_stay_the_frames():
    barred = np.pad(np.full((50, 100, 3), 200, np.uint8), ((25, 25), (0, 0), (0, 0)))
    (thing,) = found_by(Scripted(("door", 0.5, (0, 0, 0.5, 1))), pixels=barred)
    assert thing.box == (0, 0.25, 0.5, 0.75)


@pytest.mark.model
def test_the_real_model_finds_what_is_looked_for():
    team = Team(look_for=["saucer", "hoist"], models={"detect": None})
    (things,) = Vocabulary(Models(team.models), team).find([data.coffee()], [[]])
    assert {thing.name for thing in things} & {"saucer", "hoist", "cup"} == {"saucer", "cup"}


def test_the_watches_things_are_sought_until_they_are_dropped():
    models = Scripted(("snowplough", 0.3, LEFT))
    Models.__init__(models, Team().models)
    stages, pixels = Stages(models, Team(), ["vocabulary"]), np.zeros((100, 100, 3), np.uint8)
    for names in (("snowplough",), ()):
        stages.also_look_for(names)
        assert tuple(thing.name for thing in stages._vocabulary.find([pixels], [()])[0]) == names
