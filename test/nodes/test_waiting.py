"""Through every door to a running team, a client waits as long as the team may take."""

import json
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.console_site import Served
from support.labelled import command_line, make_memory, write_lines
from support.ros_team import wait_for
from support.scenes import fill, scene

from egomas_ros import api
from egomas_ros.console.server import serving
from egomas_ros.console.source import Source
from egomas_ros.nodes.client import asking
from egomas_ros.nodes.client.team import TeamClient
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.records import Request
from egomas_ros.settings.team import load_team

pytestmark = pytest.mark.ros

QUESTION = "What colour is the kettle?"


@pytest.fixture
def team(make_team, tmp_path, monkeypatch):
    """Its model loads once the file `loaded` is there."""
    monkeypatch.setenv("LOADED_FILE", str(tmp_path / "loaded"))
    monkeypatch.setenv("SLOW_NODE", "qa")
    answering = {"method": "bm25", "workers": 16}
    team = make_team(models={"generate": {"name": "chat"}}, answering=answering)
    monkeypatch.setenv("ROS_DOMAIN_ID", str(team.domain))
    make_memory(team.settings.memory_file)
    team.qa = team.start("qa", module="support.slow_models")
    heard = team.client.link._qa
    team.count = lambda key: heard.report and heard.report.number(key)
    wait_for(lambda: team.count("time_limit") == 60)
    return team


def test_clients_with_another_team_file_wait_for_the_loading(team, tmp_path, monkeypatch, capsys):
    (hasty := tmp_path / "hasty.yaml").write_text(
        "{answering: {time_limit: 0.1}, console: {port: 0}}"
    )
    settings, run = load_team(hasty), command_line(monkeypatch, capsys)
    with (
        TeamClient(settings, wait=60) as own,
        api.connect(team=hasty, wait=60) as client,
        serving(Source(team.settings.memory_file, settings, own.link, time.time_ns)) as url,
        ThreadPoolExecutor(8) as pool,
    ):
        doors = [
            lambda limit: client.ask(QUESTION, time_limit=limit).status,
            lambda limit: client.ask(QUESTION, time_limit=limit, on_stage=str).status,
            lambda limit: Served(url).ask(QUESTION, time_limit=limit).json["status"],
            lambda limit: run(
                "ask", QUESTION, "--team", hasty, "--json", "--time-limit", limit
            ).lines[0]["status"],
        ]
        assert [door(0.5) for door in doors] == ["timed_out"] * 4
        before = wait_for(lambda: team.count("timed_out") == 4 and team.count("answering"))
        waiting = [pool.submit(door, 0) for door in doors]
        try:
            wait_for(lambda: team.count("answering") >= before + 4)
            time.sleep(asking._MARGIN + 1)  # Longer than their own file would have them wait.
        finally:
            (tmp_path / "loaded").touch()
        assert [one.result(60) for one in waiting] == ["answered"] * 4
    wait_for(lambda: team.count("answered") and not team.count("answering"))
    assert (team.count("answered"), team.count("timed_out")) == (4, 4)  # Nobody asked twice.


def test_an_evaluation_of_the_team_waits_for_the_loading(team, tmp_path, monkeypatch, capsys):
    (tmp_path / "loaded").touch()
    questions = write_lines(tmp_path / "q", [{"question": QUESTION, "accept": ["red"]}])
    command_line(monkeypatch, capsys)(
        "eval", questions, "--method", "bm25", "--out", tmp_path / "o"
    )
    last = (tmp_path / "o" / "bm25.jsonl").read_text().splitlines()[-1]
    assert json.loads(last)["reply"]["status"] == "answered"


def test_a_robots_loading_counts_against_no_default_limit(make_team, tmp_path, monkeypatch):
    monkeypatch.setenv("LOADED_FILE", str(tmp_path / "loaded"))
    monkeypatch.setenv("SLOW_NODE", "captioner")
    store = FrameStore(tmp_path / "frames" / "bo.db", 10**9)
    fill(store, [scene("suitcase", view) for view in range(12)], 1_700_000_000 * 10**9).close()
    team = make_team(
        robots=[{"name": "Bo"}],
        models={"image_text": {"name": "slow"}, "caption": {"name": "vision"}},
        frames={"embed_ahead": "off"},
        looking={"robot_time_limit": 5},
    )
    team.start("memory")
    team.start("qa")
    team.start("captioner", module="support.slow_models")
    request, qa = Request(question="Did anyone see a suitcase?"), team.client.link._qa
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(team.client.ask, request)
        try:
            while not (qa.report and qa.report.number("seconds_loading") > 10):
                time.sleep(0.5)
                if waiting.done():  # Only for as long as the robot is not known to have frames.
                    assert "Looked again" not in waiting.result().explanation
                    waiting = pool.submit(team.client.ask, request)
        finally:
            (tmp_path / "loaded").touch()
        assert waiting.result(60).answer.startswith("Yes, Bo saw a suitcase")


def test_a_lost_call_is_made_again(team, tmp_path, monkeypatch):
    from rclpy.task import Future

    (tmp_path / "loaded").touch()
    service = team.client.link._service
    ways = [service.call_async, lambda _: Future()]
    monkeypatch.setattr(service, "call_async", lambda request: ways.pop()(request))
    assert team.client.ask(Request(question=QUESTION)).status == "answered"
    assert not ways


def test_a_node_that_dies_while_it_loads_is_noticed(team):
    with api.connect(wait=10) as client, ThreadPoolExecutor() as pool:
        waiting = pool.submit(client.ask, QUESTION)
        wait_for(lambda: team.count("answering"))
        team.qa.kill()
        with pytest.raises(api.UnavailableError, match="went away before it replied"):
            waiting.result(120)
