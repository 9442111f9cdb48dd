"""Checks one robot in a survey: its cameras, its pose, QoS, its captioner and its clock."""

import difflib
import itertools
import shlex
from collections.abc import Iterator

from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.cli._doctor.machine import disk_is_short
from egomas_ros.messages import CAMERA_TYPES
from egomas_ros.nodes.client.graph import NO_KEYFRAME, Survey
from egomas_ros.nodes.common.camera_types import why_unheard
from egomas_ros.nodes.common.dds import buffer_problem
from egomas_ros.settings.robots import RobotSettings
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import with_transports, without_transport
from egomas_ros.times import SECOND

SKEW = 5 * SECOND
_SYNC = "Run chrony or another NTP client on every machine."


def _resolve(team: Team, robot: RobotSettings, topic: str) -> str:
    full = topic if topic.startswith("/") else f"{team.namespace}/{robot.namespace}/{topic}"
    return team.remap.get(full, full)


def camera_topics(team: Team, robot: RobotSettings) -> list[str]:
    """Give the full names of a robot's cameras."""
    return [_resolve(team, robot, topic) for topic in (robot.camera, *robot.cameras.values())]


def _skew(stamp: int, arrived: int, seen: Survey) -> str:
    """Put a clock's error in words. Simulated time has nothing to be compared with."""
    if abs(off := stamp - arrived) < SKEW or seen.publishers.get("/clock"):
        return ""
    seconds = abs(off) // SECOND
    size = f"{seconds:,} s" if seconds < 172_800 else f"{seconds // 86_400:,} days"
    return f"{size} {'ahead of' if off > 0 else 'behind'} this machine's clock"


def _no_publisher(robot: RobotSettings, topic: str, seen: Survey) -> Finding:
    if others := seen.publishers.get(topic):
        message = f"{topic} carries {others[0].typename}, not images"
    else:
        message = f"nothing publishes images on {topic}"
    remedy = "Start the camera's driver, or correct the topic in the team file."
    if robot.source:
        remedy = "Start this robot, and check its `source`. A video that has ended is silent."
    elif near := difflib.get_close_matches(topic, seen.topics(*CAMERA_TYPES), 3, 0):
        remedy += f" There are images on {', '.join(near)}."
    return Finding("fail", robot.name, message, remedy)


def _camera(robot: RobotSettings, topic: str, seen: Survey) -> Iterator[Finding]:
    ends = [(t, end) for t in with_transports(topic) for end in seen.publishers.get(t, [])]
    offered = [t for t, end in ends if not why_unheard(t, end.typename)]
    unheard = [
        why_unheard(t, e.typename) for t, e in ends if t != topic or e.typename in CAMERA_TYPES
    ]
    if not offered and unheard:
        message, _, remedy = unheard[0].partition("; ")
        yield Finding("fail", robot.name, message, f"{remedy[0].upper()}{remedy[1:]}.")
    elif not offered:
        yield _no_publisher(robot, topic, seen)
    elif not (sample := next((seen.samples[t] for t in offered if t in seen.samples), None)):
        publisher = seen.publishers[offered[0]][0]
        lossy = "" if publisher.reliable else buffer_problem()
        remedy = lossy or "Check the driver's log and the network. For a slow camera, raise --wait."
        message = f"{publisher.node} offers {offered[0]}, but no frame arrived"
        yield Finding("fail", robot.name, message, remedy)
    elif sample.problem == NO_KEYFRAME:
        remedy = "Raise --wait. The encoder should send one, with its headers, every few seconds."
        yield Finding("warn", robot.name, f"video arrives on {topic}, but {NO_KEYFRAME}", remedy)
    elif sample.problem:
        message = f"the frames on {topic} cannot be captioned: {sample.problem}"
        yield Finding("fail", robot.name, message, "Name another of the camera's topics.")
    elif not sample.stamp:
        message = f"the frames on {topic} have no stamps"
        yield Finding("warn", robot.name, message, "Have the driver fill in header.stamp.")
    elif skew := _skew(sample.stamp, sample.arrived, seen):
        remedy = f"{_SYNC} For a bag, play it with --clock and use simulated time."
        yield Finding("warn", robot.name, f"the frames on {topic} are stamped {skew}", remedy)
    else:
        yield Finding("ok", robot.name, f"frames arrive on {topic} ({sample.encoding})")


def _qos(
    robot: RobotSettings, captioner: str, cameras: list[str], seen: Survey
) -> Iterator[Finding]:
    """Find who cannot hear a publisher: the captioner on any topic, or anyone on a camera's."""
    for topic, subscribers in seen.subscribers.items():
        for offer, want in itertools.product(seen.publishers.get(topic, []), subscribers):
            if want.node != captioner and {topic, without_transport(topic)}.isdisjoint(cameras):
                continue
            if want.reliable and not offer.reliable:
                needed, given = "reliable", "best effort"
            elif want.durable and not offer.durable:
                needed, given = "transient local", "volatile"
            else:
                continue
            yield Finding(
                "fail" if want.node == captioner else "warn",
                robot.name,
                f"QoS mismatch on {topic}: {offer.node} publishes {given}, so {want.node}, "
                f"which asks for {needed}, hears nothing",
                f"Make that publisher {needed}"
                + ("." if want.node == captioner else f", or that subscriber {given}."),
            )


def _captioner(robot: RobotSettings, seen: Survey) -> Iterator[Finding]:
    if robot.name not in seen.heartbeats:
        remedy = (
            f"On the robot, run `egomas up FILE --robot {shlex.quote(robot.name)}`. "
            "If that is running, check its network and ROS_DOMAIN_ID."
        )
        yield Finding("fail", robot.name, "its captioner sends no heartbeat", remedy)
        return
    beat, arrived = seen.heartbeats[robot.name]
    states = {
        "starting": "Wait for its model to load, or to download.",
        "silent": "Check its camera, with `egomas doctor FILE --robot NAME` on the robot.",
        "paused": "Run `egomas pause --resume`, or look at `privacy` in the team file.",
        "failing": "Run `egomas doctor FILE --robot NAME` on the robot.",
        "ended": "Start its camera and its captioner again.",
    }
    message = f"its captioner is {beat.state}, with a backlog of {beat.backlog}"
    if remedy := states.get(beat.state, ""):
        message += f": {beat.detail}" if beat.detail else ""
        yield Finding("fail" if beat.state == "failing" else "warn", robot.name, message, remedy)
    else:
        yield Finding("ok", robot.name, message)
    if skew := _skew(beat.stamp, arrived, seen):
        yield Finding("fail", robot.name, f"its clock is {skew}", _SYNC)
    if beat.disk_free and (short := disk_is_short(beat.disk_free, robot.name, "for its outbox")):
        yield short


def check_robot(
    team: Team, robot: RobotSettings, seen: Survey, *, known: bool = True
) -> Iterator[Finding]:
    """Check a robot. Of one that the team file does not list, the topics are not `known`."""
    cameras = camera_topics(team, robot) if known else []
    for topic in cameras:
        yield from _camera(robot, topic, seen)
    pose = _resolve(team, robot, robot.pose)
    if robot.pose and not robot.pose.startswith("tf:") and not seen.publishers.get(pose):
        remedy = "Start its localisation, or correct `pose`. Until then it records no places."
        yield Finding("warn", robot.name, f"nothing publishes {pose}", remedy)
    yield from _qos(robot, f"{team.namespace}/{robot.namespace}/captioner", cameras, seen)
    yield from _captioner(robot, seen)
