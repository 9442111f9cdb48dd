"""Whose records are missing, and why."""

import shutil
from contextlib import closing

import pytest
from support.memories import at, seen, writing

from egomas_ros.answering.answerer import Answerer
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.losses import Loss
from egomas_ros.memory.backup import back_up
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.memory.strays import dating
from egomas_ros.records import Heartbeat, Request, Scope
from egomas_ros.settings.team import Team


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        yield opened


def beat(minutes, state="recording", run="r", agent="ada", **more):
    stamp = at(minutes * 60)
    return Heartbeat(agent, run, stamp, state, **{"complete_until": stamp, **more})


def gaps(writer, since, until, **more):
    found = find_gaps(writer.memory, Scope(at(since * 60), at(until * 60), **more))
    return [(g.agent, g.start[11:16], g.end[11:16], g.reason) for g in found]


def test_still_paused_silent_and_off_are_told_apart(writer):
    states = {0: "recording", 10: "paused", 12: "paused", 15: "recording", 20: "silent"}
    writer.hear([beat(minute, state) for minute, state in states.items()])
    writer.hear([beat(25), beat(40, run="again")])
    assert gaps(writer, 0, 40) == [
        ("ada", "12:10", "12:15", "it was paused"),
        ("ada", "12:20", "12:25", "its camera sent nothing"),
        ("ada", "12:25", "12:40", "it was not running"),
    ]
    assert gaps(writer, 13, 18) == [("ada", "12:13", "12:15", "it was paused")]
    assert gaps(writer, 0, 40, agents=("bo",)) == []


def test_an_absent_robot_is_a_gap_until_its_backlog_is_in(writer):
    writer.hear([beat(0)])
    assert gaps(writer, 0, 60) == [("ada", "12:00", "13:00", "it has not been heard from")]
    writer.hear([beat(60, backlog=120, complete_until=at(600))])
    behind = "it is behind, with 120 records on their way"
    assert gaps(writer, 0, 60) == [("ada", "12:10", "13:00", behind)]
    writer.hear([beat(60.1)])
    assert gaps(writer, 0, 60) == []


def test_what_was_recorded_out_of_reach_before_a_restart_is_no_gap(writer):
    writer.hear([beat(0), beat(60, run="again")])
    writer.add([seen(seconds) for seconds in range(30, 2401, 30)])
    assert gaps(writer, 0, 60) == [("ada", "12:40", "13:00", "it was not running")]


def test_a_robot_that_has_left_stays(writer):
    writer.add([seen(0), seen(0, agent="from a log")])
    writer.hear([beat(5, "ended")])
    assert gaps(writer, 10, 20) == [
        ("ada", "12:10", "12:20", "it has stopped"),
        ("from a log", "12:10", "12:20", "it has no records in this span"),
    ]
    assert [agent.observations for agent in writer.memory.agents()] == [1, 1]


def test_a_clock_that_jumps_back_makes_no_gap(writer):
    writer.hear([beat(30, "paused"), beat(0), beat(1)])
    assert gaps(writer, 0, 1) == []


def test_a_loss_is_a_gap_however_short_and_whatever_else_was_stored(writer):
    writer.add([seen(60), seen(61), seen(62)])
    writer.hear([beat(0, "paused"), beat(0.5, "paused")])
    for _ in range(2):
        writer.note_losses("ada", [Loss(at(10), at(10), "one"), Loss(at(59), at(63), "a page")])
    writer.hear([beat(0.9, "recording"), beat(5)])
    assert gaps(writer, 0, 5) == [
        ("ada", "12:00", "12:00", "records were lost: one"),
        ("ada", "12:00", "12:01", "records were lost: a page"),
    ]
    assert gaps(writer, 2, 5) == gaps(writer, 0, 5, agents=("bo",)) == []


def test_a_loss_with_no_start_begins_near_what_was_last_delivered(writer):
    writer.add([seen(0), seen(3000)])
    writer.note_losses("ada", [Loss(0, at(3600), "the header")])
    assert gaps(writer, 0, 60) == [("ada", "12:40", "13:00", "records were lost: the header")]


def test_a_loss_does_not_break_another_gap_into_pieces_too_short_to_show(writer):
    writer.hear([beat(0, "failing"), beat(0.7, "failing")])
    writer.note_losses("ada", [Loss(at(20), at(21), "no room")])
    writer.hear([beat(1.4)])
    assert ("ada", "12:00", "12:01", "it could not record") in gaps(writer, 0, 1.4)


