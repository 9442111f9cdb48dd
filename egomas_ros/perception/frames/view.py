"""One frame under examination: what each model makes of it, worked out once and within the time."""

import logging
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import cv2
import numpy as np

from egomas_ros.facts import Box, Writing, inside
from egomas_ros.models.interfaces import Detection, ModelError, Pixels, Viewer
from egomas_ros.models.loading import Models
from egomas_ros.perception.things.regions import WHOLE, cut, in_frame, picture_in
from egomas_ros.perception.things.writing import WritingReader
from egomas_ros.settings.team import Team
from egomas_ros.text.things import usual_name

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

_MOST_KEPT = 2000
_YES = re.compile(r"\W*yes\b", re.IGNORECASE)
_TEXT_SIDE = 1280  # A look can afford smaller print than every keyframe can.


class OutOfTimeError(Exception):
    """The time limit came before the model's next turn."""


@dataclass(frozen=True)
class Found:
    """The boxes that may hold a thing, best first. Each list holds the one before."""

    sure: Sequence[Box] = ()
    likely: Sequence[Box] = ()
    possible: Sequence[Box] = ()
    is_clear: bool = False  # The best of them is seldom anything else.
    is_class: bool = False  # The detector was trained on it, so its silence tells.


def _placed(found: Sequence[Detection], picture: Box) -> list[Detection]:
    return [replace(one, box=in_frame(one.box, picture)) for one in found]


def _boxes(found: Sequence[Detection], least: float) -> list[Box]:
    boxes: list[Box] = []
    for one in found:
        repeats = any(max(inside(one.box, box), inside(box, one.box)) >= 0.85 for box in boxes)
        if one.score >= least and not repeats:
            boxes.append(one.box)
    return boxes


def _by_class(found: Sequence[Detection]) -> Found:
    sure, likely, possible = (_boxes(found, least) for least in (0.9, 0.7, 0.5))
    return Found(sure, likely, possible, is_clear=bool(sure), is_class=True)


def _by_name(found: Sequence[Detection]) -> Found:
    """An open vocabulary's scores differ from name to name, so each is taken against the best."""
    best = found[0].score if found else 0.0
    if best < 0.08:
        return Found()
    sure, likely = (_boxes(found, best * share) for share in (0.7, 0.55))
    # A box in another may be a part of it, or one of a pair.
    rest = [one.box for one in found if one.score >= best * 0.45 and one.box not in likely]
    return Found(sure, likely, [*likely, *rest], is_clear=best >= 0.3)


class LookModels:
    """The models that look again. Beside a server, only the stages that the team file names do."""

    def __init__(self, models: Models, team: Team) -> None:
        self.vision = models.captioner()
        is_local = isinstance(self.vision, Viewer)
        on = team.perception.stages(by_default=is_local)
        self.detector = models.detector() if "things" in on else None
        self.finder = models.finder() if "vocabulary" in on else None
        self.reader = WritingReader(models, team) if "writing" in on else None
        self.vision_reads = not (is_local or self.reader)  # A small model invents writing.
        self.odds = getattr(self.vision, "chance_of_yes", None)  # A server gives none.
        self.kept: dict[tuple[object, ...], Any] = {}
        self._failures: set[str] = set()

    def failed(self, error: ModelError) -> None:
        """Give notice of a stage that is done without, once."""
        if str(error) not in self._failures:
            self._failures.add(str(error))
            logger.warning("Looking again goes on without a stage: %s", error)


class View:
    """`may_go_on` is called before each use of a model."""

    def __init__(
        self, models: LookModels, frame: str, pixels: Pixels, may_go_on: Callable[[], bool]
    ) -> None:
        self.pixels, self._frame, self._may_go_on = pixels, frame, may_go_on
        self._models, self._kept = models, models.kept
        self.problem = ""

    def _once(self, key: tuple[object, ...], call: Callable[[], Result]) -> Result:
        kept, key = self._kept, (self._frame, *key)
        if key not in kept:
            if not self._may_go_on():
                raise OutOfTimeError
            kept[key] = call()
            if len(kept) > _MOST_KEPT:
                del kept[next(iter(kept))]
        result: Result = kept[key]
        return result

    def say(self, prompt: str, max_tokens: int, region: Box = WHOLE) -> str:
        """Give the vision model's reply about the frame, or a region of it."""
        vision, pixels = self._models.vision, cut(self.pixels, region)
        return self._once(
            (prompt, region),
            lambda: vision.caption([pixels], prompt=prompt, max_tokens=max_tokens, full_size=True),
        )[0]

    def chance(self, question: str, region: Box = WHOLE, *, from_further: bool = False) -> float:
        """Give the chance of yes. Odds cost no generated token; a server's word is 0 or 1.

        `from_further` adds a border. What a small model only imagines seldom survives the shift.
        """
        if not (odds := self._models.odds):
            return float(bool(_YES.match(self.say(f"{question} Answer yes or no.", 3, region))))
        pixels = cut(self.pixels, region)
        if from_further:
            rows, columns = (max(side // 16, 1) for side in pixels.shape[:2])
            pixels = np.pad(pixels, ((rows, rows), (columns, columns), (0, 0)))
        return self._once((question, region, from_further), lambda: float(odds(pixels, question)))

    def find(self, name: str) -> Found | None:
        """Find a thing by its singular name. None: no stage can look for it."""
        detector, finder = self._models.detector, self._models.finder
        picture = picture_in(self.pixels)
        images = [cut(self.pixels, picture)]
        try:
            if detector and usual_name(name) in detector.classes:
                found = self._once(("all",), lambda: detector.detect(images, least=0.5)[0])
                return _by_class([d for d in _placed(found, picture) if d.name == usual_name(name)])
            finder = finder or (detector if detector and not detector.classes else None)
        except ModelError as error:
            self._models.failed(error)
        try:
            if by_name := finder:
                found = self._once(
                    ("find", name), lambda: by_name.detect(images, least=0.03, names=[name])[0]
                )
                return _by_name(_placed(found, picture))
        except ModelError as error:
            self._models.failed(error)
        return None

    def things(self) -> list[Detection]:
        """Give all that a detector with classes finds, best first."""
        detector, picture = self._models.detector, picture_in(self.pixels)
        with suppress(ModelError):  # `find` gives notice of it.
            if detector and detector.classes:
                images = [cut(self.pixels, picture)]
                found = self._once(("all",), lambda: detector.detect(images, least=0.5)[0])
                return _placed(found, picture)
        return []

    def read(self, region: Box = WHOLE) -> list[Writing]:
        """Read the frame, or a region at twice its size. Without a reader, `problem` says why."""
        if not (reader := self._models.reader):
            self.problem = "its writing stage is off"
            return []
        pixels = cut(self.pixels, region)
        if region != WHOLE:
            pixels = np.asarray(cv2.resize(pixels, None, fx=2, fy=2), np.uint8)
        found: list[Writing] = []
        try:
            found = self._once(
                ("read", region), lambda: reader.read([pixels], [()], side=_TEXT_SIDE)[0]
            )
        except ModelError as error:
            self._models.failed(error)
            self.problem = f"it cannot read text, as {error}"
            with suppress(ModelError):
                found = reader.read_codes([pixels], [()])[0]
        return [
            Writing(**{**dict(line), "box": in_frame(line.box or WHOLE, region)}) for line in found
        ]
