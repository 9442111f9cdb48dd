"""Which of a bag's cameras are read, and that each of the others is named."""

import cv2
import numpy as np
import pytest
from rosbags import rosbag2
from rosbags.typesys import get_types_from_msg
from support import drives
from support.crates import (
    CAMERA,
    FOUR,
    T0,
    bag,
    crate_in,
    crate_team,
    crates,
    film,
    header,
    jpeg,
    make,
    packed,
    packets,
    raw,
    read,
    scene,
    stamp,
)
from support.recorded import ColourModels, run_ingest

from egomas_ros.perception.images import decode
from egomas_ros.recordings.bags.camera import BagCamera
from egomas_ros.recordings.bags.reader import deserialize
from egomas_ros.recordings.bags.types import IMAGE, typestore
from egomas_ros.recordings.earlier import fingerprint
from egomas_ros.recordings.replay import read_bags
from egomas_ros.settings.topics import holds_depth
from egomas_ros.times import SECOND

THEORA = "theora_image_transport/msg/Packet"
NO_SIZE = {"width": 160, "height": 120, "is_bigendian": 0}
WRAPPERS = {
    "compressed": packed,
    "unlabelled": lambda at, data, name: packed(at, data, ""),
    "raw": lambda at, data, name: make(
        IMAGE, header=header(at), encoding=name, step=0, data=data, **NO_SIZE
    ),
    "ffmpeg": lambda at, data, name: make(
        "ffmpeg_image_transport_msgs/msg/FFMPEGPacket",
        **{"header": header(at), "encoding": f"{name};yuv420p;bgr8;bgr8", **NO_SIZE},
        **{"pts": 0, "flags": 0, "data": data},
    ),
    "foxglove": lambda at, data, name: make(
        "foxglove_msgs/msg/CompressedVideo",
        timestamp=stamp(at),
        frame_id="",
        data=data,
        format=name,
    ),
    "h264_msgs": lambda at, data, name: make(
        "h264_msgs/msg/Packet", header=header(at), seq=0, data=data
    ),
}


def cameras(stored):
    return sorted({seen.camera for seen in stored})


def video(codec="libx264", wrap=packed, **options):
    name = "h264" if codec == "libx264" else "h265"
    return [("/video", at, wrap(at, data, name)) for at, data in packets(codec, **options)]


def theora(topic):
    typestore().register(get_types_from_msg("std_msgs/Header header\nuint8[] data", THEORA))
    return film(topic, lambda at, _: make(THEORA, header=header(at), data=b"\x80theora"))


@pytest.mark.parametrize("codec", ["libx264", "libx265"])
@pytest.mark.parametrize("kind", WRAPPERS)
def test_video_is_read_in_every_type_of_message(tmp_path, codec, kind, caplog):
    report, stored = read(tmp_path / "m.db", bag(tmp_path / "b", video(codec, WRAPPERS[kind])))
    assert crates(stored) == FOUR and not report.problems.count and not caplog.text


