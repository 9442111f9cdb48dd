import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.facts import Facts, Thing, Writing
from egomas_ros.perception.captions.checking import checked_caption
from egomas_ros.text.words import words

FACTS = Facts(things=(Thing(name="person", posture="standing"),), writing=(Writing(text="EXIT"),))
ABSENT = frozenset({"chair", "sofa", "table", "orange"})


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("A man by a door. There are some objects.", "A man by a door."),
        ("A table with some objects on it. This is a zoomed in picture.", "A table."),
        ("A person on a chair. A window.", "A window."),
        ("A lamp and two couches.", "A lamp."),
        ("A woman sitting on the floor. A woman standing.", "A woman standing."),
        ("Two people by a door. A wall.", "A wall."),
        ("An orange cone.", "An orange cone."),
        ('A whiteboard that says "Welcome".', "A whiteboard."),
        ("A board with the word hello on it.", "A board."),
        ('A sign that says "Exit".', 'A sign that says "Exit".'),
        ("The man's coat is on the dog's bed.", "The man's coat is on the dog's bed."),
    ],
)
def test_filler_and_what_is_contradicted_go(written, kept):
    assert checked_caption(written, FACTS, ABSENT) == kept


@given(st.lists(st.sampled_from(["a", "chair", "says", '"', "'", ",", ".", "with", "man", "é"])))
def test_no_word_is_added_and_no_absent_thing_stays(parts):
    kept = words(checked_caption(" ".join(parts), FACTS, ABSENT))
    assert set(kept) <= set(parts) - {"chair"}
