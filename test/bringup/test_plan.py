"""A team file becomes a list of processes, the same for both launchers."""

import itertools
import json
import os
import re
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from egomas_ros import launching
from egomas_ros.bringup.plan import processes, sample_team
from egomas_ros.bringup.process import RESTART_ME, Process
from egomas_ros.errors import InputError
from egomas_ros.settings.team import Team, load_team


@pytest.fixture
def team_file(tmp_path):
    path = tmp_path / "team.yaml"
    path.write_text(
        "namespace: ward\n"
        "remap: {ask_team: ask}\n"
        "robots:\n"
        "  - {name: Rover 1, camera: /eye}\n"
        "  - {name: arm, camera: /wrist}\n"
        "  - {name: door, source: door.mp4}\n"
        "  - {name: hall, source: 0}\n"
    )
    return path


def by_label(found):
    return {process.label: process for process in found}


def test_real_robots_get_a_captioner_each_and_simulated_ones_share(team_file):
    found = by_label(processes(team_file))
    assert {k: p.parameters["robots"] for k, p in found.items() if p.node == "captioner"} == {
        "rover_1.captioner": ["Rover 1"],
        "arm.captioner": ["arm"],
        "captioner": ["door", "hall"],
    }
    assert {k: p.namespace for k, p in found.items() if p.node != "captioner"} == {
        "memory": "ward",
        "qa": "ward",
        "console": "ward",
        "door.camera": "ward/door",
        "hall.camera": "ward/hall",
    }
    assert found["captioner"].namespace == found["arm.captioner"].namespace == "ward"
    assert all(p.remappings == {"ask_team": "ask"} for p in found.values())


def test_paths_are_passed_absolute(team_file, monkeypatch):
    monkeypatch.chdir(team_file.parent)
    found = by_label(processes(Path("team.yaml"), memory=Path("m.db"), data_dir=Path("d")))
    assert found["qa"].parameters == {
        "team": str(team_file),
        "data_dir": str(team_file.parent / "d"),
        "memory": str(team_file.parent / "m.db"),
    }


def test_the_sample_team_keeps_out_of_the_real_memory():
    found = by_label(processes())
    assert sum(p.node == "camera" for p in found.values()) == 3
    assert found["memory"].parameters["data_dir"] == str(Team().data_dir / "sample")


def test_the_samples_commented_settings_are_valid(tmp_path):
    body = sample_team().read_text().split("\n\n", 1)[1]
    (tmp_path / "team.yaml").write_text(re.sub(r"(?m)^( *)# ", r"\1", body))
    team = load_team(tmp_path / "team.yaml")
    assert (len(team.robots), team.namespace) == (5, "/ward_a")


def test_bags_replace_the_robots_and_drive_the_clock(team_file, tmp_path, monkeypatch):
    monkeypatch.setattr("egomas_ros.recordings.replay.bag_agents", lambda _: ["Jake", "Lucia"])
    given = {"team": str(team_file), "bags": str(tmp_path), "rate": "0"}
    found = by_label(launching.plan("team", given))
    assert list(found) == ["memory", "qa", "console", "captioner", "replay"]
    assert found["captioner"].parameters["robots"] == ["Jake", "Lucia"]
    assert [p.parameters.get("use_sim_time") for p in found.values()] == [True] * 4 + [False]
    assert "rate:=0.0" in found["replay"].command()


def test_the_shares_add_up_to_the_team(team_file):
    given = {"team": str(team_file), "robot": "rover 1, ARM,door,hall"}
    base, robots = launching.plan("base", given), launching.plan("robot", given)
    assert [p.node for p in base] == ["memory", "qa", "console"]
    assert base + robots == launching.plan("team", given) == processes(team_file)


@pytest.mark.parametrize(
    ("share", "given", "expected"),
    [
        ("robot", {"robot": "rver"}, "no robot named 'rver'; it has: Rover 1, arm, door, hall"),
        ("team", {"rate": "fast"}, "rate: 'fast' is not a number"),
        ("team", {"bags": ".", "rate": "-1"}, "rate: give a speed"),
        ("base", {"use_sim_time": "maybe"}, "use_sim_time: 'maybe' is neither"),
        ("base", {"console_port": "web"}, "console_port: 'web' is not a port"),
        ("team", {"console_port": "70000"}, "console_port: '70000' is not a port"),
        ("base", {"params_file": "absent.yaml"}, "absent.yaml: no such parameter file"),
    ],
)
def test_bad_launch_arguments(team_file, share, given, expected):
    with pytest.raises(InputError, match=expected):
        launching.plan(share, {"team": str(team_file), **given})


@pytest.mark.parametrize("port", ["0", "9000"])
def test_the_consoles_port_reaches_the_console_alone(team_file, port):
    found = launching.plan("team", {"team": str(team_file), "console_port": port})
    assert [p.node for p in found if f"console_port:={port}" in p.command()] == ["console"]


