"""Small synthetic scenes, and a robot's recorder that is driven by hand."""

import numpy as np

from egomas_ros.perception.captions.worker import CaptionWorker
from egomas_ros.perception.images import Frame
from egomas_ros.perception.location import Locator
from egomas_ros.perception.outbox import Outbox
from egomas_ros.perception.privacy import PrivacyGate
from egomas_ros.perception.recorder import Recorder
from egomas_ros.settings.robots import CaptionerSettings
from egomas_ros.settings.site import Site
from egomas_ros.times import MINUTE, SECOND, find_zone

T0 = 1_800_000_000 * SECOND  # The start of a window.
THINGS = {"mug": (230, 20, 20), "ladder": (20, 230, 20), "suitcase": (20, 20, 230)}


def at(seconds):
    return T0 + round(seconds * SECOND)


def seconds(stamp):
    return round((stamp - T0) / SECOND, 3)


def room(thing=None, x=40):
    """A grey room with a darker floor, and perhaps a coloured thing in it."""
    pixels = np.full((72, 96, 3), 130, np.uint8)
    pixels[50:] = 90
    if thing:
        pixels[20:50, x : x + 16] = THINGS[thing]
    return pixels


def elsewhere(seed):
    """A view that has nothing in common with that of another seed."""
    blocks = np.random.default_rng(seed).integers(0, 255, (6, 8, 3), np.uint8)
    return blocks.repeat(12, 0).repeat(12, 1)


def film(view, length, *, start=0, fps=4):
    """The frames of `view(second)`."""
    times = (start + number / fps for number in range(round(length * fps)))
    return [Frame(at(t), lambda t=t: view(t)) for t in times]


class Namer:
    """A captioner that names the thing in `room`. `batches` has the size of each call."""

    name = "namer"

    def __init__(self):
        self.batches, self.error = [], None

    def caption(self, images, *, prompt, max_tokens, full_size=False):
        if self.error:
            raise self.error
        self.batches.append(len(images))
        return [self.words(image) for image in images]

    def words(self, image):
        found = [name for name, colour in THINGS.items() if (image == colour).all(axis=2).any()]
        if found or (image[0, 0] == 130).all():
            return f"A {found[0] if found else 'room'}."
        return f"View {image.sum()}."


class Rig:
    """A recorder whose clock follows its frames, and whose model works when told to."""

    def __init__(
        self, folder, *, where=None, worker=None, watch_worker=None, name="ada", **settings
    ):
        self.worker = worker or CaptionWorker(Namer(), CaptionerSettings(**settings))
        self.model, self.now = self.worker.model, T0
        self.watch_worker = watch_worker
        self.outbox = Outbox(folder / f"{name}.db")
        gate = PrivacyGate(where or Locator(Site()), find_zone("UTC"), folder / f"{name}.paused")
        self.recorder = Recorder(
            name,
            self.worker,
            self.outbox,
            lambda: self.now,
            window=10 * MINUTE,
            gate=gate,
            watch_worker=watch_worker,
        )

    def play(self, frames, *, serve=True):
        for frame in frames:
            self.now = frame.stamp or self.now
            self.recorder.take_frame(frame)
            self._watch()
            while serve and self.worker.serve():
                pass

    def _watch(self):
        while self.watch_worker and self.watch_worker.serve():
            self.recorder.save()

    def stored(self):
        """End the input, and give what is in the outbox."""
        self.recorder.end()
        self._watch()
        while self.worker.serve():
            pass
        self.recorder.save()
        return sorted(self.outbox.batch().values(), key=lambda o: (o.start, o.camera))

    def story(self):
        return [(o.text, seconds(o.start), seconds(o.end)) for o in self.stored()]
