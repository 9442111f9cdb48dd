"""Bags as a lost power supply, a reindexing or a conversion leaves them."""

import contextlib
import random
import shutil
import sqlite3
import tempfile
from contextlib import closing

import pytest
import zstandard
from mcap.writer import CompressionType, Writer
from support.crates import (
    CAMERA,
    FOUR,
    as_ros1,
    bag,
    bag1,
    crate_in,
    crate_team,
    crates,
    cut,
    film,
    lone,
    raw,
    read,
)

from egomas_ros.errors import InputError
from egomas_ros.recordings.bags.camera import BagCamera
from egomas_ros.recordings.bags.reader import Bag
from egomas_ros.recordings.bags.series import whole_series
from egomas_ros.recordings.bags.storage import opening
from egomas_ros.recordings.bags.types import COMPRESSED_IMAGE, typestore
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.replay import read_bags

RAW = film("/camera/image_raw", raw)


def mcap(path, *, ros1=False, **options):
    """Write the four scenes with the format's own library."""
    with path.open("wb") as file:
        writer = Writer(file, **options)
        writer.start("ros1" if ros1 else "ros2")
        name = "sensor_msgs/CompressedImage" if ros1 else COMPRESSED_IMAGE
        schema = writer.register_schema(name, "ros1msg" if ros1 else "ros2msg", b"")
        channel = writer.register_channel(CAMERA, "ros1" if ros1 else "cdr", schema)
        for _, at, message in film():
            serialise = as_ros1 if ros1 else typestore().serialize_cdr
            writer.add_message(channel, at, bytes(serialise(message, COMPRESSED_IMAGE)), at)
        writer.finish()
    return path


def unindexed(path, compression=None):
    data = bytearray(bag1(path.with_name("whole.bag"), film(), compression).read_bytes())
    path.with_name("whole.bag").unlink()
    at = data.index(b"index_pos=") + 10
    end, data[at : at + 8] = int.from_bytes(data[at : at + 8], "little"), bytes(8)
    path.write_bytes(data[:end])
    return path


