import io

import numpy as np
import pillow_heif
import pytest
from PIL import Image
from support.footage import NEW_YORK, T0, film, photo, timeline
from support.recorded import ColourModels, picture, run_ingest, write, write_log
from support.stage import PaintModels, cup, draw, stage_team, upright

from egomas_ros.answering.inquiry import Resources
from egomas_ros.facts import facts_of
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.recordings.convert import make_bags
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.recordings.ingesting import ingest
from egomas_ros.recordings.photos.files import photo_pixels
from egomas_ros.settings.team import Team
from egomas_ros.times import SECOND

COLOURS = ("red", "green", "blue")
TAKEN = "2026:03:10 10:05:00"


def album(folder, name="IMG_20260310_14050{}.jpg"):
    for number, colour in enumerate(COLOURS):
        photo(folder / name.format(number), colour)
    return folder


@pytest.mark.parametrize("suffix", ["jpg", "JPEG", "png", "tiff", "webp", "bmp"])
def test_a_folder_is_one_agent_and_is_read_once(tmp_path, suffix):
    folder = album(tmp_path / "ada", f"IMG_20260310_14050{{}}.{suffix}")
    _, stored = run_ingest(tmp_path / "m.db", folder)
    assert timeline(stored) == [("ada", at, colour) for at, colour in enumerate(COLOURS)]
    report, again = run_ingest(tmp_path / "m.db", folder, models=(models := ColourModels()))
    assert (again, report.repeated, models.calls) == (stored, 3, 0)


def test_heic(tmp_path):
    pillow_heif.register_heif_opener()
    file = photo(tmp_path / "ada/IMG_0001.HEIC", "blue", orientation=6, DateTimeOriginal=TAKEN)
    assert timeline(run_ingest(tmp_path / "m.db", file, zone=NEW_YORK)[1]) == [("ada", 0, "blue")]
    assert photo_pixels(file).shape == (64, 48, 3)


@pytest.mark.parametrize(
    ("name", "exif", "doubt"),
    [
        ("DSC_0001.jpg", {"DateTimeOriginal": TAKEN}, ""),
        ("a.png", {"DateTimeOriginal": "2026:03:10 23:05:00", "OffsetTimeOriginal": "+09:00"}, ""),
        ("PXL_20260310_140500000.jpg", {"DateTimeOriginal": "2026:03:10 15:05:00"}, ""),
        ("IMG_20260312_090000.jpg", {"DateTimeOriginal": TAKEN}, "metadata is believed"),
        ("IMG_20260310_100500.jpg", {"DateTimeOriginal": "0000:00:00 00:00:00"}, ""),
        ("1773151500.000000.png", {}, ""),
        ("1773151500000000000.png", {}, ""),
        ("2026-03-10/10-05-00.jpg", {}, ""),
    ],
)
def test_when_it_was_taken(tmp_path, caplog, name, exif, doubt):
    _, (seen,) = run_ingest(tmp_path / "m.db", photo(tmp_path / name, **exif), zone=NEW_YORK)
    assert seen.start == T0 and doubt in caplog.text and bool(doubt) == bool(caplog.text)


def test_undated_ones_are_said_and_keep_their_order(tmp_path, caplog):
    for name, colour in zip(("9", "10", "11"), COLOURS, strict=True):
        photo(tmp_path / f"ada/{name}.png", colour)
    with caplog.at_level("INFO"):
        _, stored = run_ingest(tmp_path / "m.db", tmp_path / "ada")
    assert [colour for _, _, colour in timeline(stored)] == list(COLOURS)
    assert "3 photographs with no recorded time" in caplog.text
    _, moved = run_ingest(tmp_path / "n.db", tmp_path / "ada", start="2026-03-10T14:05")
    assert [at for _, at, _ in timeline(moved)] == [0, 1, 2]


def test_a_burst_is_captioned_whole_and_a_repeat_costs_no_call(tmp_path):
    folder, models = album(tmp_path / "ada", "IMG_20260310_140500_{}.jpg"), ColourModels()
    photo(folder / "IMG_20260310_140500_3.jpg", "blue")
    _, stored = run_ingest(tmp_path / "m.db", folder, models=models)
    assert [colour for _, _, colour in timeline(stored)] == [*COLOURS, "blue"]
    assert models.calls == 3 and stored[-1].start < T0 + SECOND


