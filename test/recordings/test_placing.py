"""Whose a video is and when it starts, as phones, dash cams and recorders tell it."""

import shutil
from types import SimpleNamespace

import pytest
from support.footage import NEW_YORK, T0, film, timeline
from support.recorded import ColourModels, run_ingest
from support.released import as_released

from egomas_ros.perception.speech.utterances import Utterance
from egomas_ros.recordings.convert import make_bags
from egomas_ros.recordings.videos import captioning
from egomas_ros.settings.team import Team
from egomas_ros.times import HOUR, SECOND

APPLE = "com.apple.quicktime.creationdate"
ANDROID = {"com.android.version": "14"}
GOPRO = {"handler_name": "GoPro AVC"}


def made(clock, day=10):
    return {"creation_time": f"2026-03-{day}T{clock}.000000Z"}


@pytest.mark.parametrize(
    ("name", "tags", "track", "doubt"),
    [
        ("clip.mp4", made("14:06:00") | ANDROID, {}, ""),
        ("clip.mp4", made("14:06:00"), {"handler_name": "VideoHandle"}, ""),
        ("IMG_0001.MOV", made("09:00:00", 12) | {APPLE: "2026-03-10T15:05:00+0100"}, {}, ""),
        ("PXL_20260310_140500123.mp4", made("14:06:00"), {}, ""),
        ("VID_20260310_100500.mp4", made("14:06:00") | ANDROID, {}, ""),
        ("VID_20260310_150500.mp4", made("14:06:00"), {}, "another time zone"),
        ("VID_20260310_140500.mp4", made("14:06:00") | ANDROID, {}, "another time zone"),
        ("20260310100500_01F.mp4", made("10:05:00"), {}, "taken as local"),
        ("dock_20260310_100500.mp4", made("09:12:44", 12), {}, "the name is believed"),
        ("x_20260312_091244.mov", {APPLE: "2026-03-10T10:05:00-0400"}, {}, "metadata is believed"),
        ("GH010001.MP4", made("10:05:00"), GOPRO, "GoPro"),
        ("WhatsApp Video 2026-03-10 at 10.05.00.mp4", {}, {}, "sent or saved"),
        ("1773151500.mp4", {}, {}, ""),
        ("1234567890.mp4", made("14:05:00"), {}, ""),
        ("2026-03-10/14/porch/05.00.mp4", {}, {}, ""),
        ("cam_2026-03-10T07:05:00-07:00.mp4", {}, {}, ""),
        ("rover_2026-03-10_1920x1080.mp4", made("14:05:00"), {}, ""),
        ("2026-03-10/12/01.mp4", made("14:05:00"), {}, "metadata is believed"),
        ("2026-03-10/10/05.mp4", {"creation_time": "2000-01-01T00:00:09Z"}, {}, "name is believed"),
        ("2026-03-10_10-05-00/dock.mp4", {}, {}, "its folder's"),
    ],
)
def test_the_true_start_is_found_and_any_doubt_is_said(tmp_path, caplog, name, tags, track, doubt):
    video = film(tmp_path / name, seconds=60, rate=1, tags=tags, track=track)
    _, stored = run_ingest(tmp_path / "m.db", video, zone=NEW_YORK)
    assert stored[0].start == T0
    assert doubt in caplog.text and bool(doubt) == bool(caplog.text)


@pytest.mark.parametrize(
    ("name", "doubt"),
    [("VID-20260310-WA0001.mp4", "noon"), ("20000101_000012.mp4", "may not have been set")],
)
def test_a_time_that_is_hardly_known_is_doubted(tmp_path, caplog, name, doubt):
    run_ingest(tmp_path / "m.db", film(tmp_path / name))
    assert doubt in caplog.text and "--start" in caplog.text


def dash_cam(folder):
    for number, colour in enumerate(("red", "green", "blue")):
        film(folder / f"202603101405{number}0_00000{number}F.MP4", [colour])
    return folder


