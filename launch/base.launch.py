"""Starts the base station's share of a team: the memory, and /ask_team.

ros2 launch egomas_ros base.launch.py team:=FILE [console_port:=PORT]
"""

from egomas_ros.launching import describe


def generate_launch_description():
    return describe("base")
