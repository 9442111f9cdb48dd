"""Captions a second, and how often the main objects are named, beside plain `generate`.

python benchmarks/captions.py ../shared/data/clips [--team FILE] [--server URL]

The team file's caption model runs the plain way, then tuned with batches of one and of
`captioner.batch`. `--server` adds an OpenAI-compatible server that has the same model.
"""

from __future__ import annotations

import argparse
import json
import re
import time
from collections.abc import Callable, Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
from PIL import Image

from egomas_ros.models.interfaces import Pixels
from egomas_ros.models.loading import Models
from egomas_ros.models.local.base import choose_device
from egomas_ros.perception.captions.builder import clean_caption
from egomas_ros.perception.video.reading import read_frames
from egomas_ros.settings.models import ModelSettings, ModelsSettings
from egomas_ros.settings.team import Team, load_team
from egomas_ros.times import SECOND

LABELS = json.loads((Path(__file__).parent / "data/objects.json").read_text())
Way = Callable[[Sequence[Pixels]], list[str]]


def picture(clips: Path, name: str, second: float) -> Pixels:
    """Load a labelled frame."""
    if name.endswith(".mp4"):
        return next(f() for offset, f in read_frames(clips / name) if offset >= second * SECOND)
    return np.array(Image.open(str(files("skimage") / "data" / name)).convert("RGB"))


def named(text: str, objects: Sequence[str]) -> int:
    """Count the objects that a caption names."""
    patterns = (LABELS["words"].get(name, name) for name in objects)
    return sum(bool(re.search(rf"\b({pattern})s?\b", text.lower())) for pattern in patterns)


def plain(team: Team) -> Way:
    """Use transformers as its model card does: a frame at a time, but with no splitting."""
    from transformers import AutoModelForImageTextToText, AutoProcessor

    name, settings = team.models.caption.name, team.captioner
    device, dtype = choose_device(team.models.caption.device)
    processor = AutoProcessor.from_pretrained(name, do_image_splitting=False)
    model = AutoModelForImageTextToText.from_pretrained(name, dtype=dtype).to(device)
    content = [{"type": "image"}, {"type": "text", "text": settings.prompt}]
    chat = processor.apply_chat_template(
        [{"role": "user", "content": content}], add_generation_prompt=True
    )

    def caption(pixels: Pixels) -> str:
        inputs = processor(text=chat, images=[Image.fromarray(pixels)], return_tensors="pt")
        inputs = inputs.to(device, dtype=dtype)
        tokens = model.generate(**inputs, max_new_tokens=settings.max_tokens, do_sample=False)
        return processor.decode(tokens[0, inputs["input_ids"].shape[1] :], skip_special_tokens=True)

    return lambda images: [caption(pixels) for pixels in images]


def ours(team: Team, model: ModelSettings) -> Way:
    """Use the captioner, and keep only what it would store."""
    captioner, settings = Models(ModelsSettings(caption=model)).captioner(), team.captioner
    options = {"prompt": settings.prompt, "max_tokens": settings.max_tokens}
    return lambda images: [clean_caption(text) for text in captioner.caption(images, **options)]


def main() -> None:
    """Print a line for each way."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clips", type=Path)
    parser.add_argument("--team", type=Path)
    parser.add_argument("--server", metavar="URL")
    parser.add_argument("--show", action="store_true", help="Print the captions too.")
    parser.add_argument("--every", type=int, default=1, help="Take every Nth frame.")
    parser.add_argument("--no-plain", action="store_true", help="Leave out the slow way.")
    given = parser.parse_args()
    team = load_team(given.team)
    frames = LABELS["frames"][:: given.every]
    images = [picture(given.clips, name, second) for name, second, _ in frames]
    objects = [objects for *_, objects in frames]
    model, batch = team.models.caption, team.captioner.batch
    # Each has a model of its own, since one that has seen the frames would guess their captions.
    ways = [("tuned", ours(team, model), size) for size in (1, batch)]
    if not given.no_plain:
        ways.insert(0, ("plain", plain(team), 1))
    if given.server:
        ways.append(("server", ours(team, ModelSettings(name=model.name, url=given.server)), batch))
    first = 0.0
    for label, way, size in ways:
        way([np.zeros((64, 64, 3), np.uint8)])  # Loading and warming up are not timed.
        began, used = time.perf_counter(), time.process_time()
        texts = [text for at in range(0, len(images), size) for text in way(images[at : at + size])]
        seconds = (time.perf_counter() - began) / len(images)
        used = (time.process_time() - used) / len(images)
        first = first or seconds
        print(
            f"{label}, batches of {size}: {seconds:.2f} s a caption ({used:.2f} CPU s), "
            f"{first / seconds:.2f}x the first, "
            f"{sum(map(named, texts, objects))} of {sum(map(len, objects))} objects named, "
            f"{np.mean([len(text.split()) for text in texts]):.0f} words",
            *(texts if given.show else ()),
            sep="\n    ",
            flush=True,
        )


if __name__ == "__main__":
    main()
