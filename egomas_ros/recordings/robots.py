"""Finds which robot of the team a recording is of."""

from egomas_ros.perception.location import Locator, PoseTrack
from egomas_ros.settings.robots import RobotSettings, ros_name
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import folder_of, robot_namespace, without_transport


def team_robot(agent: str, team: Team, topic: str = "") -> RobotSettings | None:
    """Find the team's robot by the topic, or else by the agent, which may be a wrong guess."""
    known = {robot.namespace: robot for robot in team.robots}
    for robot in team.robots:
        for camera in (robot.camera, *robot.cameras.values()):
            known[without_transport(camera)] = robot
    keys = (
        *folder_of(topic).lower().split("/"),
        without_transport(topic),
        ros_name(agent),
    )
    return next((known[key] for key in keys if key in known), None)


def unplaced(team: Team, *, has_source: bool) -> Locator:
    """Give a locator with no poses yet."""
    locator = Locator(Site(team.areas, team.privacy), PoseTrack() if has_source else None)
    locator.run_id = ""  # A recording belongs to no run, so its odometry is never a goal.
    return locator


def video_locator(agent: str, team: Team) -> Locator:
    """A video has no poses, even where its robot had."""
    robot = team_robot(agent, team)
    return unplaced(team, has_source=bool(robot and robot.pose))


def turn_of(agent: str, team: Team, topic: str = "") -> int:
    """Give the degrees by which the team file turns a recorded camera's picture."""
    # A bag whose topics name no robot may be of the team's only one.
    is_nameless = topic and not robot_namespace(topic, sure=True)
    only = team.robots[0] if is_nameless and len(team.robots) == 1 else None
    robot = team_robot(agent, team, topic) or only
    return robot.turn(topic) if robot else 0
