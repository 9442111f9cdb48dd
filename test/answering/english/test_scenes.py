"""A question for the facts has a place for every word, or is not one."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from egomas_ros.answering.english.scenes.reading import read_scene
from egomas_ros.answering.english.scenes.words import Vocabulary
from egomas_ros.text.things import EVERYDAY, is_a

KNOWN = Vocabulary(
    ["person", "bus", "hot dog", "office chair", "gurney"], ["hi-vis vest"], ["welding"]
)


def read(question):
    return read_scene(question, KNOWN, ["Ada", "robot_2"], ["loading bay"])


@pytest.mark.parametrize(
    ("question", "asks", "names"),
    [
        ("did robot 2 see a vehicle in the loading bay", "whether", ("bus",)),
        ("has anyone seen a dog", "whether", ()),
        ("how many gurneys are there", "count", ("gurney",)),
        ("which robots saw a chair", "observers", ("office chair",)),
        ("who was welding", "which", ("person",)),
        ("how long did the person in the hi-vis vest stay", "duration", ("person",)),
    ],
)
def test_a_memory_adds_its_own_words(question, asks, names):
    scene = read(question)
    assert (scene.asks, scene.sought.names) == (asks, names)


@pytest.mark.parametrize(
    "question",
    [
        *("was the oven on", "is the light off", "was there no dog", "did the dog bark"),
        *("did anyone see a robot", "did Ada fall", "did you take the bottle", "where was Ada"),
        *("what did you see", "why did the person fall", "what did the man say"),
        *("what colour is the table mat", "did you see a cat and a dog", "was the cup red or blue"),
        *("did the man leave first", "who saw the most cups", "who saw a bus at the start"),
        *("did anyone see Ada", "was the person behind the bus", "did the cat read a book"),
    ],
)
def test_a_word_without_a_place_stops_it(question):
    assert read(question) is None


@pytest.mark.parametrize(
    ("name", "kind", "counts"),
    [
        *[("sofa", "couch", True), ("banana", "food", True), ("wine glass", "glass", True)],
        *[("teddy bear", "bear", False), ("hot dog", "animal", False), ("toy car", "car", False)],
        *[("fork", "knife", False), ("coat", "shirt", False), ("traffic light", "light", False)],
    ],
)
def test_kinds(name, kind, counts):
    assert is_a(name, kind) is counts


def test_every_everyday_thing_can_be_asked_for():
    for name in EVERYDAY:
        scene = read_scene(f"did you see a {name}", Vocabulary([name]))
        assert scene.sought.names in ((name,), ("person",)), name


_WORDS = """
    what who when how many long colour did was is the a of s in on at by to with and you Ada robot
    see person man anyone bus cup shirt red first left take put down fell wearing holding reading
    sitting sign say text floor room now doing two one twice have handed "
"""


@settings(max_examples=600, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(_WORDS.split()), max_size=9), st.integers(0, 9), st.text())
def test_any_words_are_read_or_passed_over(said, at, anything):
    read(anything)
    read(" ".join(said))
    if '"' not in said and "say" not in said and "reading" not in said:
        assert read(" ".join([*said[:at], "broken", *said[at:]])) is None
