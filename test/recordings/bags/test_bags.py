import re
import shutil
from dataclasses import replace
from datetime import date

import numpy as np
import pytest
import yaml
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore
from support import drives
from support.recorded import ROOT, picture, run_ingest, write, write_log, write_video

from egomas_ros.errors import InputError
from egomas_ros.memory.reader import Memory
from egomas_ros.messages import header_message, rosbags_maker, time_message
from egomas_ros.perception.images import decode
from egomas_ros.recordings.bags.reader import deserialize
from egomas_ros.recordings.bags.types import IMAGE, OBSERVATION_DEFINITION, STRING, typestore
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.convert import BagFormat, make_bags
from egomas_ros.recordings.replay import bag_agents, read_bags
from egomas_ros.settings.team import Team
from egomas_ros.settings.topics import robot_namespace
from egomas_ros.times import SECOND

SEEN, RECORDED = 1_600_000_000 * SECOND, 1_700_000_000 * SECOND
TEAM = Team(time_zone="Asia/Shanghai")
LINES = [
    {"agent": "Zoë 2", "start": "2026-03-10T14:06", "text": "水开了", "kind": "speech"},
    {"agent": "Ada", "start": "2026-03-10T14:07", "text": "A mug.", "pose": {"x": 1, "y": 2}},
    {"agent": "Zoë 2", "start": "2026-03-10T14:05", "text": "A door.", "place": "hall"},
]


def image(make, header, colour):
    depth = colour in ("16UC1", "mono16")
    data = np.zeros((48, 64), np.uint16) if depth else picture(colour)
    return make(
        IMAGE,
        header=header,
        height=48,
        width=64,
        encoding=colour if depth else "rgb8",
        is_bigendian=0,
        step=data.strides[0],
        data=data.tobytes(),
    )


def foreign_bag(path, topics, *, seen=SEEN):
    """Write one message for each topic: an image of that colour, or a note."""
    ros1 = path.suffix == ".bag"
    store = get_typestore(Stores.ROS1_NOETIC) if ros1 else typestore()
    make = rosbags_maker(store)
    if ros1:
        header = make("std_msgs/msg/Header", seq=1, stamp=time_message(make, seen), frame_id="c")
        writer, serialize = rosbag1.Writer(path), store.serialize_ros1
    else:
        header = header_message(make, seen, "c")
        plugin = rosbag2.StoragePlugin["MCAP" if "mcap" in path.name else "SQLITE3"]
        writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        serialize = store.serialize_cdr
    with writer:
        for number, (topic, content) in enumerate(topics.items()):
            is_text = content.endswith(".")
            kind = STRING if is_text else IMAGE
            message = make(STRING, data=content) if is_text else image(make, header, content)
            connection = writer.add_connection(topic, kind, typestore=store)
            writer.write(connection, RECORDED + number, serialize(message, kind))
    return path


def test_the_kept_definition_is_that_of_the_package():
    lines = (ROOT / "msg/Observation.msg").read_text().splitlines()
    fields = [re.sub(r"\s*#.*", "", line) for line in lines]
    assert list(filter(None, fields)) == OBSERVATION_DEFINITION.splitlines()


@pytest.mark.parametrize(
    ("topic", "robot"),
    [
        ("/spot/camera/frontleft/image/compressed", "spot"),
        ("/robot1/image_raw", "robot1"),
        ("/ada/notes", "ada"),
        ("/camera/color/image_raw", ""),
        ("/zed2/zed_node/rgb/image", ""),
        ("/dvs/image_raw/compressed", ""),
        ("/image", ""),
        ("/world/yard/model/x500_1/link/base/sensor/cam/image", "world/yard/model/x500_1"),
        ("/robotA/image_raw", "robotA"),
        ("/camA/color/image_raw", ""),
        ("/scamp/camera/image_raw", "scamp"),
        ("/ada/tray/image", "ada"),
        ("/d435i/color/image_raw", ""),
        ("/bottom_camera/image_raw", ""),
    ],
)
def test_robot_in_topic(topic, robot):
    assert robot_namespace(topic, sure=True).strip("/") == robot


