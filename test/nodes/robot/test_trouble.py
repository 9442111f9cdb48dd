"""Real captioners on bad disks, under bursts, and with no zone of their own."""

import signal
import sqlite3
import time
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path

import pytest
from support.damage import PAGE, as_the_release_left, overwrite
from support.memories import seen
from support.ros_team import plain, wait_for
from support.small_disk import SmallDisk, with_mounts

from egomas_ros.memory.backup import back_up
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.reader import Memory
from egomas_ros.messages import header_message, observation_message, read_heartbeat
from egomas_ros.perception.images import to_jpeg
from egomas_ros.perception.outbox import Outbox
from egomas_ros.perception.privacy import NO_ZONE
from egomas_ros.records import Scope
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros

STRING, JPEG = "std_msgs/msg/String", "sensor_msgs/msg/CompressedImage"


def heartbeats(team):
    return team.listen("egomas_ros/msg/Heartbeat", "/egomas/heartbeats", read_heartbeat)


def send(publisher, count, word="Note"):
    for number in range(count):
        publisher.publish(publisher.msg_type(data=f"{word} {number}."))


def losses(team, scope=None):
    with closing(Memory(team.settings.memory_file)) as memory:
        return [gap.reason for gap in find_gaps(memory, scope or Scope()) if "lost" in gap.reason]


def stop(process):
    process.send_signal(signal.SIGINT)
    assert process.wait(60) == 0


def with_backlog(path, count):
    with closing(Outbox(path)) as outbox:
        outbox.put(seen(n, f"Old {n}.") for n in range(count))
    as_the_release_left(path)
    return path


@pytest.mark.parametrize("backlog", [2300, 0])
@with_mounts
def test_started_on_a_full_disk_it_delivers_and_then_recovers(
    make_team, tmp_path, monkeypatch, backlog
):
    team, disk = make_team(robots=[{"name": "ada"}]), SmallDisk(tmp_path / "disk", 8)
    if backlog:
        with_backlog(disk.folder / "data/outbox/ada.db", backlog)
    beats = heartbeats(team)
    team.start("memory")
    disk.fill()
    monkeypatch.setenv("TMPDIR", str(disk.folder))
    monkeypatch.setenv("ROS_LOG_DIR", str(disk.folder / "ballast/log"))
    team.start("captioner", data_dir=str(disk.folder / "data"))
    send(team.publisher(STRING, "/ada/notes"), 50)
    assert len(team.stored(backlog + 50)) == backlog + 50
    wait_for(lambda: beats and not beats[-1].backlog and beats[-1].received == 50)
    assert {beat.state for beat in beats} == {"failing"}
    disk.empty()
    wait_for(lambda: beats[-1].state == "recording")
    assert losses(team) == []


