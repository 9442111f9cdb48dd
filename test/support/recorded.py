"""Small recordings made on the spot, and a quick way to ingest them."""

import json
import subprocess
import sys
from pathlib import Path

import av
import numpy as np

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.recordings.choices import Choices
from egomas_ros.recordings.ingesting import ingest
from egomas_ros.settings.team import Team

ROOT = Path(__file__).resolve().parents[2]
COLOURS = {"red": (220, 20, 20), "green": (20, 220, 20), "blue": (20, 20, 220)}


class ColourModels:
    """Stands in for `Models`: its captioner names the strongest colour."""

    name = "colours"

    def __init__(self, suffix=""):
        self.calls, self.suffix = 0, suffix

    def captioner(self):
        return self

    def generator(self):
        return None

    def transcriber(self):
        return None

    def embedder(self):
        return None

    def caption(self, images, *, prompt, max_tokens, full_size=False):
        self.calls += len(images)
        names = [list(COLOURS)[image.mean(axis=(0, 1)).argmax()] for image in images]
        return [f"A {name} wall{self.suffix}." for name in names]


def run_ingest(memory, *paths, zone="UTC", models=None, first_day=None, events="words", **choices):
    """Give the report, and everything that the memory then holds."""
    team = Team(time_zone=zone, first_day=first_day, memory={"events": events})
    with MemoryWriter(memory, team, holder="a test") as writer:
        models = models or ColourModels()
        report = ingest(paths, writer, team, choices=Choices(**choices), models=models)
        return report, list(writer.memory.observations())


def egomas(*arguments):
    command = [sys.executable, "-m", "egomas_ros", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, cwd=ROOT, check=False)


def write(path, content):
    """Write text as it is, and anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    text = content if isinstance(content, str) else json.dumps(content, ensure_ascii=False)
    path.write_text(text, encoding="utf-8")
    return path


def write_log(path, lines):
    return write(path, "".join(json.dumps(line) + "\n" for line in lines))


def picture(colour, height=48, width=64):
    return np.full((height, width, 3), COLOURS[colour], np.uint8)


def write_video(path, frames, *, rate=2, tags=None, options=None):
    """`frames` are pictures, or colours' names."""
    path.parent.mkdir(parents=True, exist_ok=True)
    frames = [picture(frame) if isinstance(frame, str) else frame for frame in frames]
    with av.open(str(path), "w", options=options or {}) as container:
        container.metadata.update(tags or {})
        stream = container.add_stream("mpeg4", rate=rate)
        stream.height, stream.width = frames[0].shape[:2]
        for pixels in frames:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        container.mux(stream.encode())
    return path
