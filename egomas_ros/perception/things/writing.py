"""Reads signs, labels and displays, and QR and bar codes."""

from collections.abc import Sequence
from dataclasses import replace

import cv2

from egomas_ros.facts import LONGEST_WRITING, MOST_WRITING, Box, Thing, Writing, area, inside
from egomas_ros.models.interfaces import Detection, ModelError, Pixels
from egomas_ros.models.loading import Models
from egomas_ros.perception.things.ocr import BUILT_IN, LineReader
from egomas_ros.perception.things.regions import around, cut, in_frame, picture_in
from egomas_ros.records import printable
from egomas_ros.settings.models import ModelSettings
from egomas_ros.settings.team import Team
from egomas_ros.text.words import wordlist

_SURE, _SURE_IF_SHORT = 0.92, 0.97
# What railings, tiles, wheels and windows are read as.
_STROKES = frozenset("Iil1Oo0口日田目一二三十丨川回")
_BEARS_NOTHING = wordlist("tree bush hedge grass plant flower sky water mountain")
_SQUARE_CODES = ("QR", "RMQR", "DATAMATRIX", "AZTEC", "MAXICODE")


class WritingReader:
    """The `writing` stage. The text model loads at the first read."""

    def __init__(self, models: Models, team: Team) -> None:
        self.name = str(team.perception.text_models or BUILT_IN)
        self._model = models.shared(LineReader, ModelSettings(name=self.name))
        self._side = team.perception.text_side

    def ensure_loaded(self) -> None:
        """Load now if that has not happened, or raise `ModelError`."""
        self._model.ensure_loaded()

    def read(
        self, images: Sequence[Pixels], things: Sequence[Sequence[Thing]], *, side: int = 0
    ) -> list[list[Writing]]:
        """Give each image's codes and text, largest first. The lines of one sign are joined.

        `side` replaces `perception.text_side`. After a `ModelError`, `read_codes` may still work.
        """
        pictures = [picture_in(image) for image in images]
        lines = self._model.read(list(map(cut, images, pictures)), side or self._side)
        found = self.read_codes(images, things)
        for writing, read, picture, there in zip(found, lines, pictures, things, strict=True):
            placed = [replace(line, box=in_frame(line.box, picture)) for line in read]
            codes = [code.box for code in writing if code.box and code.kind == "qr"]
            sure = [
                line
                for line in placed
                if _is_writing(line) and all(inside(line.box, code) < 0.5 for code in codes)
            ]
            writing += [_joined(block, there) for block in _blocks(sure)]
        return [writing[:MOST_WRITING] for writing in found]

    def read_codes(
        self, images: Sequence[Pixels], things: Sequence[Sequence[Thing]]
    ) -> list[list[Writing]]:
        """Give each image's QR and bar codes, which need no model."""
        return [_codes(*pair)[:MOST_WRITING] for pair in zip(images, things, strict=True)]


def _codes(pixels: Pixels, things: Sequence[Thing]) -> list[Writing]:
    try:
        import zxingcpp
    except ImportError as error:
        raise ModelError("reading codes needs more: pip install zxing-cpp") from error
    height, width = pixels.shape[:2]
    found = []
    for code in zxingcpp.read_barcodes(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)):
        at = code.position
        corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        shares = [(min(max(c.x / width, 0), 1), min(max(c.y / height, 0), 1)) for c in corners]
        box = around((x, y, x, y) for x, y in shares)
        is_square = any(kind in code.format.name.upper() for kind in _SQUARE_CODES)
        if text := printable(code.text).strip()[:LONGEST_WRITING].strip():
            on = _bearer(box, things)
            found.append(Writing(text=text, kind="qr" if is_square else "barcode", box=box, on=on))
    return found


def _is_writing(line: Detection) -> bool:
    """Tell writing from a texture, which gives a few letters or mere strokes."""
    letters = [letter for letter in line.name if letter.isalnum()]
    if len(letters) < len(line.name.replace(" ", "")) / 2 or not letters:
        return False
    if len(letters) == 1:  # A bay's or a floor's number.
        return letters[0] in "23456789" and line.score >= 0.995
    if _STROKES.issuperset(letters):
        return "".join(letters).isdecimal() and len(set(letters)) > 1 and line.score >= 0.99
    return line.score >= (_SURE if len(letters) > 3 else _SURE_IF_SHORT)


def _height(box: Box) -> float:
    return box[3] - box[1]


def _follows(above: Box, below: Box) -> bool:
    """Tell whether a line goes on from another: of a like size, and just under it."""
    small, large = sorted(map(_height, (above, below)))
    shared = min(above[2], below[2]) - max(above[0], below[0])
    narrower = min(above[2] - above[0], below[2] - below[0])
    return large < 1.8 * small and below[1] - above[3] < 0.5 * small and shared > 0.5 * narrower


def _blocks(lines: Sequence[Detection]) -> list[list[Detection]]:
    """Group lines into signs and paragraphs, with the largest letters first."""
    blocks: list[list[Detection]] = []
    for line in sorted(lines, key=lambda line: line.box[1] + line.box[3]):
        if block := next((b for b in blocks if _follows(b[-1].box, line.box)), None):
            block.append(line)
        else:
            blocks.append([line])
    return sorted(blocks, key=lambda block: -max(area(line.box) for line in block))


def _joined(block: Sequence[Detection], things: Sequence[Thing]) -> Writing:
    box = around(line.box for line in block)
    return Writing(
        text=" ".join(line.name for line in block)[:LONGEST_WRITING],
        box=box,
        score=min(line.score for line in block),
        on=_bearer(box, things),
    )


def _bearer(box: Box, things: Sequence[Thing]) -> str:
    """Name the smallest thing that some writing lies on."""
    bearers = [
        (area(thing.box), thing.name)
        for thing in things
        if thing.box and thing.name not in _BEARS_NOTHING and inside(box, thing.box) >= 0.75
    ]
    return min(bearers)[1] if bearers else ""