def zipped(path):
    packed = path.with_name(f"{path.name}.zstd")
    packed.write_bytes(zstandard.compress(path.read_bytes()))
    path.unlink()
    return packed


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
@pytest.mark.parametrize("compression", [None, "FILE", "MESSAGE"])
@pytest.mark.parametrize(
    "change",
    [
        lambda text: "",
        lambda text: text[: len(text) // 2],
        lambda text: "\0" * 500,
        lambda text: text.replace("storage_identifier: ", "storage_identifier: '' #"),
        lambda text: text.replace("message_count: 24", "message_count: 0"),
        lambda text: text.replace("offered_qos_profiles: ''", "offered_qos_profiles: '- depth: 5'"),
        lambda text: text.replace("compression_", "was_compression_"),
        lambda text: text.replace("- b.", "- /mnt/old/name_0."),
    ],
)
def test_wrong_metadata_loses_nothing(tmp_path, storage, compression, change):
    metadata = bag(tmp_path / "b", film(), storage, compression) / "metadata.yaml"
    metadata.write_text(change(metadata.read_text()))
    report, stored = read(tmp_path / "m.db", tmp_path / "b")
    assert crates(stored) == FOUR and not report.problems.count


@pytest.mark.parametrize(
    "write",
    [
        lambda folder: lone(folder / "b.db3.zstd", film(), "sqlite3", "FILE"),
        lambda folder: lone(folder / "b.db3", film(), "sqlite3", "MESSAGE"),
        lambda folder: lone(folder / "b.db3", film(), "mcap"),
        lambda folder: zipped(mcap(folder / "b.mcap")),
        lambda folder: mcap(folder / "b.mcap", ros1=True),
        lambda folder: mcap(folder / "b.mcap", use_chunking=False),
        lambda folder: mcap(folder / "b.mcap", use_statistics=False, repeat_channels=False),
        lambda folder: mcap(folder / "b.mcap", compression=CompressionType.LZ4, chunk_size=5000),
        lambda folder: unindexed(folder / "b.bag.active"),
        lambda folder: unindexed(folder / "b.bag", "BZ2"),
        lambda folder: unindexed(folder / "b.bag", "LZ4"),
    ],
)
def test_a_lone_file_is_told_by_its_content(tmp_path, write):
    (tmp_path / "in").mkdir()
    write(tmp_path / "in")
    report, stored = read(tmp_path / "m.db", tmp_path / "in")
    assert crates(stored) == FOUR and {o.agent for o in stored} == {"b"}
    assert not report.problems.count and not report.passed_over.count


@pytest.mark.parametrize("zeros", [False, True])
@pytest.mark.parametrize(
    "write",
    [
        lambda folder: lone(folder / "b.db3", RAW, "sqlite3"),
        lambda folder: lone(folder / "b.mcap", RAW),
        lambda folder: mcap(folder / "b.mcap", use_chunking=False),
        lambda folder: mcap(folder / "b.mcap", compression=CompressionType.NONE, enable_crcs=False),
        lambda folder: bag1(folder / "b.bag", RAW, chunk=10**7),
        lambda folder: bag1(folder / "b.bag", RAW),
    ],
)
def test_a_cut_file_gives_what_it_has_and_is_reported(tmp_path, write, zeros):
    size = (file := write(tmp_path)).stat().st_size
    cut(file, 0.7)
    if zeros:  # The file system had made room for the rest.
        file.write_bytes(file.read_bytes().ljust(size, b"\0"))
    report, stored = read(tmp_path / "m.db", file)
    assert crates(stored)[:3] == FOUR[:3] and "yellow" not in dict(crates(stored))
    (problem,) = report.problems.examples
    assert "cut short after" in problem


def test_the_chunk_that_rosbag_was_writing_is_read(tmp_path):
    data = bytearray(bag1(tmp_path / "b.bag", film(), chunk=10**7).read_bytes())
    at = data.index(b"size=", 4096) + 5
    size, data[at : at + 8] = int.from_bytes(data[at : at + 4], "little"), bytes(8)
    (tmp_path / "b.bag").write_bytes(data[: at + 8 + size])
    assert crates(read(tmp_path / "m.db", tmp_path / "b.bag")[1]) == FOUR


@pytest.mark.parametrize("name", ["b.mcap", "b.db3", "b.bag"])
def test_damage_in_the_middle_costs_only_what_was_there(tmp_path, name):
    file = tmp_path / name
    {
        "b.mcap": lambda: mcap(file, chunk_size=3000, compression=CompressionType.NONE),
        "b.db3": lambda: lone(file, film(), "sqlite3"),
        "b.bag": lambda: bag1(file, film(), "BZ2"),
    }[name]()
    data = bytearray(file.read_bytes())
    at = data.index(b"BZh", len(data) // 2) if name == "b.bag" else len(data) // 8192 * 4096
    data[at : at + 40] = bytes(40)
    file.write_bytes(data)
    report, stored = read(tmp_path / "m.db", file)
    assert [colour for colour, _ in crates(stored)] == ["red", "green", "blue", "yellow"]
    assert "parts of it are damaged" in report.problems.examples[0]


def test_messages_that_are_still_in_sqlites_log_are_read(tmp_path):
    file, kept = lone(tmp_path / "live/b.db3", film(), "sqlite3"), tmp_path / "kept"
    with closing(sqlite3.connect(file, isolation_level=None)) as db:
        late = db.execute("SELECT * FROM messages WHERE id > 6").fetchall()
        db.executescript("DELETE FROM messages WHERE id > 6; PRAGMA journal_mode = WAL")
        db.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", late)
        shutil.copytree(file.parent, kept)
    before = {path: path.read_bytes() for path in kept.iterdir()}
    report, stored = read(tmp_path / "m.db", kept)
    assert crates(stored) == FOUR and not report.passed_over.count
    assert {path: path.read_bytes() for path in kept.iterdir()} == before


@pytest.mark.parametrize("has_metadata", [False, True])
def test_a_missing_and_an_empty_split_are_named(tmp_path, has_metadata):
    folder, rows = tmp_path / "patrol", film()
    for number in (0, 2, 3):
        lone(folder / f"patrol_{number}.mcap", rows[6 * number : 6 * number + 6])
    (folder / "patrol_4.mcap").touch()
    if has_metadata:
        names = [f"patrol_{number}.mcap" for number in range(5)]
        text = f"rosbag2_bagfile_information: {{relative_file_paths: {names}}}"
        (folder / "metadata.yaml").write_text(text)
    report, stored = read(tmp_path / "m.db", folder)
    assert [(o.agent, o.text.split()[1]) for o in stored] == [
        ("patrol", colour) for colour in ("red", "blue", "yellow")
    ]
    missing, empty = report.problems.examples
    assert (
        missing.endswith("patrol_1.mcap: it is missing") and "patrol_4.mcap: it is empty" in empty
    )
    assert len(list(read_bags(folder))) == 18


def test_metadata_without_its_files_is_a_problem(tmp_path):
    (bag(tmp_path / "in/gone", film()) / "gone.db3").unlink()
    report, _ = read(tmp_path / "m.db", tmp_path / "in")
    assert report.problems.examples == [f"{tmp_path}/in/gone: gone.db3: it is missing"]


def test_a_compressed_bag_is_unpacked_once_for_all_its_frames(tmp_path, monkeypatch):
    folder, unpacked, unpack = bag(tmp_path / "b", film(), "sqlite3", "FILE"), [], opening._unpack
    monkeypatch.setattr(opening, "_unpack", lambda *paths: unpacked.append(unpack(*paths)))
    camera = BagCamera(folder, fingerprint(folder), topic=CAMERA)
    camera.locator("b", crate_team())
    found = [crate_in(camera.pixels(stamp, lambda _: True)) for stamp in camera.stamps()]
    assert found[::3] == [colour for colour, _ in FOUR] and len(unpacked) == 1


def test_no_unpacked_copy_outlasts_an_ingest(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))
    _, stored = read(tmp_path / "m.db", bag(tmp_path / "b", film(), "sqlite3", "FILE"))
    assert stored and not list((tmp_path / "scratch").iterdir())


@pytest.mark.parametrize("name", ["b.mcap", "b.db3", "b.bag"])
def test_any_damage_gives_messages_or_a_clear_error(tmp_path, name):
    file, chance = tmp_path / name, random.Random(0)
    if name == "b.bag":
        bag1(file, film())
    else:
        lone(file, film(), "mcap" if name == "b.mcap" else "sqlite3")
    whole, counts = file.read_bytes(), set()
    for _ in range(150):
        data = bytearray(whole[: chance.choice([len(whole), chance.randrange(1, len(whole))])])
        for _ in range(chance.randrange(4)):
            at = chance.choice(
                [chance.randrange(len(data)), chance.randrange(min(len(data), 5000))]
            )
            data[at : at + 8] = chance.choice([bytes(8), b"\xff" * 8, chance.randbytes(8)])
        file.write_bytes(data)
        with contextlib.suppress(InputError):
            opened = Bag(whole_series(file))
            counts.add(sum(1 for _ in opened.messages(opened.readable())))
            assert isinstance(str(opened.clock), str)
    assert max(counts) == 24 and len(counts) > 5
