"""How a node's process joins the domain."""

import json
import os
import subprocess
import sys

import pytest

from egomas_ros.nodes.common.dds import private_domain

pytestmark = pytest.mark.ros

START = """
import json, os, rclpy
from egomas_ros.nodes.common import node

def threads():
    return os.listdir("/proc/self/task")

def declare(*arguments, really=node.declare):
    seen.append(threads())
    return really(*arguments)

seen, node.declare = [], declare
rclpy.init()
first = node.TeamNode(node.read_setup("only"))
print(json.dumps({"ended": list(set(seen[0]) - set(threads())), "nodes": first.get_node_names()}))
"""


@pytest.mark.usefixtures("make_team")  # It skips where there is no ROS.
def test_the_middleware_is_not_torn_down_between_reading_the_parameters_and_the_first_node():
    environment = os.environ | private_domain()
    printed = subprocess.check_output([sys.executable, "-c", START], env=environment, text=True)
    assert json.loads(printed.splitlines()[-1]) == {"ended": [], "nodes": ["only"]}
