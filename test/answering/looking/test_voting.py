"""One answer of several frames."""

import pytest

from egomas_ros.answering.english.visual import read_visual
from egomas_ros.answering.looking.voting import decide
from egomas_ros.looks import Look
from egomas_ros.records import Observation


@pytest.mark.parametrize(
    ("answers", "agreed", "frames"),
    [
        (["A red shirt.", "A blue shirt.", "A green shirt."], "", 0),
        (["A blue shirt.", "A red shirt.", "Red shirt."], "A red shirt", 2),
        (["A red shirt.", "A red cotton shirt.", "A red hat."], "A red shirt", 2),
        (["Two badges.", "2 badges.", "3 badges."], "Two badges", 2),
        (["A hat.", "No hat."], "", 0),
        (["A coat."], "A coat", 1),
    ],
)
def test_frames_agree_only_if_they_say_the_same(answers, agreed, frames):
    looks = [
        Look(0, Observation("Ada", at, at, said), present=True, answer=said)
        for at, said in enumerate(answers)
    ]
    verdict = decide(read_visual("What is the man wearing?"), looks, (), str)
    assert (verdict.answer.partition(",")[0], len(verdict.looks)) == (agreed, frames)


@pytest.mark.parametrize(
    ("question", "answer", "value"),
    [
        ("Did anyone see a mug?", "", True),
        ("Who saw a mug?", "", ["Ada"]),
        ("When was a mug seen?", "", "7"),
        ("Where is the mug?", "", "dock"),
        ("Is the door open?", "No, it is shut.", False),
        ("How many mugs are on the shelf?", "There are three mugs.", 3),
        ("What colour is the mug?", "The mug is red.", "red"),
        ("What is on the shelf?", "A toy car.", "toy car"),
        ("What is the man wearing?", "He is in a coat and a hat.", None),
    ],
)
def test_the_value_is_for_a_program(question, answer, value):
    look = Look(0, Observation("Ada", 7, 7, "A mug.", place="dock"), present=True, answer=answer)
    found = decide(read_visual(question), [look], (), str).value(str)
    assert (found, type(found)) == (value, type(value))
