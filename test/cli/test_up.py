"""`egomas up` and `ros2 launch`, with real nodes."""

import json
import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress

import pytest
from support.fake_server import FakeServer

EGOMAS = [sys.executable, "-m", "egomas_ros"]
pytestmark = pytest.mark.ros


@pytest.fixture(autouse=True)
def own_domain(monkeypatch):
    pytest.importorskip("rclpy")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(215 + os.getpid() % 17))


@pytest.fixture
def team_file(tmp_path):
    with FakeServer("A tabby cat sits on a rug.") as server:
        path = tmp_path / "team.yaml"
        path.write_text(
            "namespace: ward\n"
            "data_dir: data\n"
            "robots: [{name: Scout 1, source: 'sample:cat'}]\n"
            f"models: {{caption: {{name: fake, url: '{server.url}'}}, embed: null, read: null,"
            " judge: null, image_text: null}\n"
            "console: {port: 0}\n"
        )
        yield path


@contextmanager
def in_a_terminal(command, log):
    with log.open("wb") as output:
        child = subprocess.Popen(command, stdout=output, stderr=output, start_new_session=True)
    try:
        yield child
    finally:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()
        print(log.read_text())


def egomas(*arguments):
    return subprocess.run([*EGOMAS, *arguments], capture_output=True, text=True, timeout=120)


@pytest.mark.parametrize("launcher", ["egomas up", "ros2 launch"])
def test_a_team_answers_and_ctrl_c_stops_it_cleanly(team_file, tmp_path, launcher):
    from support.ros_team import wait_for

    command = [*EGOMAS, "up", team_file]
    if launcher == "ros2 launch":
        if not shutil.which("ros2"):
            pytest.skip("needs an installed ROS")
        command = ["ros2", "launch", "egomas_ros", "team.launch.py", f"team:={team_file}"]

    def cited():
        assert team.poll() is None
        reply = egomas("ask", "--team", team_file, "--json", "Who saw a cat?").stdout
        return reply and json.loads(reply)["evidence"]

    with in_a_terminal(command, tmp_path / "log") as team:
        assert wait_for(cited, 120)[0]["agent"] == "Scout 1"
        os.killpg(team.pid, signal.SIGINT)
        assert team.wait(120) == 0
    log = (tmp_path / "log").read_text()
    assert not any(word in log for word in ("Traceback", "killed", "has died"))
    status = egomas("status", "--memory", tmp_path / "data/memory.db", "--json")
    assert json.loads(status.stdout)["events"] >= 1  # The open window was merged on the way out.


def test_a_node_that_cannot_start_ends_the_team(team_file):
    team_file.write_text(team_file.read_text().replace("sample:cat", "absent.mp4"))
    result = egomas("up", team_file, "--robot", "scout 1")
    assert result.returncode == 2
    assert "absent.mp4" in result.stderr
    assert result.stderr.splitlines()[-1] == "egomas: scout_1.camera ended with code 2"


def test_a_robot_that_cannot_start_leaves_the_base_running(team_file, tmp_path):
    from support.ros_team import wait_for

    (tmp_path / "data/outbox").mkdir(parents=True)
    (tmp_path / "data/outbox/scout_1.db").write_text("A shopping list.")
    with in_a_terminal([*EGOMAS, "up", team_file], log := tmp_path / "log") as team:
        wait_for(lambda: "captioner ended with code 2; the others go on" in log.read_text())
        wait_for(lambda: egomas("ask", "--team", team_file, "--json", "Who saw a cat?").stdout)
        os.killpg(team.pid, signal.SIGINT)
        assert team.wait(120) == 0


def test_without_cuda_the_jetson_captioner_stops_and_the_base_does_not(tmp_path, monkeypatch):
    from support.ros_team import wait_for

    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    (team_file := tmp_path / "team.yaml").write_text(
        "profile: jetson\nrobots: [{name: rover}]\nmodels: {embed: null, read: null, judge: null}"
    )
    result = egomas("up", team_file, "--robot", "rover")
    assert result.returncode == 2  # With which systemd does not start it again.
    assert result.stderr.count("Qwen3-VL-2B-Instruct needs CUDA, but torch") == 1
    command = [*EGOMAS, "up", team_file, "--base", "--console-port", "0"]
    with in_a_terminal(command, log := tmp_path / "log") as base:
        wait_for(lambda: "The console is at" in log.read_text())
        wait_for(lambda: egomas("ask", "--json", "Who saw a cat?").stdout)
        assert base.poll() is None and ":8420" not in log.read_text()
        os.killpg(base.pid, signal.SIGINT)
        assert base.wait(120) == 0


def test_a_mistake_in_the_file_starts_nothing(tmp_path):
    (tmp_path / "team.yaml").write_text("memory: {windw: 5}")
    result = egomas("up", "--team", tmp_path / "team.yaml")
    assert result.returncode == 2
    assert result.stderr == f"egomas: {tmp_path}/team.yaml: memory.windw: unknown key\n"
