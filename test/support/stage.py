"""A drawn room with coloured people and things, and stand-ins for the models that make them out."""

import cv2
import numpy as np
from support.rig import film, seconds

from egomas_ros.facts import facts_of
from egomas_ros.models.interfaces import Detection, ModelError
from egomas_ros.models.loading import Models
from egomas_ros.perception.captions.stream import CameraStream, caption_keyframes
from egomas_ros.perception.location import Locator
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.perception.stages import make_stages
from egomas_ros.settings.site import Site
from egomas_ros.settings.team import Team
from egomas_ros.times import MINUTE, find_zone

WIDTH, HEIGHT = 320, 240
PAINT = {
    "red": (220, 20, 20),
    "blue": (20, 20, 220),
    "green": (20, 200, 20),
    "yellow": (230, 230, 20),
}
NAMES = {"red": "person", "blue": "person", "green": "cup", "yellow": "person"}
_TILES = np.random.default_rng(1).integers(100, 190, (HEIGHT // 16, 80, 1), np.uint8)
WALL = _TILES.repeat(16, 0).repeat(16, 1).repeat(3, 2)


def draw(*shapes, pan=0):
    """Each shape is (paint, left, top, width, height). `pan` turns the camera, in pixels."""
    pixels = WALL.copy()
    for paint, left, top, width, height in shapes:
        left, top = round(left), round(top)
        pixels[top : top + height, max(left, 0) : max(left + width, 0)] = PAINT[paint]
    return np.ascontiguousarray(pixels[:, round(pan) : round(pan) + WIDTH])


def upright(paint, left):
    return paint, left, 60, 40, 150


def lying(paint, left):
    return paint, left, 175, 140, 35


def cup(left, top=150):
    return "green", left, top, 24, 30


def patches(image):
    """Each painted patch's paint and box in pixels."""
    for paint, colour in PAINT.items():
        near = (np.abs(image.astype(int) - colour).max(axis=2) < 40).astype(np.uint8)
        for left, top, width, height, size in cv2.connectedComponentsWithStats(near)[2][1:]:
            if size > 50:
                yield paint, left, top, width, height


class PaintDetector:
    """Like a real one, it loses a person who lies down."""

    name, classes = "paint", ("person", "cup", "chair")

    def __init__(self):
        self.frames, self.broken, self.misses = 0, False, lambda number: False

    def detect(self, images, *, least, names=()):
        if self.broken:
            raise ModelError("the model paint could not be loaded")
        return [self._detect(image) for image in images]

    def _detect(self, image):
        self.frames += 1
        return [
            Detection(
                NAMES[paint], 0.99, (x / WIDTH, y / HEIGHT, (x + w) / WIDTH, (y + h) / HEIGHT)
            )
            for paint, x, y, w, h in patches(image)
            if not (NAMES[paint] == "person" and w > 2 * h) and not self.misses(self.frames)
        ]


class PaintViewer:
    name = "viewer"

    def __init__(self, says="A room."):
        self.says, self.captions, self.crops = says, 0, 0

    def caption(self, images, *, prompt, max_tokens, full_size=False):
        if not full_size:
            self.captions += len(images)
            return [self.says] * len(images)
        people = [[p for p, *_ in patches(image) if NAMES[p] == "person"] for image in images]
        return [f"A {found[0]} coat." if "wearing" in prompt and found else "" for found in people]

    def chances_of_yes(self, images, questions):
        self.crops += len(images)
        return [[float(self._holds(image, asked)) for asked in questions] for image in images]

    def _holds(self, image, question):
        wide = [w > 2 * h for paint, _, _, w, h in patches(image) if NAMES[paint] == "person"]
        if "lying" in question:
            return any(wide)
        if "standing" in question:
            return not all(wide)
        return bool(wide) and "there a person" in question


class PaintModels(Models):
    def __init__(self, says="A room."):
        super().__init__(stage_team().models)
        self.viewer, self.paint = PaintViewer(says), PaintDetector()

    def captioner(self):
        return self.viewer

    def detector(self):
        return self.paint


def stage_team(**perception):
    """A team with the stages that the stand-ins can serve."""
    unused = dict.fromkeys(("embed", "read", "judge", "image_text", "find", "transcribe"))
    return Team(time_zone="UTC", models=unused, perception={"writing": False, **perception})


def watched(view, length, models=None, start=0, **perception):
    """The observations of `view(second)`, as `egomas ingest` makes them."""
    models, team = models or PaintModels(), stage_team(**perception)
    gate, stages = PrivacyGate(Locator(Site()), find_zone("UTC")), make_stages(models, team)
    stream = CameraStream("a", gate, team.captioner, model="m", window=10 * MINUTE, stages=stages)
    keyframes = [k for frame in film(view, length, start=start) for k in stream.offer(frame)]
    found = caption_keyframes([*keyframes, *stream.flush()], stream, models.captioner())
    return [seen for seen, _ in found]


def changes(observations):
    return [change for seen in observations for change in facts_of(seen).changes]


def happened(observations):
    """Each change as (verb, name, second)."""
    return [
        (change.verb, change.thing.name, seconds(change.at or seen.start))
        for seen in observations
        for change in facts_of(seen).changes
    ]


def tracks(observations, name):
    return {t.track for seen in observations for t in facts_of(seen).things if t.name == name}


if __name__ == "__main__":  # A captioner node with the stand-ins.
    from egomas_ros.nodes import captioner
    from egomas_ros.nodes.common.spin import run

    run("captioner", lambda: captioner.build(lambda _: PaintModels()))
