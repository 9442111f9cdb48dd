"""A video's frames come out as a player shows them."""

import struct
from fractions import Fraction

import av
import numpy as np
import pytest
from support.recorded import write_video

from egomas_ros.perception.video.reading import frame_at, read_frames

PATCHES = np.array([(200, 40, 40), (40, 170, 60), (40, 60, 200), (255, 255, 255)], np.uint8)
CORNERS = PATCHES.reshape(2, 2, 3).repeat(24, axis=0).repeat(32, axis=1)
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
WEIGHTS = {1: (0.2126, 0.0722), 6: (0.299, 0.114), 9: (0.2627, 0.0593)}  # Of red and blue.


def shown(video):
    """Give the first picture, which looking again must give too."""
    picture = next(read_frames(video))[1]
    assert np.array_equal(frame_at(video, 0)[1], picture())
    assert np.abs(corners(picture.preview()) - corners(picture())).max() <= 2
    return picture()


def corners(pixels):
    return pixels[[8, 8, -8, -8], [8, -8, 8, -8]].astype(int)


def coded(path, planes, form, **codec):
    """Write planes as they are, without loss."""
    with av.open(str(path), "w") as container:
        stream = container.add_stream("ffv1", rate=2)
        stream.height, stream.width = planes[0].shape
        stream.pix_fmt = form
        for key, value in codec.items():
            setattr(stream.codec_context, key, value)
        frame = av.VideoFrame(stream.width, stream.height, form)
        for plane, values in zip(frame.planes, planes, strict=True):
            plane.update(values.round().astype("<u2").tobytes())
        container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def in_colour(path, signal, space, *, full=False, **codec):
    red, blue = WEIGHTS[space]
    luma = signal @ (red, 1 - red - blue, blue)
    chroma = (signal[..., 2] - luma) / (2 - 2 * blue), (signal[..., 0] - luma) / (2 - 2 * red)
    black, white, reach = (0, 1023, 1023) if full else (64, 876, 896)
    planes = [black + white * luma, *(512 + reach * each for each in chroma)]
    return coded(path, planes, "yuv444p10le", colorspace=space, color_range=1 + full, **codec)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("quarters", range(4))
def test_every_turn_and_mirror(tmp_path, quarters, mirrored):
    stored = np.rot90(CORNERS[:, ::-1] if mirrored else CORNERS, quarters)
    video = write_video(tmp_path / "a.mp4", [np.ascontiguousarray(stored)] * 2)
    clockwise = np.linalg.matrix_power(np.array([[0, 1], [-1, 0]]), quarters)
    (a, b), (c, d) = clockwise @ np.diag([-1 if mirrored else 1, 1]) << 16
    data = bytearray(video.read_bytes())
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    video.write_bytes(data)
    assert shown(video).shape == CORNERS.shape
    assert np.abs(corners(shown(video)) - PATCHES).max() < 12


@pytest.mark.parametrize(("shape", "width"), [(Fraction(2), 128), (Fraction(3, 4), 48)])
def test_pixels_that_are_not_square(tmp_path, shape, width):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=2)
        stream.width, stream.height, stream.codec_context.sample_aspect_ratio = 64, 48, shape
        container.mux(stream.encode(av.VideoFrame.from_ndarray(CORNERS, format="rgb24")))
        container.mux(stream.encode())
    assert shown(tmp_path / "a.mp4").shape == (48, width, 3)


@pytest.mark.parametrize("full", [False, True])
@pytest.mark.parametrize("space", WEIGHTS)
def test_each_yuv_matrix_and_range(tmp_path, space, full):
    video = in_colour(tmp_path / "a.mkv", CORNERS / 255, space, full=full)
    assert np.abs(corners(shown(video)) - PATCHES).max() <= 3


def pq(nits):
    power = (nits / 10_000) ** 0.1593
    return ((0.8359 + 18.8516 * power) / (1 + 18.6875 * power)) ** 78.8438


def hlg(nits):
    light = nits / 1000
    scene = light * (light @ (0.2627, 0.678, 0.0593))[..., None] ** (-1 / 6)
    upper = 0.17883 * np.log(np.maximum(12 * scene - 0.28467, 1e-6)) + 0.55991
    return np.where(scene <= 1 / 12, np.sqrt(3 * scene), upper)


@pytest.mark.parametrize(
    ("transfer", "curve"), [(16, pq), (18, hlg), (14, lambda nits: (nits / 203) ** (1 / 2.2))]
)
def test_hdr_and_wide_colours_come_out_as_the_scene_was(tmp_path, transfer, curve):
    nits = (CORNERS / 255) ** 2.2 @ TO_BT2020.T * 203
    video = in_colour(tmp_path / "a.mkv", curve(nits), 9, color_trc=transfer, color_primaries=9)
    *colours, white = corners(shown(video))
    assert np.abs(colours - PATCHES[:3]).max() <= 8 and white.min() >= 235


def test_highlights_keep_their_hue_and_their_order(tmp_path):
    nits = np.array([[[200] * 3, [400] * 3], [[2000] * 3, [2000, 400, 400]]], float)
    signal = pq(nits.repeat(24, axis=0).repeat(32, axis=1))
    white, brighter, brightest, red = corners(
        shown(in_colour(tmp_path / "a.mkv", signal, 9, color_trc=16, color_primaries=9))
    )
    assert white[0] < brighter[0] < brightest[0] and red[0] > 1.5 * red[1]


def test_a_thermal_cameras_sixteen_bits_are_spread(tmp_path):
    counts = np.full((48, 64), 6800.0)
    counts[24:, 32:] = 7050
    room, _, _, body = corners(shown(coded(tmp_path / "a.mkv", [counts], "gray16le")))
    assert body[0] - room[0] > 150