def test_a_dash_cams_clips_and_lenses_are_one_agents(tmp_path):
    film(dash_cam(tmp_path / "van") / "20260310140500_000000R.MP4", ["blue"])
    _, stored = run_ingest(tmp_path / "m.db", tmp_path / "van")
    assert sorted(
        (seen.camera, *told) for seen, told in zip(stored, timeline(stored), strict=True)
    ) == [
        ("front", "van", 0, "red"),
        ("front", "van", 10, "green"),
        ("front", "van", 20, "blue"),
        ("rear", "van", 0, "blue"),
    ]
    _, alone = run_ingest(tmp_path / "one.db", tmp_path / "van/20260310140520_000002F.MP4")
    assert alone == stored[-1:]


def test_a_bag_holds_one_camera_and_says_so(tmp_path, caplog):
    film(dash_cam(tmp_path / "van") / "20260310140500_000000R.MP4")
    bags, _ = make_bags([tmp_path / "van"], tmp_path / "out", Team())
    assert [(bag.agent, bag.frames) for bag in bags] == [("van", 12), ("van_rear", 4)]
    assert "van_rear" in caplog.text


def test_a_name_that_a_recorder_uses_every_hour_gives_frames_of_their_own(tmp_path):
    for hour, colour in ((14, "red"), (15, "blue")):
        film(tmp_path / f"in/2026-03-10/{hour}/porch/05.00.mp4", [colour])
    _, stored = run_ingest(tmp_path / "m.db", tmp_path / "in", zone=NEW_YORK)
    assert timeline(stored) == [("porch", 0, "red"), ("porch", 3600, "blue")]
    assert stored[1].frame == "2026-03-10/15/porch/05.00.mp4#t=0.000"


def test_chapters_follow_one_another_even_if_they_are_given_apart(tmp_path):
    for name, colour in (("GOPR0007", "red"), ("GP010007", "green"), ("GP020007", "blue")):
        last = film(tmp_path / f"kayak/{name}.MP4", [colour], tags=made("14:05:00"))
    _, stored = run_ingest(tmp_path / "m.db", tmp_path / "kayak")
    assert timeline(stored) == [("kayak", 0, "red"), ("kayak", 2, "green"), ("kayak", 4, "blue")]
    assert run_ingest(tmp_path / "one.db", last)[1] == stored[-1:]


@pytest.mark.parametrize(
    ("names", "choices", "expected"),
    [
        (("a", "b"), {}, [("a", 0), ("b", 0)]),
        (("robot_1", "robot_2"), {}, [("robot_1", 0), ("robot_2", 0)]),
        (("x_20200101_000000", "x_20200101_000100"), {}, [("x", 0), ("x", 60)]),
        (("x_20200101_000000", "y_20200101_000100"), {}, [("x", 0), ("y", 0)]),
        (("x_part9", "x_part10"), {}, [("x", 0), ("x", 2)]),
        (("clip1", "clip2"), {"agent": "A"}, [("A", 0), ("A", 2)]),
        (("cam1", "cam2"), {"agent": "A"}, [("A", 0), ("A", 0)]),
    ],
)
def test_start_is_that_of_each_agents_first_clip(tmp_path, caplog, names, choices, expected):
    files = [film(tmp_path / f"{n}.mp4", [c]) for n, c in zip(names, ("red", "blue"), strict=True)]
    for _ in range(2):
        _, stored = run_ingest(tmp_path / "m.db", *files, start="2026-03-10T14:05", **choices)
        found = sorted(timeline(stored), key=lambda told: told[2] != "red")
        assert [told[:2] for told in found] == expected
    assert ("before another video" in caplog.text) == (expected[0] == expected[1])


def test_undated_clips_of_one_recorder_follow_one_another(tmp_path):
    for number, colour in enumerate(("red", "green")):
        film(tmp_path / f"drone/DJI_000{number}.MP4", [colour])
    _, (first, second) = run_ingest(tmp_path / "m.db", tmp_path / "drone")
    assert (first.agent, second.agent, second.start - first.start) == ("drone", "drone", 2 * SECOND)


