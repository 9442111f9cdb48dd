"""Fixtures for every test."""

import logging
from pathlib import Path

import pytest
from hypothesis import settings

from egomas_ros.models.local.pupil import LocalPupil
from egomas_ros.settings.models import ModelsSettings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The evaluation data, which is other people's and so not in the repository."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the evaluation data in ../shared/data")
    return folder


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """Keep tests out of the user's data and ROS logs. The model cache stays shared."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data-home"))
    monkeypatch.setenv("ROS_HOME", str(tmp_path / "ros-home"))
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")


@pytest.fixture(autouse=True)
def usual_log_level():
    """A command that a test runs raises the level for the whole process."""
    logging.getLogger("egomas_ros").setLevel(logging.NOTSET)


@pytest.fixture(autouse=True)
def no_large_planner(monkeypatch):
    """Fail a test that would load the default planner, which is 6 GB. Give it `plan: null`."""
    fetch, asked = LocalPupil.fetch, []

    def guarded(self):
        if self.name == ModelsSettings().plan.name:
            asked.append(self.name)
            raise OSError("tests do not load it")
        fetch(self)

    monkeypatch.setattr(LocalPupil, "fetch", guarded)
    yield
    assert not asked, "this test's team needs `plan: null`"
