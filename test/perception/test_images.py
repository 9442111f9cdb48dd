import contextlib
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from egomas_ros.errors import InputError
from egomas_ros.perception import images
from egomas_ros.perception.images import decode

# Four unlike colours, so that swapped channels, rows or columns all show.
QUARTERS = np.array([[(200, 40, 40), (40, 200, 40)], [(40, 40, 200), (220, 200, 60)]], np.uint8)
RGB = QUARTERS.repeat(240, 0).repeat(32, 1)
HEIGHT, WIDTH = RGB.shape[:2]
GREY = RGB[..., 1]


def yuv():
    """BT.601 with studio range, as cameras send it."""
    weights = [(0.257, 0.504, 0.098), (-0.148, -0.291, 0.439), (0.439, -0.368, -0.071)]
    return (
        (RGB @ np.transpose(weights) + (16, 128, 128)).round().astype(np.uint8).transpose(2, 0, 1)
    )


def yuv422(order):
    y, u, v = yuv()
    parts = {"y": y[:, ::2], "Y": y[:, 1::2], "u": u[:, ::2], "v": v[:, ::2]}
    return np.dstack([parts[letter] for letter in order])


def semi_planar(first, second):
    planes = yuv()
    colour = np.dstack([planes[first][::2, ::2], planes[second][::2, ::2]])
    return np.vstack([planes[0], colour.reshape(HEIGHT // 2, WIDTH)])


def mosaic(pattern):
    values = np.empty((HEIGHT, WIDTH), np.uint8)
    for number, letter in enumerate(pattern):
        row, column = divmod(number, 2)
        values[row::2, column::2] = RGB[row::2, column::2, "rgb".index(letter)]
    return values


def opaque(pixels):
    return np.dstack([pixels, np.full_like(GREY, 255)])


EIGHT_BITS = {
    "rgb": RGB,
    "bgr": RGB[..., ::-1],
    "rgba": opaque(RGB),
    "bgra": opaque(RGB[..., ::-1]),
    "mono": GREY,
    **{f"bayer_{pattern}": mosaic(pattern) for pattern in ("rggb", "bggr", "gbrg", "grbg")},
}
ENCODED = {
    **{f"{name}8": values for name, values in EIGHT_BITS.items()},
    # The low byte differs from the high one, so that the wrong byte order shows.
    **{f"{name}16": values.astype("<u2") * 256 + 128 for name, values in EIGHT_BITS.items()},
    "8UC3": RGB[..., ::-1],
    **dict.fromkeys(("yuv422", "uyvy"), yuv422("uyvY")),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), yuv422("yuYv")),
    "nv12": semi_planar(1, 2),
    "nv21": semi_planar(2, 1),
}
STEPS = np.array([[0, 100], [200, 300]]).repeat(240, 0).repeat(32, 1)


def raw(encoding, *, padding=0, big=False):
    values = ENCODED[encoding]
    values = np.ascontiguousarray(values.byteswap() if big else values)
    rows = values.view(np.uint8).reshape(len(values), -1)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    size = {"width": WIDTH, "height": HEIGHT, "step": rows.shape[1]}
    return SimpleNamespace(encoding=encoding, is_bigendian=int(big), data=rows.tobytes(), **size)


def quarters(pixels):
    height, width = pixels.shape[:2]
    return pixels[height // 4 :: height // 2, width // 4 :: width // 2][:2, :2].astype(int)


@pytest.mark.parametrize("encoding", ENCODED)
def test_every_encoding_gives_its_colours(encoding):
    expected = QUARTERS[..., [1, 1, 1]] if encoding.startswith("mono") else QUARTERS
    pixels = decode(raw(encoding))
    assert (pixels.shape, pixels.dtype) == (RGB.shape, np.uint8)
    assert abs(quarters(pixels) - expected).max() <= 3
    assert np.array_equal(decode(raw(encoding, padding=6)), pixels)
    assert np.array_equal(decode(raw(encoding, big=True)), pixels)
    assert abs(quarters(decode(raw(encoding, padding=6), rough=True)) - expected).max() <= 3


@pytest.mark.parametrize("layout", [{"step": WIDTH * 3 // 2}, {"height": HEIGHT * 3 // 2}])
def test_drivers_count_the_colour_plane_in_different_ways(layout):
    message = SimpleNamespace(**vars(raw("nv12")) | layout)
    assert np.array_equal(decode(message), decode(raw("nv12")))


def test_cv_bridge_and_opencv_give_the_same_pixels(monkeypatch):
    if images._bridge() is None:
        pytest.skip("needs a cv_bridge that imports")
    messages = [raw(encoding, big=big) for encoding in ENCODED for big in (False, True)]
    assert all(images._through_bridge(raw(e)) is not None for e in ("bgr8", "mono16", "yuv422"))
    bridged = [decode(message) for message in messages]
    monkeypatch.setattr(images, "_bridge", lambda: None)
    for message, pixels in zip(messages, bridged, strict=True):
        assert np.array_equal(decode(message), pixels), message.encoding


def compressed(values, suffix, label):
    return SimpleNamespace(format=label, data=cv2.imencode(suffix, values)[1].tobytes())


@pytest.mark.parametrize(
    ("values", "suffix", "label"),
    [
        (RGB[..., ::-1], ".jpg", "jpeg"),
        (RGB[..., ::-1], ".jpg", ""),
        (RGB[..., ::-1], ".png", "jpg"),
        (RGB[..., ::-1], ".jpg", "rgb8; jpeg compressed bgr8"),
        (RGB, ".jpg", "rgb8; jpeg compressed rgb8"),
        (ENCODED["bgra8"], ".png", "bgra8; png compressed bgra8"),
        (ENCODED["bgr16"], ".png", "png"),
        (RGB, ".tiff", "rgb8; tiff compressed "),
        (RGB[..., ::-1], ".tiff", "bgr8; tiff compressed "),
        (RGB[..., ::-1], ".tiff", "tiff"),
        (RGB[..., ::-1], ".webp", "webp"),
        (mosaic("grbg"), ".png", "bayer_grbg8; png compressed "),
    ],
)
def test_compressed_images_go_by_their_content(values, suffix, label):
    message = compressed(values, suffix, label)
    assert decode(message).shape == RGB.shape
    for rough in (False, True):
        assert abs(quarters(decode(message, rough=rough)) - QUARTERS).max() <= 4


def as_image(values, encoding, **changes):
    layout = {"height": len(values), "width": values.shape[1], "step": values[0].nbytes}
    fields = {"encoding": encoding, "is_bigendian": 0, "data": values.tobytes(), **layout}
    return SimpleNamespace(**fields | changes)


@pytest.mark.parametrize("rough", [False, True])
@pytest.mark.parametrize(
    "message",
    [
        as_image((6743 + STEPS).astype("<u2"), "mono16"),
        as_image((29315 + 5 * STEPS).astype("<u2"), "16UC1"),
        as_image((STEPS - 150).astype("<i2"), "16SC1"),
        as_image((20 + STEPS / 20).astype("<f4"), "32FC1"),
        compressed((6743 + STEPS).astype("<u2"), ".png", "mono16; png compressed "),
        compressed((6743 + STEPS).astype("<u2"), ".tiff", "tiff"),
    ],
)
def test_heat_is_spread_from_black_to_white(message, rough):
    assert abs(quarters(decode(message, rough=rough))[..., 0] - [[0, 85], [170, 255]]).max() <= 2


def test_dead_pixels_and_telemetry_do_not_flatten_the_picture():
    counts = (6743 + STEPS).astype("<u2")
    counts[-4:], counts[100, 10], counts[50:60, 20:30] = 40_000, 65_535, 0
    assert abs(quarters(decode(as_image(counts, "mono16")))[0, 1] - 85).max() <= 2


def test_a_person_shows_beside_something_very_hot():
    counts = np.array([[29315, 29315], [30915, 54815]], "<u2").repeat(240, 0).repeat(32, 1)
    assert (
        abs(quarters(decode(as_image(counts, "mono16")))[..., 0] - [[0, 0], [128, 255]]).max() <= 2
    )


def test_the_noise_of_a_bare_wall_is_not_spread_out():
    counts = np.random.default_rng(0).normal(29315, 5, (120, 160)).astype("<u2")
    assert decode(as_image(counts, "mono16")).std() < 16


def test_colour_of_twelve_bits_is_not_dark():
    found = quarters(decode(as_image(mosaic("rggb").astype("<u2") * 16, "bayer_rggb16")))
    assert abs(found - QUARTERS * (255 / 220)).max() <= 3


@pytest.mark.parametrize(("encoding", "order"), [("nv24", [1, 2]), ("nv42", [2, 1])])
@pytest.mark.parametrize("step", [0, WIDTH, 3 * WIDTH])
def test_planes_with_full_colour(encoding, order, step):
    data = yuv()[0].tobytes() + np.dstack(yuv()[order]).tobytes()
    pixels = decode(as_image(GREY, encoding, data=data, step=step))
    assert pixels.shape == RGB.shape and abs(quarters(pixels) - QUARTERS).max() <= 3


def test_an_image_with_no_step_is_kept_from_cv_bridge(monkeypatch):
    class Bridge:  # As the real one, it goes by the step.
        def imgmsg_to_cv2(self, message, _):
            return np.ndarray(RGB.shape, np.uint8, message.data, strides=(message.step, 3, 1))

    monkeypatch.setattr(images, "_bridge", Bridge)
    assert np.array_equal(decode(as_image(RGB, "rgb8", step=0)), RGB)


def test_a_jpeg_in_a_raw_image_is_read():
    message = as_image(RGB, "mjpeg", data=images.to_jpeg(RGB))
    assert abs(quarters(decode(message)) - QUARTERS).max() <= 4


def test_an_unknown_compression_is_named_with_a_remedy():
    with pytest.raises(InputError, match=r"as 'zstd'.*republish"):
        decode(SimpleNamespace(format="zstd", data=b"x\x9c123"))


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"encoding": "h264"}, "'h264' is not supported"),
        ({"data": b"123"}, "too few"),
        ({"width": 0}, "0x480"),
        ({"width": 10**6}, "40,000,000 pixels"),
        ({"encoding": "jpeg"}, "is damaged"),
    ],
)
def test_a_bad_image_is_refused_with_its_cause(changes, expected):
    with pytest.raises(InputError, match=expected):
        decode(SimpleNamespace(**vars(raw("rgb8")) | changes))


@given(
    st.sampled_from([*ENCODED, "nv24", "32FC1", "16SC1"]),
    *[st.integers(0, 12)] * 2,
    st.integers(0, 99),
    st.data(),
)
def test_any_layout_is_decoded_or_refused(encoding, width, height, step, draw):
    size = draw.draw(st.sampled_from([0, 7, step * height, step * height * 3 // 2, 2000]))
    layout = {"width": width, "height": height, "step": step, "is_bigendian": 0}
    with contextlib.suppress(InputError):
        pixels = decode(SimpleNamespace(encoding=encoding, data=bytes(size), **layout))
        assert (pixels.shape[1:], pixels.dtype) == ((width, 3), np.uint8)
