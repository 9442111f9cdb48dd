"""What is private reaches no model, no memory and nobody who asks, from a recording too."""

import threading
from contextlib import closing
from dataclasses import replace
from datetime import datetime, timezone

import cv2
import numpy as np
import pytest
from support import drives
from support.drives import ViewModels, camera, ingested, note, poses, site_team, tf, write_bag
from support.recorded import write_log, write_video
from support.rig import T0, Rig, at, seconds

from egomas_ros.answering.answerer import Answerer
from egomas_ros.errors import UnavailableError
from egomas_ros.looks import FIND, Order, Segment
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.captions.worker import CaptionWorker
from egomas_ros.perception.images import Frame
from egomas_ros.perception.location import Locator
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.recordings.replay import read_bags
from egomas_ros.records import Observation, Pose
from egomas_ros.settings.site import Site
from egomas_ros.times import LATEST, SECOND

PRIVATE, ALL = set(range(5, 10)), set(range(drives.LENGTH))
SOURCES = {
    "named": (poses, "/rover/amcl_pose"),
    "found": (poses, ""),
    "tf": (lambda: [*tf(), *poses("/rover/odom", "odom")], "tf:map:base_link"),
}


def iso(second):
    return datetime.fromtimestamp(at(second) / SECOND, timezone.utc).isoformat()


@pytest.mark.parametrize("source", SOURCES)
def test_no_frame_or_note_of_a_private_area_is_shown_or_stored(tmp_path, source):
    messages, setting = SOURCES[source]
    bag = write_bag(tmp_path / "b", camera(), messages(), note(7, "Secret."), note(12, "Docked."))
    report, stored, shown = ingested(tmp_path / "m.db", bag, site_team(setting))
    assert set(shown) == ALL - PRIVATE
    assert (report.private_frames, report.turned_away, report.problems.count) == (20, 1, 0)
    assert all(o.end < at(5) or o.start >= at(10) for o in stored)
    assert [o.place for o in stored if o.kind == "note"] == ["hall"]
    for seen in stored:
        where = (seen.pose.frame_id, seen.pose.x, seen.pose.y)
        assert where == ("map", pytest.approx(seconds(seen.start)), pytest.approx(1))


@pytest.mark.parametrize(
    ("streams", "setting", "seen"),
    [
        ([], "/rover/amcl_pose", set()),
        ([], "tf:map:base_link", set()),
        ([list(poses("/rover/odom", "odom"))], "", set()),
        ([list(poses("/rover/odom")), list(poses("/rover/odom_filtered"))], "", set()),
        ([list(poses("/rover/odom", until=2.5))], "", {0, 1, 2, 3}),
    ],
)
def test_a_frame_that_cannot_be_placed_is_private(tmp_path, caplog, streams, setting, seen):
    bag = write_bag(tmp_path / "b", camera(), *streams)
    report, _, shown = ingested(tmp_path / "m.db", bag, site_team(setting))
    assert (set(shown), report.problems.count) == (seen, 0)
    assert "no pose places" in caplog.text
    assert set(ingested(tmp_path / "n.db", bag, site_team(setting, private=()))[2]) == ALL


def parked(x, child="base_link", parent="map", topic="/tf"):
    times = np.arange(0, drives.LENGTH, 0.5)
    return [drives.transform(t, parent, child, x, 1, topic=topic) for t in times]


def two_robots(rover="tf:map:base_link", scamp="tf:map:body"):
    return site_team(robots=[{"name": "rover", "pose": rover}, {"name": "scamp", "pose": scamp}])


@pytest.mark.parametrize("agent", ["", "Ada"])
@pytest.mark.parametrize("topic", ["/camera/image", "/multisense/left/image", "/rover/image_raw"])
def test_a_bag_under_any_name_is_placed_as_the_team_file_says(tmp_path, topic, agent):
    bag = write_bag(tmp_path / "b", camera(topic), tf())
    assert set(ingested(tmp_path / "m.db", bag, two_robots(), agent=agent)[2]) == ALL - PRIVATE
    bag = write_bag(tmp_path / "c", camera(topic), parked(12, parent="odom"))
    assert not ingested(tmp_path / "n.db", bag, two_robots(), agent=agent)[2]


