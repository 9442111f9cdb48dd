"""The memory node, and robots that come and go, over real DDS."""

import resource
import signal
import subprocess
import sys
import time
from contextlib import closing

import pytest
from support.fake_server import FakeServer, failure
from support.memories import at, files_with, seen
from support.ros_team import diagnosed, storer, wait_for

from egomas_ros.memory.reader import Memory
from egomas_ros.messages import heartbeat_message, read_event, read_heartbeat
from egomas_ros.nodes.client.team import pause
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.outbox import Outbox
from egomas_ros.records import MAX_BATCH, Heartbeat, Observation
from egomas_ros.times import HOUR

pytestmark = pytest.mark.ros
EVENT = ("egomas_ros/msg/Event", "/egomas/events", read_event)


def limit_files(process, size):
    """Make a process's writes past this byte of any file fail, as on a full disk."""
    resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def egomas(team, monkeypatch, *arguments):
    monkeypatch.setenv("ROS_DOMAIN_ID", str(team.domain))
    command = [sys.executable, "-m", "egomas_ros", *arguments, "--team", team.file]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def test_storing_outlasts_bad_input_a_full_disk_and_a_model_that_is_down(make_team, monkeypatch):
    from rclpy.serialization import serialize_message

    from egomas_ros.nodes.common import names as ros

    monkeypatch.setenv("TEST_KEY", "sk-sesame")
    with FakeServer(failure(503, "loading, for sk-sesame")) as server:
        model = {"name": "fake", "url": server.url, "retries": 1, "key_env": "TEST_KEY"}
        team = make_team(memory={"grace": 0.2}, models={"generate": model})
        node, store, says = team.start("memory"), storer(team), diagnosed(team)
        events = team.listen(*EVENT, ros.LATCHED)

        limit_files(node, 20_000)
        wait_for(lambda: "cannot be opened as a memory" in node.log.read_text())
        limit_files(node, resource.RLIM_INFINITY)
        reply = store(seen(0), Observation("ada", at(1), 0, " ", id="bad"), seen(0))
        assert (reply.committed, [(r.id, r.reason) for r in reply.rejected]) == (
            (True, [("bad", "text is empty")])
        )
        assert "at most 500" in store(*[seen(2)] * (MAX_BATCH + 1)).message
        second = team.start("memory")

        wait_for(lambda: says("answered 503: loading, for [key]") and events)
        assert (events[0].what, events[0].model) == ("A red mug.", "")
        entry = {"records": [1], "what": "A mug is seen.", "where": "", "who": [], "how": ""}
        server.script = [{"entries": [entry]}]
        wait_for(lambda: events[-1].model == "fake" and says("'storing'"))
        assert (events[-1].what, events[-1].build > 1) == ("A mug is seen.", True)
    assert files_with(team.folder, "sesame") == []
    assert second.wait(60) == 2
    assert f"by the memory node /memory (process {node.pid})" in second.log.read_text()

    beats = team.publisher("egomas_ros/msg/Heartbeat", "/egomas/heartbeats")

    def beat(name, run="r", ahead=0):
        return heartbeat_message(ros.make, Heartbeat(name, run, time.time_ns() + ahead, "silent"))

    def send_until(said, *messages):
        def sent_and_said():
            for message in messages:
                beats.publish(message)
            return said()

        wait_for(sent_and_said)

    garbled = serialize_message(beat("marker")).replace(b"marker", b"\xff\xfe\xfd\xfc\xfb\xfa")
    nonsense = beat("odd")
    nonsense.stamp.sec, nonsense.caption_rate = -5, float("nan")
    send_until(lambda: says("skew/odd"), garbled, garbled[:9], beat(""), beat("x" * 999), nonsense)
    assert not says("xxx")
    send_until(lambda: says("the clock of bo is 35"), beat("bo", ahead=HOUR))
    send_until(lambda: says("two robots are named cy"), beat("cy", "a"), beat("cy", "b"))
    assert says("skew/bo")

    limit_files(node, 1)
    reply = store(seen(3))
    assert (reply.committed, "cannot be written" in reply.message) == (False, True)
    wait_for(lambda: not store(seen(3)).committed and says("cannot be written"))
    limit_files(node, resource.RLIM_INFINITY)
    assert store(seen(3)).committed
    assert team.stored(2) == [seen(0), seen(3)]


def test_forget_reaches_a_node_whose_note_is_a_sentence(make_team, monkeypatch):
    team = make_team()
    team.start("memory")
    storer(team)(seen(0), seen(5, agent="bo"))
    file = team.settings.memory_file
    file.with_name(f"{file.name}.writer").write_text("the memory node /memory (process 7)")
    assert egomas(team, monkeypatch, "forget", "--agent", "bo").startswith("Forgot 1 observation")


def test_a_robot_returns_with_a_days_backlog_and_forgets_what_it_must(make_team, monkeypatch):
    from egomas_ros.nodes.common import names as ros

    team = make_team(robots=[{"name": "ada"}], memory={"grace": 0.2})
    secret = seen(30_015, "A xylophone.", place="ward")
    backlog = [seen(n * 30, f"Crate {n % 7} is moved.") for n in range(2880)]
    with closing(Outbox(team.folder / "outbox" / "ada.db")) as outbox:
        outbox.put([secret, *backlog])
    with closing(FrameStore(team.folder / "frames" / "ada.db", 10**8)) as frames:
        frames.put(Kept("", at(30_020), "scene 1"), b"JPEG of a xylophone")
        frames.put(Kept("", at(40_000), "scene 2"), b"JPEG of a crate")
    node, store = team.start("memory"), storer(team)
    store(seen(5, "Crate 0 is moved.", "bo"), seen(9000, "A xylophone.", "bo", place="ward"))
    early = team.listen(*EVENT, ros.LATCHED)
    wait_for(lambda: len(early) == 2)

    said = egomas(team, monkeypatch, "forget", "--place", "Ward")
    assert said.splitlines() == [
        "Forgot 1 observation and 1 event.",
        "These robots remove their share when they next reach the memory node: ada",
    ]
    assert files_with(team.folder, "xylophon") == ["ada.db", "ada.db"]

    late = team.listen(*EVENT, ros.LATCHED)
    beats = team.listen("egomas_ros/msg/Heartbeat", "/egomas/heartbeats", read_heartbeat)
    robot = team.start("captioner")
    memory = Memory(team.settings.memory_file)
    wait_for(lambda: memory.count_observations() > 1)
    assert store(seen(86_500, "A ladder.", "bo")).committed
    wait_for(lambda: memory.count_observations() == 2882 and beats and not beats[-1].backlog, 120)
    wait_for(lambda: len({event.window_start for event in memory.events()}) == 145, 120)
    wait_for(lambda: any(e.agents == ("ada", "bo") and e.build > 1 for e in late))
    assert not any("xylophone" in event.what for event in late)
    assert files_with(team.folder, "xylophon") == []
    assert files_with(team.folder, "JPEG of a crate")

    notes = team.publisher("std_msgs/msg/String", "/ada/notes")
    assert egomas(team, monkeypatch, "pause") == "ada is paused.\n"
    notes.publish(ros.make("std_msgs/msg/String", data="A trombone."))
    wait_for(lambda: (beats[-1].state, beats[-1].received) == ("paused", 1))
    pause(team.client, "ada", resume=True)
    notes.publish(ros.make("std_msgs/msg/String", data="A harp."))
    assert team.stored(2883)[-1].text == "A harp."
    assert files_with(team.folder, "trombone") == []
    for process in (robot, node):
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
