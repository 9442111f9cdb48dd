"""Runs PP-OCR's two networks: one finds lines of text, and the other spells them."""

import os
from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from egomas_ros.errors import one_line
from egomas_ros.models.interfaces import Detection, ModelError, Pixels
from egomas_ros.models.local.base import LocalModel
from egomas_ros.perception.images import shrink

BUILT_IN = "PP-OCR"  # As a model's name: the networks that come in the rapidocr package.

_STRIDE = 32  # The finder takes sides that are multiples of this.
_INK, _SURE_LINE = 0.3, 0.6  # Its odds for a pixel of text, and for a line as a whole.
_GROWTH = 1.6  # It marks only the core of each line.
_SMALLEST = 7  # Pixels of height, below which letters are guessed.
_MOST_LINES = 40
_HEIGHT, _WIDEST = 48, 1600  # Of what the speller takes.
_UPRIGHT = 0.95  # A line that scores less is also tried upside down.
_CUDA, _CPU = "CUDAExecutionProvider", "CPUExecutionProvider"
_CUDA_BATCH = 16

_Floats = NDArray[np.float32]


class LineReader(LocalModel):
    """Its name is `BUILT_IN`, or a folder with a `*det*.onnx` and a `*rec*.onnx`."""

    def load(self) -> None:
        """Load both networks. rapidocr itself is never imported, as it downloads and logs."""
        # ONNX Runtime reports to its maker unless this is set before it is imported.
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # More of them spin between frames.
        options.enable_cpu_mem_arena = False  # It would keep the memory of the largest frame.
        options.log_severity_level = 4
        on_cuda = _CUDA in onnxruntime.get_available_providers()
        providers, self._batch = ([_CUDA, _CPU], _CUDA_BATCH) if on_cuda else ([_CPU], 1)
        folder = _built_in_folder() if self.name == BUILT_IN else Path(self.name)
        self._finder, self._speller = (
            onnxruntime.InferenceSession(_only(folder, pattern), options, providers=providers)
            for pattern in ("*det*.onnx", "*rec*.onnx")
        )
        listed = self._speller.get_modelmeta().custom_metadata_map.get("character")
        listed = listed or _only(folder, "*.txt").read_text(encoding="utf-8")
        self._letters = ["", *listed.removesuffix("\n").split("\n"), " "]

    def read(self, images: Sequence[Pixels], side: int) -> list[list[Detection]]:
        """Give each image's lines. They are found at `side` pixels, and spelt at the full size."""
        with self.running():
            maps = self._run(self._finder, [_for_finder(image, side) for image in images])
            found = [_lines(odds[0], i.shape[:2]) for odds, i in zip(maps, images, strict=True)]
            strips = [_strip(i, at) for i, lines in zip(images, found, strict=True) for at in lines]
            spelt = iter(self._spell_either_way(strips))
        return [
            [Detection(*next(spelt), _box(corners, image)) for corners in lines]
            for image, lines in zip(images, found, strict=True)
        ]

    def _spell_either_way(self, strips: Sequence[Pixels]) -> list[tuple[str, float]]:
        spelt = self._spell(strips)
        doubted = [at for at, (_, score) in enumerate(spelt) if score < _UPRIGHT]
        turned = self._spell([strips[at][::-1, ::-1] for at in doubted])
        for at, (text, score) in zip(doubted, turned, strict=True):
            if score >= _UPRIGHT and len(text) > 2:  # Short ones read well either way: 6 and 9.
                spelt[at] = text, score
        return spelt

    def _spell(self, strips: Sequence[Pixels]) -> list[tuple[str, float]]:
        if self._batch > 1 and strips:  # Mid-grey is the padding that it was trained with.
            widest = max(strip.shape[1] for strip in strips)
            strips = [
                np.pad(strip, ((0, 0), (0, widest - strip.shape[1]), (0, 0)), constant_values=128)
                for strip in strips
            ]
        return [self._decode(steps) for steps in self._run(self._speller, strips)]

    def _decode(self, steps: _Floats) -> tuple[str, float]:
        """Take each step's best letter, less blanks and repeats."""
        best = steps.argmax(axis=1)
        new = (best != 0) & (best != np.append(0, best[:-1]))
        text = "".join(self._letters[letter] for letter in best[new]).strip()
        return text, min(float(steps.max(axis=1)[new].mean()), 1.0) if text else 0.0

    def _run(self, network: Any, images: Sequence[Pixels]) -> Iterator[_Floats]:
        """Give each image's output. Neighbours of one size make a batch."""
        for _, group in groupby(images, key=lambda image: image.shape):
            alike = list(group)
            for at in range(0, len(alike), self._batch):
                planes = np.stack(alike[at : at + self._batch])[..., ::-1].transpose(0, 3, 1, 2)
                levels = np.ascontiguousarray(planes, np.float32) / 127.5 - 1
                try:
                    outputs = network.run(None, {network.get_inputs()[0].name: levels})[0]
                except Exception as error:  # The runtime's errors share no narrower class.
                    raise ModelError(f"{self.name} failed: {one_line(error)[:300]}") from error
                yield from outputs


