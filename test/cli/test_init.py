"""The robots that `init` guesses. test/nodes/test_console.py runs it beside real publishers."""

import pytest

from egomas_ros.cli._found_team import find_robots, team_text
from egomas_ros.messages import IMAGE_TYPES, POSE_TYPES
from egomas_ros.nodes.client.graph import Endpoint, Sample, Survey
from egomas_ros.settings.team import load_team


def published(topics):
    def kind(topic):
        poses = {"amcl_pose": POSE_TYPES[0], "goal_pose": POSE_TYPES[1], "odom": POSE_TYPES[2]}
        return poses.get(topic.rpartition("/")[2], IMAGE_TYPES["compressed" in topic])

    return Survey(0, publishers={t: [Endpoint("/n", kind(t), True, False)] for t in topics.split()})


@pytest.mark.parametrize(
    ("topics", "robots"),
    [
        (f"/image_raw /odom /{'long' * 40}/image", [("robot", "/image_raw", {}, "/odom")]),
        (
            "/camera/camera/color/image_raw /camera/camera/color/image_raw/compressed "
            "/camera/camera/depth/image_rect_raw /camera/camera/infra1/image_rect_raw",
            [("robot", "/camera/camera/color/image_raw", {}, "")],
        ),
        (
            "/a/cam/image_mono /a/cam/image_rect_color /a/odom /a/amcl_pose /a/goal_pose "
            "/b/oak/rgb/image/compressed /b/goal_pose /b/wheels/odom /odom",
            [
                ("a", "/a/cam/image_rect_color", {}, "/a/amcl_pose"),
                ("b", "/b/oak/rgb/image/compressed", {}, "/b/wheels/odom"),
            ],
        ),
        (
            "/dog/camera/back/image /dog/camera/front/image",
            [("dog", "/dog/camera/back/image", {"camera_front": "/dog/camera/front/image"}, "")],
        ),
        (
            "/a/cam/image_raw /a/cam/image_raw/compressed /a/cam/image_raw/compressedDepth "
            "/a/cam/image_raw/zstd",
            [("a", "/a/cam/image_raw", {}, "")],
        ),
        (
            "/backhoe/camera/image /paddock/webcam/image /paddock/odom /paddock/dock/odom "
            "/scamp/front_left/image",
            [
                ("backhoe", "/backhoe/camera/image", {}, ""),
                ("paddock", "/paddock/webcam/image", {}, "/paddock/odom"),
                ("scamp", "/scamp/front_left/image", {}, ""),
            ],
        ),
        (
            "/east/no/image /west/no/image",
            [("no", "/east/no/image", {}, ""), ("no_2", "/west/no/image", {}, "")],
        ),
    ],
)
def test_the_file_has_a_robot_for_each_namespace(tmp_path, topics, robots):
    (file := tmp_path / "team.yaml").write_text(team_text(find_robots(published(topics)), "jetson"))
    team = load_team(file)
    assert [(r.name, r.camera, r.cameras, r.pose) for r in team.robots] == robots
    assert team.profile == "jetson"


@pytest.mark.parametrize(
    ("topics", "problem", "camera"),
    [
        ("/a/cam/image_raw /a/cam/image_compressed", "", "/a/cam/image_raw"),
        ("/a/cam/image_compressed", "", "/a/cam/image_compressed"),
        ("/a/cam2/image_raw /a/cam/image_compressed", "it is damaged", "/a/cam2/image_raw"),
        ("/a/zed/right/image_raw /a/zed/left/image_raw", "", "/a/zed/left/image_raw"),
    ],
)
def test_each_view_that_can_be_read_is_one_camera(topics, problem, camera):
    seen = published(topics)
    seen.samples |= {topic: Sample("rgb8", 1, 1) for topic in topics.split()}
    seen.samples["/a/cam/image_compressed"] = Sample("h264", 1, 1, problem)
    assert [(r.camera, r.cameras) for r in find_robots(seen)] == [(camera, {})]
