"""Ingesting again doubles nothing, although settings and releases move places, times and names."""

import pytest
from support.drives import camera, ingested, note, poses, site_team, view, write_bag
from support.recorded import write_log
from support.rig import elsewhere

from egomas_ros.memory.writer import MemoryWriter

BARE = site_team(private=(), areas=[], captioner={"period": 3})


@pytest.mark.parametrize("private", [(), ("bathroom",)])
@pytest.mark.parametrize("shows", [view, lambda t: view(0), lambda t: elsewhere(round(t * 4))])
def test_areas_that_would_move_the_keyframes(tmp_path, shows, private):
    bag = write_bag(tmp_path / "b", camera(shows=shows), poses(), note(12, "Docked."))
    _, before, _ = ingested(tmp_path / "m.db", bag, BARE)
    team = site_team(private=private, captioner={"period": 3})
    report, after, shown = ingested(tmp_path / "m.db", bag, team)
    assert (after, shown) == (before, [])
    assert report.repeated + report.turned_away == len(before)


def test_an_ingest_with_areas_that_was_cut_short_is_finished_exactly(tmp_path):
    bag, team = write_bag(tmp_path / "b", camera(), poses()), site_team()
    _, whole, _ = ingested(tmp_path / "whole.db", bag, team)
    with MemoryWriter(tmp_path / "m.db", team, holder="a test") as writer:
        writer.add(whole[:12])
    assert ingested(tmp_path / "m.db", bag, team)[1] == whole


def test_an_area_that_is_no_longer_private_is_filled_in(tmp_path):
    bag = write_bag(tmp_path / "b", camera(), poses())
    _, before, _ = ingested(tmp_path / "m.db", bag, site_team())
    _, after, shown = ingested(tmp_path / "m.db", bag, site_team(private=()))
    assert {6, 7, 8} <= set(shown) <= {5, 6, 7, 8, 9}
    assert [o for o in after if o in before] == before


def test_two_robots_are_told_apart_unless_they_were_stored_as_one(tmp_path):
    streams = camera("/spot/camera/image"), camera("/scamp/camera/image"), note(3, "Hi.", "/notes")
    bag = write_bag(tmp_path / "b", *streams)
    _, stored, _ = ingested(tmp_path / "new.db", bag, BARE)
    assert {(o.agent, o.camera) for o in stored} == {
        ("spot", "/spot/camera/image"),
        ("scamp", "/scamp/camera/image"),
        ("b", ""),
    }
    _, before, _ = ingested(tmp_path / "m.db", bag, BARE, agent="spot")
    assert ingested(tmp_path / "m.db", bag, BARE)[1:] == (before, [])


def test_a_log_whose_poses_now_have_places(tmp_path):
    line = {"agent": "a", "start": "2026-03-10T14:05", "text": "A mug.", "pose": {"x": 12, "y": 1}}
    log = write_log(tmp_path / "l.jsonl", [line])
    _, before, _ = ingested(tmp_path / "m.db", log, BARE)
    report, after, _ = ingested(tmp_path / "m.db", log, site_team())
    assert (after, report.repeated) == (before, 1)


def test_a_damaged_log_that_was_stored_as_utf8(tmp_path):
    log = tmp_path / "l.csv"
    log.write_bytes(
        "agent,start,text\nZoë,2026-03-10,A café.\n".encode() + b"a,2026-03-11,m\xffg\n"
    )
    _, before, _ = ingested(tmp_path / "m.db", log, BARE, encoding="utf-8")
    report, after, _ = ingested(tmp_path / "m.db", log, BARE)
    assert (after, report.repeated, report.problems.count) == (before, 1, 1)