@pytest.mark.parametrize("name", ["run.bag", "run_sqlite", "run_mcap"])
def test_cameras_and_notes_are_read_and_depth_is_not(tmp_path, name):
    topics = {
        "/ada/front/image": "red",
        "/ada/rear/image": "blue",
        "/ada/front/range": "16UC1",
        "/ada/depth/image": "mono16",
        "/ada/notes": "Docked.",
        "/ada/mode": "Not a note.",
    }
    bag = foreign_bag(tmp_path / name, topics)
    report, stored = run_ingest(tmp_path / "m.db", bag)
    assert sorted((o.agent, o.camera, o.start, o.text) for o in stored) == [
        ("ada", "", RECORDED + 4, "Docked."),
        ("ada", "/ada/front/image", SEEN, "A red wall."),
        ("ada", "/ada/rear/image", SEEN, "A blue wall."),
    ]
    assert not report.problems.count
    assert run_ingest(tmp_path / "m.db", bag)[0].added == 0


def test_agent_and_topic_choices_and_a_zero_stamp(tmp_path):
    bag = foreign_bag(tmp_path / "run.bag", {"/a/image": "red", "/b/image": "blue"}, seen=0)
    assert {o.agent for o in run_ingest(tmp_path / "a.db", bag)[1]} == {"run"}
    _, (found,) = run_ingest(tmp_path / "b.db", bag, agent="Ada", topics=("b/image",))
    assert (found.agent, found.text, found.start) == ("Ada", "A blue wall.", RECORDED + 1)


def test_a_recording_that_lost_its_metadata_is_still_read(tmp_path):
    bag = foreign_bag(tmp_path / "run", {"/image": "red"})
    (bag / "metadata.yaml").unlink()
    assert [o.agent for o in run_ingest(tmp_path / "m.db", bag)[1]] == ["run"]


def test_damaged_and_useless_bags_are_problems(tmp_path):
    (tmp_path / "in").mkdir()
    good = foreign_bag(tmp_path / "in/good.bag", {"/image": "red"})
    (tmp_path / "in/cut.bag").write_bytes(good.read_bytes()[:5000])
    foreign_bag(tmp_path / "in/depth.bag", {"/image": "16UC1"})
    write(tmp_path / "in/junk.mcap", "junk")
    write(tmp_path / "in/junk.db3", "junk")
    report, stored = run_ingest(tmp_path / "m.db", tmp_path / "in")
    assert [o.agent for o in stored] == ["good"]
    assert report.problems.count == 4 and "no camera images" in report.problems.examples[1]


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_our_bags_hold_what_their_source_does(tmp_path, storage):
    write_log(tmp_path / "in/log.jsonl", LINES)
    write(tmp_path / "in/c.json", {"DAY2_A1_JAKE_11100000.mp4": "I sit down."})
    make_bags([tmp_path / "in"], tmp_path / "bags", TEAM, form=BagFormat(storage))
    _, direct = run_ingest(tmp_path / "a.db", tmp_path / "in", zone=TEAM.time_zone)
    _, bagged = run_ingest(tmp_path / "b.db", tmp_path / "bags", zone=None)
    assert bagged == direct and len(direct) == 4
    calendar = Memory(tmp_path / "b.db").calendar
    assert (calendar.zone.key, calendar.first_day) == ("Asia/Shanghai", date(2024, 1, 1))
    assert bag_agents(tmp_path / "bags") == ["Ada", "Jake", "Zoë 2"]
    assert sorted(path.name for path in (tmp_path / "bags").iterdir()) == ["ada", "jake", "zoe_2"]


