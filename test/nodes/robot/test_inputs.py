"""The parts of the captioner's inputs that depend on what is installed or set."""

import sys
from types import SimpleNamespace as Bare

import pytest

from egomas_ros.errors import InputError
from egomas_ros.nodes.common import dds
from egomas_ros.perception.location import Locator
from egomas_ros.settings.site import Site
from egomas_ros.times import SECOND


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


def test_tf_is_sampled_with_its_own_stamps_or_said_to_be_missing(monkeypatch):
    """tf2 has no build on PyPI, so its Python interface is stood in for."""
    follow_pose = pytest.importorskip("egomas_ros.nodes.robot.poses").follow_pose
    monkeypatch.setitem(sys.modules, "tf2_ros", None)
    with pytest.raises(InputError, match="needs tf2_ros"):
        follow_pose(None, "tf:map:base_link", Locator(Site()))
    times = [2, 1, None]

    def lookup(fixed, moving, time):
        assert (fixed, moving, time.nanoseconds) == ("map", "base_link", 0)
        if (second := times.pop()) is None:
            raise LookupError
        moved = Bare(translation=Bare(x=second, y=0, z=0), rotation=Bare(x=0, y=0, z=0, w=1))
        return Bare(header=Bare(stamp=Bare(sec=second, nanosec=0)), transform=moved)

    tf2 = Bare(Buffer=lambda: Bare(lookup_transform=lookup), TransformException=LookupError)
    tf2.TransformListener = lambda buffer, node: None
    monkeypatch.setitem(sys.modules, "tf2_ros", tf2)
    poses = follow_pose(None, "tf:map:base_link", where := Locator(Site()))
    for _ in range(3):
        poses.tick()
    pose, _ = where.at(3 * SECOND // 2)
    assert (pose.frame_id, pose.x) == ("map", 1.5)
