"""The public Python API on a memory file. test/nodes/test_console.py has it on a running team."""

import json
import runpy
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timezone
from pathlib import Path

import pytest
from support.console_site import make_site
from support.fake_server import FakeServer
from support.labelled import write_team

from egomas_ros import api


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("api")
    return str(make_site(folder / "site.db")), str(write_team(folder / "team.yaml"))


@pytest.fixture(scope="module")
def client(files):
    with api.open_memory(files[0], team=files[1]) as opened:
        yield opened


def test_a_reply_is_typed_and_reports_its_stages(client):
    stages = []
    reply = client.ask("Who saw a red ladder?", agents=["bo"], on_stage=stages.append)
    assert reply.status == "answered"
    [seen] = reply.evidence
    assert (seen.agent, seen.pose) == ("Bo", api.Pose("map", 3, 4, qz=0.6, qw=0.8))
    assert "planning" in stages


@pytest.mark.parametrize(
    ("now", "status"),
    [
        (datetime(2026, 3, 10, 12, 30, tzinfo=timezone.utc), "answered"),
        (datetime(2026, 3, 10, 12, 30), "not_observed"),  # The team's clock is an hour ahead.
        ("2026-03-10T13:30", "answered"),
    ],
)
def test_times_are_the_teams_unless_they_have_a_zone(client, now, status):
    assert client.ask("Who saw a red ladder?", now=now).status == status


@pytest.mark.parametrize("until", [date(2026, 3, 10), "2026-03-10", "2026-03"])
def test_until_a_date_includes_that_day(client, until):
    assert client.ask("Who saw a red ladder?", until=until).status == "answered"


def test_several_threads_can_ask(client):
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(client.ask, ["Who saw a fox?", "Who saw a forklift?"] * 4))
    assert [reply.evidence[0].agent for reply in replies] == ["Cy", "Ada"] * 4


def test_a_cancelled_question_stops(client):
    (cancelled := threading.Event()).set()
    assert client.ask("Who saw a fox?", cancelled=cancelled).status == "timed_out"


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"agents": "Ada"}, "agents"),
        ({"previous": "Where is the fox?"}, "previous"),
        ({"agents": ["Zebedee"]}, "there is no 'Zebedee'"),
        ({"method": "guess"}, "there is no method"),
        ({"time_limit": -1}, "time_limit"),
    ],
)
def test_a_bad_request_raises(client, more, cause):
    with pytest.raises(api.InputError, match=cause):
        client.ask("Who saw a fox?", **more)


def test_what_is_not_there_raises(client, tmp_path):
    with pytest.raises(api.UnavailableError, match="no frame was kept"):
        client.frame(client.ask("Who saw a fox?").evidence[0])
    with pytest.raises(api.InputError, match="no memory at"), api.open_memory(tmp_path / "no.db"):
        pass


def test_the_example_runs(files, capsys):
    example = runpy.run_path(str(Path(__file__).parents[1] / "examples/ask_memory.py"))
    example["main"](files[0], "Who saw a fox?", files[1])
    assert "Cy A fox crosses the road." in capsys.readouterr().out


def test_an_error_in_on_stage_is_logged_and_costs_no_answer(client, caplog):
    assert client.ask("Who saw a fox?", on_stage=lambda _: 1 / 0).status == "answered"
    assert "ZeroDivisionError" in caplog.text


def test_a_program_can_exit_while_a_server_still_has_its_question(files, tmp_path):
    ended = threading.Event()
    script = f"""
import threading
from egomas_ros import api
cancelled = threading.Event()
threading.Thread(target=lambda: (input(), cancelled.set()), daemon=True).start()
with api.open_memory({files[0]!r}, team={str(tmp_path / "team.yaml")!r}) as memory:
    print(memory.ask("Who saw a fox?", method="bm25", time_limit=3000, cancelled=cancelled).status)
"""

    def hold(_):
        print(file=program.stdin, flush=True)
        return ended.wait(300) and "Too late."

    with FakeServer(hold) as server:
        models = {"generate": {"name": "slow", "url": server.url, "timeout": 3000}}
        (tmp_path / "team.yaml").write_text(json.dumps({"models": models}))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([sys.executable, "-c", script], **pipes) as program:
            try:
                assert (program.wait(60), program.stdout.read()) == (0, "timed_out\n")
            finally:
                ended.set()


def test_a_client_says_when_it_is_closed(files):
    with api.open_memory(files[0], team=files[1]) as closed:
        pass
    with pytest.raises(api.UnavailableError, match="inside its `with` block"):
        closed.ask("Who saw a fox?")
