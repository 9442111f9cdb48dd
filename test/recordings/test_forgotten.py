"""Ingesting again brings nothing forgotten back, and turns nothing else away."""

import shutil

import pytest
from support.footage import NEW_YORK, film, photo, timeline
from support.recorded import egomas, run_ingest
from support.released import as_released

from egomas_ros.times import HOUR, SECOND, Calendar, find_zone

COLOURS = ("red", "green", "blue")


def forget(memory, *scope):
    done = egomas("forget", "--memory", memory, *scope, "--yes")
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("name", "shift", "scope"),
    [
        ("PXL_20260310_140500123", 4 * HOUR, ("--agent", "PXL_20260310_140500123")),
        ("PXL_20260310_140500123", 4 * HOUR, ("--since", "2026-03-10T18:00Z")),
        ("rover_2026-03-10_1920x1080", 22 * HOUR // 3, ("--since", "2026-03-10T23:00Z")),
    ],
)
def test_what_was_forgotten_under_an_old_name_or_time_stays_away(tmp_path, name, shift, scope):
    video = film(tmp_path / f"van/{name}.mp4")
    as_released(tmp_path / "m.db", video, shift)
    forget(tmp_path / "m.db", *scope)
    for _ in range(2):
        report, after = run_ingest(tmp_path / "m.db", video, zone=NEW_YORK)
        assert (after, report.turned_away) == ([], 1)


@pytest.mark.parametrize("named", [(), ("--agent", "patrol_20260310_100500")])
def test_an_old_forget_takes_only_its_span_from_a_new_video(tmp_path, named):
    other = film(tmp_path / "old/patrol_20260310_100500.mp4")
    as_released(tmp_path / "m.db", other)
    forget(
        tmp_path / "m.db", "--since", "2026-03-10T14:00Z", "--until", "2026-03-10T14:05:01Z", *named
    )
    video = film(tmp_path / other.name, COLOURS, seconds=10)
    agent = video.stem if named else "patrol"
    for _ in range(2):
        _, stored = run_ingest(tmp_path / "m.db", video, zone=NEW_YORK)
        assert timeline(stored) == [(agent, 10.5, "green"), (agent, 20.5, "blue")]


def undated(folder, number, suffix):
    path, colour = folder / f"FILE000{number}.{suffix}", COLOURS[number % 3]
    if suffix == "jpg":
        return photo(path, colour, ImageUniqueID=str(number))
    return film(path, [colour], codec="mjpeg", tags={"title": str(number)})


@pytest.mark.parametrize(("suffix", "length"), [("avi", 2 * SECOND), ("jpg", SECOND)])
def test_undated_files_keep_their_starts_as_a_loop_recorder_goes_on(tmp_path, suffix, length):
    memory, van = tmp_path / "m.db", tmp_path / "van"
    files = [undated(van, number, suffix) for number in range(3)]
    _, (first, second, third) = run_ingest(memory, van)
    moment = Calendar(find_zone("UTC"), None).iso(second.start)
    forget(memory, "--since", moment, "--until", moment)
    files[0].unlink()
    undated(van, 3, suffix)
    _, stored = run_ingest(memory, van)
    assert [o.start for o in stored] == [first.start, third.start, third.start + length]
    shutil.rmtree(van)
    _, stored = run_ingest(memory, undated(van, 4, suffix))
    assert len(stored) == 4 and stored[-1].start >= third.start + 2 * length


@pytest.mark.parametrize(
    ("make", "name"), [(film, "20260310_140500_F.mp4"), (photo, "IMG_20260310_140500.jpg")]
)
def test_forgetting_outlasts_a_folders_name(tmp_path, make, name):
    make(tmp_path / "car" / name)
    run_ingest(tmp_path / "m.db", tmp_path / "car")
    forget(tmp_path / "m.db", "--agent", "car")
    moved = shutil.move(tmp_path / "car", tmp_path / "backup")
    report, stored = run_ingest(tmp_path / "m.db", moved)
    assert (stored, report.turned_away) == ([], 1)
    assert timeline(run_ingest(tmp_path / "m.db", moved, agent="Ada")[1]) == [("Ada", 0, "red")]
