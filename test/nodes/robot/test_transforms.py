"""Poses from TF, over real DDS.

pip's ROS has no tf2_msgs. There, the bytes of real `TFMessage`s travel under another type's name.
"""

import importlib.util
import sys
from dataclasses import astuple

import pytest

from egomas_ros.errors import InputError
from egomas_ros.messages import header_message
from egomas_ros.nodes.common.dds import private_domain
from egomas_ros.perception.location import Locator
from egomas_ros.recordings.bags.types import TF_TYPES, typestore
from egomas_ros.records import Pose
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros
rclpy = pytest.importorskip("rclpy")
transforms = pytest.importorskip("egomas_ros.nodes.robot.transforms")

T0 = 1_800_000_000 * SECOND


def tf_bytes(stamp, *links):
    def make(typename, /, **values):
        return typestore().types[typename](**values)

    def stamped(parent, child, x):
        at = make("geometry_msgs/msg/Vector3", x=x, y=0, z=0)
        turn = make("geometry_msgs/msg/Quaternion", x=0, y=0, z=0, w=1)
        return make(
            "geometry_msgs/msg/TransformStamped",
            header=header_message(make, stamp, parent),
            child_frame_id=child,
            transform=make("geometry_msgs/msg/Transform", translation=at, rotation=turn),
        )

    message = make(TF_TYPES[0], transforms=[stamped(*link) for link in links])
    return bytes(typestore().serialize_cdr(message, TF_TYPES[0]))


@pytest.fixture
def x_heard(monkeypatch):
    """Publish on topics until a robot's node places it, and give its x after 1 s."""
    from rclpy.executors import SingleThreadedExecutor
    from support.ros_team import wait_for

    from egomas_ros.nodes.common.names import LATCHED, interface

    kind = interface(TF_TYPES[0] if importlib.util.find_spec("tf2_msgs") else "std_msgs/msg/String")
    monkeypatch.setattr(transforms, "interface", lambda _: kind)
    context = rclpy.Context()
    context.init(domain_id=int(private_domain()["ROS_DOMAIN_ID"]))

    def heard(namespace, topic, *, camera="camera/image_raw", remap=()):
        driver = rclpy.create_node("driver", context=context)
        static = driver.create_publisher(kind, f"{topic}_static", LATCHED)
        static.publish(tf_bytes(0, ("base_footprint", "base_link", 0.25)))  # Before anyone listens.
        arguments = ["--ros-args", *(word for rule in remap for word in ("-r", rule))]
        node = rclpy.create_node("eye", namespace=namespace, context=context, cli_args=arguments)
        node.team = Team(robots=[{"name": namespace.rpartition("/")[2], "camera": camera}])
        node.now = lambda: T0
        transforms.TfPoses(node, ("map", "base_link"), where := Locator(Site()))
        moving, executor = (
            driver.create_publisher(kind, topic, 10),
            SingleThreadedExecutor(context=context),
        )
        executor.add_node(node)

        def placed():
            for second in (0, 1):
                links = ("map", "odom", 10), ("odom", "base_footprint", 2 * second)
                moving.publish(tf_bytes(T0 + second * SECOND, *links))
            for _ in range(5):
                executor.spin_once(timeout_sec=0.02)
            return where.at(T0 + 3 * SECOND // 2)[0] and where.at(T0 + SECOND)[0]

        return wait_for(placed).x

    yield heard
    context.shutdown()


@pytest.mark.parametrize(
    ("namespace", "topic", "more"),
    [
        ("/rover", "/tf", {}),
        ("/rover", "/rover/tf", {}),
        ("/ward/rover", "/ward/rover/tf", {}),
        ("/ward/ada", "/r1/tf", {"camera": "/r1/front/image_raw"}),
        ("/rover", "/nav/tf", {"remap": ["/tf:=/nav/tf", "/tf_static:=/nav/tf_static"]}),
    ],
)
def test_tf_is_heard_in_the_robots_namespaces(x_heard, namespace, topic, more):
    assert x_heard(namespace, topic, **more) == 12.25


def test_a_missing_tf2_msgs_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "tf2_msgs.msg", None)
    transforms.interface.cache_clear()
    with pytest.raises(InputError, match="needs tf2_msgs"):
        transforms.TfPoses(None, ("map", "base_link"), Locator(Site()))


def tree_of(*given, frames=("map", "base_link")):
    tree = transforms.TfTree(*frames)
    for second, parent, child, x, depth in given:
        tree.take(child, T0 + second * SECOND, Pose(parent, x, 0), depth=depth, is_static=False)
    return tree


@pytest.mark.parametrize("order", [1, -1])
def test_another_robots_frames_on_the_outer_topic_are_not_ours(order):
    given = [(0, "map", "base_link", 1, 2), (0, "map", "base_link", 99, 1)][::order]
    assert tree_of(*given, (1, "map", "base_link", 99, 1)).at(T0 + SECOND).x == 1


def test_poses_are_interpolated_and_do_not_outlast_the_odometry():
    tree = tree_of(
        (0, "map", "odom", 10, 1), (4, "odom", "base_link", 0, 1), (5, "odom", "base_link", 2, 1)
    )
    assert astuple(tree.at(T0 + 9 * SECOND // 2))[:2] == ("map", 11)
    assert tree.at(T0 + 7 * SECOND) is None


def test_frames_that_are_not_joined_or_form_a_loop_give_no_pose():
    assert tree_of((0, "odom", "base_link", 1, 1), (0, "base_link", "odom", 1, 1)).at(T0) is None


def test_a_transform_that_is_not_finite_ends_the_pose_however_soon_it_comes():
    tree = transforms.TfTree("map", "base")
    for stamp, x in ((T0, 1.0), (T0 + 1, float("nan"))):
        tree.take("base", stamp, Pose("map", x, 0), depth=1, is_static=False)
    assert (tree.at(T0 + 2), tree.is_lost) == (None, True)
    tree.take("base", T0 + 3, Pose("map", 2, 0), depth=1, is_static=False)
    assert (tree.at(T0 + 4).x, tree.is_lost) == (2, False)
