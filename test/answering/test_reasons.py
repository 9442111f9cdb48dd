"""Why there is no answer. Times are minutes after noon."""

from dataclasses import replace

import pytest
from support.memories import at, seen, writing

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.inquiry import Finding, Hit
from egomas_ros.memory import latest
from egomas_ros.memory.removal import forget
from egomas_ros.records import Heartbeat, Reply, Request, Scope
from egomas_ros.settings.team import Team

NOTHING = Reply("not_observed", "Not observed.")


def record(minute, agent="Ada", place="hall", lasts=0, **more):
    return seen(minute * 60, "A floor.", agent, lasts * 60, place=place, **more)


def span(since, until, **more):
    return Scope(at(since * 60), at(until * 60) - 1, **more)


@pytest.fixture
def writer(tmp_path):
    """Ada passes the laundry room, is in the hall from 12:20 to 12:50, and goes back at 14:00."""
    with writing(tmp_path / "m.db") as opened:
        opened.add([record(0), record(10, place="laundry room"), record(20, lasts=30), record(60)])
        opened.add([record(120, place="laundry room"), record(5, "Bo", "aisle 3")])
        yield opened


def ask(writer, about, now=60, reply=NOTHING, **fields):
    class Method:
        def answer(self, inquiry):
            return Finding(reply, [Hit(record(0))], about=about)

    writer.sync_index()
    methods = {"timeline": lambda _: Method()}
    answerer = Answerer(writer.memory, Team(), clock=lambda: at(now * 60), methods=methods)
    answer = answerer.ask(Request(question="Who saw a cat?", **fields))
    return replace(answer, answer=answer.answer.replace("2026-03-10 ", ""))


@pytest.mark.parametrize("about", [None, span(30, 31), span(0, 15, places=("laundry room",))])
def test_any_record_of_the_span_is_a_look(writer, about):
    reply = ask(writer, about)
    assert (reply.reason, reply.answer, len(reply.evidence)) == ("not_seen", "Not observed.", 1)


@pytest.mark.parametrize("most_scanned", [0, 100])
@pytest.mark.parametrize(
    ("about", "answer", "cited"),
    [
        (
            span(15, 500, places=("laundry room",)),
            "no robot was in the laundry room after 12:10.",
            ["12:10"],
        ),
        (
            span(15, 500, places=("laundry room",), agents=("Ada",)),
            "Ada was not in the laundry room after 12:10.",
            ["12:10"],
        ),
        # Nothing shows that Bo ever left.
        (
            span(15, 500, places=("aisle 3",)),
            "nothing was recorded in aisle 3 after 12:05.",
            ["12:05"],
        ),
        (Scope(places=("hall",), agents=("Bo",)), "Bo recorded nothing in the hall.", []),
        (
            span(52, 58),
            "nothing was recorded between 12:52 and 12:58. "
            "The last record before that is Ada's, at 12:50.",
            ["12:20"],
        ),
        (
            span(-60, -30),
            "nothing was recorded between 11:00 and 11:30. The records begin at 12:00.",
            [],
        ),
        (span(110, 130), "that time is still to come, as it is now 13:00.", []),
        (Scope(agents=("",)), "the request leaves out the robot that is asked about.", []),
    ],
)
def test_nobody_looked(writer, monkeypatch, most_scanned, about, answer, cited):
    monkeypatch.setattr(latest, "MOST_SCANNED", most_scanned)
    reply = ask(writer, about)
    assert (reply.reason, reply.answer) == ("nobody_looked", f"Nobody looked: {answer}")
    assert [evidence.start[11:16] for evidence in reply.evidence] == cited


def test_nothing_outside_the_request_is_told(writer):
    reply = ask(writer, span(15, 500, places=("laundry room",)), since="2026-03-10T12:12")
    assert (reply.answer[-12:], reply.evidence) == ("since 12:15.", ())
    assert ask(writer, None, now=-10).answer == "Nobody looked: nothing was recorded."


def test_a_robot_with_no_place_may_have_been_there(writer):
    writer.add([record(30, "Cy", "")])
    assert "nothing was recorded in" in ask(writer, span(15, 500, places=("laundry room",))).answer


def test_a_summary_is_no_look_beside_first_hand_records(writer):
    writer.add([record(0, lasts=60, kind="summary")])
    assert ask(writer, span(52, 58)).reason == "nobody_looked"


def test_heartbeats_vouch_for_a_still_scene_until_its_record_has_grown(writer):
    writer.add([record(61, frame="camera@1")])
    writer.hear([Heartbeat("Ada", "run", at(64 * 60), "recording", complete_until=at(64 * 60))])
    assert ask(writer, span(63, 64), now=64).reason == "not_seen"
    assert ask(writer, span(63, 64, places=("aisle 3",)), now=64).reason == "nobody_looked"
    assert ask(writer, span(66, 68), now=68).answer == (
        "Nobody looked, as far as the memory knows: nothing was recorded between 13:06 and 13:08 "
        "(Ada: it has not been heard from). The last record before that is Ada's, at 13:01."
    )


def test_what_was_forgotten_may_have_been_seen(writer):
    forget.remove(writer, span(15, 55), at(0))
    answer = ask(writer, span(20, 50)).answer
    assert "as far as the memory knows" in answer and "the records were forgotten)" in answer


def test_times_that_rule_each_other_out_say_nothing_of_the_site(writer):
    assert ask(writer, span(40, 20)).reason == "not_understood"


@pytest.mark.parametrize(
    ("more", "reason"),
    [({"reason": "unfinished"}, "unfinished"), ({"frames_examined": 1}, "not_seen")],
)
def test_a_methods_own_reason_or_look_stands(writer, more, reason):
    reply = ask(writer, span(52, 58), reply=replace(NOTHING, **more))
    assert (reply.reason, reply.answer) == (reason, "Not observed.")