def _built_in_folder() -> Path:
    package = find_spec("rapidocr")
    if not (package and package.origin):
        raise ModelError("it comes with the rapidocr package, which is not installed")
    return Path(package.origin).parent / "models"


def _only(folder: Path, pattern: str) -> Path:
    """Give the file that fits, or of several versions the last by name."""
    if not (files := sorted(folder.glob(pattern))):
        raise ModelError(f"{folder} holds no {pattern}")
    return files[-1]


def _for_finder(image: Pixels, side: int) -> Pixels:
    small = shrink(image, side)
    height, width = (max(round(length / _STRIDE), 1) * _STRIDE for length in small.shape[:2])
    return np.asarray(cv2.resize(small, (width, height)), np.uint8)


def _lines(odds: _Floats, size: tuple[int, ...]) -> list[_Floats]:
    """Give the corners of the tallest lines, clockwise from the top left, in the image's pixels."""
    ink = cv2.dilate((odds > _INK).astype(np.uint8), np.ones((2, 2), np.uint8))
    scale = np.array([size[1] / odds.shape[1], size[0] / odds.shape[0]], np.float32)
    lines: list[tuple[float, _Floats]] = []
    for outline in cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        middle, (long, short), angle = cv2.minAreaRect(outline)
        left, top, width, height = cv2.boundingRect(outline)
        within = odds[top : top + height, left : left + width]
        if min(long, short) < 2 or within[within > _INK].mean() < _SURE_LINE:
            continue
        margin = _GROWTH * long * short / (long + short)
        corners = cv2.boxPoints((middle, (long + margin, short + margin), angle)) * scale
        if (tall := (min(long, short) + margin) * float(scale.min())) >= _SMALLEST:
            lines.append((tall, _clockwise(corners)))
    return [corners for _, corners in sorted(lines, key=lambda line: -line[0])[:_MOST_LINES]]


def _clockwise(corners: NDArray[Any]) -> _Floats:
    across = sorted(corners.tolist())
    left, right = (sorted(pair, key=lambda corner: corner[1]) for pair in (across[:2], across[2:]))
    return np.array([left[0], right[0], right[1], left[1]], np.float32)


def _strip(image: Pixels, corners: _Floats) -> Pixels:
    """Cut a line out and lay it flat, at the speller's height."""
    width, height = (float(np.linalg.norm(corners[0] - corners[at])) for at in (1, 3))
    if height > 1.5 * width:  # It runs up or down.
        corners, width, height = np.roll(corners, -1, axis=0), height, width
    flat = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    strip = cv2.warpPerspective(
        image,
        cv2.getPerspectiveTransform(corners, flat),
        (max(round(width), 1), max(round(height), 1)),
        flags=cv2.INTER_CUBIC,
        borderMode=cv2.BORDER_REPLICATE,
    )
    length = min(max(round(_HEIGHT * width / height), _HEIGHT // 2), _WIDEST)
    way = cv2.INTER_AREA if height > _HEIGHT else cv2.INTER_LINEAR
    return np.asarray(cv2.resize(strip, (length, _HEIGHT), interpolation=way), np.uint8)


def _box(corners: _Floats, image: Pixels) -> tuple[float, float, float, float]:
    shares = (corners / (image.shape[1], image.shape[0])).clip(0, 1)
    (left, top), (right, bottom) = shares.min(axis=0).tolist(), shares.max(axis=0).tolist()
    return left, top, right, bottom
