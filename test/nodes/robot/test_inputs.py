"""The parts of the captioner's inputs that depend on what is installed or set."""

import pytest

from egomas_ros.nodes.common import dds


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, "anywhere"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "SUBNET"}, "anywhere"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}, "here"),
        ({"ROS_LOCALHOST_ONLY": "1", "ROS_DISTRO": "humble"}, "here"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_DISTRO": "humble"}, "anywhere"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "OFF"}, "none"),
        ({"ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST", "ROS_STATIC_PEERS": "base"}, "none"),
        ({"FASTRTPS_DEFAULT_PROFILES_FILE": "mine.xml"}, "none"),
    ],
)
def test_the_transport_profile_reaches_no_further_than_ros_is_told_to(
    monkeypatch, environment, expected
):
    with monkeypatch.context() as patch:
        patch.setattr("os.environ", environment)
        text = dds.profile()
    assert ("here" if "127.0.0.1" in text else "anywhere" if text else "none") == expected
