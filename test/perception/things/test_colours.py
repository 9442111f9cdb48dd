import numpy as np
import pytest

from egomas_ros.perception.things.colours import colour_of

BOX = (0.25, 0.25, 0.75, 0.75)
PAINTS = {
    "black": (20, 20, 24), "grey": (110, 110, 112), "white": (240, 240, 238),
    "brown": (110, 70, 40), "red": (190, 25, 30), "orange": (245, 130, 20),
    "yellow": (235, 215, 40), "green": (40, 140, 60), "blue": (30, 60, 170),
    "purple": (110, 40, 150), "pink": (245, 150, 190),
}  # fmt: skip


def room(paint):
    pixels = np.full((120, 160, 3), 215, np.uint8)
    pixels[100:] = (120, 90, 60)
    pixels[30:90, 40:120] = paint
    return pixels


@pytest.mark.parametrize("colour", PAINTS)
def test_a_plain_thing_has_its_colour(colour):
    assert colour_of(room(PAINTS[colour]), BOX) == colour


def test_a_white_thing_is_white_under_a_warm_lamp():
    lit = (room(PAINTS["white"]) * (1, 0.88, 0.7)).astype(np.uint8)
    assert colour_of(lit, BOX) == "white"


def test_stripes_have_no_one_colour():
    pixels = room(PAINTS["red"])
    pixels[30:90, 40:120][np.arange(60) // 5 % 2 == 0] = PAINTS["blue"]
    assert colour_of(pixels, BOX) == ""


def test_no_colour_is_given_where_none_can_be_seen():
    pixels = room(PAINTS["red"])
    assert colour_of(pixels[..., :1].repeat(3, axis=2), BOX) == ""
    assert colour_of(pixels // 8, BOX) == ""
    assert colour_of(pixels, (0.5, 0.5, 0.51, 0.51)) == ""
    assert colour_of(pixels, (1, 1, 1, 1)) == ""
