"""A robot that spells its name otherwise than the memory does, over real DDS."""

from contextlib import closing

import pytest
from support.memories import at, files_with, seen, writing
from support.ros_team import wait_for

from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.outbox import Outbox
from egomas_ros.records import Scope

pytestmark = pytest.mark.ros


def test_it_is_one_agent_that_doubles_nothing_and_forgets_what_it_must(make_team):
    team = make_team(robots=[{"name": "BO"}])
    logged, new = seen(0, agent="Bo"), seen(900, "A ladder.", "BO")
    with writing(team.settings.memory_file) as writer:
        writer.add([logged])
        forget.remove(writer, Scope(at(100), at(200), agents=("Bo",)), at(300))
    with closing(Outbox(team.folder / "outbox" / "bo.db")) as outbox:
        outbox.put([seen(0, agent="BO"), seen(150, "A xylophone.", "BO"), new])
    with closing(FrameStore(team.folder / "frames" / "bo.db", 10**8)) as frames:
        frames.put(Kept("", at(150), "scene"), b"JPEG of a xylophone")
    team.start("memory")
    team.start("captioner")
    with closing(Memory(team.settings.memory_file)) as memory:
        wait_for(lambda: memory.get([new.id]) and memory.agents()[0].heartbeat)
        assert [(agent.name, agent.observations) for agent in memory.agents()] == [("BO", 2)]
        assert [o.id for o in memory.observations(Scope(agents=("bo",)))] == [logged.id, new.id]
    wait_for(lambda: not files_with(team.folder, "xylophon"))
