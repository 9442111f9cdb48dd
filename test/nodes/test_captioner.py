"""The captioner node, fed as a robot's drivers and other nodes would feed it."""

import signal
import time

import numpy as np
import pytest
from support.ros_team import plain, wait_for
from support.stage import draw, upright

from egomas_ros.messages import header_message, observation_message, read_heartbeat
from egomas_ros.perception.images import to_jpeg
from egomas_ros.records import Observation, Pose, Request
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros

RAW, ODOMETRY = "sensor_msgs/msg/Image", "nav_msgs/msg/Odometry"


def make(typename, stamp=None, frame_id="", **values):
    from egomas_ros.nodes.common import names as ros

    if stamp is not None:
        values["header"] = header_message(ros.make, stamp, frame_id)
    return ros.make(typename, **values)


def image(colour, stamp, width=64, height=48):
    data = plain(colour, width, height)[..., ::-1].tobytes()
    layout = {"width": width, "height": height, "step": 3 * width, "encoding": "bgr8"}
    return make(RAW, stamp, data=data, **layout)


def diagnostics(team):
    """Give a function that gives the captioner's latest message and values."""
    heard = team.listen(
        "diagnostic_msgs/msg/DiagnosticArray", "/diagnostics", lambda m: m.status[0]
    )

    def latest():
        ours = [status for status in heard if status.name.endswith("captioner")]
        return (
            {"message": ours[-1].message, **{v.key: v.value for v in ours[-1].values}}
            if ours
            else {}
        )

    return latest


