"""Several processes that would each load a large model onto one GPU."""

import os

import pytest

from egomas_ros.bringup.plan import processes
from egomas_ros.errors import UnfitMachineError


@pytest.fixture
def planned(tmp_path, monkeypatch):
    """Plan a `server` team of two robots, beside a stand-in for the driver's tool."""

    def plan(megabytes, more="", **share):
        (tool := tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\necho '{megabytes}'\n")
        tool.chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        team = tmp_path / "team.yaml"
        team.write_text(f"profile: server\nrobots: [{{name: ada}}, {{name: bo}}]\n{more}")
        found = processes(team, **share)
        plan.without = [p.node for p in found if p.parameters.get("generate") is False]
        return [p.parameters["robots"] for p in found if p.node == "captioner"]

    return plan


@pytest.mark.parametrize(
    ("megabytes", "share", "without"),
    [(24564, {}, ["memory", "qa"]), (49140, {}, ["memory"]), (24564, {"robots": []}, ["memory"])],
)
def test_the_base_does_without_copies_that_cannot_fit(planned, megabytes, share, without, caplog):
    planned(megabytes, **share)
    assert planned.without == without and "no room for another copy" in caplog.text


@pytest.mark.parametrize(("share", "count"), [({}, 3), ({"robots": []}, 2)])
def test_copies_that_are_needed_and_cannot_fit_start_nothing(planned, share, count):
    said = rf"{count} processes .* of about 1\d GB of Qwen.* on cuda:0, which has 26 GB. Serve it"
    with pytest.raises(UnfitMachineError, match=said):
        planned(24564, "memory: {events: model}\nanswering: {method: egomas}", **share)


@pytest.mark.parametrize("megabytes", [81559, "[N/A]"])
def test_copies_that_may_fit_are_told_of(planned, megabytes, caplog):
    assert planned(megabytes) == [["ada", "bo"]]
    assert "3 processes would each load a copy" in caplog.text


@pytest.mark.parametrize(
    "more",
    [
        "models: {generate: null, plan: null}",
        "models: {generate: {device: 'cuda:1'}}\nmemory: {events: facts}",
        "models: {generate: {url: 'http://127.0.0.1:1/v1'}}",
    ],
)
def test_the_robots_share_one_copy(planned, more, caplog):
    assert planned(24564, more) == [["ada", "bo"]]
    assert not caplog.text
