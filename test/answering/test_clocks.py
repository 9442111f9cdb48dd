"""Answers where a robot's clock is off, or a record is stamped far from the rest."""

import time

import pytest
from support.labelled import command_line, write_team
from support.memories import NOON, seen, writing

from egomas_ros.answering.answerer import Answerer
from egomas_ros.console.health import overview
from egomas_ros.console.selection import Selection
from egomas_ros.console.source import Source
from egomas_ros.memory.skews import REAL_TIME_SINCE, real_time_since
from egomas_ros.memory.strays import dating
from egomas_ros.records import Heartbeat, Observation, Request
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY, HOUR, LATEST, MINUTE, SECOND

TEAM = Team(models=dict.fromkeys(("embed", "judge", "read", "plan")))
YEAR = 365 * DAY
WHERE = "Where is the toolbox?"
A_YEAR_AHEAD = time.time_ns() + YEAR


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        yield writer


def sighting(agent, stamp, place, text="A toolbox stands on the floor."):
    return Observation(agent, stamp, stamp, text, place=place)


def team_at_work(writer, clocks, *sightings, state="recording"):
    """`clocks` says how far ahead each robot is. A sighting is (agent, minutes ago, place)."""
    now = time.time_ns()
    writer.add([sighting(a, now + clocks[a] - ago * MINUTE, p) for a, ago, p in sightings])
    stamps = {agent: now + ahead for agent, ahead in clocks.items()}
    writer.hear([Heartbeat(a, "run", at, state, complete_until=at) for a, at in stamps.items()])


def ask(writer, question, *, live=False, **fields):
    writer.sync_index()
    answerer = Answerer(writer.memory, TEAM, clock=time.time_ns if live else None)
    return answerer.ask(Request(question=question, **fields))


@pytest.mark.parametrize("live", [True, False])
@pytest.mark.parametrize(
    ("ahead", "told"),
    [(10 * MINUTE, "10 minutes ahead"), (-10 * MINUTE, "10 minutes behind"), (9 * HOUR, "9 hours")],
)
def test_a_robot_with_a_wrong_clock_gives_its_latest_place_and_says_so(writer, live, ahead, told):
    sightings = ("ada", 60, "dock"), ("bo", 5, "shed"), ("ada", 1, "yard")
    team_at_work(writer, {"ada": ahead, "bo": 0}, *sightings)
    reply = ask(writer, WHERE, live=live)
    assert (reply.value, reply.evidence[0].place) == ("yard", "yard")
    assert f"ada's clock is {told}" in reply.answer
    assert not reply.gaps


@pytest.mark.parametrize("live", [True, False])
def test_a_fast_clock_does_not_hide_another_robots_later_sighting(writer, live):
    team_at_work(writer, {"ada": 10 * MINUTE, "bo": 0}, ("ada", 5, "dock"), ("bo", 1, "shed"))
    assert ask(writer, WHERE, live=live).value == "shed"
    assert ask(writer, "Who saw the toolbox first?", live=live).value == "ada"


@pytest.mark.parametrize("ahead", [2 * YEAR, DAY - time.time_ns()])
def test_a_live_robot_that_is_years_out_is_still_heard(writer, ahead):
    team_at_work(writer, {"ada": ahead, "bo": 0}, ("bo", 5, "shed"), ("ada", 1, "yard"))
    reply = ask(writer, WHERE, live=True)
    assert reply.value == "yard"
    assert "ada's clock is" in reply.answer and "years" in reply.answer


def test_stamps_after_now_are_used_and_doubted_though_no_heartbeat_tells(writer):
    now = time.time_ns()
    writer.add([sighting("ada", now - HOUR, "dock"), sighting("ada", now + 10 * MINUTE, "yard")])
    reply = ask(writer, WHERE, live=True)
    assert reply.value == "yard"
    assert "stamped 10 minutes after now" in reply.answer


def test_a_given_now_is_kept_and_the_robot_that_it_cuts_off_is_named(writer):
    team_at_work(writer, {"ada": 10 * MINUTE, "bo": 0}, ("bo", 60, "shed"), ("ada", 1, "yard"))
    reply = ask(writer, WHERE, live=True, now=writer.memory.calendar.iso(time.time_ns()))
    assert reply.value == "shed"
    assert "ada's clock is 10 minutes ahead" in reply.answer


def test_an_answer_that_rests_on_right_clocks_has_no_caveat(writer):
    team_at_work(writer, {"ada": -10 * MINUTE, "bo": 3 * SECOND}, ("bo", 1, "shed"))
    assert "clock" not in ask(writer, WHERE, live=True).answer


