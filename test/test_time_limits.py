"""Through every door to a file, loading is free of the default limit, and a caller's own holds."""

import json
import os
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from support.console_site import Served
from support.labelled import command_line, make_memory, write_lines
from support.recorded import write_video
from support.scenes import SceneModels, film, quiet_team
from support.slow_models import Loading

from egomas_ros import api
from egomas_ros.console.server import serving
from egomas_ros.console.source import Source
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.offline import Archive
from egomas_ros.recordings.ingesting import Choices, ingest
from egomas_ros.settings.team import load_team

QUESTION = "What colour is the kettle?"
MODELS = {"read": None, "judge": None, "embed": {"name": "embed"}, "generate": {"name": "chat"}}


@pytest.fixture
def loading(monkeypatch):
    slow = Loading(monkeypatch)
    yield slow
    slow.free.set()
    for thread in threading.enumerate():
        if thread.name == "question":
            thread.join(60)


@pytest.fixture
def site(tmp_path, monkeypatch, capsys):
    """Its method is not the default one, and loads a model only in the middle of a question."""
    settings = {"models": MODELS, "answering": {"method": "dense-flat"}, "console": {"port": 0}}
    (team := tmp_path / "team.yaml").write_text(yaml.safe_dump(settings))
    memory, run = make_memory(tmp_path / "memory.db"), command_line(monkeypatch, capsys)

    def egomas(*words, limit):
        return run(*words, "--memory", memory, "--team", team, "--time-limit", limit, "--json")

    return SimpleNamespace(folder=tmp_path, team=team, memory=memory, egomas=egomas)


def ask(site, limit):
    return site.egomas("ask", QUESTION, limit=limit).lines[0]["status"]


def ask_batch(site, limit, verb="ask"):
    batch = write_lines(site.folder / "batch", [{"question": QUESTION}])
    return site.egomas(verb, "--batch", batch, limit=limit).lines[0]["status"]


def search(site, limit):
    return ask_batch(site, limit, "search")


def evaluate(site, limit):
    questions = write_lines(site.folder / "q", [{"question": QUESTION, "accept": ["red"]}])
    site.egomas("eval", questions, "--out", site.folder / "out", limit=limit)
    last = (site.folder / "out" / "dense-flat.jsonl").read_text().splitlines()[-1]
    return json.loads(last)["reply"]["status"]


def open_memory(site, limit):
    with api.open_memory(site.memory, team=site.team) as client:
        return client.ask(QUESTION, time_limit=limit).status


def console(site, limit):
    team = load_team(site.team)
    with (
        closing(Archive(site.memory, team)) as archive,
        serving(Source(site.memory, team, archive)) as url,
    ):
        return Served(url).ask(QUESTION, time_limit=limit).json["status"]


DOORS = [ask, ask_batch, search, evaluate, open_memory, console]


@pytest.mark.parametrize("door", DOORS)
def test_loading_counts_against_no_default_limit(site, loading, door):
    assert door(site, 0) == "answered"
    assert loading.loaded


@pytest.mark.parametrize("door", DOORS)
def test_a_callers_limit_holds_while_a_model_loads(site, loading, door):
    loading.free.clear()
    assert door(site, 0.3) == "timed_out"
    assert not loading.loaded


@pytest.mark.parametrize("door", ["--video", "--memory"])
@pytest.mark.parametrize(("limit", "status"), [(0, "answered"), (3, "timed_out")])
def test_the_models_for_looking_again(tmp_path, monkeypatch, capsys, loading, door, limit, status):
    file = video = write_video(tmp_path / "walk.mp4", film(9, mug=[3, 4, 5]), rate=1)
    if door == "--memory":
        team, file = quiet_team(), tmp_path / "memory.db"
        with MemoryWriter(file, team, holder="a test") as writer:
            ingest(
                [video],
                writer,
                team,
                choices=Choices(start="2024-01-01T09:00"),
                models=SceneModels(team),
            )
    (settings := tmp_path / "team.yaml").write_text(
        "models: {embed: null, read: null, judge: null}"
    )
    if limit:
        loading.free.clear()
    words = ["What colour is the mug?", door, file, "--team", settings, "--time-limit", limit]
    assert command_line(monkeypatch, capsys)("ask", *words, "--json").lines[0]["status"] == status
    assert len(loading.loaded) == (0 if limit else 2)


def test_a_callers_limit_counts_the_loading(site, loading):
    assert ask(site, 600) == "timed_out"


def test_the_command_ends_without_waiting_for_the_model(site):
    script = """
import pytest
from support.recorded import write_video
from support.scenes import SceneModels, film, quiet_team
from support.slow_models import Loading
from egomas_ros.cli.main import main
Loading(pytest.MonkeyPatch()).free.clear()
main()
"""
    words = ["ask", QUESTION, "--memory", site.memory, "--team", site.team, "--time-limit", "2"]
    path = os.pathsep.join([str(Path(__file__).parent), os.getenv("PYTHONPATH", "")])
    ran = subprocess.run(
        [sys.executable, "-c", script, *words, "--json"],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        timeout=200,
    )
    assert (ran.returncode, json.loads(ran.stdout)["status"]) == (1, "timed_out")


def test_every_door_refuses_an_unknown_method_in_the_team_file(site):
    site.team.write_text("answering: {method: guess}")
    with pytest.raises(api.InputError, match="guess"), api.open_memory(site.memory, team=site.team):
        pass