def test_a_robots_inputs_reach_the_memory_even_if_it_starts_later(make_team):
    from rclpy.qos import qos_profile_sensor_data

    from egomas_ros.nodes.common import names as ros
    from egomas_ros.nodes.common.dds import buffer_problem

    robot = {"name": "ada", "camera": "/front/image_raw", "cameras": {"rear": "/rear/image"}}
    team = make_team(robots=[robot])
    beats = team.listen("egomas_ros/msg/Heartbeat", "/egomas/heartbeats", read_heartbeat)
    health, captioner = diagnostics(team), team.start("captioner")
    front = team.publisher(RAW, "/front/image_raw", qos_profile_sensor_data)
    rear = team.publisher("sensor_msgs/msg/CompressedImage", "/rear/image/compressed", 5)
    wait_for(lambda: health().get("cameras", "").count("/") >= 5)
    assert "/front/image_raw (Image, best effort)" in health()["cameras"]
    assert health()["message"] == "no memory node is in reach"

    # Without the captioner's own transport profile, nearly all of these are lost.
    size, began = ((64, 48) if buffer_problem() else (640, 480)), time.time_ns() - 60 * SECOND
    for number in range(30):
        front.publish(image("red", began + number * SECOND // 10, *size))
        time.sleep(0.05)
    wait_for(lambda: beats and beats[-1].received >= 24)

    jpeg = to_jpeg(plain("blue"))
    rear.publish(make("sensor_msgs/msg/CompressedImage", began, format="jpeg", data=jpeg))
    team.publisher("std_msgs/msg/String", "/ada/notes").publish(
        make("std_msgs/msg/String", data="Docked.")
    )
    ready_made = team.publisher("egomas_ros/msg/Observation", "/ada/observations")
    for text in ("", "Hello."):
        said = Observation("", began, began + 5, text, "speech", "Sam", pose=Pose("map", 1, 2))
        ready_made.publish(observation_message(ros.make, said))
    wait_for(lambda: beats[-1].backlog >= 4)

    team.start("memory")
    stored = {o.text: o for o in team.stored(4)}
    assert {text: (o.agent, o.kind, o.camera) for text, o in stored.items()} == {
        "A red mug stands on the floor.": ("ada", "caption", ""),
        "A blue suitcase stands on the floor.": ("ada", "caption", "rear"),
        "Docked.": ("ada", "note", ""),
        "Hello.": ("ada", "speech", ""),
    }
    assert 0 <= stored["A red mug stands on the floor."].start - began < 3 * SECOND
    assert (stored["Hello."].speaker, stored["Hello."].pose) == ("Sam", Pose("map", 1, 2))
    wait_for(lambda: (health()["backlog"], health()["rejected"]) == ("0", "1"))

    # A model that hangs holds up neither the callbacks nor Ctrl-C.
    team.vlm.open.clear()
    for number in range(40):
        noise = np.random.default_rng(number).integers(0, 255, (4, 4, 3), np.uint8)
        jpeg, stamp = to_jpeg(noise.repeat(16, 0).repeat(16, 1)), began + (number + 1) * 20 * SECOND
        rear.publish(make("sensor_msgs/msg/CompressedImage", stamp, format="jpeg", data=jpeg))
        time.sleep(0.02)
    wait_for(lambda: int(health()["dropped"]) > 0 and int(health()["pending"]) <= 10)
    captioner.send_signal(signal.SIGINT)
    assert captioner.wait(30) == 0
    assert "Traceback" not in captioner.log.read_text()
    wait_for(lambda: beats[-1].state == "ended")


def test_evidence_has_a_place_and_a_goal_until_the_odometry_starts_again(make_team):
    team = make_team(
        robots=[{"name": "ada", "pose": "odom"}],
        areas=[{"name": "pantry", "frame": "odom", "corners": [[2, -1], [3, 1]]}],
    )
    nodes = [team.start(name) for name in ("memory", "qa", "captioner")]
    events = team.listen("egomas_ros/msg/Event", "/egomas/events")
    health, began = diagnostics(team), time.time_ns() - 60 * SECOND
    odometry = team.publisher(ODOMETRY, "/ada/odom")
    camera = team.publisher(RAW, "/ada/camera/image_raw", 5)
    wait_for(lambda: "Image" in health().get("cameras", ""))
    for second in range(6):
        message = make(ODOMETRY, began + second * SECOND, "odom")
        message.pose.pose.position.x = float(second)
        odometry.publish(message)
    team.vlm.delay = 1  # By when the poses are in, whichever topic is served first.
    camera.publish(image("red", began + 5 * SECOND // 2))

    def evidence():
        return team.client.ask(Request(question="Who saw a red mug?", look_again="off")).evidence

    (cited,) = wait_for(lambda: (found := evidence()) and found[0].pose and found)
    assert (cited.place, cited.pose) == ("pantry", Pose("odom", 2.5, 0))
    team.probe.destroy_publisher(odometry)
    team.publisher(ODOMETRY, "/ada/odom")
    wait_for(lambda: evidence()[0].pose is None)
    nodes[2].send_signal(signal.SIGINT)
    wait_for(lambda: any(event.where == "pantry" for event in events))


def test_a_wrong_setting_ends_it_in_one_line(make_team):
    team = make_team(robots=[{"name": "ada", "microphone": "default"}], models={"transcribe": None})
    captioner = team.start("captioner")
    assert captioner.wait(60) == 2
    assert "ada has a microphone, but models.transcribe is null" in captioner.log.read_text()


def test_visitors_are_followed_counted_and_marked(make_team):
    settings = {"models": {"find": None}, "perception": {"writing": False}}
    team = make_team(robots=[{"name": "ada"}], captioner={"duty": 0}, **settings)
    health = diagnostics(team)
    team.start("captioner", module="support.stage")
    for node in ("memory", "qa"):
        team.start(node)
    typename, began = "sensor_msgs/msg/CompressedImage", time.time_ns() - 60 * SECOND
    camera = team.publisher(typename, "/ada/camera/image_raw")
    for second in range(20):
        there = [upright("red" if second < 10 else "blue", 140)] if 3 <= second % 10 < 7 else []
        jpeg = to_jpeg(draw(*there))
        camera.publish(make(typename, began + second * SECOND, format="jpeg", data=jpeg))
        time.sleep(0.05)
    wait_for(lambda: sum(" left." in seen.text for seen in team.stored(5)) == 2)
    question = Request(question="How many people did you see?", look_again="off")
    reply = team.client.ask(question)
    assert reply.answer.startswith("2") and reply.evidence[0].marks
    wait_for(lambda: (health().get("stage_acts"), health().get("stage_writing")) == ("on", "off"))
