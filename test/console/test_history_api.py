"""Each door's questions in the log, and the ways to read it."""

import json
import subprocess
import sys

import yaml
from support.console_site import NO_MODELS, make_site, served

from egomas_ros.api import open_memory

LADDER = "Where is the ladder?"


def test_every_door_is_logged_and_the_log_is_backed_up(tmp_path):
    memory, team = make_site(tmp_path / "m.db"), tmp_path / "team.yaml"
    team.write_text(yaml.safe_dump({"models": NO_MODELS}))

    def egomas(*words, file=memory):
        command = [sys.executable, "-m", "egomas_ros", *words, "--memory", file, "--team", team]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout

    first = json.loads(egomas("ask", "--json", LADDER))
    with served(memory) as console:
        console.ask("Who saw a <b>zebra</b>?", door="console")  # A body cannot choose its door.
        console.ask(LADDER, read_only=True)
        body = json.dumps({"question": LADDER})
        streamed = console.send("POST", "/api/ask/stream", body, X_Egomas_Door="console")
        reply = json.loads(streamed.body.splitlines()[-1])["reply"]
        kept = console.get(f"answers/{reply['id']}").json
        assert (kept["reply"], kept["request"]["question"]) == (reply, LADDER)
        assert console.get("answers/unknown").status == 404
        page = console.get("answers", limit=2).json
        assert [one["door"] for one in page["answers"]] == ["console", "json"] and page["more"]
        (missed,) = console.get("answers", unanswered="true").json["answers"]
        assert missed["question"] == "Who saw a <b>zebra</b>?"
    with open_memory(memory, team=team) as client:
        assert client.ask(LADDER).id == ""
        assert [one.door for one in client.history()] == ["console", "json", "terminal"]
        assert client.kept_answer(first["id"]).answer == first["answer"]

    assert "log of questions" in egomas("backup", copy := tmp_path / "copy.db")
    assert "zebra" in egomas("history", "--unanswered", file=copy)
    assert first["answer"] in egomas("history", first["id"], file=copy)
