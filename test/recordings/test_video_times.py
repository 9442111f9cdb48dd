"""The time of each frame within a file, and files that cannot be read."""

import random
from itertools import islice

import av
import numpy as np
import pytest
from support.footage import T0, film, joined, timeline
from support.recorded import run_ingest

from egomas_ros.perception.video.reading import Timeline, frame_at, read_frames, video_length
from egomas_ros.recordings.videos import captioning
from egomas_ros.recordings.videos.camera import VideoCamera
from egomas_ros.recordings.videos.clips import Clip
from egomas_ros.times import MINUTE, SECOND

COLOURS = ("red", "green", "blue")
B_FRAMES = {"preset": "fast", "bf": "3", "g": "8"}


def assert_fetched_as_read(video):
    for offset, pixels in read_frames(video):
        found, again = frame_at(video, offset)
        assert found == offset and np.array_equal(again, pixels())


@pytest.mark.parametrize(
    ("suffix", "codec", "form"),
    [
        ("h264", "libx264", "h264"),
        ("264", "libx264", "h264"),
        ("h265", "libx265", "hevc"),
        ("asf", "mpeg4", "asf"),
        ("dav", "libx264", "mpeg"),
        ("tmp", "libx264", "mp4"),
        ("rec", "libx264", "mpegts"),
    ],
)
def test_other_extensions_are_read_at_their_own_rate(tmp_path, caplog, suffix, codec, form):
    path = tmp_path / f"in/pi_20260310_140500.{suffix}"
    video = film(path, COLOURS, seconds=3, rate=5, codec=codec, form=form)
    _, stored = run_ingest(tmp_path / "m.db", video.parent)
    assert [(at // 3, colour) for _, at, colour in timeline(stored)] == list(enumerate(COLOURS))
    assert abs(video_length(video) - 9 * SECOND) < SECOND and not caplog.text


def test_a_raw_stream_that_states_no_rate_is_doubted(tmp_path, caplog):
    video = film(tmp_path / "pi_20260310_140500.mjpg", codec="mjpeg", form="mjpeg")
    assert run_ingest(tmp_path / "m.db", video)[1][0].start == T0
    assert "states no frame rate, so 25 a second is assumed" in caplog.text


def test_a_raw_stream_that_was_stored_at_25_a_second_is_looked_at_so(tmp_path):
    video = film(tmp_path / "pi.h264", COLOURS, seconds=3, rate=5, form="h264")
    now, then = (VideoCamera(video, "", clock=clock) for clock in ("mended", ""))
    shown = [camera.pixels(3 * SECOND // 2, lambda stamp: True) for camera in (now, then)]
    assert [pixels[20, 20].argmax() for pixels in shown] == [0, 2]


@pytest.mark.parametrize("options", [{}, B_FRAMES])
@pytest.mark.parametrize("starts", [(0, 0, 0), (30, 5, 9000), (5000, 0, 70000)])
def test_joined_files_run_on_and_give_the_same_frames_again(tmp_path, caplog, starts, options):
    parts = [
        film(tmp_path / f"{colour}.ts", [colour], seconds=3, start=start, options=options)
        for colour, start in zip(COLOURS, starts, strict=True)
    ]
    video = joined(tmp_path / "cam_20260310_140500.ts", *parts)
    assert [offset for offset, _ in read_frames(video)] == [n * SECOND // 2 for n in range(18)]
    assert video_length(video) == 9 * SECOND
    assert_fetched_as_read(video)
    report, stored = run_ingest(tmp_path / "m.db", video)
    assert [(at // 3, colour) for _, at, colour in timeline(stored)] == list(enumerate(COLOURS))
    assert "its timestamps jump" in caplog.text and not report.problems.count


@pytest.mark.parametrize("suffix", ["mp4", "mkv", "flv"])
def test_joined_files_that_cannot_be_read_on_are_reported(tmp_path, suffix):
    parts = [film(tmp_path / f"{colour}.{suffix}", [colour]) for colour in COLOURS]
    report, stored = run_ingest(tmp_path / "m.db", joined(tmp_path / f"all.{suffix}", *parts))
    assert (
        stored[0].text == "A red wall." and "another file is joined" in report.problems.examples[0]
    )


def test_a_clock_that_wraps_is_no_jump(tmp_path):
    video, doubts = film(tmp_path / "a.ts", COLOURS, start=2**33 // 90_000 - 2), []
    offsets = [offset for offset, _ in read_frames(video, doubt=doubts.append)]
    assert (offsets, doubts) == ([n * SECOND // 2 for n in range(12)], [])
    assert_fetched_as_read(video)


def test_a_short_gap_is_kept_and_said(tmp_path):
    parts = film(tmp_path / "a.ts"), film(tmp_path / "b.ts", ["blue"], start=60)
    video, doubts = joined(tmp_path / "c.ts", *parts), []
    assert [at for at, _ in read_frames(video, doubt=doubts.append)][4] == MINUTE
    assert doubts == ["its timestamps jump ahead by 58.5 s at 2.0 s; the gap is kept"]
    assert_fetched_as_read(video)


def test_a_stream_that_begins_between_keyframes_gives_the_same_frames_again(tmp_path):
    video = film(tmp_path / "a.ts", COLOURS, seconds=4)
    video.write_bytes(video.read_bytes()[188 * 9 :])
    for offset, pixels in islice(read_frames(video), 12):
        assert np.array_equal(frame_at(video, offset)[1], pixels())


def test_any_timestamps_give_time_that_hardly_runs_back():
    chance = random.Random(0)
    for _ in range(200):
        line, stamp, latest = Timeline(loose=True), 0, None
        for _ in range(50):
            stamp += chance.choice([SECOND, SECOND, chance.randint(-(10**14), 10**14)])
            mended = line.take(stamp, SECOND)
            assert latest is None or -SECOND < mended - latest <= 10 * MINUTE
            latest = mended


@pytest.mark.parametrize("second", [(0, 1, 2, 3), (0, 0, 0, 1), (9000, 9001, 9002, 9003)])
def test_sound_runs_on_as_the_frames_do(tmp_path, monkeypatch, second):
    pieces = [(at * SECOND, np.zeros(16_000, np.float32)) for at in (0, 1, 2, 3, *second)]
    monkeypatch.setattr(captioning, "read_sound_track", lambda path: iter(pieces))
    heard = captioning._sound(Clip(film(tmp_path / "a.ts"), "a", T0, 0))
    assert [(stamp - T0) // SECOND for stamp, _ in heard] == list(range(8))


@pytest.mark.parametrize("share", [0.1, 0.4, 0.6, 0.8])
def test_an_unfinished_recording_is_called_that(tmp_path, share):
    video = film(tmp_path / "dash.mp4", COLOURS)
    video.write_bytes(video.read_bytes()[: int(video.stat().st_size * share)])
    report, _ = run_ingest(tmp_path / "m.db", video)
    (problem,) = report.problems.examples
    assert "was not finished" in problem and "untrunc" in problem


def test_a_second_video_track_is_named(tmp_path, caplog):
    with av.open(str(tmp_path / "both.mp4"), "w") as container:
        for stream in [container.add_stream("mpeg4", rate=2) for _ in range(2)]:
            stream.width, stream.height = 64, 48
        for stream in container.streams:
            for _ in range(4):
                container.mux(stream.encode(av.VideoFrame(64, 48)))
            container.mux(stream.encode())
    run_ingest(tmp_path / "m.db", tmp_path / "both.mp4")
    assert "only the first of its video tracks" in caplog.text