@pytest.mark.parametrize("together", [True, False])
def test_videos_that_overlap_lose_no_records(tmp_path, together):
    files = [
        film(tmp_path / f"fleet/20260310_140500_{n}.mp4", tags={"title": n}) for n in ("1", "2")
    ]
    copy = shutil.copy(files[0], tmp_path / "fleet/20260310_140500_1 (1).mp4")
    for given in ([files] if together else [files[:1], files[1:]]) + [files[::-1], [copy]]:
        _, stored = run_ingest(tmp_path / "m.db", *given)
    assert sorted((o.agent, o.camera, o.start) for o in stored) == [
        ("fleet", "", T0),
        ("fleet", "2", T0),
    ]
    bags, _ = make_bags(files, tmp_path / "out", Team())
    assert [bag.agent for bag in bags] == ["fleet", "fleet_2"]


def test_clips_that_repeat_a_second_and_a_file_that_has_grown_are_one_cameras(tmp_path):
    film(tmp_path / "van/20260310_140500.mp4", seconds=10)
    for colours in (["green"], ["green", "blue"]):
        film(tmp_path / "van/20260310_140509.mp4", colours, seconds=10)
        _, stored = run_ingest(tmp_path / "m.db", tmp_path / "van")
    assert {o.camera for o in stored} == {""} and timeline(stored)[-1][2] == "blue"


@pytest.mark.parametrize(
    ("name", "shift"), [("20260310140500_01F.MP4", 0), ("PXL_20260310_140500123.mp4", 4 * HOUR)]
)
def test_what_was_stored_under_an_old_name_or_time_stays(tmp_path, caplog, name, shift):
    video, models = film(tmp_path / "van" / name, ["red", "blue"]), ColourModels()
    before = as_released(tmp_path / "m.db", video, shift)
    report, after = run_ingest(tmp_path / "m.db", video, zone=NEW_YORK, models=models)
    assert (after, report.repeated, models.calls) == (before, len(before), 0)
    assert f"stays with {video.stem}" in caplog.text


def test_speech_that_was_stored_under_an_old_name_and_time_stays(tmp_path, monkeypatch):
    def hear(chunks):
        return [Utterance(at + SECOND // 3, at + SECOND, sound) for at, sound in chunks]

    monkeypatch.setattr(captioning, "read_sound_track", lambda path: iter([(0, [0.0])]))
    monkeypatch.setattr(captioning, "utterances", hear)
    words, models = iter(["Hello.", "Hullo."]), ColourModels()
    scribe = SimpleNamespace(name="scribe", transcribe=lambda sound, language: next(words))
    models.transcriber = lambda: scribe
    video = film(tmp_path / "van/PXL_20260310_140500123.mp4")
    before = as_released(tmp_path / "m.db", video, 4 * HOUR + 123_000, slice(1, 2), models)
    _, after = run_ingest(tmp_path / "m.db", video, zone=NEW_YORK, models=models)
    assert [o for o in after if o.kind == "speech"] == before != []


def test_an_old_ingest_that_was_cut_short_goes_on_under_its_old_name(tmp_path):
    video = film(tmp_path / "van/20260310140500_01F.MP4", ["red", "blue"], seconds=30)
    as_released(tmp_path / "m.db", video, keep=slice(1))
    _, after = run_ingest(tmp_path / "m.db", video, zone=NEW_YORK)
    assert [(o.agent, o.text) for o in after] == [
        (video.stem, "A red wall."),
        (video.stem, "A blue wall."),
    ]


def test_a_folder_that_is_renamed_doubles_nothing(tmp_path):
    _, before = run_ingest(tmp_path / "m.db", dash_cam(tmp_path / "van"))
    shutil.move(tmp_path / "van", tmp_path / "archive")
    assert run_ingest(tmp_path / "m.db", tmp_path / "archive")[1] == before
