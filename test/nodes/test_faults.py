"""A short run of `benchmarks/faults.py`: real nodes, on hosts of their own."""

import json
import shutil
import subprocess
import sys

import pytest
from support.ros_team import ROOT

from benchmarks.testbed import ISOLATE

pytestmark = [pytest.mark.ros, pytest.mark.usefixtures("make_team")]  # It skips with no ROS.


def fault_run(*arguments):
    if not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        pytest.skip("needs util-linux and iproute2")
    if subprocess.call([*ISOLATE, "ip", "link", "add", "type", "veth"]):
        pytest.skip("this user may not make network namespaces")
    arguments = [*arguments, "--robots", "2", "--pace", "1", "--seed", "3"]
    command = [sys.executable, ROOT / "benchmarks" / "faults.py", *arguments]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)
    assert ended.returncode == 0, ended.stdout + ended.stderr
    return json.loads(ended.stdout)


def test_nothing_is_lost_or_stored_twice():
    report = fault_run("--faults", "6")
    assert sum(report["faults"].values()) == 6
    assert report["reached_an_outbox"] > 100
    assert (report["lost"], report["stored_twice"], report["events_equal"]) == (0, 0, True)


def test_what_damage_and_a_restore_cost_lies_in_narrow_gaps():
    report = fault_run("--faults", "3", "--kinds", "disk stays full", "bad byte", "restore")
    assert report["lost"] and report["gaps_narrow"] and not report["empty_outboxes_hit"]
    assert (report["lost_outside_a_gap"], report["stored_twice"]) == (0, 0)
