"""Starts a whole team on this machine: with no arguments, the sample team.

ros2 launch egomas_ros team.launch.py [team:=FILE] [bags:=DIR] [console_port:=PORT]
"""

from egomas_ros.launching import describe


def generate_launch_description():
    return describe("team")
