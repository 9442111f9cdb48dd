"""Ingesting again doubles nothing, although settings and releases move places, times and names."""

import pytest
from support.drives import camera, ingested, note, poses, site_team, view, write_bag
from support.recorded import write_log, write_video
from support.rig import elsewhere
from support.stage import PaintModels, cup, draw, happened, stage_team, upright

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.ingesting import ingest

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


def visits(folder):
    there = [[upright("red", 140)] if 3 <= second % 10 < 7 else [] for second in range(25)]
    return write_video(folder / "ada.mp4", [draw(cup(20), *shapes) for shapes in there], rate=1)


def staged(memory, video, team):
    models = PaintModels()
    with MemoryWriter(memory, team, holder="a test") as writer:
        ingest([video], writer, team, choices=Choices(start="2026-03-10T09:00"), models=models)
        return list(writer.memory.observations()), models.paint.frames + models.viewer.captions


@pytest.mark.parametrize(("first", "second"), [(True, True), (False, True), (True, False)])
def test_stages_that_are_on_or_off_the_second_time(tmp_path, first, second):
    video = visits(tmp_path)
    before, _ = staged(tmp_path / "m.db", video, stage_team(things=first))
    assert ("facts" in before[0].extra) == first
    assert staged(tmp_path / "m.db", video, stage_team(things=second)) == (before, 0)


def test_an_ingest_with_stages_that_was_cut_short_goes_on_from_there(tmp_path):
    video, team = visits(tmp_path), stage_team()
    whole, _ = staged(tmp_path / "whole.db", video, team)
    begun = [seen for seen in whole if seen.start < whole[0].start + 10 * 10**9]
    with MemoryWriter(tmp_path / "m.db", team, holder="a test") as writer:
        writer.add(begun)
    after, _ = staged(tmp_path / "m.db", video, team)
    assert after[: len(begun)] == begun and after[len(begun)].start == begun[-1].end + 10**9
    assert happened(after)[-2:] == happened(whole)[-2:]
