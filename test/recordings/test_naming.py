import random
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

from egomas_ros.recordings.layouts import laid_out
from egomas_ros.recordings.naming import (
    Recorder,
    recorder_name,
    recorder_of,
    time_in_name,
    unix_time_in_name,
)

LOCAL = datetime(2026, 3, 10, 14, 5)
UTC = LOCAL.replace(tzinfo=timezone.utc)
HOME = Path("/srv/ada")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("VID_20260310_140500", LOCAL),
        ("PXL_20260310_140500123", UTC),
        ("GMT20260310-140500_Recording_640x360", UTC),
        ("rover 2026-03-10 14-05-00", LOCAL),
        ("cam2_2026-03-10T14-05", LOCAL),
        ("20260310T140500Z", UTC),
        ("20260310T150500+0100", UTC),
        ("20260310T100500-0400", UTC),
        ("cam_2026-03-10T07:05:00-07:00", UTC),
        ("2026-03-10T07:05:00,123456789-07:00_1", UTC),
        ("2026-03-10T10:35-03:30", UTC),
        ("2026-03-10 07:05:00-07:00", UTC),
        ("2026-03-10T09-05-00-0500", UTC),
        ("2026-03-10T15_05_00+01_00", UTC),
        ("2026-03-10 09:00-10:00", LOCAL.replace(hour=9, minute=0)),
        ("2026-03-10T09:05:00-10:00:00", LOCAL.replace(hour=9)),
        ("20260310-140500-0100", LOCAL),
        ("rover_2026-03-10_1920x1080", None),
        ("rover_2026-03-10_1440p", None),
        ("NO20260310-140500-000123F", LOCAL),
        ("2026_0310_140500_001F", LOCAL),
        ("260310_140500_001_FH", LOCAL),
        ("DJI_20260310140500_0001_D", LOCAL),
        ("NVR_ch1_main_20260310140500_20260310141000", LOCAL),
        ("RecM02_DST20260310_140500_141000_6D28808_1A468F9", LOCAL),
        ("WhatsApp Video 2026-03-10 at 14.05.00", LOCAL),
        ("Screen Recording 2026-03-10 at 2.05.00\N{NARROW NO-BREAK SPACE}PM", LOCAL),
        ("Screen Recording 2026-03-10 at 12.05.00 AM", LOCAL.replace(hour=0)),
        ("Bildschirmaufnahme 2026-03-10 um 9.05.00", LOCAL.replace(hour=9)),
        ("ScreenRecording_03-10-2026 14-05-00_1", LOCAL),
        ("serial_20269999_140500", None),
        ("VID-20260310-WA0001", None),
        ("wearer1", None),
    ],
)
def test_time_in_name(name, expected):
    assert time_in_name(name) == expected


@pytest.mark.parametrize(
    "name", ["1773151500.250000", "1773151500250", "frame_1773151500250000000", "1773151500_250"]
)
def test_unix_stamps_in_any_unit(name):
    assert unix_time_in_name(name) == UTC + timedelta(seconds=0.25)


