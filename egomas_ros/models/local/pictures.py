"""Makes images into a network's input, many times faster than transformers' own processors."""

from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import numpy as np

from egomas_ros.models.interfaces import Pixels

_SAMPLES = ("astronaut.png", "coffee.png", "motorcycle_left.png")
_FILTERS = {2: "bilinear", 3: "bicubic"}  # By Pillow's numbers, which a processor holds.


def sample_photographs() -> list[Pixels]:
    """Give a person, a table and a garage, from the pictures that come with scikit-image."""
    from PIL import Image

    folder = files("skimage") / "data"
    return [np.array(Image.open(str(folder / name)).convert("RGB")) for name in _SAMPLES]


def fitted(image: Pixels, side: int) -> tuple[int, int]:
    """Give the height and width with the longer at `side`."""
    height, width = image.shape[:2]
    scale = side / max(height, width)
    return max(round(height * scale), 1), max(round(width * scale), 1)


def as_input(images: Sequence[Pixels], size: tuple[int, int], processor: Any, device: str) -> Any:
    """Stretch images to one height and width, and scale their values as `processor` would."""
    import torch

    mode = _FILTERS.get(int(processor.resample), "bicubic")
    resized = []
    for image in images:
        pixels = torch.from_numpy(np.array(image))[None].permute(0, 3, 1, 2)
        if pixels.shape[2:] != size:
            pixels = torch.nn.functional.interpolate(pixels, size, mode=mode, antialias=True)
        resized.append(pixels)
    batch = torch.cat(resized).to(device).float().mul_(processor.rescale_factor)
    if not processor.do_normalize:
        return batch
    mean, spread = (
        torch.tensor(values, device=device).view(1, -1, 1, 1)
        for values in (processor.image_mean, processor.image_std)
    )
    return batch.sub_(mean).div_(spread)