@pytest.mark.parametrize("kept", [LATEST, None])
def test_a_replay_is_no_wrong_clock(writer, kept):
    if kept:
        writer.remember(REAL_TIME_SINCE, real_time_since(writer.memory, 1, simulated=True))
    state = "recording" if kept else "ended"
    team_at_work(writer, {"ada": -HOUR, "bo": -HOUR}, ("bo", 1, "shed"), state=state)
    assert "clock" not in ask(writer, WHERE).answer


def test_on_real_time_a_lone_slow_robot_is_known_though_it_has_ended(writer):
    writer.remember(REAL_TIME_SINCE, real_time_since(writer.memory, 1, simulated=False))
    team_at_work(writer, {"ada": -3 * HOUR}, ("ada", 1, "shed"), state="ended")
    assert "ada's clock is 3 hours behind" in ask(writer, WHERE).answer


def test_simulated_time_sees_nothing_of_its_future(writer):
    writer.add([sighting("ada", NOON, "dock"), sighting("ada", NOON + HOUR, "yard")])
    writer.sync_index()
    answerer = Answerer(writer.memory, TEAM, clock=lambda: NOON + MINUTE)
    reply = answerer.ask(Request(question=WHERE))
    assert reply.value == "dock"
    assert "yard" not in str(reply)


def a_day_with(writer, *strays):
    rounds = [seen(at * 3600, "A puddle is on the floor.", place="hall") for at in range(6)]
    writer.add([*rounds, *(sighting("ada", stamp, "yard") for stamp in strays)])
    writer.sync_index()


STRAYS = [
    (A_YEAR_AHEAD,),
    (LATEST - DAY,),
    (NOON + 30 * DAY,),
    (NOON + 30 * DAY, A_YEAR_AHEAD, 5 * SECOND),
    (5 * SECOND,),
]


@pytest.mark.parametrize("strays", STRAYS)
def test_a_stray_does_not_move_today(writer, strays, tmp_path, monkeypatch, capsys):
    a_day_with(writer, *strays)
    assert ask(writer, "How many times was there a puddle today?").value == 6
    assert ask(writer, "Did anyone see a toolbox since 1pm?").status == "not_observed"
    egomas, file = command_line(monkeypatch, capsys), writer.memory.path
    asked = ["--memory", file, "--team", write_team(tmp_path / "team.yaml"), "--json"]
    assert len(egomas("search", "a puddle today", *asked).lines[0]["evidence"]) == 6
    status = egomas("status", *asked).lines[0]
    assert (status["first"][:13], status["last"][:13]) == ("2026-03-10T12", "2026-03-10T17")
    assert status["strays"] == len(strays)
    source = Source(file, TEAM, None)
    assert overview(source).now == overview(source).last == status["last"]
    assert Selection(source).observations.count() == 6


@pytest.mark.parametrize("strays", STRAYS)
def test_a_stray_is_found_and_doubted(writer, strays):
    a_day_with(writer, *strays)
    reply = ask(writer, WHERE)
    assert "ada's clock" in reply.answer
    assert "A toolbox stands" in reply.answer
    assert Answerer(writer.memory, TEAM).search(Request(question="toolbox"))[0].place == "yard"
    assert "clock" not in ask(writer, "Where is the puddle?").answer


def test_a_quiz_leaves_strays_out(writer, tmp_path, monkeypatch, capsys):
    a_day_with(writer, 5 * SECOND, A_YEAR_AHEAD)
    egomas, team = command_line(monkeypatch, capsys), write_team(tmp_path / "team.yaml")
    ran = egomas("quiz", "--memory", writer.memory.path, "--team", team, "--out", tmp_path / "q")
    assert "a quiz covers days" not in ran.err


def test_a_robot_that_was_weeks_ahead_does_not_move_today_however_much_it_sent(writer):
    sightings = [("ada", ago, "yard") for ago in range(1, 40)]
    team_at_work(writer, {"ada": 30 * DAY, "bo": 0}, ("bo", 1, "shed"), *sightings)
    assert dating(writer.memory).now < time.time_ns()


@pytest.mark.parametrize(
    "days",
    [
        [0, 30, 60, 90, 120],  # Monthly rounds.
        [0, 0, 0, 1, 2, 3, 4, 7],  # A weekend.
        [0, 40],
        [4000, 4000, 4001],  # Made-up dates, all still to come.
    ],
)
def test_a_sparse_or_made_up_recording_ends_with_its_last_record(writer, days):
    stamps = [NOON + day * DAY + at * MINUTE for at, day in enumerate(days)]
    writer.add([sighting("ada", stamp, "yard") for stamp in stamps])
    assert dating(writer.memory).now == stamps[-1]
    assert "clock" not in ask(writer, WHERE).answer
