"""The QA node's service and action."""

import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.fake_server import FakeServer
from support.ros_team import wait_for

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation, Request
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros

STAMP = 1_700_000_000 * SECOND


def remember(team):
    with MemoryWriter(team.settings.memory_file, team.settings, holder="a test") as writer:
        writer.add([Observation("ada", STAMP, STAMP, "A red mug stands on the table.")])
        writer.sync_index()


def send_goal(team, feedback=None, **fields):
    from egomas_ros.action import Ask

    client = team.action_client()
    return team.reply_to(lambda: client.send_goal_async(Ask.Goal(**fields), feedback))


def test_an_empty_memory_then_open_and_multiple_choice_questions(make_team):
    team = make_team()
    team.start("qa")
    empty = team.client.ask(Request(question="Who saw a mug?"))
    assert (empty.status, empty.reason, empty.evidence) == ("not_observed", "nobody_looked", ())
    remember(team)
    wait_for(lambda: team.client.ask(Request(question="Who saw a mug?")).status == "answered")
    assert team.client.ask(Request(question="Who?", method="guess")).status == "bad_request"
    options = ["A green ladder", "A red mug"]
    asked = Request(question="What is on the table?", options=options, previous=["Who saw a mug?"])
    chosen = team.client.ask(asked)
    assert (chosen.choice, chosen.value) == (1, "A red mug")

    stages = []
    goal = send_goal(
        team, lambda told: stages.append(told.feedback.stage), question="Who saw a mug?"
    )
    reply = team.reply_to(goal.get_result_async).result
    assert (reply.status, reply.evidence[0].agent) == ("answered", "ada")
    assert wait_for(lambda: stages)[0]


def test_a_slow_question_holds_up_nobody_and_can_be_cancelled(make_team):
    from action_msgs.msg import GoalStatus

    release = threading.Event()

    def reply(request):
        if "slowly" in request.prompt:
            release.wait(120)
        return {"answer": "A mug.", "evidence": [1]}

    with FakeServer(reply) as server, ThreadPoolExecutor() as pool:
        team = make_team(models={"generate": {"name": "fake", "url": server.url}})
        remember(team)
        qa = team.start("qa")
        try:
            slow = {"question": "Which mug moved slowly?", "method": "bm25", "time_limit": 100.0}
            waiting = pool.submit(team.client.ask, Request(**slow))
            wait_for(lambda: server.requests)
            quick = team.client.ask(Request(question="Which mug is there?", method="bm25"))
            assert quick.status in ("answered", "not_observed") and not waiting.done()

            goal = send_goal(team, **slow)
            team.reply_to(goal.cancel_goal_async)
            assert team.reply_to(goal.get_result_async).status == GoalStatus.STATUS_CANCELED

            qa.send_signal(signal.SIGINT)
            assert waiting.result(60).status == "unavailable"
            assert qa.wait(30) == 0
        finally:
            release.set()