def test_a_bagged_video_is_captioned_as_the_video_is(tmp_path):
    video = write_video(tmp_path / "Dock A.mp4", ["red"] * 40 + ["blue"] * 4)
    choices, form = Choices(start="2026-03-10T14:05Z"), BagFormat(fps=2, size=32)
    (bag,), _ = make_bags([video], tmp_path / "bags", TEAM, choices=choices, form=form)
    messages = list(read_bags(tmp_path / "bags"))
    assert bag.frames == len(messages) == 44
    assert messages[0].topic == "/dock_a/camera/image_raw/compressed"
    assert decode(deserialize(messages[0].data, messages[0].type)).shape == (24, 32, 3)
    _, direct = run_ingest(tmp_path / "a.db", video, start=choices.start)
    _, bagged = run_ingest(tmp_path / "b.db", bag.path)
    assert [replace(o, frame="", extra={}) for o in bagged] == [
        replace(o, frame="", extra={}) for o in direct
    ]


def test_the_metadata_is_what_humble_and_jazzy_both_read(tmp_path):
    make_bags([write_log(tmp_path / "a.jsonl", LINES)], tmp_path / "bags", TEAM)
    metadata = yaml.safe_load((tmp_path / "bags/ada/metadata.yaml").read_text())
    information = metadata["rosbag2_bagfile_information"]
    assert (information["version"], information["storage_identifier"]) == (8, "sqlite3")
    (topic,) = (entry["topic_metadata"] for entry in information["topics_with_message_count"])
    assert (topic["name"], topic["offered_qos_profiles"]) == ("/ada/observations", "")


def test_bags_are_merged_by_record_time_as_cdr(tmp_path):
    make_bags([write_log(tmp_path / "a.jsonl", LINES)], tmp_path / "bags", TEAM)
    foreign_bag(tmp_path / "bags/old.bag", {"/image": "green", "/range": "16UC1"})
    messages = list(read_bags(tmp_path / "bags"))
    assert [m.agent for m in messages] == ["old", "Zoë 2", "Zoë 2", "Ada"]
    assert [m.recorded for m in messages] == sorted(m.recorded for m in messages)
    assert (decode(deserialize(messages[0].data, IMAGE)) == picture("green")).all()


def test_bags_are_never_overwritten_or_mixed(tmp_path):
    log = write_log(tmp_path / "a.jsonl", LINES)
    make_bags([log], tmp_path / "bags", TEAM)
    shutil.rmtree(tmp_path / "bags/ada")
    with pytest.raises(InputError, match="zoe_2 exists already"):
        make_bags([log], tmp_path / "bags", TEAM)
    assert [path.name for path in (tmp_path / "bags").iterdir()] == ["zoe_2"]
    write_log(log, [*LINES, LINES[1] | {"agent": "Ada!"}])
    with pytest.raises(InputError, match="would both be /ada"):
        make_bags([log], tmp_path / "other", TEAM)
    assert not (tmp_path / "other").exists()


def test_real_robots_bags(tmp_path, shared):
    report, stored = run_ingest(tmp_path / "m.db", shared / "bags")
    assert {o.agent for o in stored} == {"spot", "tiny"} and not report.problems.count
    assert len({o.camera for o in stored}) == 8
    assert not [o for o in stored if "depth" in o.camera]


def test_a_camera_with_no_good_frame_is_a_problem(tmp_path):
    broken = ((topic, t, replace(m, data=m.data[:9])) for topic, t, m in drives.camera())
    report, stored = run_ingest(tmp_path / "m.db", drives.write_bag(tmp_path / "b", broken))
    (problem,) = report.problems.examples
    assert "rover /rover/camera/image_raw: " in problem and not stored


def test_robots_in_one_namespace_are_told_apart_by_their_poses(tmp_path):
    homes = ("/site/ada", "/east/bo", "/west/bo")
    streams = [
        s for h in homes for s in (drives.camera(f"{h}/cam/image"), drives.poses(f"{h}/odom"))
    ]
    assert bag_agents(drives.write_bag(tmp_path / "b", *streams)) == ["ada", "east_bo", "west_bo"]