@pytest.mark.parametrize("options", [{}, {"group": 100}, {"delay": 2, "group": 8}])
@pytest.mark.parametrize("codec", ["libx264", "libx265"])
def test_video_is_ingested_looked_at_and_replayed_frame_for_frame(tmp_path, codec, options):
    folder = bag(tmp_path / "b", video(codec, WRAPPERS["ffmpeg"], **options))
    assert crates(read(tmp_path / "m.db", folder)[1]) == FOUR
    expected = [crate_in(scene(number // 6)) for number in range(24)]
    camera = BagCamera(folder, fingerprint(folder), topic="/video", period=SECOND // 2)
    assert [crate_in(camera.pixels(at, lambda _: True)) for at in camera.stamps()] == expected
    assert [crate_in(decode(deserialize(m.data, m.type))) for m in read_bags(folder)] == expected


def test_video_that_begins_between_keyframes_says_what_it_lost(tmp_path, caplog):
    _, stored = read(tmp_path / "a.db", bag(tmp_path / "a", video(group=12)[2:]))
    assert crates(stored) == [("blue", 6), ("yellow", 9.5)]
    assert "frames could not be decoded" in caplog.text
    report, _ = read(tmp_path / "b.db", bag(tmp_path / "b", video(group=100)[2:]))
    assert "no keyframe of the h264 video" in report.problems.examples[0]


@pytest.mark.parametrize(
    "divide",
    [
        lambda data: [b"\0\0\1" + unit for unit in data.split(b"\0\0\1")[1:]],
        lambda data: [data[at : at + 100] for at in range(0, len(data), 100)],
    ],
)
def test_a_picture_may_come_in_several_messages(tmp_path, divide, caplog):
    parts = ((at, part) for at, data in packets() for part in divide(data))
    rows = [("/video", at, packed(at, part, "h264")) for at, part in parts]
    assert crates(read(tmp_path / "m.db", bag(tmp_path / "b", rows))[1]) == FOUR
    assert not caplog.text


@pytest.mark.parametrize(
    ("names", "read_as"),
    [
        ("/zed/left/image_rect_color /zed/right/image_rect_color /zed/left_raw/image_raw_gray", 1),
        ("/camera/image_raw /camera/image_rect /camera/image_raw/compressed", 1),
        ("/zed/rgb/color/rect/image /zed/left/gray/raw/image /zed/right/color/rect/image", 1),
        ("/cam0/image_raw /cam1/image_raw", 1),
        ("/camera/infra1/image_rect_raw /camera/infra2/image_rect_raw", 1),
        ("/left_stereo_camera/left/image_raw /front_stereo_camera/left/image_raw", 2),
        ("/front/image_raw /rear/image_raw", 2),
    ],
)
def test_the_copies_of_a_view_are_captioned_once_and_named(tmp_path, names, read_as, caplog):
    names = names.split()
    rows = [
        row
        for n, name in enumerate(names)
        for row in film(name, lambda at, pixels, n=n: jpeg(at, np.roll(pixels, 5 * n, 1)))
    ]
    _, stored = read(tmp_path / "a.db", bag(tmp_path / "b", rows))
    assert cameras(stored) == sorted(names[:read_as])
    assert all(name in caplog.text for name in names[read_as:])
    assert len(cameras(read(tmp_path / "b.db", tmp_path / "b", topics=names)[1])) == len(names)


@pytest.mark.parametrize(
    "form", ["/camera/{}/image", "/oakley/camera/{}/image", "/zed/{}/zed_node/rgb/image"]
)
def test_cameras_that_look_to_the_left_and_right_are_both_read(tmp_path, form):
    left, right = form.format("left"), form.format("right")
    other = film(right, lambda at, pixels: jpeg(at, pixels[::-1].copy()))
    assert cameras(read(tmp_path / "m.db", bag(tmp_path / "b", film(left) + other))[1]) == [
        left,
        right,
    ]


@pytest.mark.parametrize(
    "poor",
    [
        film("/camera/image_raw", raw)[::8],
        film("/camera/image_raw", raw)[:14],
        film("/camera/image_raw", lambda at, pixels: raw(at, pixels, "unheard_of")),
    ],
)
def test_a_raw_topic_that_is_sparse_short_or_unreadable_gives_way_to_its_copy(tmp_path, poor):
    assert crates(read(tmp_path / "m.db", bag(tmp_path / "b", film() + poor))[1]) == FOUR


def test_every_camera_that_is_not_read_is_named_with_its_remedy(tmp_path, caplog):
    flat = np.full((12, 16), 900, np.uint16)
    rows = film() + theora("/rear/image_raw/theora") + theora("/camera/image_raw/theora")
    rows += film("/camera/image_raw/zstd", lambda at, _: packed(at, b"x\x9c", "zstd"))
    for name in ("/camera/depth/image_raw", "/sensor/image_raw"):
        rows += film(name, lambda at, _: raw(at, flat, "16UC1"))
    report, stored = read(tmp_path / "m.db", bag(tmp_path / "b", rows))
    assert cameras(stored) == [CAMERA] and not report.problems.count
    for line in (
        f"/rear/image_raw/theora: its type, {THEORA}, cannot be read; image_transport's",
        f"/camera/image_raw/theora, /camera/image_raw/zstd: a copy of {CAMERA}",
        "/camera/depth/image_raw: it is a depth image",
        "/sensor/image_raw: it seems to be a depth image; if it is not, name it with --topics",
    ):
        assert line in caplog.text
    _, stored = read(tmp_path / "n.db", tmp_path / "b", topics=("/sensor/image_raw", "/nowhere"))
    assert cameras(stored) == ["/sensor/image_raw"] and "no topic /nowhere" in caplog.text


def test_a_bag_with_nothing_to_read_says_what_it_has(tmp_path):
    with rosbag2.Writer(tmp_path / "silent", version=8) as writer:
        writer.add_connection("/image_raw", IMAGE, typestore=typestore())
    bags = bag(tmp_path / "b", theora("/image_raw/theora")), tmp_path / "silent"
    foreign, silent = read(tmp_path / "m.db", *bags)[0].problems.examples
    assert f"/image_raw/theora: its type, {THEORA}" in foreign
    assert "/image_raw: it has no messages" in silent


@pytest.mark.parametrize(
    ("topic", "label", "found", "chosen"),
    [
        ("/thermal/image_raw", "16UC1", False, False),
        ("/depth_camera/ir/image_raw", "16UC1", False, False),
        ("/ouster/nearir_image", "mono16", False, False),
        ("/depth_camera/image_raw", "rgb8", False, False),
        ("/long_range_camera/image/compressed", "jpeg", False, False),
        ("/depth_cam/rgb/image_raw/compressed", "jpeg", False, False),
        ("/flir/depth/image_raw", "16UC1", True, True),
        ("/first/image_raw", "32FC1", True, False),
        ("/camera/depth/image", "mono16", True, False),
        ("/thermal/image_raw/compressedDepth", "16UC1; compressedDepth png", True, True),
    ],
)
def test_heat_is_told_from_depth_by_its_name(topic, label, found, chosen):
    assert (holds_depth(topic, label), holds_depth(topic, label, chosen=True)) == (found, chosen)


@pytest.mark.parametrize("encoding", ["mono16", "16UC1"])
def test_a_warm_body_that_moves_gives_keyframes(tmp_path, encoding):
    def heat(at, pixels):
        body = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) == 255
        return raw(at, (29315 + 1600 * body).astype(np.uint16), encoding)

    models = ColourModels()
    folder = bag(tmp_path / "b", film("/thermal/image_raw", heat))
    run_ingest(tmp_path / "m.db", folder, models=models)
    assert models.calls == 4


@pytest.mark.parametrize(
    ("how", "degrees"),
    [
        ({"rotate": 180}, 180),
        ({"team": crate_team(robots=[{"name": "ada", "rotate": 90}])}, 90),
        ({"team": crate_team(robots=[{"name": "b", "rotate": {"camera": 270}}])}, 270),
    ],
)
def test_a_camera_is_turned_upright(tmp_path, how, degrees):
    rows = film(wrap=lambda at, pixels: jpeg(at, np.rot90(pixels, degrees // 90).copy()))
    _, stored = read(tmp_path / "m.db", folder := bag(tmp_path / "b", rows), **how)
    assert crates(stored) == FOUR and stored[0].extra["turn"] == str(degrees)
    camera = BagCamera(folder, fingerprint(folder), topic=CAMERA, turn=degrees)
    assert crate_in(camera.pixels(T0, lambda _: True)) == "red"


@pytest.mark.parametrize(("roll", "is_told"), [(1.0, True), (0.0, False)])
def test_a_camera_that_tf_has_upside_down_is_told_of(tmp_path, roll, is_told, caplog):
    turn = drives.geometry("Quaternion", x=roll, y=0.0, z=0.0, w=1 - roll)
    topic, _, mount = drives.transform(0, "base_link", "camera", 0, 0, turn, "/tf_static")
    read(tmp_path / "m.db", bag(tmp_path / "b", [*film(), (topic, T0, mount)]))
    assert ("--rotate 180" in caplog.text) == is_told


def test_two_sources_of_poses_are_told_of(tmp_path, caplog):
    streams = drives.camera(), drives.poses("/rover/odom"), drives.poses("/rover/odometry/filtered")
    team = drives.site_team(private=())
    _, stored, _ = drives.ingested(
        tmp_path / "m.db", drives.write_bag(tmp_path / "b", *streams), team
    )
    assert stored and not any(seen.pose for seen in stored)
    assert "may be /rover/odom or /rover/odometry/filtered" in caplog.text


def test_a_robots_rotation_is_its_own_and_a_stored_one_stays(tmp_path, caplog):
    team = crate_team(robots=[{"name": "rover", "rotate": 180}])
    folder = bag(tmp_path / "b", film("/spot/camera/image"))
    assert crates(read(tmp_path / "m.db", folder, team=team)[1]) == FOUR
    assert crates(read(tmp_path / "m.db", folder, rotate=180)[1]) == FOUR
    assert "stored with another rotation" in caplog.text