@pytest.mark.parametrize(
    ("name", "agent", "camera"),
    [
        ("patrol_2026-03-10-14-05-00_3.mp4", "patrol", ""),
        ("robot_1_20260310_140500.mp4", "robot_1", ""),
        ("20260310_140500_robot_2.mp4", "robot_2", ""),
        ("2_20260310_140500.mp4", "2", ""),
        ("front_door_20260310_140500.mp4", "front_door", ""),
        ("rover_rear_20260310_140500.mp4", "rover", "rear"),
        ("DCIM/Camera/VID_20260310_140500 (1).mp4", "ada", ""),
        ("DCIM/Camera/PXL_20260310_140500123.TS.mp4", "ada", ""),
        ("DCIM/100APPLE/IMG_0001.MOV", "ada", ""),
        ("DCIM/100GOPRO/GX020042.MP4", "ada", ""),
        ("DJI_20260310140500_0001_D.MP4", "ada", ""),
        ("VID-20260310-WA0001.mp4", "ada", ""),
        ("WhatsApp Video 2026-03-10 at 14.05.00.mp4", "ada", ""),
        ("Screen Recording 2026-03-10 at 2.05.00 PM.mov", "ada", ""),
        ("20260310140500_000001F.MP4", "ada", "front"),
        ("Movie/RO/2026_0310_140500_002R.MP4", "ada", "rear"),
        ("Record/20260310_140500_NR.mp4", "ada", "rear"),
        ("REC_2026_03_10_14_05_00_F.MP4", "ada", "front"),
        ("Normal/Rear/NO20260310-140500-000123.MP4", "ada", "rear"),
        ("SavedClips/2026-03-10_14-10-00/2026-03-10_14-05-00-back.mp4", "ada", "back"),
        ("NVR_ch1_main_20260310140500_20260310141000.dav", "NVR_ch1", ""),
        ("192.168.1.64_01_20260310140500123.mp4", "192.168.1.64_01", ""),
        ("2026/03/10/RecM02_DST20260310_140500_141000_6D28808_1A468F9.mp4", "ada", ""),
        ("Ring_FrontDoor_20260310_1405.mp4", "Ring_FrontDoor", ""),
        ("clips/porch-1773151500.123456-x7k2pq.jpg", "porch", ""),
        ("DCIM/Camera/IMG_20260310_140600_HDR.jpg", "ada", ""),
        ("IMG_20260310_140700_BURST001_COVER.jpg", "ada", ""),
        ("00000IMG_00000_BURST20260310140700123_COVER.jpg", "ada", ""),
        ("MVIMG_20260310_140800_Bokeh.jpg", "ada", ""),
        ("VID_20260310_140500_HSR_120.mp4", "ada", ""),
        ("VID_20260310_140500_rear.mp4", "ada", "rear"),
        ("Screenshot_20260310-140500_Chrome.jpg", "ada", ""),
        ("20260310_140500000_iOS.MOV", "ada", ""),
        ("20260310_140500-edited(1).jpg", "ada", ""),
        ("IMG_0001 (1).MOV", "ada", ""),
        ("video_20260310_140500_rover.mp4", "rover", ""),
        ("parking_lot_20260310_140500.mp4", "parking_lot", ""),
        ("north_parking_20260310_140500.mp4", "north_parking", ""),
        ("20260310_140500_event_hall.mp4", "event_hall", ""),
        ("parking_20260310_140500.mp4", "ada", ""),
        ("101_20260310_140500.mp4", "101", ""),
        ("101_20260310_140500_rear.mp4", "101", "rear"),
        ("02-20260310140500.mp4", "ada", "02"),
        ("0001_20260310140500.mp4", "ada", ""),
        ("20260310_140500_101.mp4", "ada", ""),
        ("rover_2026-03-10_1920x1080.mp4", "rover", ""),
        ("patrol_part2.mp4", "patrol", ""),
        ("rover_2026-03-10/segment_007.ts", "rover", ""),
    ],
)  # fmt: skip
def test_a_recorders_files_are_one_agents(name, agent, camera):
    assert recorder_of(HOME / name) == Recorder(agent, camera)


@pytest.mark.parametrize("name", ["a", "meeting_wearer6", "robot_001", "1", "video2", "10234"])
def test_a_name_that_a_person_gave_stays(name):
    assert recorder_of(HOME / f"{name}.mp4") is None and not laid_out(HOME / f"{name}.mp4")


def test_bags_are_named_without_their_time():
    names = "bags/rosbag2_2026_03_10-14_05_00", "patrol_2026-03-10-14-05-00.bag.active", "b_0.mcap"
    assert [recorder_name(HOME / name) for name in names] == ["ada", "patrol", ""]


@pytest.mark.parametrize(
    ("name", "agent", "moment"),
    [
        ("recordings/2026-03-10/14/porch/05.00.mp4", "porch", UTC),
        ("recordings/2026-03-10/14/front/05.00.mp4", "front", UTC),
        ("recordings/2026-03/10/14/porch/05.00.mp4", "porch", LOCAL),
        ("record/20260310/14/05.mp4", "ada", LOCAL),
        ("2026031014/05M00S_1773151500.mp4", "ada", LOCAL),
        ("2026Y03M10D14H/05M00S.mp4", "ada", LOCAL),
        ("2026-03-10/001/dav/14/14.05.00-14.10.00[R][0@0][0].dav", "ada", LOCAL),
        ("2026-03-10/001/jpg/14/05/00[M][0@0][0].jpg", "ada", LOCAL),
        ("Camera1/2026-03-10/14-05-00.mp4", "Camera1", LOCAL),
        ("2026/03/10/yard/140500.mp4", "yard", LOCAL),
        ("2026-03-10/gate_14-05-00.mp4", "gate", LOCAL),
        ("2026-03-10/yard/14/05.mp4", "yard", LOCAL),
    ],
)
def test_times_that_are_spread_over_folders(name, agent, moment):
    assert laid_out(HOME / name) == (Recorder(agent), moment)


@pytest.mark.parametrize("name", ["2026-03-10/000123.jpg", "2026-03-10/IMG_1405.jpg", "14/05.mp4"])
def test_a_counter_is_no_clock(name):
    assert laid_out(HOME / name) is None


def test_any_name_gives_an_agent_or_none():
    pieces = ["2026", "03", "10", "99", "140500", "1773151500", "VID", "PXL", "F", "front", " PM"]
    pieces += ["part1", "Z", "+1900", "T", "é", "٣", "(1)", *"-_. /" * 2]
    chance = random.Random(0)
    for _ in range(3000):
        path = HOME / ("x/" + "".join(chance.choices(pieces, k=chance.randint(1, 9))) + ".mp4")
        found = (laid_out(path) or [recorder_of(path)])[0]
        assert found is None or found.agent, path
