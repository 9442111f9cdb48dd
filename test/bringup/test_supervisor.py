"""Starting and stopping real child processes, which stand in for nodes."""

import os
import signal
import subprocess
import sys
import time
from contextlib import nullcontext

import pytest

from egomas_ros.bringup import supervisor
from egomas_ros.bringup.process import Process
from egomas_ros.bringup.supervisor import require_ros, running
from egomas_ros.errors import InputError, UnavailableError, UnfitMachineError

# Says when it is up, and adds its name to a shared file when SIGTERM stops it.
WAITS = """
import os, pathlib, signal, sys
folder, name = pathlib.Path(os.environ["FOLDER"]), sys.argv[1]
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM])
(folder / f"{name}.up").touch()
signal.sigwait([signal.SIGTERM])
if name == "stubborn":
    signal.pause()
with open(folder / "stopped", "a") as file:
    print(name, file=file)
"""


class Script(Process):
    def command(self):
        return [sys.executable, "-c", self.parameters.get("code", WAITS), self.label]


@pytest.fixture(autouse=True)
def no_ros_needed(monkeypatch, tmp_path):
    monkeypatch.setattr(supervisor, "require_ros", lambda: None)
    monkeypatch.setattr(supervisor, "RESTART_DELAY", 0)
    monkeypatch.setenv("FOLDER", str(tmp_path))


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_inputs_stop_first_and_the_memory_last(tmp_path):
    names = ["memory", "qa", "captioner", "camera"]
    with running([Script(name, name) for name in names]):
        until(lambda: len(list(tmp_path.glob("*.up"))) == 4)
    assert (tmp_path / "stopped").read_text().split() == names[::-1]


def test_one_that_is_still_starting_stops_without_a_traceback(tmp_path):
    importing = {"code": "import time; print('importing', flush=True); time.sleep(60)"}
    with running([Script("qa", "qa", parameters=importing)], logs=tmp_path):
        until((tmp_path / "qa.log").read_text)
    assert (tmp_path / "qa.log").read_text() == "importing\n"


def test_env_and_logs(tmp_path):
    script = Script("replay", "replay", parameters={"code": "import os; print(os.environ['A'])"})
    with running([script], env={"A": "given"}, logs=tmp_path / "logs") as team:
        team.wait("replay")
        assert team.done("replay")
    assert (tmp_path / "logs/replay.log").read_text() == "given\n"


@pytest.mark.parametrize(("code", "error"), [(2, InputError), (1, UnavailableError)])
def test_a_failure_names_its_cause_and_stops_the_rest(tmp_path, code, error):
    failing = Script("camera", "camera", parameters={"code": f"print('no lens'); exit({code})"})
    with (
        pytest.raises(error, match=f"camera ended with code {code}: no lens"),
        running([Script("memory", "memory"), failing], logs=tmp_path) as team,
    ):
        until((tmp_path / "memory.up").exists)
        team.wait()
    assert (tmp_path / "stopped").read_text() == "memory\n"


def test_a_robots_failure_leaves_the_others_running_until_none_is_left(tmp_path, caplog):
    def robot(name, code):
        return Script("captioner", name, parameters={"code": code}, spares_others=True)

    waits = (
        "import os, time\nwhile not os.path.exists(os.environ['FOLDER'] + '/go'): time.sleep(.1)"
    )
    with running([robot("ada", "exit(2)"), robot("bo", f"{waits}\nexit(1)")]) as team:
        until(lambda: team.check(restart=True) or "ada ended with code 2" in caplog.text)
        os.kill(team.pid("bo"), 0)
        (tmp_path / "go").touch()
        with pytest.raises(UnavailableError, match="bo ended with code 1"):
            team.wait()


def test_a_killed_process_is_started_again(tmp_path):
    with running([Script("memory", "memory")]) as team:
        first = team.pid("memory")
        os.kill(first, signal.SIGKILL)
        until(lambda: team.check(restart=True) or team.pid("memory") != first)
        os.kill(team.pid("memory"), 0)


def test_one_that_will_not_stop_is_killed(tmp_path):
    with running([Script("qa", "stubborn")]) as team:
        pid = team.pid("stubborn")
        until((tmp_path / "stubborn.up").exists)
        team.stop(timeout=0.1)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells a child of a parent's death")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_children_stop_however_the_parent_is_ended(tmp_path, number):
    parent = subprocess.Popen(
        [
            sys.executable,
            "-c",
            "import sys; from egomas_ros.bringup import process, supervisor\n"
            "supervisor.require_ros = lambda: None\n"
            "process.Process.command = lambda _: [sys.executable, '-c', sys.argv[1], 'qa']\n"
            "with supervisor.running([process.Process('qa', 'qa')]) as team: team.wait()",
            WAITS,
        ]
    )
    try:
        until((tmp_path / "qa.up").exists)
    finally:
        parent.send_signal(number)
        parent.wait(60)
    until((tmp_path / "stopped").exists)


@pytest.mark.parametrize(("echo", "stopped"), [(3600, True), (0, False)])
def test_a_signal_that_comes_twice_at_once_is_one_request(tmp_path, monkeypatch, echo, stopped):
    monkeypatch.setattr(supervisor, "_ECHO", echo)
    # Signals us again once it is told to stop, and then needs a moment to finish.
    again = "os.kill(os.getppid(), signal.SIGTERM); import time; time.sleep(0.5)\nif name"
    script = Script("memory", "memory", parameters={"code": WAITS.replace("if name", again)})
    with pytest.raises(KeyboardInterrupt), running([script]):
        until((tmp_path / "memory.up").exists)
        signal.raise_signal(signal.SIGTERM)
    assert (tmp_path / "stopped").exists() == stopped


@pytest.mark.parametrize(
    ("found", "machine", "expected"),
    [
        ([], "aarch64", "only for Linux x86-64, not .* aarch64"),
        ([], "x86_64", "EGOMAS_INSTALL=full"),
        (["rclpy"], "aarch64", "run colcon build"),
    ],
)
def test_without_ros_it_says_why(monkeypatch, found, machine, expected):
    monkeypatch.setattr("importlib.util.find_spec", lambda name: name in found)
    monkeypatch.setattr("platform.machine", lambda: machine)
    monkeypatch.setattr("sys.platform", "linux")
    with pytest.raises(UnavailableError, match=expected):
        require_ros()


@pytest.mark.parametrize(("for_memory", "runs"), [(True, 3), (False, 6)])
def test_one_that_never_fits_in_memory_is_given_up(tmp_path, monkeypatch, for_memory, runs):
    (counters := tmp_path / "vmstat").write_text("oom_kill 0\n")
    monkeypatch.setattr("egomas_ros.bringup.process._COUNTERS", counters)
    code = f"""
import os, pathlib
folder = pathlib.Path(os.environ["FOLDER"])
(folder / f"{{os.getpid()}}.ran").touch()
runs = len(list(folder.glob("*.ran")))
(folder / "vmstat").write_text(f"pgfault 9\\noom_kill {{runs if {for_memory} else 0}}\\n")
if runs < 6:
    os.kill(os.getpid(), 9)
"""
    ending = pytest.raises(UnfitMachineError, match="3 times in a row for lack of memory")
    captioner = Script("captioner", "captioner", parameters={"code": code})
    with ending if for_memory else nullcontext(), running([captioner]) as team:
        team.wait()
    assert len(list(tmp_path.glob("*.ran"))) == runs
