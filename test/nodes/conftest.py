"""Fixtures for tests of real nodes."""

import pytest

from egomas_ros.bringup.supervisor import require_ros
from egomas_ros.errors import UnavailableError


@pytest.fixture
def make_team(tmp_path):
    """Make a `RosTeam` from team settings, and stop its nodes afterwards."""
    try:
        require_ros()
    except UnavailableError as error:
        pytest.skip(str(error))
    from support.ros_team import RosTeam

    teams = []

    def make(**settings):
        teams.append(RosTeam(tmp_path, **settings))
        return teams[-1]

    yield make
    for team in teams:
        team.close()
