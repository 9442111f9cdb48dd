"""Watches in the terminal, the Python API and the JSON API, on a file."""

import json
import shutil
import sys

import pytest
import yaml
from support.console_site import NO_MODELS, served
from support.memories import seen, writing

from egomas_ros.api import InputError, open_memory
from egomas_ros.cli.main import run

GOAT = "Tell me if there is a goat"


@pytest.fixture
def files(tmp_path):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0, "A goat.", place="pen")])
    (tmp_path / "team.yaml").write_text(yaml.safe_dump({"models": NO_MODELS}))
    line = {"agent": "bo", "start": "2026-03-11T09:00:00Z", "text": "A goat jumps.", "place": "pen"}
    (tmp_path / "log.jsonl").write_text(json.dumps(line))
    return tmp_path / "m.db", tmp_path / "team.yaml", tmp_path / "log.jsonl"


@pytest.fixture
def egomas(files, monkeypatch, capsys):
    def call(*words):
        words = [*words, "--memory", files[0], "--team", files[1]]
        monkeypatch.setattr(sys, "argv", ["egomas", *map(str, words)])
        with pytest.raises(SystemExit) as ended:
            run()
        return ended.value.code, *capsys.readouterr()

    return call


def test_in_the_terminal_and_python(files, egomas):
    memory, team, log = files
    before = memory.read_bytes()
    tried = json.loads(egomas("watch", "try", "--json", GOAT)[1])
    assert (tried["start"], tried["place"], tried["agents"]) == (
        "2026-03-10T12:00:00+00:00",
        "pen",
        ["ada"],
    )
    asked = json.loads(egomas("ask", "--json", "Who saw a goat?")[1])
    assert tried["evidence"][0].keys() == asked["evidence"][0].keys()
    offered = json.loads(egomas("ask", "--json", GOAT)[1])
    assert (offered["reason"], offered["evidence"]) == ("standing_question", [])
    assert memory.read_bytes() == before and "no watch" in egomas("watch", "list")[1]

    added = egomas("watch", "add", GOAT, "--place", "pen")[1]
    assert "no safety alarm" in added and "at pen" in added and "look for: goat" in added
    assert egomas("watch", "add", "Who is here?")[0] == 2
    assert (
        "raised 1 alert" in egomas("ingest", log)[1]
        and "alert" not in egomas("ingest", log)[1][:20]
    )
    alert = json.loads(egomas("watch", "alerts", "--json")[1])
    assert alert["text"] == "A goat jumps." and egomas("watch", "acknowledge", alert["id"])[0] == 0
    with open_memory(memory, team=team) as client:
        (watch,) = client.watches()
        assert client.alerts().alerts[0].acknowledged and len(client.try_watch(GOAT).alerts) == 2
        client.correct(alert["evidence"][0]["id"], wrong=True)
        assert "withdrawn" in egomas("watch", "alerts")[1]
        assert egomas("watch", "remove", watch.id)[0] == 0
        with pytest.raises(InputError, match="no watch"):
            client.remove_watch(watch.id)


def test_a_watch_may_come_before_the_memory(files, egomas):
    for file in files[0].parent.glob("m.db*"):
        file.unlink() if file.is_file() else shutil.rmtree(file)
    assert egomas("watch", "add", "Who is here?")[0] == 2 and not files[0].exists()
    assert "Made a new memory" in egomas("watch", "add", GOAT)[2]
    assert "raised 1 alert" in egomas("ingest", files[2])[1]


def test_a_url_that_lacks_its_key_stays_secret(files, egomas):
    files[1].write_text("alerts: {json://me:hunter2@host}")
    assert egomas("watch", "list")[2].endswith("alerts.json://…: unknown key\n")


def test_as_json(files, egomas):
    memory, _, log = files
    with served(memory) as console:

        def send(method, path, body=None):
            return console.send(
                method, f"/api/{path}", json.dumps(body), Content_Type="application/json"
            )

        assert len(send("POST", "watches/try", {"text": GOAT}).json["alerts"]) == 1
        assert send("POST", "watches", {"text": "Who is here?"}).status == 400
        watch = send("POST", "watches", {"text": GOAT}).json
        assert console.get("watches").json["watches"] == [watch]
        egomas("ingest", log)
        page = console.get("alerts").json
        assert (page["total"], page["unacknowledged"]) == (1, 1)
        assert send("POST", f"alerts/{page['alerts'][0]['id']}/acknowledge").json["acknowledged"]
        assert console.get("alerts", unacknowledged="true").json["alerts"] == []
        assert [send("DELETE", f"watches/{watch['id']}").status for _ in range(2)] == [200, 404]