@pytest.mark.parametrize("copy", [back_up, lambda memory, to: shutil.copy(memory.path, to)])
def test_a_restore_leaves_a_gap(tmp_path, copy):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0), seen(600)])
        writer.hear([beat(10)])
    with closing(Memory(tmp_path / "m.db")) as memory:
        copy(memory, tmp_path / "restored.db")
    with writing(tmp_path / "restored.db") as writer:
        writer.hear([beat(30), beat(31)])
        ((_, start, end, reason),) = gaps(writer, 0, 31, agents=("ada",))
        assert (start, end) == ("12:09" if copy is back_up else "12:10", "12:30")
        assert ("backup" in reason) == (copy is back_up)


def test_a_restores_gap_holds_what_was_under_way_from_a_robot_not_yet_heard(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0), seen(600), seen(596, agent="bo")])
        back_up(writer.memory, tmp_path / "restored.db")
    with writing(tmp_path / "restored.db") as writer:
        writer.note_restore(at(700))
        assert find_gaps(writer.memory, Scope(at(597), at(597), agents=("bo",)))
        assert not find_gaps(writer.memory, Scope(at(594), at(594), agents=("bo",)))


def test_a_plain_restart_of_the_base_leaves_none(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.hear([beat(10)])
    with writing(tmp_path / "m.db") as writer:
        writer.hear([beat(30, backlog=40, complete_until=at(610)), beat(30.1)])
        assert gaps(writer, 0, 30) == []


def test_a_forgotten_span_is_a_gap_however_short_and_at_the_start_too(writer):
    writer.add([seen(0), seen(600), seen(610), seen(900)])
    for span in (Scope(at(605), at(615)), Scope(until=at(300))):
        forget.remove(writer, span, at(9000))
    found = find_gaps(writer.memory, Scope(until=at(900)))
    spans = [(gap.start[11:19], gap.end[11:19]) for gap in found]
    assert spans == [("12:00:00", "12:05:00"), ("12:10:05", "12:10:15")]


def test_a_forgotten_end_stays_in_the_memorys_time_unless_it_lay_far_out(writer):
    writer.add([seen(0), seen(600), seen(900)])
    forget.remove(writer, Scope(since=at(700)), at(9e6))
    team = Team(models=dict.fromkeys(("embed", "read", "judge", "image_text")))
    (gap,) = Answerer(writer.memory, team).ask(Request(question="Who saw a mug?")).gaps
    assert (gap.start[11:19], gap.end[11:19], gap.agent) == ("12:11:40", "12:15:00", "everyone")
    writer.add(seen(9.1e6 + n) for n in range(30))
    forget.remove(writer, Scope(since=at(9.1e6)), at(9.2e6))
    assert dating(writer.memory).now < at(1000)


def test_a_forgotten_place_is_a_gap_of_those_who_were_there(writer):
    writer.add([seen(0), seen(1800, place="ward"), seen(3600), seen(1800, agent="bo")])
    forget.remove(writer, Scope(places=("ward",)), at(9000))
    visit = ("ada", "12:29", "12:31", "some records were forgotten")
    assert gaps(writer, 0, 60) == [visit]
    assert gaps(writer, 0, 60, agents=("BO",)) == []
    assert gaps(writer, 40, 60, places=("ward",), agents=("ada",))[0][0] == "everyone"


@pytest.mark.parametrize("name", ["m.db", "m.db-wal"])
def test_nothing_is_acknowledged_into_a_deleted_file(writer, tmp_path, name):
    writer.add([seen(0)])
    (tmp_path / name).unlink()
    with pytest.raises(UnavailableError, match="deleted or replaced"):
        writer.add([seen(1)])


@pytest.mark.parametrize("put", [shutil.copyfile, shutil.move])
def test_a_backup_that_is_put_in_place_under_a_writer_stays_whole(tmp_path, put):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(n) for n in range(300)])
        back_up(writer.memory, tmp_path / "b.db")
        writer.add([seen(n) for n in range(300, 900)])
        put(tmp_path / "b.db", path)
        with pytest.raises(InputError, match="left from another file"):
            Memory(path)
        with pytest.raises(UnavailableError, match="deleted or replaced"):
            writer.add([seen(1000)])
    with writing(path) as writer:
        assert writer.memory.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert writer.memory.count_in(Scope()) == 300


def test_the_successor_of_a_deleted_memory_has_its_span_as_a_gap(tmp_path):
    with writing(path := tmp_path / "m.db") as writer:
        writer.add([seen(600)])
        path.unlink()
        with pytest.raises(UnavailableError):
            writer.add([seen(1200)])
    with writing(path) as writer:
        writer.add([seen(1200)])  # Whoever writes first, not only a node.
        assert [gap[:3] for gap in gaps(writer, 0, 20)] == [("everyone", "12:09", "12:20")]
