"""`egomas download`."""

import os
import subprocess
import sys

import pytest
from support.labelled import command_line

EMBED_OFFLINE = """
from egomas_ros.models.loading import Models
from egomas_ros.settings.team import Team
print(Models(Team().models).embedder().embed(["a ladder"]).shape)
"""


@pytest.fixture
def egomas(monkeypatch, capsys):
    return command_line(monkeypatch, capsys)


@pytest.mark.model
def test_what_was_downloaded_loads_with_no_network(egomas, tmp_path):
    ran = egomas("download", "--job", "embed", "--cache", tmp_path / "models")
    assert ran.code == 0, ran.err
    assert {path.suffix for path in tmp_path.glob("models/*/snapshots/*/*")} == {
        ".json",
        ".safetensors",
        ".txt",
    }
    env = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "models")}
    assert subprocess.check_output([sys.executable, "-c", EMBED_OFFLINE], env=env) == b"(1, 384)\n"


def test_one_failure_does_not_stop_the_others(egomas, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    (team := tmp_path / "team.yaml").write_text("models: {embed: {name: ./weights}}")
    ran = egomas(
        "download", "--team", team, "--job", "caption", "--job", "embed", "--cache", tmp_path
    )
    assert ran.code == 1
    assert "SmolVLM-500M-Instruct cannot be fetched" in ran.err
    assert "weights: a folder, skipped" in ran.out


def test_the_model_of_a_stage_that_is_off_is_fetched_only_by_name(egomas, tmp_path, monkeypatch):
    monkeypatch.setattr("egomas_ros.models.hub.download", lambda name, cache: 0)
    (team := tmp_path / "team.yaml").write_text("perception: {vocabulary: false}")
    listed = egomas("download", "--team", team).out
    assert "detr" in listed and "owlvit" not in listed
    assert "owlvit" in egomas("download", "--team", team, "--job", "find").out


def test_the_planner_is_fetched_unless_a_generator_takes_its_place(egomas, tmp_path, monkeypatch):
    monkeypatch.setattr("egomas_ros.models.hub.download", lambda name, cache: 0)
    (team := tmp_path / "team.yaml").write_text("models: {generate: {name: ./weights}}")
    assert "SmolLM3" in egomas("download").out
    assert "SmolLM3" not in egomas("download", "--team", team).out


def test_it_says_when_the_service_reads_another_cache(egomas, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("egomas_ros.models.hub.download", lambda name, cache: 0)
    monkeypatch.setattr("egomas_ros.bringup.service.other_cache", lambda: tmp_path)
    assert egomas("download").code == 0
    assert f"reads another cache, {tmp_path}" in caplog.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["--profile", "pi"], "cpu, jetson, server"), (["--job", "generate"], "has no model")],
)
def test_bad_options_are_refused(egomas, arguments, cause):
    ran = egomas("download", *arguments)
    assert ran.code == 2
    assert cause in ran.err