def test_a_cameras_frames_are_read_once_a_second(tmp_path, caplog):
    for number in range(30):
        photo(tmp_path / f"ada/rgb/{1773151500 + number / 10:.6f}.png", COLOURS[number // 10])
    photo(tmp_path / "ada/depth/1773151500.000000.png")
    with caplog.at_level("INFO"):
        report, stored = run_ingest(tmp_path / "m.db", tmp_path / "ada")
    assert timeline(stored) == [("ada", at, colour) for at, colour in enumerate(COLOURS)]
    assert "one a second is read" in caplog.text and "depth" in report.passed_over.examples[0]


@pytest.mark.parametrize("suffix", ["jpg", "tiff"])
@pytest.mark.parametrize(
    ("orientation", "stored"), [(2, np.fliplr), (3, lambda a: np.rot90(a, 2)), (6, np.rot90)]
)
def test_it_is_turned_as_its_exif_says(tmp_path, suffix, orientation, stored):
    scene = picture("blue")
    scene[:24, :32] = picture("red", 24, 32)
    pixels = photo_pixels(photo(tmp_path / f"a.{suffix}", stored(scene), orientation=orientation))
    assert pixels.shape == scene.shape and np.abs(pixels - scene.astype(int)).mean() < 8


@pytest.mark.parametrize(("suffix", "kind"), [("png", np.uint16), ("tiff", np.float32)])
def test_deep_grey_is_spread(tmp_path, suffix, kind):
    counts = np.full((48, 64), 6800, kind)
    counts[24:] = 7050
    pixels = photo_pixels(photo(tmp_path / f"a.{suffix}", counts))
    assert int(pixels[-1, 0, 0]) - int(pixels[0, 0, 0]) > 150


def test_a_damaged_one_is_named_and_the_rest_is_kept(tmp_path):
    folder = album(tmp_path / "ada")
    noise = np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8)
    cut = photo(folder / "IMG_20260310_140509.jpg", noise)
    cut.write_bytes(cut.read_bytes()[:3000])
    write(folder / "IMG_20260310_140510.jpg", "junk")
    report, stored = run_ingest(tmp_path / "m.db", folder)
    assert len(stored) == 3 and sorted(name[-10:] for name in report.problems.files) == [
        "140509.jpg",
        "140510.jpg",
    ]


def test_pictures_that_lie_among_other_recordings(tmp_path):
    folder = tmp_path / "ada"
    film(folder / "VID_20260310_140400.mp4")
    write_log(folder / "log.jsonl", [{"agent": "ada", "start": "2026-03-10", "text": "A mug."}])
    photo(folder / "IMG_20260310_140500.jpg", "blue")
    strays = {
        "VID_20260310_140400.jpg": "thumbnail",
        "thumbs/20260310_140401.jpg": "thumbnail",
        "Screenshot 2026-03-10 at 14.06.00.png": "screenshot",
        "map.png": "no time",
        "map.pgm": "save it as PNG",
    }
    for name in strays:
        photo(folder / name, "green")
    report, stored = run_ingest(tmp_path / "m.db", folder)
    assert [colour for _, _, colour in timeline(stored)] == ["mug.", "red", "blue"]
    assert all(why in report.passed_over.files[str(folder / n)] for n, why in strays.items())
    report, _ = run_ingest(tmp_path / "m.db", folder, folder / "map.png")
    assert (report.added, report.passed_over.count) == (1, len(strays) - 1)


def test_every_file_that_is_not_read_is_named_as_it_is(tmp_path):
    folder = album(tmp_path / "ada")
    others = [str(write(folder / name, "x")) for name in ("a  d.txt", "a: b.txt", "a: c.txt")]
    report, _ = run_ingest(tmp_path / "m.db", folder)
    assert [line.strip() for line in report.passed_over.lines()[1:]] == others


def test_they_can_be_looked_at_again(tmp_path):
    _, stored = run_ingest(tmp_path / "m.db", album(tmp_path / "ada"), rotate=90)
    models = ColourModels()
    models.image_text, models.settings = lambda: None, Team().models
    frames = RecordedFrames(Resources(Memory(tmp_path / "m.db"), models, Team()))
    assert frames.agents() == ["ada"]
    listed = frames._looker("ada").source.frames(T0, T0 + 60 * SECOND)
    assert [kept.stamp for kept in listed] == [seen.start for seen in stored]
    for names in ([kept.id for kept in listed], [seen.frame for seen in stored]):
        shown = [np.asarray(Image.open(io.BytesIO(frames.frame("ada", name)))) for name in names]
        assert [(a.shape, a[0, 0].argmax()) for a in shown] == [((64, 48, 3), n) for n in range(3)]


def test_they_become_a_bag(tmp_path):
    (bag,), _ = make_bags([album(tmp_path / "ada")], tmp_path / "out", Team(time_zone="UTC"))
    assert (bag.agent, bag.frames) == ("ada", 3)


def test_the_stages_see_each(tmp_path):
    for number, shapes in enumerate(([cup(20)], [cup(20), upright("red", 140)], [])):
        photo(tmp_path / f"ada/IMG_20260310_14050{number}.png", draw(*shapes))
    team = stage_team()
    with MemoryWriter(tmp_path / "m.db", team, holder="a test") as writer:
        ingest([tmp_path / "ada"], writer, team, models=PaintModels())
        stored = list(writer.memory.observations())
    assert [len(facts_of(seen).things) for seen in stored] == [1, 2, 0]
