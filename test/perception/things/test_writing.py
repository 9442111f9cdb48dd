import os
import sys

import cv2
import numpy as np
import pytest
import zxingcpp

from egomas_ros.facts import Thing, inside
from egomas_ros.models.interfaces import ModelError
from egomas_ros.models.loading import Models
from egomas_ros.perception.things.writing import WritingReader
from egomas_ros.settings.team import Team

SIGN = Thing(name="sign", box=(0.1, 0.1, 0.6, 0.55))
DOOR = Thing(name="door", box=(0.05, 0, 0.7, 1))


def reader_for(**perception):
    team = Team(perception=perception)
    return WritingReader(Models(team.models), team)


@pytest.fixture(scope="module")
def reader():
    return reader_for()


def wall(*lines):
    pixels = np.full((360, 480, 3), 200, np.uint8)
    for text, at in lines:
        cv2.putText(pixels, text, at, cv2.FONT_HERSHEY_SIMPLEX, 1.2, (120, 0, 0), 3)
    return pixels


def with_code(text, kind):
    code = np.asarray(zxingcpp.create_barcode(text, kind).to_image(scale=3))
    pixels = wall()
    pixels[50 : 50 + code.shape[0], 60 : 60 + code.shape[1]] = code[..., None]
    return pixels


@pytest.mark.model
def test_a_sign_is_read_as_one_with_what_bears_it(reader):
    pixels = wall(("KEEP DOOR", (60, 90)), ("CLOSED", (90, 130)), ("Bay 42", (340, 320)))
    barred = np.pad(pixels, ((60, 60), (0, 0), (0, 0)))
    (sign, bay), (moved, _) = reader.read([pixels, barred], [[DOOR, SIGN], []])
    assert (sign.text, sign.on, bay.text, bay.on) == ("KEEP DOOR CLOSED", "sign", "Bay 42", "")
    assert inside(sign.box, SIGN.box) == pytest.approx(1)
    assert moved.box[1] * 480 - 60 == pytest.approx(sign.box[1] * 360, abs=2)
    assert "rapidocr" not in sys.modules and os.environ["ORT_DISABLE_TELEMETRY"]


@pytest.mark.model
@pytest.mark.parametrize("turns", [1, 2, 3])
def test_turned_writing_is_read(reader, turns):
    (found,) = reader.read([np.rot90(wall(("FRAGILE", (60, 90))), turns)], [[]])
    assert [one.text for one in found] == ["FRAGILE"]


@pytest.mark.model
def test_blanks_and_textures_say_nothing(reader):
    railing, noise = wall(), np.random.default_rng(0).integers(0, 255, (200, 200, 3), np.uint8)
    railing[150:190, np.arange(480) % 16 < 4] = 30
    images = [wall(), railing, noise, np.zeros((90, 90, 3), np.uint8), wall()[:1, :1]]
    assert reader.read(images, [[]] * 5) == [[]] * 5


def test_codes_are_read_without_the_text_model(tmp_path):
    reader = reader_for(text_models=tmp_path)
    square = with_code("pallet\n7", zxingcpp.BarcodeFormat.QRCode)
    striped = with_code("LOT-0815", zxingcpp.BarcodeFormat.Code128)
    with pytest.raises(ModelError, match=r"holds no \*det"):
        reader.read([square], [[]])
    (qr,), (bars,) = reader.read_codes([square, striped], [[SIGN], []])
    assert (qr.kind, qr.text, qr.on) == ("qr", "pallet 7", "sign")
    assert (bars.kind, bars.text) == ("barcode", "LOT-0815")
