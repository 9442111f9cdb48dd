"""Makes things of what a detector found in one frame."""

from collections.abc import Sequence
from dataclasses import dataclass

from egomas_ros.facts import MOST_THINGS, PERSON, Box, Thing, area, centre, inside, overlap
from egomas_ros.models.interfaces import Detection, Detector, Pixels
from egomas_ros.perception.things.colours import colour_of
from egomas_ros.text.things import with_article

_RIDDEN = ("bicycle", "motorcycle", "horse")


@dataclass(frozen=True)
class Scores:
    """From `sure` up a detection is a thing, and under `faint` it is no trace of one.

    Before a camera at rest, what turns up later must be `certain`: each frame is another chance
    for a mistake.
    """

    certain: float
    sure: float
    faint: float


CLOSED, OPEN = Scores(0.95, 0.75, 0.15), Scores(0.3, 0.25, 0.08)


def scores_of(detector: Detector) -> Scores:
    """Give the scores that suit a detector. An open vocabulary scores far lower."""
    return CLOSED if detector.classes else OPEN


def _repeats(one: Detection, better: Detection) -> bool:
    if one.name != better.name:
        return overlap(one.box, better.box) >= 0.85
    nested = max(inside(one.box, better.box), inside(better.box, one.box)) >= 0.9
    return overlap(one.box, better.box) >= (0.4 if nested and one.score < 0.95 else 0.7)


def distinct(found: Sequence[Detection]) -> list[Detection]:
    """Keep the best of the detections of each thing."""
    kept: list[Detection] = []
    for one in sorted(found, key=lambda one: -one.score):
        if area(one.box) and not any(_repeats(one, better) for better in kept):
            kept.append(one)
    return kept


def colour_word(pixels: Pixels, name: str, box: Box) -> str:
    """Give a thing's colour. A person's is that of their upper clothes, if they are upright."""
    if name != PERSON:
        return colour_of(pixels, box)
    left, top, right, bottom = box
    width, height = right - left, bottom - top
    if height * pixels.shape[0] < 1.3 * width * pixels.shape[1]:
        return ""
    chest = left + width / 8, top + height * 0.22, right - width / 8, top + height * 0.55
    return colour_of(pixels, chest)


def riding(person: Box, found: Sequence[Detection], least: float) -> tuple[str, ...]:
    """Give "riding a bicycle" for someone above the middle of one, with their feet at its side."""
    for mount in (one for one in found if one.name in _RIDDEN and one.score >= least):
        left, top, right, bottom = mount.box
        height = bottom - top
        astride = person[1] < top and top + height / 4 <= person[3] <= bottom + height / 8
        if astride and left <= centre(person)[0] <= right and person[3] - person[1] <= 3 * height:
            return (f"riding {with_article(mount.name)}",)
    return ()


def things_in(pixels: Pixels, found: Sequence[Detection], scores: Scores = CLOSED) -> list[Thing]:
    """Give the things of a frame on its own, with no tracks."""
    return [
        Thing(
            name=one.name,
            box=one.box,
            score=one.score,
            colour=colour_word(pixels, one.name, one.box),
            does=riding(one.box, found, scores.sure / 2) if one.name == PERSON else (),
        )
        for one in distinct(found)
        if one.score >= scores.sure
    ][:MOST_THINGS]
