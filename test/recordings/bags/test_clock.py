"""A bag's time is right, or doubted aloud."""

from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import drives
from support.crates import FOUR, T0, bag, crate_in, crate_team, crates, film, read
from support.recorded import write_video

from egomas_ros.answering.answerer import Answerer
from egomas_ros.memory.reader import Memory
from egomas_ros.messages import stamp_in
from egomas_ros.recordings.bags.clock import Clock
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.recordings.replay import read_bags
from egomas_ros.times import DAY, MINUTE, SECOND

START = "2026-03-10T14:05"
WRONG = {
    "since boot": lambda at: at - T0 + 812 * SECOND,
    "never set": lambda at: at - T0 + 946_684_800 * SECOND,
    "doubled after 3 s": lambda at: at if at < T0 + 3 * SECOND else at + T0,
    "restarted": lambda at: at if at < T0 + 5 * SECOND else at - T0,
    "an hour ahead": lambda at: at + 60 * MINUTE,
    "stepped back": lambda at: at if at < T0 + 5 * SECOND else at - DAY,
    "frozen": lambda at: T0,
}


def frames_in_reach(memory):
    """Give the crate and second of each frame that looking again lists."""
    with closing(Memory(memory)) as opened:
        access = RecordedFrames(Answerer(opened, crate_team()).resources)
        source = access._looker(*access.agents()).source
        return [
            (crate_in(source.pixels(f)), (f.stamp - T0) / SECOND) for f in source.frames(0, 2 * T0)
        ]


@pytest.mark.parametrize("fault", WRONG)
def test_wrong_stamps_give_way_to_the_record_time(tmp_path, fault, caplog):
    folder = bag(tmp_path / "b", film(stamped=WRONG[fault]))
    report, stored = read(tmp_path / "m.db", folder)
    assert crates(stored) == FOUR and not report.problems.count
    assert "went by the record time. If the stamps are right, give --bag-time" in caplog.text
    assert {("red", 2), ("green", 4), ("blue", 7), ("yellow", 10)} <= {
        *frames_in_reach(tmp_path / "m.db")
    }
    assert [stamp_in(m.data) for m in read_bags(folder)][4:] == [at for _, at, _ in film()][4:]
    assert not read(tmp_path / "m.db", folder)[0].added


def test_a_bag_that_was_recorded_again_keeps_its_stamps_aloud(tmp_path, caplog):
    folder = bag(tmp_path / "b", film(start=T0 + DAY, stamped=lambda at: at - DAY))
    assert crates(read(tmp_path / "a.db", folder)[1]) == FOUR
    assert "stamps begin at 2026-03-10T14:05:00Z, but it was recorded at 2026-03-11" in caplog.text
    assert crates(read(tmp_path / "b.db", folder, bag_time="recorded")[1], T0 + DAY) == FOUR


def test_a_recorder_with_no_date_gives_way_to_the_stamps(tmp_path):
    folder = bag(tmp_path / "b", film(start=SECOND, stamped=lambda at: at - SECOND + T0))
    assert crates(read(tmp_path / "m.db", folder)[1]) == FOUR


def test_a_clock_that_is_set_during_the_recording(tmp_path, caplog):
    rows = film(start=40 * SECOND)[:9] + film()[9:]
    assert crates(read(tmp_path / "m.db", bag(tmp_path / "b", rows))[1]) == FOUR
    assert "clock was set while it ran" in caplog.text


def test_a_latched_message_with_no_time_changes_nothing(tmp_path, caplog):
    topic, _, mount = drives.transform(0, "base_link", "camera", 0, 0, topic="/tf_static")
    folder = bag(tmp_path / "b", [(topic, 0, mount), *film()])
    assert crates(read(tmp_path / "a.db", folder)[1]) == FOUR and not caplog.text
    assert crates(read(tmp_path / "b.db", folder, start="2026-03-11T14:05")[1], T0 + DAY) == FOUR


def test_simulated_time_is_told_of_and_start_moves_it(tmp_path, caplog):
    bag(tmp_path / "in/ada", film(start=35 * SECOND))
    bag(tmp_path / "in/bo", film(start=95 * SECOND))
    assert crates(read(tmp_path / "a.db", tmp_path / "in/ada")[1], 35 * SECOND) == FOUR
    assert "begins at 1970-01-01T00:00:35Z. --start says when it began" in caplog.text
    _, stored = read(tmp_path / "b.db", tmp_path / "in", start=START)
    assert crates(stored[:4]) == crates(stored[4:], T0 + MINUTE) == FOUR
    assert not read(tmp_path / "b.db", tmp_path / "in", start=START)[0].added
    assert read(tmp_path / "b.db", tmp_path / "in")[1] == stored
    read(tmp_path / "c.db", tmp_path / "in/ada", start=START)
    assert ("blue", 7) in frames_in_reach(tmp_path / "c.db")


def test_start_moves_a_dated_bag_only_if_it_can_mean_nothing_else(tmp_path, caplog):
    folder = bag(tmp_path / "b", film(start=T0 + DAY))
    assert crates(read(tmp_path / "a.db", folder, start=START)[1]) == FOUR
    video = write_video(tmp_path / "v.mp4", ["red"] * 4)
    _, stored = read(tmp_path / "b.db", folder, video, start=START)
    assert crates(stored[1:], T0 + DAY) == FOUR and "--start is not applied" in caplog.text


@pytest.mark.parametrize("ahead", [812 * SECOND - T0, 20 * SECOND])
def test_what_was_stored_by_wrong_stamps_is_not_doubled(tmp_path, ahead, caplog):
    folder = bag(tmp_path / "b", film(stamped=lambda at: at + ahead))
    _, stored = read(tmp_path / "m.db", folder, bag_time="stamped")
    assert crates(stored, T0 + ahead) == FOUR
    assert read(tmp_path / "m.db", folder)[1] == stored
    assert "is read with those times again" in caplog.text


def test_poses_and_private_areas_follow_the_mended_time(tmp_path):
    def since_boot(rows):
        for topic, t, message in rows:
            message.header.stamp.sec -= drives.at(-50) // SECOND
            yield topic, t, message

    folder = drives.write_bag(tmp_path / "b", since_boot(drives.camera()), drives.poses())
    _, stored, shown = drives.ingested(tmp_path / "m.db", folder, drives.site_team())
    assert set(shown) == set(range(20)) - set(range(5, 10)) and stored[-1].place == "hall"


@given(st.builds(Clock))
def test_a_clock_is_read_as_it_was_written(clock):
    assert Clock.parse(str(clock)) == clock
