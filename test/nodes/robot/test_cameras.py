"""Cameras that send video, heat or wrong stamps, heard by a real captioner and by `doctor`."""

import base64
import time

import cv2
import numpy as np
import pytest
from support import crates
from support.labelled import command_line
from support.ros_team import wait_for

from egomas_ros.messages import IMAGE_TYPES, header_message
from egomas_ros.times import MINUTE, SECOND

pytestmark = pytest.mark.ros

RAW, COMPRESSED = IMAGE_TYPES


def message(typename, stamp, **values):
    from egomas_ros.nodes.common import names as ros

    return ros.make(typename, header=header_message(ros.make, stamp, "camera"), **values)


def image(stamp, values, encoding):
    layout = {"height": len(values), "width": values.shape[1], "step": values[0].nbytes}
    return message(RAW, stamp, data=values.tobytes(), encoding=encoding, **layout)


def started(make_team, **robot):
    """Give a running team, and the list of pictures that its model is shown."""
    team, shown = make_team(robots=[{"name": "ada", **robot}]), []
    reply = team.vlm.reply

    def noting(request):
        data = base64.b64decode(request.split("base64,")[1].split('"')[0])
        shown.append(cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR)[..., ::-1])
        return reply(request)

    team.vlm.reply = noting
    team.start("memory")
    team.captioner = team.start("captioner")
    return team, shown


@pytest.mark.parametrize(("codec", "label"), [("libx264", "h264"), ("libx265", "hevc")])
def test_video_on_a_cameras_twin_is_captioned(make_team, codec, label):
    team, shown = started(make_team, camera="/front/image_raw")
    camera = team.publisher(COMPRESSED, "/front/image_raw/ffmpeg")
    late = time.time_ns() - MINUTE - crates.T0
    for at, data in crates.packets(codec)[1:]:  # It joins between keyframes.
        camera.publish(message(COMPRESSED, at + late, format=label, data=data))
        time.sleep(0.05)
    wait_for(lambda: {crates.crate_in(pixels) for pixels in shown} == set(crates.PAINTS))
    assert team.stored(1)[0].start == crates.T0 + late + 2 * SECOND


def test_heat_from_an_upside_down_camera_with_stamps_since_boot(make_team):
    team, shown = started(make_team, camera="/lwir/image_raw", rotate=180)
    camera, began = team.publisher(RAW, "/lwir/image_raw"), time.time_ns()
    counts = np.full((120, 160), 6743, np.uint16)
    counts[:40] = 7077
    camera.publish(image(812 * SECOND, counts, "16UC1"))
    (seen,) = team.stored(1)
    assert shown[0][:70].max() < 10 and shown[0][90:].min() > 245
    assert began <= seen.start <= time.time_ns()
    assert "so frames get the robot's time" in team.captioner.log.read_text()


def test_copies_under_cameras_are_left_out_aloud(make_team):
    from egomas_ros.nodes.common.names import interface

    team, _ = started(make_team)
    team.publisher(RAW, "/ada/cameras/zed/left/image_rect_color")
    team.probe.create_publisher(interface(RAW), "/ada/cameras/zed/right/image_rect_color", 1)
    said = "Left out /ada/cameras/zed/right/image_rect_color: a copy of /ada/cameras/zed/left"
    wait_for(lambda: said in team.captioner.log.read_text())


def test_doctor_decodes_what_arrives(make_team, monkeypatch, capsys):
    from egomas_ros.nodes.common.names import interface

    names = {"depth": "/cam/depth/image_raw", "odd": "/odd/image", "late": "/late/video"}
    team = make_team(robots=[{"name": "ada", "camera": "/cam/video", "cameras": names}])
    key, following = (data for _, data in crates.packets(group=100)[:2])
    sent = {
        "/cam/video": lambda now: message(COMPRESSED, now, format="h264", data=key),
        "/late/video": lambda now: message(COMPRESSED, now, format="h264", data=following),
        "/odd/image": lambda now: message(COMPRESSED, now, format="qoi", data=b"qoif"),
        "/cam/depth/image_raw": lambda now: image(now, np.ones((4, 4), np.uint16), "16UC1"),
    }
    for topic, make in sent.items():
        kind = interface(RAW if "depth" in topic else COMPRESSED)
        out = team.probe.create_publisher(kind, topic, 10)
        team.probe.create_timer(0.1, lambda out=out, make=make: out.publish(make(time.time_ns())))
    monkeypatch.setenv("ROS_DOMAIN_ID", str(team.domain))
    said = " ".join(command_line(monkeypatch, capsys)("doctor", team.file, "--wait", 4).out.split())
    assert "frames arrive on /cam/video (h264)" in said
    assert "video arrives on /late/video, but no keyframe came" in said
    assert "/odd/image cannot be captioned: the image is compressed as 'qoi'" in said
    assert "/cam/depth/image_raw cannot be captioned: the image is a depth image" in said
