"""A wrong clock, and names that hold escape codes, through real nodes."""

import signal
import time

import pytest
from support.ros_team import storer, wait_for

from egomas_ros.api import open_memory
from egomas_ros.messages import heartbeat_message
from egomas_ros.records import Heartbeat, Observation, Request
from egomas_ros.times import MINUTE

pytestmark = pytest.mark.ros
WHERE = "Where is the toolbox?"


def robot(team, name, ahead):
    """Store two sightings, and give a function that sends a heartbeat."""
    from egomas_ros.nodes.common import names as ros

    beats = team.publisher("egomas_ros/msg/Heartbeat", f"/{ros.HEARTBEATS}")
    stamps = {"dock": time.time_ns() + ahead - 60 * MINUTE, "yard": time.time_ns() + ahead}
    seen = [Observation(name, at, at, "A toolbox.", place=place) for place, at in stamps.items()]
    assert storer(team)(*seen).committed

    def beat():
        now = time.time_ns() + ahead
        beats.publish(heartbeat_message(ros.make, Heartbeat(name, "run", now, "recording")))

    return beat


@pytest.mark.parametrize(("minutes", "told"), [(10, "ahead of"), (-10, "behind")])
def test_the_team_and_its_file_give_the_latest_place_and_name_the_clock(make_team, minutes, told):
    team = make_team()
    team.start("memory"), team.start("qa")
    beat, caveat = robot(team, "ada", minutes * MINUTE), f"ada's clock is 10 minutes {told}"

    def live():
        beat()
        reply = team.client.ask(Request(question=WHERE))
        return caveat in reply.answer and reply

    assert wait_for(live).value == "yard"
    with open_memory(team.settings.memory_file, team=team.file) as file:
        assert caveat in file.ask(WHERE).answer


def test_simulated_time_is_no_wrong_clock(make_team):
    from egomas_ros.memory.reader import Memory

    team = make_team()
    node = team.start("memory", use_sim_time=True)
    beat = robot(team, "ada", -90 * MINUTE)
    wait_for(lambda: beat() or Memory(team.settings.memory_file).agents()[0].heartbeat)
    node.send_signal(signal.SIGINT)
    assert node.wait(30) == 0
    with open_memory(team.settings.memory_file, team=team.file) as file:
        reply = file.ask(WHERE)
    assert (reply.value, "clock" in reply.answer) == ("yard", False)


def test_a_nodes_log_holds_no_codes(make_team, tmp_path):
    team = make_team()
    node = team.start("memory", memory=str(tmp_path / "m\x9b31m\u202e\nFORGED.db"))
    wait_for(lambda: "FORGED" in node.log.read_text())
    assert not {"\x9b", "\u202e"} & set(node.log.read_text())
    assert "\nFORGED" not in node.log.read_text()
