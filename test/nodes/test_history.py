"""A running team's log of questions, its markers, and an agent that asks it over MCP."""

import asyncio
import os
import sys
from contextlib import closing

import pytest
from mcp import Client, StdioServerParameters
from support.memories import seen
from support.ros_team import storer, wait_for

from egomas_ros.api import connect
from egomas_ros.memory.history.reading import history
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.forget import Order
from egomas_ros.nodes.client.team import forget
from egomas_ros.records import Pose, Request

pytestmark = pytest.mark.ros

HEN = "Who saw a hen?"


async def ask_as_an_agent(team):
    command = ["-m", "egomas_ros", "mcp", "--team", str(team.file)]
    env = {**os.environ, "ROS_DOMAIN_ID": str(team.domain)}
    async with Client(StdioServerParameters(command=sys.executable, args=command, env=env)) as mcp:
        asked = await mcp.call_tool("ask", {"question": HEN})
        found = await mcp.call_tool("search", {"query": "hen"})
        return asked.structured_content["value"], len(found.structured_content["evidence"])


def test_answers_are_logged_and_marked_until_they_are_forgotten(make_team):
    from rclpy.qos import DurabilityPolicy, QoSProfile

    team = make_team()
    team.start("memory")
    team.start("qa")
    hen = seen(0, "A hen walks by.", pose=Pose("/map", 3, 4), speaker="Farmer")
    assert storer(team)(hen).committed
    wait_for(lambda: team.client.ask(Request(question=HEN, read_only=True)).status == "answered")
    assert asyncio.run(ask_as_an_agent(team)) == (["ada"], 1)
    reply = team.client.ask(Request(question=HEN))
    with connect(team=team.file, domain=team.domain, wait=60) as client:
        client.ask(HEN, on_stage=lambda _: None)
        assert [one.door for one in client.history()] == ["python", "ros"]
        assert client.kept_answer(reply.id).answer == reply.answer

    def markers():
        last = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        kind = "visualization_msgs/msg/MarkerArray"
        return team.listen(kind, "/egomas/evidence", lambda message: message.markers, last)

    heard = markers()
    clear, arrow, label = wait_for(lambda: heard)[-1]
    assert (clear.action, arrow.type) == (clear.DELETEALL, arrow.ARROW)
    assert (arrow.header.frame_id, arrow.pose.position.x, arrow.pose.position.y) == ("map", 3, 4)
    assert label.text == "1. ada 12:00: Farmer: A hen walks by."

    forget(team.client, Order(agents=["ada"]))
    wait_for(lambda: len(heard[-1]) == 1)
    late = markers()
    assert len(wait_for(lambda: late)[0]) == 1
    with closing(Memory(team.settings.memory_file)) as memory:
        assert [one.withdrawn for one in history(memory)] == [True, True]
