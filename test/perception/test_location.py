import math
import time
from dataclasses import replace

import pytest
from support.rig import T0, Rig, at, film, room

from egomas_ros.answering.citing import with_goals
from egomas_ros.answering.inquiry import Hit
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.perception.location import Locator, PoseTrack
from egomas_ros.records import Heartbeat, Observation, Pose
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team
from egomas_ros.times import MINUTE

AREAS = [
    {"name": "ward", "corners": [[0, 0], [10, 0], [10, 4], [4, 4], [4, 10], [0, 10]]},
    {"name": "bed 1", "corners": [[2, 2], [1, 1]]},
    {"name": "field", "frame": "utm", "corners": [[5e5, 5e6], [5e5 + 1, 5e6 + 0.2]]},
]
TEAM = Team(areas=AREAS)


def driving(until=20):
    """Along x, at a metre a second."""
    track = PoseTrack()
    for second in range(until + 1):
        track.add(at(second), Pose("map", second, 1.5))
    return track


@pytest.mark.parametrize(
    ("pose", "names"),
    [
        (Pose("/map", 1.5, 1.5), ["bed 1", "ward"]),
        (Pose("map", 10, 4), ["ward"]),
        (Pose("map", 6, 6), []),
        (Pose("odom", 1.5, 1.5), []),
        (Pose("utm", 5e5 + 0.5, 5e6 + 0.1), ["field"]),
        (Pose("utm", 5e5 + 0.5, 5e6 + 0.22), []),
    ],
)
def test_areas(pose, names):
    assert [area.name for area in Site(TEAM.areas).areas if area.holds(pose)] == names


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"areas": [{"name": "a", "corners": [[0, 0], [0, 5]]}]}, "enclose nothing"),
        ({"areas": AREAS, "privacy": {"areas": ["loo"]}}, "'loo' is not one of"),
        ({"robots": [{"name": "a", "pose": "tf:map"}]}, "tf:map:base_link"),
    ],
)
def test_mistakes_in_the_settings(settings, expected):
    with pytest.raises(ValueError, match=expected):
        Team(**settings)


def test_a_pose_is_that_of_the_very_time_and_turns_the_short_way():
    track, half = PoseTrack(), math.radians(85)
    track.add(at(0), Pose("map", 0, 0, qz=math.sin(half), qw=math.cos(half)))
    track.add(at(1), Pose("map", 4, 2, qz=-math.sin(half), qw=math.cos(half)))
    pose = track.at(at(0.5))
    assert (pose.x, pose.y, abs(pose.qz), pose.qw) == pytest.approx((2, 1, 1, 0))


def test_an_old_pose_holds_only_for_a_source_that_is_silent_at_rest():
    track = driving(3)
    assert [track.at(at(t)) and track.at(at(t)).x for t in (-5, 3.5, 60)] == [None, 3, None]
    track.holds = True
    assert (track.at(at(60)).x, track.at(at(-5))) == (3, None)
    track.add(at(-100), Pose("map", 7, 7, qw=0))  # The bag has looped.
    assert track.at(at(3)) == Pose("map", 7, 7)


@pytest.mark.parametrize("stamp", [3.2, 3, 2.5])
@pytest.mark.parametrize("bad", [Pose("map", math.nan, 0), Pose("", 0, 0, qw=math.inf)])
def test_a_pose_that_is_not_finite_ends_the_last_good_one(stamp, bad):
    track = driving(3)
    track.holds = True
    track.add(at(stamp), bad)
    assert [track.at(at(t)) and track.at(at(t)).x for t in (1, 3.3, 60)] == [1, None, None]
    track.add(at(4), Pose("map", 9, 9))
    assert (track.at(at(3.9)), track.at(at(60)).x, track.is_lost) == (None, 9, False)


def test_captions_and_notes_are_placed_at_their_own_time(tmp_path):
    rig = Rig(tmp_path, where=Locator(Site(TEAM.areas), driving()))
    rig.play(film(lambda t: room("mug" if t >= 6 else None), 7, start=1.5), serve=False)
    rig.recorder.take(Observation("", at(12), 0, "Bumped.", kind="note"))
    rig.recorder.take(Observation("", at(13), 0, "Told.", place="hall"))
    rig.recorder.take(Observation("bo", at(14), 0, "Someone else's."))
    assert [(o.text, o.pose and o.pose.x, o.place) for o in rig.stored()] == [
        ("A room.", 1.5, "bed 1"),
        ("A room.", 5.75, "ward"),
        ("A mug.", 6.25, "ward"),
        ("Bumped.", 12, ""),
        ("Told.", 13, "hall"),
        ("Someone else's.", None, ""),
    ]


def test_a_pose_that_comes_after_its_frame_is_still_used(tmp_path):
    track = driving(0)
    rig = Rig(tmp_path, where=Locator(Site(), track))
    rig.play(film(lambda t: room(), 0.25, start=0.5), serve=False)
    track.add(at(1), Pose("map", 1, 1.5))
    assert rig.stored()[0].pose.x == 0.5


def test_a_private_area_wins_and_an_unknown_place_is_told_from_none():
    team = Team(areas=AREAS, privacy={"areas": ["Ward"]})
    where = Locator(Site(team.areas, team.privacy), driving())
    assert [where.at(at(t))[1] for t in (1.5, 15, 99)] == ["ward", "", None]
    where.track.add(at(99), Pose("odom", 1, 1))
    assert where.at(at(99))[1] is None


@pytest.mark.parametrize(
    ("changes", "state", "unheard", "offered"),
    [
        ({}, "recording", 0, True),
        ({"run_id": "earlier"}, "recording", 0, False),
        ({"run_id": ""}, "recording", 0, False),
        ({}, "ended", 0, False),
        ({}, "recording", 5, False),
        ({"run_id": "earlier", "pose": Pose("map", 1, 2)}, "ended", 5, True),
        ({"run_id": "", "pose": Pose("site", 1, 2)}, "ended", 5, True),
        ({"pose": Pose("world", 1, 2), "extra": {"pose": "odometry"}}, "ended", 0, False),
    ],
)
def test_odometry_is_a_goal_only_in_the_run_that_is_going(
    tmp_path, changes, state, unheard, offered
):
    seen = Observation("ada", T0, T0, "A mug.", pose=Pose("ada/odom", 1, 2), run_id="now")
    hits = [Hit(replace(seen, **changes), 1.0)]
    with MemoryWriter(tmp_path / "m.db", Team(), holder="a test") as writer:
        writer.hear([Heartbeat("ada", "now", T0, state)])
        (hit,) = with_goals(hits, writer.memory, time.time_ns() + unheard * MINUTE)
    assert (hit.observation.pose is not None) == offered
