"""The command as a whole."""

import json
import os
import signal
import subprocess
import sys

import pytest
from support.console_site import Served, make_site
from support.labelled import command_line

from egomas_ros.settings.paths import default_data_dir

HEAVY = {"torch", "transformers", "cv2", "av", "openai", "fastapi", "rclpy", "rosbags", "skimage"}


@pytest.mark.parametrize("arguments", [["--help"], ["status", "--memory"]])
def test_help_and_status_import_nothing_heavy(tmp_path, arguments):
    arguments = [*arguments, make_site(tmp_path / "site.db")]
    command = [sys.executable, "-m", "egomas_ros", *arguments]
    env = {**os.environ, "PYTHONPROFILEIMPORTTIME": "1"}
    ran = subprocess.run(command, env=env, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert "typer" in imported
    assert imported & HEAVY == set()


def test_console_serves_a_file_until_it_is_stopped(tmp_path):
    memory = make_site(tmp_path / "site.db")
    command = [sys.executable, "-m", "egomas_ros", "console", "--memory", memory, "--port", "0"]
    (team := tmp_path / "team.yaml").write_text("models: {plan: null}")
    command += ["--team", team]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            console = Served(process.stdout.readline().split()[-1])
            assert console.get("team").json["observations"] == 14
        finally:
            process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("ask --time-limit soon Who?", "--time-limit"),
        ("ask Where is it", "Put quotes around text that has spaces. See `egomas ask --help`."),
        ("ask --memory", "--memory"),
        ("search Who?", "Missing option '--memory'"),
        ("status --jsno", "--jsno"),
        ("fly", "No such command 'fly'"),
    ],
)
def test_a_mistyped_command_line_is_one_line_and_exit_2(monkeypatch, capsys, arguments, cause):
    ran = command_line(monkeypatch, capsys)(*arguments.split())
    [line] = ran.err.splitlines()
    assert (ran.code, ran.out) == (2, "")
    assert line.startswith("egomas: ") and cause in line


def test_no_arguments_list_the_commands(monkeypatch, capsys):
    ran = command_line(monkeypatch, capsys)()
    assert (ran.code, "doctor" in ran.out) == (0, True)


def test_status_reads_the_sample_teams_memory_until_there_is_a_real_one(monkeypatch, capsys):
    egomas = command_line(monkeypatch, capsys)
    (default_data_dir() / "sample").mkdir(parents=True)
    for name in ("sample/memory.db", "memory.db"):
        made = make_site(default_data_dir() / name)
        assert json.loads(egomas("status", "--json").out)["memory"] == str(made)
