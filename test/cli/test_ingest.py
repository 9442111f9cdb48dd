import json
import subprocess
import sys
import time

import pytest
from skimage import data
from support.fake_server import FakeServer, failure
from support.labelled import command_line, write_team
from support.recorded import ROOT, egomas, write, write_log, write_video

from egomas_ros.errors import InputError
from egomas_ros.facts import facts_of
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Heartbeat
from egomas_ros.settings.team import Team

LINES = [
    {"agent": "Ada", "start": "2026-03-10T14:05:00", "text": "A red mug is on the table."},
    {"agent": "Bo", "start": "2026-03-10T15:00:00", "text": "Hello.", "kind": "speech"},
]


def test_ingest_then_status(tmp_path):
    log, memory = write_log(tmp_path / "log.jsonl", LINES), tmp_path / "m.db"
    done = egomas("ingest", "--memory", memory, "--time-zone", "Europe/Paris", log)
    assert (done.returncode, done.stderr) == (0, "") and "Added 2 observations" in done.stdout
    assert "Added 0 observations" in egomas("ingest", "--memory", memory, log).stdout
    with MemoryWriter(memory, Team(), holder="a test") as writer:
        writer.hear([Heartbeat("Cy", "run", 1, "watching", backlog=3)])
    status = json.loads(egomas("status", "--memory", memory, "--json").stdout)
    assert (status["observations"], status["agents"]) == (2, ["Ada", "Bo", "Cy"])
    assert status["events"] == sum(Memory(memory).count_events().values()) > 0
    assert status["first"] == "2026-03-10T14:05:00+01:00"
    assert status["kinds"] == {"caption": 1, "speech": 1}
    assert "backlog 3" in egomas("status", "--memory", memory).stdout
    moved = egomas("ingest", "--memory", memory, "--time-zone", "UTC", log)
    assert moved.returncode == 2 and "Europe/Paris" in moved.stderr


@pytest.mark.parametrize(("verb", "option"), [("ingest", "--memory"), ("bag", "--out")])
def test_a_misspelt_wearer_is_named(monkeypatch, capsys, tmp_path, verb, option):
    run, log = command_line(monkeypatch, capsys), write_log(tmp_path / "log.jsonl", LINES)
    nobody = run(verb, log, option, tmp_path / "out", "--wearers", "Boo")
    assert (nobody.code, nobody.err.count("\n")) == (2, 1) and "--wearers" in nobody.err
    some = run(verb, log, option, tmp_path / "out", "--wearers", "ADA,Boo")
    assert some.code == 0 and "nothing was read of Boo." in some.err


def test_a_bad_line_is_one_line_and_exit_2_and_the_rest_is_stored(tmp_path):
    log = write_log(tmp_path / "log.jsonl", [LINES[0], {"agent": "Ada"}, LINES[1]])
    done = egomas("ingest", "--memory", tmp_path / "m.db", log)
    assert done.returncode == 2
    assert done.stderr == f"egomas: {log}, line 2: start is missing; the rest was kept\n"
    assert Memory(tmp_path / "m.db").count_observations() == 2


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("missing.jsonl", None, [], "does not exist"),
        ("empty.jsonl", "", [], "is empty"),
        ("broken.jsonl", "{oops\n", [], "line 1: it is not JSON"),
        ("notes.pdf", "%PDF", [], "not a log, a video"),
        ("clip.mp4", "junk", [], "cannot be read as a video"),
        ("log.jsonl", json.dumps(LINES[0]), ["--hours", "25"], "--hours"),
        ("log.jsonl", json.dumps(LINES[0]), ["--wearers", "Cy"], "nothing"),
    ],
)
def test_bad_input_leaves_no_memory(tmp_path, name, content, options, cause):
    if content is not None:
        write(tmp_path / name, content)
    done = egomas("ingest", "--memory", tmp_path / "m.db", tmp_path / name, *options)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert cause in done.stderr
    assert not list(tmp_path.glob("m.db*"))


def test_status_makes_no_memory(tmp_path):
    assert egomas("status", "--memory", tmp_path / "m.db").returncode == 2
    assert not list(tmp_path.glob("m.db*"))


def test_text_needs_no_ros_torch_or_opencv(tmp_path):
    log = write_log(tmp_path / "log.jsonl", LINES)
    command = [sys.executable, "-X", "importtime", "-m", "egomas_ros", "ingest", "--memory"]
    done = subprocess.run(
        [*command, tmp_path / "m.db", log], capture_output=True, text=True, cwd=ROOT, check=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "tantivy" in imported and not imported & {"rclpy", "torch", "cv2", "av"}


def _stored(path):
    try:
        return Memory(path).count_observations()
    except InputError:
        return 0


def test_a_killed_ingest_run_again_ends_as_a_clean_one(tmp_path):
    lines = [
        {"agent": f"r{n % 3}", "start": 1_773_000_000 + n * 40, "text": f"Crate {n} is on a shelf."}
        for n in range(2500)
    ]
    log, killed, clean = write_log(tmp_path / "a.jsonl", lines), tmp_path / "k", tmp_path / "c"
    command = [sys.executable, "-m", "egomas_ros", "ingest", "--memory", killed, log]
    with subprocess.Popen(command, cwd=ROOT) as process:
        while not _stored(killed) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert process.returncode == -9
    for memory in (killed, clean):
        assert egomas("ingest", "--memory", memory, log).returncode == 0
    assert list(Memory(killed).observations()) == list(Memory(clean).observations())
    assert list(Memory(killed).events()) == list(Memory(clean).events()) != []


@pytest.mark.model
def test_a_real_model_captions_a_video(tmp_path):
    video = write_video(tmp_path / "den.mp4", [data.chelsea()[:288, :448].copy()] * 2)
    settings = {
        "models": {"caption": {"name": "HuggingFaceTB/SmolVLM-256M-Instruct"}},
        "captioner": {"max_tokens": 16},
    }
    team = write(tmp_path / "team.yaml", settings)
    done = egomas("ingest", "--memory", tmp_path / "m.db", "--team", team, video)
    assert done.returncode == 0, done.stderr
    (found,) = Memory(tmp_path / "m.db").observations()
    facts = facts_of(found)
    assert found.agent == "den" and "cat" in facts.caption.lower()
    assert [thing.name for thing in facts.things if thing.track] == ["cat"]


def test_windows_that_the_model_failed_on_are_told_and_tried_again(tmp_path, monkeypatch, capsys):
    run = command_line(monkeypatch, capsys)
    log = write_log(
        tmp_path / "a.jsonl", [{"agent": "Ada", "start": "2026-03-10T09:00Z", "text": "A mug."}]
    )
    entry = {"records": [1], "what": "A mug is left.", "where": "", "who": [], "how": ""}
    with FakeServer(failure(500), {"entries": [entry]}) as server:
        team = write_team(tmp_path / "team.yaml", server)
        first, again = (
            run("ingest", "--memory", tmp_path / "m.db", "--team", team, log) for _ in range(2)
        )
    assert "failed on 1 window" in first.err and "failed" not in again.err
    assert [event.what for event in Memory(tmp_path / "m.db").events("model")] == ["A mug is left."]
