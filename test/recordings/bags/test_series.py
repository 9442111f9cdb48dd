"""One robot's files are one agent, and two robots' files are two."""

from dataclasses import replace

import pytest
from support import drives
from support.crates import FOUR, T0, bag, bag1, crates, film, lone, read

from egomas_ros.recordings.bags import series
from egomas_ros.recordings.replay import bag_agents
from egomas_ros.times import DAY, MINUTE


def splits(folder, names):
    folder.mkdir(parents=True, exist_ok=True)
    write = bag1 if names[0].endswith(".bag") else lone
    return [write(folder / name, film()[8 * n : 8 * n + 8]) for n, name in enumerate(names)]


def agents(stored):
    return sorted({seen.agent for seen in stored})


@pytest.mark.parametrize(
    "names",
    [
        ["patrol_0.mcap", "patrol_1.mcap", "patrol_2.mcap"],
        ["patrol_9.bag", "patrol_10.bag", "patrol_11.bag"],
        [f"patrol_2026-03-10-14-05-0{4 * n}_{n}.bag" for n in range(3)],
        [f"{n}_patrol_2026_03_10-14_05_0{4 * n}.mcap" for n in range(3)],
    ],
)
def test_splits_are_one_recording_however_they_are_given(tmp_path, names):
    files = splits(tmp_path / "in", names)
    report, stored = read(tmp_path / "a.db", tmp_path / "in")
    assert (agents(stored), crates(stored), report.problems.count) == (["patrol"], FOUR, 0)
    assert read(tmp_path / "b.db", *reversed(files))[1] == stored
    assert agents(read(tmp_path / "c.db", files[1])[1]) == ["patrol"]
    assert read(tmp_path / "a.db", files[1])[1] == stored
    assert bag_agents(tmp_path / "in") == ["patrol"]


@pytest.mark.parametrize("later", [0, DAY])
def test_numbered_robots_are_no_splits(tmp_path, later):
    lone(tmp_path / "in/robot_0.mcap", film())
    lone(tmp_path / "in/robot_1.mcap", film(start=T0 + later))
    assert agents(read(tmp_path / "m.db", tmp_path / "in")[1]) == ["robot_0", "robot_1"]


@pytest.mark.parametrize(("prefix", "agent"), [("rosbag2", "ada"), ("night_round", "night_round")])
def test_a_recorders_bags_are_one_agent(tmp_path, prefix, agent):
    for minute in (5, 6):
        start = T0 + (minute - 5) * MINUTE
        bag(tmp_path / f"ada/{prefix}_2026_03_10-14_0{minute}_00", film(start=start))
    _, stored = read(tmp_path / "m.db", tmp_path / "ada")
    assert agents(stored) == [agent] and len(stored) == 8


def test_bags_that_were_recorded_at_once_are_of_two_robots(tmp_path):
    names = ["rosbag2_2026_03_10-14_05_00", "rosbag2_2026_03_10-14_05_01"]
    for name in names:
        bag(tmp_path / "site" / name, film())
    assert agents(read(tmp_path / "m.db", tmp_path / "site")[1]) == names


def test_splits_that_were_stored_as_agents_keep_their_names(tmp_path, monkeypatch, caplog):
    files = splits(tmp_path / "in", ["patrol_0.mcap", "patrol_1.mcap", "patrol_2.mcap"])
    with monkeypatch.context() as before:
        before.setattr(series, "_follows", lambda *files: False)
        _, stored = read(tmp_path / "m.db", *files)
    assert agents(stored) == ["patrol_0", "patrol_1", "patrol_2"]
    report, again = read(tmp_path / "m.db", tmp_path / "in")
    assert again == stored and not report.added
    assert "as patrol_0, patrol_1, patrol_2 stays so named" in caplog.text


def test_a_pose_holds_across_splits_but_not_across_a_missing_one(tmp_path):
    """The robot is in the bathroom from 5 s on, and AMCL is silent while it stands."""
    poses = [row for row in drives.poses() if row[1] < 1 or 5.5 < row[1] < 6]
    rows = [(topic, drives.at(t), message) for topic, t, message in (*drives.camera(), *poses)]
    for number in range(4):
        span = range(drives.at(5 * number), drives.at(5 * number + 5))
        lone(tmp_path / f"b/b_{number}.mcap", [row for row in rows if row[1] in span])
    team = drives.site_team(areas=[{"name": "bathroom", "corners": [[4.9, 0], [9.9, 3]]}])
    assert max(drives.ingested(tmp_path / "a.db", tmp_path / "b", team)[2]) in (4, 5)
    (tmp_path / "b/b_1.mcap").unlink()
    assert max(drives.ingested(tmp_path / "b.db", tmp_path / "b", team)[2]) <= 2


def test_a_bag_that_gets_its_metadata_back_is_not_doubled(tmp_path):
    metadata = bag(tmp_path / "b", film()) / "metadata.yaml"
    text = metadata.read_text()
    metadata.unlink()
    _, stored = read(tmp_path / "m.db", tmp_path / "b")
    metadata.write_text(text)
    _, again = read(tmp_path / "m.db", tmp_path / "b")
    assert [replace(o, extra={}) for o in again] == [replace(o, extra={}) for o in stored]


def test_robots_in_a_folder_of_their_name_are_told_apart(tmp_path):
    (tmp_path / "rover").mkdir()
    for number in (1, 2):
        bag1(tmp_path / f"rover/rover_{number}.bag", film())
    assert agents(read(tmp_path / "m.db", tmp_path / "rover")[1]) == ["rover_1", "rover_2"]


@pytest.mark.parametrize(
    "names", [("ada_1", "ada_2"), ("ada_2026-03-10-14-05-00_0", "ada_2026-03-11-14-05-00_0")]
)
def test_two_days_in_a_folder_are_one_agent_and_two_recordings(tmp_path, names):
    for day, name in enumerate(names):
        lone(tmp_path / f"ada/{name}.mcap", film(start=T0 + day * DAY))
    found = list(series.find_series((tmp_path / "ada").iterdir()))
    assert [(one.name, len(one.files)) for one in found] == [("ada", 1)] * 2


def test_the_spare_that_reindexing_leaves_is_left_out_aloud(tmp_path, caplog):
    for name in ("run.bag", "run.orig.bag"):
        bag1(tmp_path / name, film())
    assert crates(read(tmp_path / "m.db", *tmp_path.glob("*.bag"))[1]) == FOUR
    assert "run.orig.bag: left out, as a spare copy of run.bag" in caplog.text
