"""The files under deploy/ agree with each other and with the package."""

import re
from pathlib import Path

import pytest

from egomas_ros.bringup import service
from egomas_ros.errors import UnfitMachineError, exit_code

DEPLOY = Path(__file__).parents[2] / "deploy"
UNIT = (DEPLOY / service.UNIT).read_text()


def test_as_service_has_the_units_environment():
    [environment] = re.findall(r"^Environment=(.*)", UNIT, re.MULTILINE)
    assert f"\nexport {environment}\n" in (DEPLOY / "as-service").read_text()


def test_the_unit_does_not_restart_what_the_machine_cannot_run():
    assert f"\nRestartPreventExitStatus={exit_code(UnfitMachineError())}\n" in UNIT


@pytest.mark.parametrize(
    ("drop_in", "environment", "cache"),
    [
        ("", "ROS_DOMAIN_ID=3", "/var/lib/egomas/models/hub"),
        ('Environment="HF_HOME=/ssd/my models"', "", "/ssd/my models/hub"),
        ("Environment=HF_HOME=/ssd", "#HF_HOME=/old\nHF_HOME='/nvme'", "/nvme/hub"),
        ("", "HF_HUB_CACHE=/mine", None),
    ],
)
def test_the_services_cache_is_found(tmp_path, monkeypatch, drop_in, environment, cache):
    monkeypatch.setattr(service, "_UNITS", tmp_path)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", "/mine")
    assert service.other_cache() is None
    (tmp_path / service.UNIT).write_text(UNIT.replace("/etc/egomas", str(tmp_path)))
    (tmp_path / "environment").write_text(environment)
    (folder := tmp_path / f"{service.UNIT}.d").mkdir()
    (folder / "override.conf").write_text(f"[Service]\n{drop_in}\n")
    assert service.other_cache() == (cache and Path(cache))
