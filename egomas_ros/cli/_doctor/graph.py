"""Checks what can be seen on ROS: the domain, the base, and what the nodes say of themselves."""

import os
from collections.abc import Iterator, Sequence

from egomas_ros.cli._doctor.finding import Finding
from egomas_ros.cli._doctor.robots import camera_topics, check_robot
from egomas_ros.errors import EgomasError
from egomas_ros.nodes.client.graph import Survey, domains_in_use, survey
from egomas_ros.nodes.common.diagnostics import OK, WARN
from egomas_ros.settings.robots import RobotSettings, ros_name
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import with_transports


def domain_advice(domain: int) -> str:
    """Say where else the team may be. No other domain is joined, since that can disturb it."""
    advice = ["ROS_DOMAIN_ID must be the same on every machine and in every terminal."]
    if others := [str(other) for other in domains_in_use() if other != domain]:
        advice.append(f"This machine has nodes on domain {', '.join(others)}.")
        advice.append(f"Try `export ROS_DOMAIN_ID={others[0]}`.")
    reach = os.getenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "").upper()
    if reach in ("LOCALHOST", "OFF"):
        advice.append(f"ROS_AUTOMATIC_DISCOVERY_RANGE={reach} hides other machines.")
    elif os.getenv("ROS_LOCALHOST_ONLY") == "1":
        advice.append("ROS_LOCALHOST_ONLY=1 hides other machines.")
    return " ".join(advice)


def _base(team: Team, seen: Survey) -> Iterator[Finding]:
    for node, job in (("memory", "stores observations"), ("qa", "answers questions")):
        name = f"{team.namespace}/{node}"
        elsewhere = [other.node for other in seen.diagnostics.values() if other.role == node]
        if (running := seen.nodes.count(name)) > 1:
            remedy = "Stop one, or give each team its own `namespace` or ROS domain."
            yield Finding("fail", name, f"{running} nodes have this name", remedy)
        elif running:
            yield Finding("ok", name, "is running")
        elif elsewhere:
            message = f"is not running, but {elsewhere[0]} is"
            yield Finding("fail", name, message, "Use the team file with that team's `namespace`.")
        else:
            remedy = (
                f"Start the base: `egomas up FILE --base`. If it runs: {domain_advice(seen.domain)}"
            )
            yield Finding("fail", name, f"is not running, so nothing {job}", remedy)


def _complaints(team: Team, seen: Survey) -> Iterator[Finding]:
    # A memory node in a namespace below ours is another team's.
    reports, ours = seen.diagnostics.values(), f"{team.namespace}/"
    bases = [f"{r.namespace.rstrip('/')}/" for r in reports if r.role == "memory"]
    others = tuple(base for base in bases if not ours.startswith(base))
    for name, report in sorted(seen.diagnostics.items()):
        if report.level != OK and name.startswith(ours) and not name.startswith(others):
            remedy = "This is the node's own report; its log may say more."
            yield Finding("warn" if report.level == WARN else "fail", name, report.message, remedy)


def judge(team: Team, robots: Sequence[RobotSettings], seen: Survey) -> Iterator[Finding]:
    """Draw conclusions from a survey. With no robots given, those that were heard are checked."""
    if not seen.nodes:
        remedy = f"Start the team with `egomas up FILE`. If it runs: {domain_advice(seen.domain)}"
        yield Finding("fail", "ROS", f"no node is on domain {seen.domain}", remedy)
        return
    yield Finding("ok", "ROS", f"{len(seen.nodes)} nodes are on domain {seen.domain}")
    yield from _base(team, seen)
    for robot in robots:
        yield from check_robot(team, robot, seen)
    listed = {robot.namespace for robot in team.robots}
    for name in seen.heartbeats:
        if ros_name(name) not in listed:
            unlisted = RobotSettings.model_construct(name=name)
            yield from check_robot(team, unlisted, seen, known=False)
    if not robots and not seen.heartbeats:
        remedy = "Name your team file, or write one with `egomas init`."
        yield Finding("fail", "robots", "none is listed, and none is heard", remedy)
    yield from _complaints(team, seen)


def check(team: Team, robots: Sequence[RobotSettings], seconds: float) -> Iterator[Finding]:
    """Listen, and judge."""
    cameras = {
        t for r in robots for topic in camera_topics(team, r) for t in with_transports(topic)
    }
    try:
        seen = survey(team, seconds, lambda topic: topic in cameras)
    except EgomasError as error:
        yield Finding("fail", "ROS", str(error), "See docs/install.md.")
    else:
        yield from judge(team, robots, seen)