@pytest.mark.parametrize(
    ("setting", "others"),
    [
        ("tf:map:base_link", [*parked(12), *parked(7, topic="/scamp/tf")]),
        ("tf:map:body", [*parked(12), *parked(7, "body")]),
        ("", [*poses("/rover/amcl_pose"), *poses("/scamp/odom", "odom")]),
    ],
)
def test_another_robots_pose_opens_no_gate(tmp_path, setting, others):
    bag = write_bag(tmp_path / "b", camera("/scamp/camera/image"), others)
    assert not ingested(tmp_path / "m.db", bag, two_robots(scamp=setting))[2]


def test_tf_that_stops_comes_late_or_is_replaced(tmp_path):
    def shown(name, *streams):
        bag = write_bag(tmp_path / name, camera(), *streams)
        return set(ingested(tmp_path / f"{name}.db", bag, site_team("tf:map:base_link"))[2])

    assert shown("stops", parked(0, parent="foot"), parked(12, "foot")[:5]) == {0, 1, 2, 3}
    late = ("/tf", 18, drives.transform(16.2, "map", "base_link", 12, 1)[2])
    assert shown("late", parked(12), [late]) == ALL
    moves = ((2, 12), (6, 7))
    static = [drives.transform(t, "map", "base_link", x, 1, topic="/tf_static") for t, x in moves]
    assert shown("replaced", static) == {0, 1, 2, 3, 4}


def test_an_area_in_odometry_places_nothing_but_one_on_another_map_does():
    areas = [{"name": f, "frame": f, "corners": [[0, 0], [9, 9]]} for f in ("odom", "upper/map")]
    team = site_team(areas=[*site_team().areas, *areas])
    site = Site(team.areas, team.privacy)
    assert [site.place_of(Pose(f, 7, 1)) for f in ("odom", "upper/map")] == [None, "upper/map"]


def test_a_robot_with_no_source_of_poses_is_recorded_with_a_notice(tmp_path, caplog):
    bag = write_bag(tmp_path / "b", camera(), note(7, "Docked."))
    assert set(ingested(tmp_path / "m.db", bag, site_team())[2]) == ALL
    assert caplog.text.count("What rover records with no pose") == 1


def test_a_logs_poses_get_their_places_and_private_lines_are_turned_away(tmp_path):
    lines = {
        "In the hall.": {"pose": {"x": 12, "y": 1}},
        "Told otherwise.": {"pose": {"x": 12, "y": 1}, "place": "dock"},
        "By its pose.": {"pose": {"x": 8, "y": 1}},
        "Despite its place.": {"pose": {"x": 8, "y": 1}, "place": "hall"},
        "In an inner area.": {"place": "Shower"},
        "Around the hours.": {"end": iso(3 * 3600)},
    }
    rows = [{"agent": "a", "start": iso(0), "text": text, **more} for text, more in lines.items()]
    team = site_team(privacy={"areas": ["bathroom"], "hours": ["09:00-09:01"]})
    report, stored, _ = ingested(tmp_path / "m.db", write_log(tmp_path / "l.jsonl", rows), team)
    assert {o.text: o.place for o in stored} == {"In the hall.": "hall", "Told otherwise.": "dock"}
    assert report.turned_away == 4


def test_a_pose_tells_which_of_two_areas_with_one_name_it_is(tmp_path):
    team = site_team()
    team = site_team(areas=[*team.areas, {"name": "shower", "corners": [[20, 0], [22, 2]]}])
    outside = Observation("a", T0, T0, "Outside.", place="shower", pose=Pose("map", 21, 1))
    with MemoryWriter(tmp_path / "m.db", team, holder="a test") as writer:
        receipt = writer.add([outside, replace(outside, text="Unsure.", pose=None)])
    assert (receipt.added, receipt.turned_away) == (1, 1)


def test_a_live_robot_drops_a_note_whose_own_pose_is_private(tmp_path):
    team = site_team()
    rig = Rig(tmp_path, where=Locator(Site(team.areas, team.privacy)))
    for x, agent in ((8, ""), (8, "bo"), (12, "")):
        rig.recorder.take(Observation(agent, 0, 0, f"At {x}.", place="x", pose=Pose("map", x, 1)))
    assert [o.text for o in rig.stored()] == ["At 12."]


