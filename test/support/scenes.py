"""A tiny world for looking again: a frame's colour stands for the thing that it shows."""

import base64
import re
import time

import cv2
import numpy as np

from egomas_ros.models.loading import Models
from egomas_ros.models.local.encoders import LocalImageText
from egomas_ros.perception.frames.store import Kept
from egomas_ros.perception.images import to_jpeg
from egomas_ros.settings.team import Team

THINGS = {"corridor": (120, 120, 120), "mug": (220, 20, 20), "ladder": (20, 220, 20)}
THINGS["suitcase"] = (20, 20, 220)
COLOUR_OF = {"corridor": "Grey.", "mug": "Red.", "ladder": "Green.", "suitcase": "Blue."}
_VIEWS = 16


def scene(thing, view=0):
    """A frame of a thing. A white mark along its top edge tells 16 views of it apart."""
    pixels = np.full((48, 64, 3), THINGS[thing], np.uint8)
    pixels[:8, view % _VIEWS * 4 :][:, :4] = 255
    return pixels


def thing_in(pixels):
    middle = pixels[pixels.shape[0] // 2 :].mean(axis=(0, 1))
    return min(THINGS, key=lambda name: np.abs(middle - THINGS[name]).sum())


def vision_reply(pixels, prompt):
    """Captions miss everything. A direct question is always answered, thing or no thing."""
    thing = thing_in(pixels)
    if asked := re.match(r"Is there (.+) in the image", prompt):
        return "Yes." if asked[1] == f"a {thing}" else "No."
    if "without guessing" in prompt:
        return f"A {COLOUR_OF[thing][:-1].lower()} {thing}."
    return "A quiet building." if prompt.startswith("Describe") else COLOUR_OF[thing]


def served_vision(request):
    """`vision_reply` as a step of a `FakeServer`."""
    data = np.frombuffer(base64.b64decode(request.images[0].split(",")[1]), np.uint8)
    return vision_reply(cv2.imdecode(data, cv2.IMREAD_COLOR)[..., ::-1], request.prompt)


class Vision:
    name = "vision"

    def __init__(self):
        self.prompts, self.delay = [], 0

    def caption(self, images, *, prompt, max_tokens, full_size=False):
        self.prompts += [prompt] * len(images)
        self.full_size = full_size
        time.sleep(self.delay)
        return [vision_reply(image, prompt) for image in images]


class Matcher:
    name = "matcher"

    def __init__(self):
        self.images, self.delay = 0, 0

    def embed_images(self, images):
        self.images += len(images)
        time.sleep(self.delay * len(images))
        vectors = np.zeros((len(images), len(THINGS) + _VIEWS + 1), np.float32)
        for vector, image in zip(vectors, images, strict=True):
            view = image[:6].reshape(6, _VIEWS, -1).mean(axis=(0, 2)).argmax()
            vector[[list(THINGS).index(thing_in(image)), len(THINGS) + view, -1]] = 0.8, 0.48, 0.36
        return vectors

    def embed(self, texts):
        """Every text is a little like every frame, so that only the vision model rules one out."""
        named = [[0.9 * (thing in text) for thing in THINGS] + [0] * _VIEWS for text in texts]
        return np.array([[*vector, 0.4] for vector in named], np.float32)


def quiet_team(**sections):
    """A team with no text models."""
    models = dict.fromkeys(("embed", "read", "judge", "check", "transcribe"))
    models |= sections.pop("models", {})
    return Team(time_zone="UTC", memory={"events": "words"}, models=models, **sections)


class SceneModels(Models):
    """The team's models, with the two that see frames replaced."""

    def __init__(self, team):
        super().__init__(team.models)
        self.vision, self.matcher = Vision(), Matcher()

    def captioner(self):
        return self.vision

    def shared(self, make, settings):
        return self.matcher if make is LocalImageText else super().shared(make, settings)


def film(seconds, **at):
    """Give a frame a second of a corridor, with things at the given seconds: `mug=[3, 4]`."""
    shown = {second: thing for thing, moments in at.items() for second in moments}
    return [scene(shown.get(second, "corridor"), second) for second in range(seconds)]


def fill(store, frames, start=0, place=""):
    """Put frames in a store, a second apart."""
    for second, pixels in enumerate(frames):
        stamp = start + second * 10**9
        store.put(Kept("", stamp, f"@{stamp}", place), to_jpeg(pixels))
    return store
