import struct
from datetime import date

import numpy as np
import pytest
from support.recorded import ColourModels, picture, run_ingest, write, write_video

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.times import SECOND, Calendar, find_zone

PARIS = Calendar(find_zone("Europe/Paris"), date(2024, 1, 1))
SCENES = ["red"] * 40 + ["blue"] * 20 + ["green"] * 4  # 32 s.
TAGS = {"creation_time": "2026-05-01T08:00:00.000000Z"}


@pytest.mark.parametrize(
    ("name", "choices", "agent", "start"),
    [
        ("dock.mp4", {}, "dock", "2026-05-01 10:00"),
        ("v_20260310_140500.mp4", {"agent": "Ada"}, "Ada", "2026-03-10 14:05"),
        (
            "v_20260310_140500.mp4",
            {"agent": "A", "start": "2026-07-01T09:00"},
            "A",
            "2026-07-01 09:00",
        ),
        ("DAY2_A3_TASHA_11094208.mp4", {}, "Tasha", "2024-01-02 11:09"),
    ],
)
def test_whose_a_video_is_and_when_it_starts(tmp_path, name, choices, agent, start):
    video = write_video(tmp_path / name, ["red"] * 2, tags=TAGS)
    _, (found,) = run_ingest(tmp_path / "m.db", video, zone="Europe/Paris", **choices)
    assert (found.agent, PARIS.minute(found.start)) == (agent, start)


def test_captions_say_where_their_frames_are(tmp_path):
    video = write_video(tmp_path / "dock.mp4", SCENES, tags=TAGS)
    _, stored = run_ingest(tmp_path / "m.db", video)
    assert [(o.text, o.frame, (o.end - o.start) // SECOND) for o in stored] == [
        ("A red wall.", "dock.mp4#t=0.000", 19),
        ("A blue wall.", "dock.mp4#t=20.500", 9),
        ("A green wall.", "dock.mp4#t=30.500", 1),
    ]
    assert (stored[1].extra["file"], stored[1].extra["offset"]) == (str(video), "20.500")


def test_undated_videos_share_a_stored_start(tmp_path, monkeypatch, caplog):
    one = write_video(tmp_path / "one.mp4", SCENES)
    two = write_video(tmp_path / "two.mp4", ["blue"] * 2)
    with caplog.at_level("INFO"):
        _, first = run_ingest(tmp_path / "m.db", one, two)
    assert first[0].start == first[1].start and "Start of 2 videos" in caplog.text
    monkeypatch.setattr("time.time_ns", lambda: first[0].start + 10**15)
    models = ColourModels()
    report, second = run_ingest(tmp_path / "m.db", two, one, models=models)
    assert (report.added, models.calls, second) == (0, 0, first)


def test_a_stopped_ingest_goes_on_even_if_the_models_words_vary(tmp_path):
    class Failing(ColourModels):
        def caption(self, images, **options):
            if self.calls == 4:
                raise UnavailableError("the server has gone")
            return super().caption(images, **options)

    shades = [("red", 1), ("blue", 1), ("green", 1), ("red", 2), ("blue", 2)]
    frames = [picture(colour) // dimmed for colour, dimmed in shades for _ in range(10)]
    video = write_video(tmp_path / "dock.mp4", frames, tags=TAGS)
    with pytest.raises(UnavailableError):
        run_ingest(tmp_path / "m.db", video, models=Failing())
    _, stored = run_ingest(tmp_path / "m.db", video, models=ColourModels(" again"))
    before, after = ["A red wall.", "A blue wall.", "A green wall."], "A {} wall again."
    assert [o.text for o in stored] == [*before, after.format("red"), after.format("blue")]


def test_a_phones_rotation_is_applied(tmp_path):
    left_red = np.concatenate([picture("red", 48, 32), picture("blue", 48, 32)], axis=1)
    video = write_video(tmp_path / "phone.mp4", [left_red] * 2)
    data = bytearray(video.read_bytes())
    matrix = data.index(b"tkhd") + 44
    clockwise = (0, 1 << 16, 0, -1 << 16, 0, 0, 0, 0, 1 << 30)  # What a phone held upright writes.
    data[matrix : matrix + 36] = struct.pack(">9i", *clockwise)
    video.write_bytes(data)
    pixels = next(read_frames(video))[1]()
    assert pixels.shape == (64, 48, 3)
    assert (pixels[5, 5].argmax(), pixels[-5, 5].argmax()) == (0, 2)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv"])
def test_damaged_videos_are_reported_and_the_rest_is_kept(tmp_path, name):
    noise = np.random.default_rng(0).integers(0, 255, (60, 48, 64, 3), np.uint8)
    cut = write_video(tmp_path / "in" / name, noise, options={"movflags": "faststart"})
    cut.write_bytes(cut.read_bytes()[: cut.stat().st_size // 2])
    write(tmp_path / "in/junk.mp4", "not a video")
    write_video(tmp_path / "in/good.mp4", ["red"] * 2)
    report, stored = run_ingest(tmp_path / "m.db", tmp_path / "in")
    assert {o.agent for o in stored} == {"cut", "good"}
    junk, short = report.problems.examples
    assert "junk.mp4: it cannot be read as a video" in junk and "cut short after" in short


@pytest.mark.parametrize("name", ["dock.mp4", "dock.mkv"])
def test_a_tag_that_is_not_utf8_does_no_harm(tmp_path, name):
    video = write_video(tmp_path / name, ["red"] * 2, tags={**TAGS, "title": "Cafe noir"})
    data = video.read_bytes()
    assert b"Cafe noir" in data
    video.write_bytes(data.replace(b"Cafe noir", "Café noir".encode("latin-1")))
    report, (found,) = run_ingest(tmp_path / "m.db", video)
    assert (found.text, PARIS.minute(found.start)) == ("A red wall.", "2026-05-01 10:00")
    assert not report.problems.examples


def test_a_missing_video_is_an_input_error(tmp_path):
    with pytest.raises(InputError):
        next(read_frames(tmp_path / "none.mp4"))
