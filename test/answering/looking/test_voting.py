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