def test_one_robots_outbox_stops_no_other_and_damage_leaves_a_gap(make_team, tmp_path):
    team = make_team(robots=[{"name": "ada"}, {"name": "bo"}])
    path = with_backlog(tmp_path / "outbox/ada.db", 300)
    overwrite(path, 0, bytes(100))
    overwrite(path, path.read_bytes().index(b"Old 150.") // PAGE * PAGE, bytes(PAGE))
    with closing(sqlite3.connect(newer := with_backlog(tmp_path / "outbox/bo.db", 0))) as db:
        db.execute("PRAGMA user_version = 99")
    before, captioner = newer.read_bytes(), team.start("captioner")
    team.start("memory")
    assert len(team.stored(285)) < 300
    assert wait_for(lambda: losses(team)) == ["records were lost: its outbox was damaged"]
    assert "bo is left out" in captioner.log.read_text() and newer.read_bytes() == before


def test_a_burst_is_stored_whole_and_what_overflows_is_counted(make_team):
    team = make_team(robots=[{"name": "ada"}])
    beats, captioner = heartbeats(team), team.start("captioner")
    team.start("memory")
    send(team.publisher(STRING, "/ada/notes", 5000), 5000)
    assert (len(team.stored(5000)), beats[-1].dropped, losses(team)) == (5000, 0, [])
    shallow = team.publisher(STRING, "/ada/notes", 10)
    wait_for(lambda: send(shallow, 1, "First") or beats[-1].received > 5000)
    wait_for(lambda: beats[-1].received == beats[-3].received)
    before = beats[-1].received
    captioner.send_signal(signal.SIGSTOP)
    try:
        send(shallow, 30_000, "More " * 200)
    finally:
        captioner.send_signal(signal.SIGCONT)
    wait_for(lambda: beats[-1].received + beats[-1].dropped == before + 30_000)
    assert beats[-1].dropped and "notes came faster" in wait_for(lambda: losses(team))[0]


def test_keyframes_that_wait_at_ctrl_c_leave_a_gap_though_the_base_is_gone(make_team):
    from egomas_ros.nodes.common import names as ros

    team = make_team(robots=[{"name": "ada"}])
    team.vlm.open.clear()
    beats, captioner = heartbeats(team), team.start("captioner")
    camera = team.publisher(JPEG, "/ada/camera/image_raw", 5)
    header = header_message(ros.make, time.time_ns(), "")
    camera.publish(ros.make(JPEG, header=header, format="jpeg", data=to_jpeg(plain("red"))))
    wait_for(lambda: beats and beats[-1].pending)
    stop(captioner)
    assert "1 keyframes or utterances that wait for a model are lost" in captioner.log.read_text()
    team.start("memory")
    team.start("captioner")
    wait_for(team._is_set_up)
    assert "it was stopped before" in wait_for(lambda: losses(team))[0]


def test_an_ordinary_stop_loses_nothing_though_there_are_stages(make_team):
    from egomas_ros.nodes.common import names as ros

    settings = {"models": {"find": None}, "perception": {"writing": False}}
    team = make_team(robots=[{"name": "ada"}], **settings)
    beats, captioner = heartbeats(team), team.start("captioner", module="support.stage")
    team.start("memory")
    camera, began = team.publisher(JPEG, "/ada/camera/image_raw", 5), time.time_ns()
    for second in range(3):
        header = header_message(ros.make, began + second * SECOND, "")
        camera.publish(ros.make(JPEG, header=header, format="jpeg", data=to_jpeg(plain("red"))))
    team.stored(1)
    wait_for(lambda: beats and (beats[-1].received, beats[-1].pending) == (3, 0))
    stop(captioner)
    assert "are lost" not in captioner.log.read_text() and losses(team) == []
    wait_for(lambda: team.stored(1)[-1].end == began + 2 * SECOND)


def test_a_late_record_that_a_restore_takes_away_leaves_a_gap(make_team, tmp_path):
    from egomas_ros.nodes.common import names as ros

    team = make_team(robots=[{"name": "ada"}])
    memory, file = team.start("memory"), team.settings.memory_file
    team.start("captioner")
    send(team.publisher(STRING, "/ada/notes"), 1)
    team.stored(1)
    with closing(Memory(file)) as opened:
        back_up(opened, tmp_path / "backup.db")
    late, beats = seen(0), heartbeats(team)
    publisher = team.publisher("egomas_ros/msg/Observation", "/ada/observations")
    publisher.publish(observation_message(ros.make, late))
    wait_for(lambda: beats and (beats[-1].received, beats[-1].backlog) == (2, 0))
    stop(memory)
    for ending in ("-wal", "-shm"):
        Path(f"{file}{ending}").unlink(missing_ok=True)
    (tmp_path / "backup.db").replace(file)
    team.start("memory")
    (reason,) = wait_for(lambda: losses(team, Scope(late.start, late.start)))
    assert "restored" in reason


def test_private_hours_follow_the_memorys_zone_across_restarts(make_team, monkeypatch):
    hour = datetime.now(timezone.utc).hour + 9  # In Tokyo.
    hours = f"{(hour - 1) % 24}:00-{(hour + 2) % 24}:00"
    team = make_team(robots=[{"name": "ada"}], time_zone=None, privacy={"hours": hours})
    monkeypatch.setenv("TZ", "UTC")
    beats, captioner = heartbeats(team), team.start("captioner")
    assert wait_for(lambda: beats)[-1].detail == NO_ZONE
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    memory = team.start("memory")
    wait_for(lambda: beats[-1].detail == "these hours are private")
    stop(memory)
    stop(captioner)
    monkeypatch.setenv("TZ", "UTC")
    run = beats[-1].run_id
    team.start("captioner")
    first = wait_for(lambda: [beat for beat in beats if beat.run_id != run])[0]
    assert (first.state, first.detail) == ("paused", "these hours are private")