@pytest.fixture
def video(tmp_path):
    """It starts ten seconds before 08:00."""
    views = [drives.view(number / 4) for number in range(4 * drives.LENGTH)]
    return write_video(tmp_path / "ada.mp4", views, rate=4)


@pytest.mark.parametrize("hours", [[], ["08:00-09:00"], ["07:00-08:00"]])
def test_a_video_gives_the_same_observations_live_and_ingested(tmp_path, video, hours):
    team = site_team(privacy={"hours": hours})
    _, stored, shown = ingested(tmp_path / "m.db", video, team, start=iso(-10))
    worker = CaptionWorker(ViewModels(), team.captioner.model_copy(update={"duty": 0}))
    rig = Rig(tmp_path, where=Locator(Site(team.areas, team.privacy)), worker=worker)
    rig.play(Frame(at(-10) + offset, pixels) for offset, pixels in read_frames(video))

    def told(found):
        return [(o.id, o.agent, o.start, o.end, o.text, o.place, o.model) for o in found]

    assert told(rig.stored()) == told(stored)
    expected = {"08": range(10), "07": range(10, 20)}[hours[0][:2]] if hours else ALL
    assert set(shown) == set(worker.model.shown) == set(expected)


def views_in_reach(memory, team, agent):
    """Give the views that looking again lists, each fetched as a frame."""
    with closing(Memory(memory)) as opened:
        access = RecordedFrames(Answerer(opened, team).resources)
        assert access.agents() == [agent]
        order = Order((Segment(0, LATEST, count=16),), FIND)
        found = set()
        while looks := access.look({agent: order}, threading.Event())[agent].looks:
            order = replace(order, seen=(*order.seen, *(k.observation.frame for k in looks)))
            for look in looks:
                jpeg = np.frombuffer(access.frame(agent, look.observation.frame), np.uint8)
                found.add(drives.second_of(cv2.imdecode(jpeg, cv2.IMREAD_COLOR)[..., ::-1]))
        return found


def test_what_was_private_at_ingest_is_out_of_reach_without_the_team_file(tmp_path):
    bag = write_bag(tmp_path / "b", camera(), poses())
    ingested(tmp_path / "m.db", bag, site_team())
    found = views_in_reach(tmp_path / "m.db", site_team(private=(), areas=[]), "rover")
    assert found == ALL - PRIVATE


def test_a_camera_that_was_stored_under_another_robots_name_is_judged_by_its_own(tmp_path):
    bag = write_bag(tmp_path / "b", camera("/scamp/camera/image"), parked(12), parked(7, "body"))
    ingested(tmp_path / "m.db", bag, site_team(private=(), areas=[]), agent="rover")
    assert views_in_reach(tmp_path / "m.db", two_robots(), "rover") == set()


@pytest.mark.parametrize("kind", ["bag", "video"])
def test_what_has_become_private_is_out_of_reach(tmp_path, video, kind):
    memory, before = tmp_path / "m.db", site_team(private=(), areas=[])
    if kind == "bag":
        _, stored, _ = ingested(memory, write_bag(tmp_path / "b", camera(), tf()), before)
        team, hidden = site_team("tf:map:base_link"), PRIVATE
    else:
        _, stored, _ = ingested(memory, video, before, start=iso(-10))
        team, hidden = site_team(privacy={"hours": ["07:00-08:00"]}), set(range(10))
    agent, caption = stored[0].agent, next(o for o in stored if o.text == "View 7.")
    assert views_in_reach(memory, before, agent) == ALL
    assert views_in_reach(memory, team, agent) == ALL - hidden
    with closing(Memory(memory)) as opened, pytest.raises(UnavailableError, match="private"):
        RecordedFrames(Answerer(opened, team).resources).frame(agent, caption.frame)


def test_nothing_of_a_private_area_is_replayed(tmp_path):
    folder = write_bag(tmp_path / "b", camera(), poses(), note(7, "Hidden."), note(12, "Told."))
    played = [(m.type, (m.recorded - at(0)) // SECOND) for m in read_bags(folder, site_team())]
    assert {second for _, second in played} == set(range(20)) - PRIVATE
    assert [second for kind, second in played if "String" in kind] == [12]
