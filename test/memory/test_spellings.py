"""`Bo` and `BO` are one agent."""

from contextlib import closing
from dataclasses import replace

import pytest
from support.memories import at, merge, seen, writing
from support.recorded import run_ingest, write_log

from egomas_ros.memory.clocks import ClockMonitor
from egomas_ros.memory.fact_search import FactSearch
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.index.generation import agent_number
from egomas_ros.memory.index.search import Search, term
from egomas_ros.memory.overview import overview
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.memory.selection import SelectedObservations, most_seen
from egomas_ros.offline import Archive
from egomas_ros.recordings.convert import make_bags
from egomas_ros.records import Event, Heartbeat, Request, Scope
from egomas_ros.settings.team import Team

CAT = {"facts": '{"things":[{"name":"cat"}]}'}
FIRST = seen(0, "A cat is on the sofa.", "Bo", place="hall", extra=CAT)
SECOND = seen(60, "A cat is by the door.", "BO", place="hall", extra=CAT, frame="f")
OTHER = seen(30, "A ladder is in the dock.", "Ada")


@pytest.fixture
def writer(tmp_path):
    with writing(tmp_path / "m.db") as opened:
        opened.add([FIRST, OTHER])
        opened.add([SECOND])
        opened.sync_index()
        yield opened


@pytest.mark.parametrize("typed", ["Bo", "BO", "bo.", "Ｂｏ"])
def test_every_read_gives_one_agent_by_any_spelling(writer, typed):
    memory, scope = writer.memory, Scope(0, at(100), agents=(typed,))
    both = [FIRST, replace(SECOND, agent="Bo")]
    assert list(memory.observations(scope)) == memory.get([FIRST.id, SECOND.id]) == both
    assert list(FactSearch(memory).holding([("thing", "cat")], scope)) == both
    assert list(Search(memory).matching(term("cat"), scope, newest_first=False)) == both
    assert list(Search(memory).postings(["cat"], scope, 9).agents) == [agent_number("Bo")] * 2
    assert SelectedObservations(memory, scope).by_place() == [("Bo", "hall", 2, at(0), at(60))]
    assert memory.observation_of_frame(typed, "f") == both[1]


def test_the_status_counts_them_together(writer):
    status = overview(writer.memory)
    assert status["agents"] == ["Ada", "Bo"]
    bo = status["by_agent"]["Bo"]
    assert (bo["observations"], bo["first"][11:16], bo["last"][11:16]) == (2, "12:00", "12:01")


def test_an_event_that_was_built_with_both_has_one(writer):
    old = Event(at(0), at(60), "A cat.", "", ("BO", "Bo"), "", ("BO", "Bo"), (FIRST.id, SECOND.id))
    writer.replace_events("words", at(0), 9, [old], provisional=False)
    scope = Scope(0, at(900), agents=("bo",))
    (event,) = writer.memory.events("words", scope)
    assert (event.agents, event.who) == (("Bo",), ("Bo",))
    assert most_seen(writer.memory, "words", scope, 5) == (1, [event])


def test_questions(writer):
    merge(writer)
    team = Team(answering={"planner": "rules"})
    with closing(Archive(writer.memory.path, team)) as archive:
        assert archive.ask(Request(question="How many robots saw a cat?")).value == 1
        assert archive.ask(Request(question="Who saw a cat?")).value == ["Bo"]
        found = archive.search(Request(question="cat", agents=["BO"]), 5)
        assert {e.id for e in found} == {FIRST.id, SECOND.id}


def test_nothing_is_doubled_under_either_spelling(writer):
    respelled = [replace(FIRST, agent="BO", id=""), replace(SECOND, agent="bo", id="")]
    receipt = writer.add([FIRST, SECOND, replace(SECOND, agent="Bo"), *respelled])
    assert (receipt.repeated, receipt.added, receipt.rejected) == (5, 0, [])
    assert writer.add([replace(respelled[0], revision=1, end=at(9))]).revised == 1
    assert writer.memory.get([FIRST.id])[0].end == at(9)


def test_forgetting_takes_every_spelling_and_reaches_the_robot(writer):
    writer.hear([Heartbeat("BO", "r", at(60), "recording")])
    scope = forget.scope_of(forget.Order(["bo"]), writer.memory, Team(), at(100))
    assert forget.count(writer.memory, scope) == 2
    assert forget.remove(writer, scope, at(100)).observations == 2
    assert [agent.name for agent in writer.memory.agents()] == ["Ada"]
    assert writer.add([seen(5, agent="bO")]).turned_away == 1
    assert writer.memory.yet_to_forget(["Bo"]) == ["BO"]
    ((stone_id, stone),) = writer.tombstones_for("bO", "").items()
    assert set(stone.agents) == {"Bo", "BO", "bO"}
    writer.tombstones_for("BO", stone_id)
    assert not writer.memory.yet_to_forget(["Bo"])


def test_a_robot_that_is_respelled_goes_on_as_one(writer):
    writer.hear([Heartbeat("Bo", "r1", at(100), "recording")])
    writer.hear([Heartbeat("BO", "r2", at(400), "recording", complete_until=at(400))])
    assert [(a.name, a.observations) for a in writer.memory.agents()] == [("Ada", 1), ("BO", 2)]
    (gap,) = find_gaps(writer.memory, Scope(at(0), at(400), agents=("bo",)))
    assert (gap.agent, gap.reason) == ("BO", "it was not running")


def test_two_running_robots_may_not_differ_only_by_case():
    monitor = ClockMonitor(lambda: 1.0)
    for name in ("Bo", "BO", "Bo"):
        monitor.hear(Heartbeat(name, f"run of {name}", at(0), "recording"), at(0))
    assert monitor.twins() == ["BO"]


def test_logs_and_their_bag_give_the_same_memory(tmp_path):
    def line(agent, minute):
        return {"agent": agent, "start": f"2026-03-10T12:0{minute}Z", "text": "A cat."}

    write_log(tmp_path / "logs/a.jsonl", [line("Łukasz", 0), line("ŁUKASZ", 1)])
    write_log(tmp_path / "logs/b.jsonl", [line("łukasz", 1), line("łukasz", 2)])
    _, stored = run_ingest(tmp_path / "m.db", tmp_path / "logs")
    assert [o.agent for o in stored] == ["Łukasz"] * 3
    (bag,), _ = make_bags([tmp_path / "logs"], tmp_path / "bags", Team(time_zone="UTC"))
    assert (bag.agent, bag.observations) == ("Łukasz", 3)
    assert run_ingest(tmp_path / "m.db", bag.path)[1] == stored
    assert run_ingest(tmp_path / "new.db", bag.path)[1] == stored
    assert len(Memory(tmp_path / "new.db").agents()) == 1
