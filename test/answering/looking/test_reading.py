"""Questions about writing, which the text reader answers and the vision model does not."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from support import scenes

from egomas_ros.perception.frames.worker import Looker

SIGN = "What does the sign say?"


@pytest.fixture
def world(make_world, monkeypatch):
    """Ada sees a sign and Bo a blank wall. The vision model finds and reads a sign anywhere."""
    monkeypatch.setattr(
        scenes, "vision_reply", lambda _, asked: "Yes." if "Is there" in asked else "Welcome."
    )
    blank, sign = np.full((2, 144, 192, 3), 230, np.uint8)
    cv2.putText(sign, "NO ENTRY", (12, 80), cv2.FONT_HERSHEY_SIMPLEX, 1, (0, 0, 0), 2)
    return make_world({"Ada": [sign], "Bo": [blank]}, perception={"writing": True})


@pytest.mark.model
def test_a_sign_is_read_marked_and_remembered(world):
    reply = world.ask(SIGN)
    assert reply.answer.startswith("“NO ENTRY”, as Ada saw")
    assert reply.value == "NO ENTRY"
    assert [mark.label for mark in reply.evidence[0].marks] == ["“NO ENTRY”"]
    assert world.ask(SIGN).frames_examined == 0


@pytest.mark.model
@pytest.mark.parametrize(
    ("question", "agent", "status"),
    [
        (SIGN, "Bo", "not_observed"),
        ("What is on the whiteboard?", "Bo", "not_observed"),
        ("Did you see a sign that says welcome?", "Ada", "not_observed"),
        ("Did you see a sign that says no entry?", "Ada", "answered"),
    ],
)
def test_only_what_the_reader_saw_is_said(world, question, agent, status):
    reply = world.ask(question, agents=[agent])
    assert (reply.status, reply.frames_examined) == (status, 1)
    assert not any("welcome" in look.text.lower() for look in world.learnt)


def test_an_older_robot_answers_but_its_reading_is_not_believed(world, monkeypatch):
    start = Looker.start
    monkeypatch.setattr(Looker, "start", lambda me, o: start(me, replace(o, about="", aspect="")))
    assert world.ask("What colour is the sign?").status == "answered"
    assert [world.ask(SIGN).status for _ in range(2)] == ["not_observed"] * 2


def test_a_server_reads_for_itself_unless_the_stage_is_on(make_world, monkeypatch):
    monkeypatch.setattr(
        scenes, "vision_reply", lambda _, asked: "Yes." if "Is there" in asked else '"Exit".'
    )
    served = {"caption": {"name": "large", "url": "http://127.0.0.1:1/v1"}}
    assert "Exit" in make_world({"Ada": scenes.film(2)}, models=served).ask(SIGN).answer


def test_a_reader_that_cannot_load_is_named(make_world, tmp_path):
    broken = {"writing": True, "text_models": tmp_path}
    reply = make_world({"Ada": scenes.film(2)}, perception=broken).ask(SIGN)
    assert (reply.reason, "Ada: it cannot read text" in reply.explanation) == ("unfinished", True)


def test_what_a_person_said_is_not_looked_for(world):
    assert world.ask("What did the nurse say?").status == "not_observed"
    assert not world.orders