def test_planning_in_another_environments_python(team_file, tmp_path, monkeypatch):
    python = tmp_path / "venv/bin/python"
    python.parent.mkdir(parents=True)
    python.write_text(f'#!/bin/sh\ntouch "$0.ran"\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path / "venv"))
    given = {"team": str(team_file), "not ours": object()}
    assert launching.plan_in_active_python("team", given) == processes(team_file)
    assert python.with_suffix(".ran").exists()
    team_file.write_text("robtos: []")
    with pytest.raises(InputError, match=r"team\.yaml: robtos: unknown key$"):
        launching.plan_in_active_python("team", given)


def test_the_launch_files_import_with_the_standard_library_alone():
    root = Path(__file__).parents[2]
    files = sorted(root.glob("launch/*.launch.py"))
    assert [file.name.split(".")[0] for file in files] == sorted(launching.ARGUMENTS)
    for file in files:
        env = {**os.environ, "PYTHONPATH": str(root)}
        subprocess.run([sys.executable, "-S", file], env=env, check=True)


@pytest.mark.ros
@pytest.mark.parametrize(("share", "count"), [("team", 8), ("base", 3), ("robot", 1)])
def test_the_launch_description_holds_a_node_for_each_process(team_file, share, count):
    actions = pytest.importorskip("launch_ros.actions", reason="needs an installed ROS")
    from launch import LaunchContext

    context = LaunchContext()
    context.launch_configurations.update(team=str(team_file), robot="arm")
    *arguments, start = launching.describe(share).entities
    for argument in arguments:
        argument.execute(context)
    assert [type(node) for node in start.execute(context)] == [actions.Node] * count


@pytest.mark.ros
def test_a_node_that_is_started_again_keeps_an_including_files_names(tmp_path, monkeypatch):
    actions = pytest.importorskip("launch_ros.actions", reason="needs an installed ROS")
    from launch import LaunchDescription, LaunchService
    from launch.actions import GroupAction

    program = tmp_path / "node"
    program.write_text(
        f'#!/bin/sh\necho "$@" >> "$0.runs"\n[ $(wc -l < "$0.runs") = 2 ] || exit {RESTART_ME}\n'
    )
    program.chmod(0o755)
    node, stand_in = actions.Node, {"package": None, "executable": str(program)}
    monkeypatch.setattr(actions, "Node", lambda **given: node(**given | stand_in))
    monkeypatch.setattr(launching, "plan_in_active_python", lambda *_: [Process("qa", "qa", "a")])
    monkeypatch.setattr(launching, "RESTART_DELAY", 0.01)
    outer = [actions.PushRosNamespace("site"), actions.SetRemap("ask_team", "ask")]
    service = LaunchService(noninteractive=True)
    group = GroupAction([*outer, launching.describe("base")])
    service.include_launch_description(LaunchDescription([group]))
    assert service.run() == 0
    runs = program.with_suffix(".runs").read_text().splitlines()
    assert [("__ns:=/site/a" in run, "ask_team:=ask" in run) for run in runs] == [(True, True)] * 2


@pytest.mark.ros
def test_a_launch_gives_up_a_node_that_never_fits_in_memory(tmp_path, monkeypatch):
    actions = pytest.importorskip("launch_ros.actions", reason="needs an installed ROS")
    from launch import LaunchService

    (program := tmp_path / "node").write_text('#!/bin/sh\necho >> "$0.runs"\nkill -9 $$\n')
    program.chmod(0o755)
    stand_in = partial(actions.Node, executable=str(program))
    monkeypatch.setattr(actions, "Node", lambda on_exit, **_: stand_in(on_exit=on_exit))
    monkeypatch.setattr(launching, "plan_in_active_python", lambda *_: [Process("qa", "qa")])
    monkeypatch.setattr(launching, "RESTART_DELAY", 0.01)
    monkeypatch.setattr("egomas_ros.bringup.process._kills_for_memory", itertools.count().__next__)
    service = LaunchService(noninteractive=True)
    service.include_launch_description(launching.describe("base"))
    service.run()
    assert program.with_suffix(".runs").read_text() == "\n" * 3


@pytest.mark.ros
def test_ros_reads_back_what_the_command_line_says():
    pytest.importorskip("rclpy")
    parameters = {
        "a": "007",
        "b": 'say "x": #1, é\\',
        "c": ["no", "1e3", "李"],
        "d": 1e-5,
        "e": True,
    }
    process = Process("camera", "label", "ward/door", parameters, {"ask_team": "ask"})
    report = (
        "import json, rclpy; rclpy.init(domain_id=71);"
        "n = rclpy.create_node('camera', automatically_declare_parameters_from_overrides=True);"
        "print(json.dumps([n.get_fully_qualified_name(), n.resolve_service_name('ask_team'),"
        "{k: n.get_parameter(k).value for k in 'abcde'}]))"
    )
    output = subprocess.check_output([sys.executable, "-c", report, *process.command()[3:]])
    assert json.loads(output) == ["/ward/door/camera", "/ward/door/ask", parameters]


@pytest.mark.parametrize(
    ("node", "code", "outcome"),
    [
        ("camera", 0, "done"),
        ("memory", 1, "fail"),
        ("memory", -9, "restart"),
        ("captioner", RESTART_ME, "restart"),
        ("replay", -9, "fail"),
    ],
)
def test_what_an_exit_means(node, code, outcome):
    assert Process(node, node).after_exit(code) == outcome


@pytest.mark.parametrize("typed", ["Rover 1", "ROVER 1", "rover_1"])
def test_a_robot_goes_by_its_ros_name_too(team_file, typed):
    [captioner] = processes(team_file, base=False, robots=[typed])
    assert captioner.parameters["robots"] == ["Rover 1"]


def test_an_unknown_method_is_refused_before_anything_starts(team_file):
    team_file.write_text("answering: {method: guess}")
    with pytest.raises(InputError, match=r"yaml: answering\.method: 'guess' is not one of time"):
        processes(team_file)


def test_a_failed_captioner_leaves_no_camera_running_by_itself(team_file):
    planned = launching.plan("robot", {"team": str(team_file), "robot": "arm,door"})
    arm, door = (process for process in planned if process.node == "captioner")
    (camera,) = (process for process in planned if process.node == "camera")
    assert arm.leaves_running([door, camera]) and not door.leaves_running([camera])
