"""A watch on real nodes: from a robot's note to the topic and a receiver, across a crash."""

import pytest
from support.memories import seen, writing
from support.receiver import SECRET, Receiver
from support.ros_team import storer, wait_for

from egomas_ros.errors import InputError
from egomas_ros.memory.alerts.reading import TOPIC, due
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.forget import Order
from egomas_ros.nodes.client.team import forget
from egomas_ros.nodes.client.watches import read_alert
from egomas_ros.watches import WatchRequest, read_look_for
from egomas_ros.watching import Watches

pytestmark = pytest.mark.ros


def test_an_alert_reaches_the_topic_and_a_receiver_once(make_team):
    with Receiver() as receiver:
        team = make_team(robots=[{"name": "ada"}], alerts={"notify": receiver.url})
        from egomas_ros.nodes.common import names as ros

        def listen():
            return team.listen("egomas_ros/msg/Alert", ros.ALERTS, read_alert, ros.LATCHED)

        first, _ = team.start("memory"), team.start("captioner", robot="ada")
        watches, store, heard = Watches(None, team.settings, team.client), storer(team), listen()
        assert store().committed
        watch = watches.add(WatchRequest(text="Tell me if a hatch is blocked"))
        with pytest.raises(InputError, match="not understood"):
            watches.add(WatchRequest(text="Who is here?"))
        assert read_look_for({pair.key: pair.value for pair in store().extra}) == ("hatch",)

        receiver.status = 503
        notes = team.publisher("std_msgs/msg/String", "/ada/notes")
        notes.publish(notes.msg_type(data="Xylophones are blocking the hatch."))
        (alert,) = wait_for(lambda: heard)
        assert (alert.watch_id, alert.agents, alert.late) == (watch.id, ("ada",), False)
        memory = Memory(team.settings.memory_file)
        wait_for(lambda: receiver.tries and not due(memory, TOPIC, 1))
        first.kill()
        first.wait()
        with writing(team.settings.memory_file) as writer:  # As if stored just before the crash.
            writer.add([seen(0, "The hatch is blocked.", "bo")])

        receiver.status = 200
        second = team.start("memory")
        wait_for(lambda: len(receiver.heard) == 2 == len(heard))
        assert [one["title"].split(":")[0] for one in receiver.heard] == ["Alert", "Late alert"]
        assert watches.acknowledge(alert.id).acknowledged and watches.all() == [watch]
        assert wait_for(lambda: heard[2:])[0].id == alert.id

        forget(team.client, Order(agents=["ada"]))
        # As a live console does. A client of its own would be on another domain.
        Watches(memory.path, team.settings, team.client.link).acknowledge(heard[1].id)
        assert [one.srv_name for one in team.probe.clients].count(ros.WATCHES) == 1
        wait_for(lambda: heard[3:])
        assert [one.agents for one in wait_for(lambda found=listen(): found)] == [("bo",)]  # noqa: B008
        assert watches.alerts(9).total == 1 and len(receiver.heard) == 2
        assert SECRET not in first.log.read_text() + second.log.read_text()
