"""Bags played to real nodes give the memory that ingest gives."""

import pytest
from support import crates
from support.recorded import run_ingest, write_log, write_video
from support.ros_team import wait_for

from egomas_ros.memory.reader import Memory
from egomas_ros.messages import read_time
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.convert import make_bags
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

pytestmark = pytest.mark.ros

AGENTS = ["Ada One", "Bo"]
MORNING = 1_773_133_200  # 2026-03-10 09:00 UTC.


def bags_of(folder, *sources, **choices):
    team = Team(time_zone="Asia/Tokyo", first_day="2026-03-08")
    make_bags(sources, folder / "bags", team, choices=Choices(**choices))
    return str(folder / "bags")


def log_at(folder, offsets):
    lines = [
        {"agent": AGENTS[n % 2], "start": MORNING + offset, "text": f"Crate {n} is on the belt."}
        for n, offset in enumerate(offsets)
    ]
    return write_log(folder / "log.jsonl", lines)


def start_team(team, agents):
    team.start("memory", use_sim_time=True)
    team.start("captioner", robots=agents, use_sim_time=True)


def test_three_days_of_text_give_what_ingest_gives(make_team, tmp_path):
    log = log_at(tmp_path, [n // 200 * 86_400 + n % 200 * 7 for n in range(600)])
    team = make_team(time_zone="")
    # It starts before the team, and must wait for it rather than lose the first messages.
    replay = team.start("replay", bags=bags_of(tmp_path, log), rate=0.0)
    start_team(team, AGENTS)
    assert replay.wait(180) == 0

    _, observations = run_ingest(tmp_path / "ingested.db", log, zone="Asia/Tokyo", events="facts")
    replayed = Memory(team.settings.memory_file)
    assert len(observations) == 600
    assert list(replayed.observations()) == observations
    assert list(replayed.events()) == list(Memory(tmp_path / "ingested.db").events()) != []
    assert replayed.calendar.zone.key == "Asia/Tokyo"
    assert replayed.calendar.day_number(observations[0].start) == 3


def test_private_hours_follow_the_zone_that_the_bags_give_the_memory(make_team, tmp_path):
    log = log_at(tmp_path, [0, 10, 3600, 3610, 7200, 7210])  # From 18:00 in Tokyo.
    team = make_team(time_zone="", privacy={"hours": ["09:00-09:30", "19:00-20:00"]})
    start_team(team, AGENTS)
    assert team.start("replay", bags=bags_of(tmp_path, log), rate=0.0).wait(180) == 0
    assert [seen.start // SECOND - MORNING for seen in team.stored(4)] == [0, 10, 7200, 7210]


def test_a_rate_paces_the_robots_in_step_with_the_clock_and_skips_the_night(make_team, tmp_path):
    offsets = [0, 10, 20, 30, 86_400, 86_410]
    team = make_team()
    clock = team.listen("rosgraph_msgs/msg/Clock", "/clock", lambda m: read_time(m.clock))
    replay = team.start("replay", bags=bags_of(tmp_path, log_at(tmp_path, offsets)), rate=20.0)
    wait_for(lambda: clock)  # It plays once the team is there, whether or not we have found it.
    start_team(team, AGENTS)
    assert replay.wait(180) == 0

    assert [seen.start // SECOND - MORNING for seen in team.stored(6)] == offsets
    wait_for(lambda: clock[-1] == (MORNING + offsets[-1]) * SECOND)
    assert clock == sorted(clock)
    # At full speed the clock would only ever show the times of messages.
    between = {at / SECOND - MORNING for at in clock} - set(offsets)
    assert between and all(0 < at < 30 or 86_400 < at < 86_410 for at in between)


def test_at_full_speed_a_slow_model_loses_no_keyframe(make_team, tmp_path):
    colours = ["red", "green", "blue"] * 4
    video = write_video(tmp_path / "Bo.mp4", colours, rate=1)
    team = make_team(captioner={"period": 0.5, "queue": 2})
    team.vlm.delay = 0.1
    bags = bags_of(tmp_path, video, start="2026-03-10T09:00:00Z")
    start_team(team, ["Bo"])
    assert team.start("replay", bags=bags, rate=0.0).wait(180) == 0

    stored = team.stored(12)
    assert [seen.text.split()[1] for seen in stored] == colours
    assert [seen.start // SECOND - MORNING for seen in stored] == list(range(12))


def test_split_video_with_wrong_stamps_and_a_cut_end_is_played(make_team, tmp_path):
    def since_boot(at, data):
        return crates.packed(at - crates.T0 + SECOND, data, "h265")

    rows = [("/front/video", at, since_boot(at, data)) for at, data in crates.packets("libx265")]
    crates.lone(tmp_path / "bags/bo_0.mcap", rows[:10])
    crates.lone(tmp_path / "bags/bo_1.mcap", rows[10:])
    (tmp_path / "bags/bo_2.mcap").touch()
    team = make_team(robots=[{"name": "bo", "cameras": {"front": "/front/video"}}])
    start_team(team, ["bo"])
    replay = team.start("replay", bags=str(tmp_path / "bags"), rate=0.0)
    assert replay.wait(180) == 0

    assert team.vlm.calls == 4 and team.stored(1)[0].start == crates.T0
    assert "bo_2.mcap: it is empty" in replay.log.read_text()
    assert "went by the record time" in replay.log.read_text()


@pytest.mark.parametrize(
    ("rate", "cause"), [(1.0, "holds no bag with images"), (-1.0, "rate: give a speed")]
)
def test_bad_input_ends_it_with_one_line(make_team, tmp_path, rate, cause):
    (tmp_path / "empty").mkdir()
    replay = make_team().start("replay", bags=str(tmp_path / "empty"), rate=rate)
    assert replay.wait(60) == 2
    assert cause in replay.log.read_text() and "Traceback" not in replay.log.read_text()
