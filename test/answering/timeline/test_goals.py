"""Poses to drive to."""

import pytest

from egomas_ros.records import Pose


@pytest.fixture
def mapped(own_terminal):
    for when, place, text, x in [
        ("02 13:00", "quay", "A bin stands by the wall.", 2),
        ("02 13:10", "car deck", "A bin stands by the ramp.", 50),
        ("02 13:20", "cafe", "A trolley is by the counter.", 9),
        ("02 13:30", "cafe", "The trolley is gone.", 9),
        ("02 17:50", "quay", "The water is calm.", 5),
    ]:
        own_terminal.add(when, "Tern", place, text, pose=Pose("map", x, 1))
    return own_terminal


@pytest.mark.parametrize(
    ("question", "lead", "x"),
    [
        ("Take me to the bin", "Car deck (x 50.00, y 1.00 in map):", 50),
        ("Take me to the nearest bin", "Quay (x 2.00, y 1.00 in map), 3 m from Tern:", 2),
    ],
)
def test_the_first_evidence_is_the_goal(mapped, question, lead, x):
    reply = mapped.ask(question)
    assert (reply.answer[: len(lead)], reply.evidence[0].pose.x) == (lead, x)


def test_a_thing_that_has_gone_gives_no_goal(mapped):
    goal, where = mapped.ask("Take me to the trolley"), mapped.ask("Where is the trolley?")
    assert (goal.status, where.status) == ("not_observed", "answered")
    assert "no longer there" in where.answer
    assert {seen.pose for seen in (*goal.evidence, *where.evidence)} == {None}


def test_the_nearest_is_not_one_that_has_gone(mapped):
    mapped.add("02 14:00", "Tern", "quay", "The bin is gone.", pose=Pose("map", 2, 1))
    assert mapped.ask("Take me to the nearest bin").evidence[0].pose.x == 50


def test_a_record_without_a_pose_says_so(mapped):
    assert mapped.ask("Take me to the kayak").answer.endswith("no pose to drive to.")
